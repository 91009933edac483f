//! Changes to the documents of a prompt: how many there are, their order, their labels, and single ones.

use tellwhy_diagnose::{CauseKind, Changed};
use tellwhy_replay::{Document, Prompt, Recorded};

use super::tally::{SIDES, Side, Tally, likeness};
use super::{Change, Cohorts, prompts};
use crate::{Passage, Subject};

/// A smaller change in the mean number of documents is left alone.
const LEAST_CHANGE: f64 = 0.3;
const MAX_DOCUMENTS: usize = 3;
/// With more new documents than this, the index is what changed.
const FEW_NEW: usize = 6;

pub(super) enum DocumentEdit {
    /// Makes cut documents whole, and adds the hits that were dropped, up to `most` beside those that are `new`.
    PutBack {
        most: usize,
        new: Vec<String>,
    },
    /// Keeps this many.
    CutDown(usize),
    /// Sorts them as the retriever ranked them. With `takes_best`, they are also its first hits.
    Order {
        is_reversed: bool,
        takes_best: bool,
    },
    Label(String),
    /// The text of a new document, and the one that it replaced.
    Single {
        text: String,
        earlier: Option<Document>,
    },
}

fn shown(subject: &Subject) -> Vec<&Document> {
    subject
        .recorded
        .prompt
        .iter()
        .flat_map(Prompt::documents)
        .collect()
}

fn rank(document: &Document, hits: &[Document]) -> Option<usize> {
    let exact = hits.iter().position(|hit| hit.text == document.text);
    exact.or_else(|| hits.iter().position(|hit| document.is_from(hit)))
}

/// The hit that the document is only the beginning of.
fn cut_from<'a>(document: &Document, hits: &'a [Document]) -> Option<&'a Document> {
    Some(&hits[rank(document, hits)?]).filter(|hit| !document.text.contains(&hit.text))
}

fn means(cohorts: Cohorts, of: impl Fn(&Subject) -> usize) -> [f64; 2] {
    cohorts.map(|subjects| {
        subjects.iter().map(|subject| of(subject)).sum::<usize>() as f64
            / subjects.len().max(1) as f64
    })
}

/// `what`, with the settings of the diagnosis that it stands for.
fn change(
    kind: CauseKind,
    what: String,
    known: &mut Vec<Changed>,
    is_its: impl Fn(&Changed) -> bool,
) -> Change {
    let own = known.extract_if(.., |changed| is_its(changed));
    let settings: Vec<_> = own
        .filter(|changed| changed.summary.contains('→'))
        .map(|changed| changed.summary)
        .collect();
    match settings.is_empty() {
        true => Change::named(kind, what),
        false => Change::named(kind, format!("{what} ({})", settings.join(", "))),
    }
}

/// In the order in which they are to be undone.
pub(super) fn compare(cohorts: Cohorts, known: &mut Vec<Changed>) -> Vec<(Change, DocumentEdit)> {
    let singles = singles(cohorts, known);
    let number = number(cohorts, &singles, known);
    let order = order(cohorts, number.is_none(), known);
    number.into_iter().chain(order).chain(singles).collect()
}

fn number(
    cohorts: Cohorts,
    singles: &[(Change, DocumentEdit)],
    known: &mut Vec<Changed>,
) -> Option<(Change, DocumentEdit)> {
    let added = singles.iter().filter_map(|(_, edit)| match edit {
        DocumentEdit::Single {
            text,
            earlier: None,
        } => Some(text.clone()),
        _ => None,
    });
    let new: Vec<_> = added.collect();
    let [before, after] = means(cohorts, |subject| shown(subject).len());
    let [_, without_added] = means(cohorts, |subject| {
        shown(subject)
            .into_iter()
            .filter(|document| !new.contains(&document.text))
            .count()
    });
    let dropped = means(cohorts, |subject| {
        subject
            .recorded
            .ranked
            .len()
            .saturating_sub(shown(subject).len())
    });
    let cut = means(cohorts, |subject| {
        shown(subject)
            .iter()
            .any(|document| cut_from(document, &subject.recorded.ranked).is_some())
            .into()
    });
    let mut counts: Vec<_> = cohorts[0]
        .iter()
        .map(|subject| shown(subject).len())
        .collect();
    counts.sort_unstable();
    let typical = *counts.get(counts.len() / 2)?;
    let numbers = format!("{before:.1} → {after:.1} documents a prompt, on average");

    let has_dropped =
        before - without_added >= LEAST_CHANGE && dropped[1] - dropped[0] >= LEAST_CHANGE;
    let has_place = prompts(cohorts[1]).any(|(_, prompt)| prompt.lists().next().is_some());
    if has_place && (has_dropped || cut[1] - cut[0] >= 0.1) {
        let most = if dropped[0] < LEAST_CHANGE {
            *counts.last()?
        } else {
            typical
        };
        let what = format!(
            "Truncation: {}",
            if has_dropped {
                &numbers
            } else {
                "documents are cut short"
            }
        );
        let is_its =
            |changed: &Changed| changed.kind == CauseKind::Truncation || is_of_amount(changed);
        return Some((
            change(CauseKind::Truncation, what, known, is_its),
            DocumentEdit::PutBack { most, new },
        ));
    }
    (typical > 0 && without_added - before >= 2.0 * LEAST_CHANGE).then(|| {
        let is_by_budget = dropped[0] - dropped[1] >= LEAST_CHANGE;
        let kind = if is_by_budget {
            CauseKind::Truncation
        } else {
            CauseKind::Retriever
        };
        let is_its = |changed: &Changed| match is_by_budget {
            true => changed.kind == kind || is_of_amount(changed),
            false => changed.name == "top_k" || is_of_amount(changed),
        };
        (
            change(kind, format!("More context: {numbers}"), known, is_its),
            DocumentEdit::CutDown(typical),
        )
    })
}

/// What the diagnosis saw happen to the context, as against a setting or a version.
fn is_of_amount(changed: &Changed) -> bool {
    matches!(changed.kind, CauseKind::Retriever | CauseKind::Document)
        && !changed.summary.contains('→')
}

fn order(
    cohorts: Cohorts,
    may_select: bool,
    known: &mut Vec<Changed>,
) -> Option<(Change, DocumentEdit)> {
    let traits = Tally::of(cohorts, |subject, _| {
        let each = shown(subject)
            .into_iter()
            .map(|document| rank(document, &subject.recorded.found));
        let ranks: Vec<_> = each.flatten().collect();
        let holding = [
            ("unranked", !ranks.is_sorted()),
            ("unreversed", !ranks.iter().rev().is_sorted()),
            ("passes over", ranks.iter().any(|rank| *rank >= ranks.len())),
        ];
        holding
            .into_iter()
            .filter_map(|(name, holds)| holds.then_some(name))
    });
    let is_new = |name| {
        traits.share(&name, Side::Baseline) < 0.1 && traits.lead(&name, Side::Candidate) >= 0.1
    };
    let takes_best = may_select && is_new("passes over");
    (is_new("unranked") || is_new("unreversed") || takes_best).then(|| {
        let what = format!(
            "Order: the documents are {}",
            if takes_best {
                "picked and put in another order"
            } else {
                "put in another order"
            }
        );
        let is_reversed =
            traits.share(&"unranked", Side::Baseline) > traits.share(&"unreversed", Side::Baseline);
        let is_its = |changed: &Changed| changed.name == "ranking_model";
        (
            change(CauseKind::Retriever, what, known, is_its),
            DocumentEdit::Order {
                is_reversed,
                takes_best,
            },
        )
    })
}

/// Documents that are new, or rewritten, and are in many prompts.
fn singles(cohorts: Cohorts, known: &mut Vec<Changed>) -> Vec<(Change, DocumentEdit)> {
    let texts = Tally::of(cohorts, |subject, _| {
        let whole = shown(subject)
            .into_iter()
            .filter(|document| cut_from(document, &subject.recorded.ranked).is_none());
        whole
            .map(|document| (document.text.clone(), document.id.clone()))
            .collect::<Vec<_>>()
    });
    let [gone, mut new] = SIDES.map(|side| {
        let only = texts
            .things()
            .filter(|text| texts.is_mostly_of(text, side) && texts.lead(text, side) > 0.0);
        only.collect::<Vec<_>>()
    });
    new.sort_by_key(|text| std::cmp::Reverse(texts.count(text, Side::Candidate)));
    let is_new_index = new.len() > FEW_NEW;
    new.retain(|text| !is_new_index || texts.share(text, Side::Candidate) >= 0.5);

    let each = new
        .into_iter()
        .take(MAX_DOCUMENTS)
        .map(|thing @ (text, id)| {
            let alike = gone.iter().map(|(old, old_id)| {
                let has_its_id = id.is_some() && old_id == id;
                (likeness(old, text) + f64::from(has_its_id), old, old_id)
            });
            let earlier = alike
                .filter(|(likeness, _, old_id)| *likeness >= 0.6 && (id.is_none() || *old_id == id))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let earlier = earlier.map(|(_, text, id)| Document {
                id: id.clone(),
                text: text.clone(),
                label: None,
            });
            let name = id
                .as_ref()
                .map_or("A passage".into(), |id| format!("Document {id}"));
            let happened = match texts.count(thing, Side::Baseline) {
                _ if earlier.is_some() => "was rewritten",
                0 => "is new",
                _ => "became common",
            };
            let share = 100.0 * texts.share(thing, Side::Candidate);
            known.retain(|changed| {
                changed.kind != CauseKind::Document
                    || changed.name != id.as_deref().unwrap_or("retrieved")
            });
            let change = Change {
                is_omission: earlier.is_none(),
                ..Change::named(
                    CauseKind::Document,
                    format!("{name} {happened}, in {share:.0}% of the prompts"),
                )
            };
            (
                change,
                DocumentEdit::Single {
                    text: text.clone(),
                    earlier,
                },
            )
        });
    each.collect()
}

/// How each document is introduced is a part of the template.
pub(super) fn labels(cohorts: Cohorts) -> Option<(DocumentEdit, Passage)> {
    let label = |subject: &Subject| {
        Some(
            subject
                .recorded
                .prompt
                .as_ref()?
                .lists()
                .next()?
                .label()
                .to_owned(),
        )
    };
    let labels = Tally::of(cohorts, |subject, _| label(subject));
    let [old, new] = SIDES.map(|side| {
        labels
            .leader(side)
            .filter(|label| labels.lead(label, side) >= 0.3)
    });
    let [old, new] = [old?, new?];
    let example = |side: usize, own: &String| {
        let subject = cohorts[side]
            .iter()
            .find(|subject| label(subject).as_ref() == Some(own))?;
        Some(subject.recorded.trace_id)
    };
    let passage = Passage::new(
        [old, new].map(|label| label.replace('\0', "") + "{document}"),
        [example(0, old)?, example(1, new)?],
    );
    Some((DocumentEdit::Label(old.clone()), passage))
}

impl DocumentEdit {
    /// Gives a document that it put in, if that is from another trace.
    pub(super) fn undo(&self, prompt: &mut Prompt, recorded: &Recorded) -> Option<Document> {
        let own: Vec<_> = prompt.documents().cloned().collect();
        let documents = match self {
            Self::PutBack { most, new } => {
                let beside = own
                    .iter()
                    .filter(|document| new.contains(&document.text))
                    .count();
                put_back(own.clone(), &recorded.ranked, most + beside)
            }
            Self::CutDown(most) => {
                let mut places: Vec<_> = (0..own.len()).collect();
                places.sort_by_key(|place| {
                    rank(&own[*place], &recorded.ranked).unwrap_or(usize::MAX)
                });
                places.truncate(*most);
                places.sort_unstable();
                places.into_iter().map(|place| own[place].clone()).collect()
            }
            Self::Order {
                is_reversed,
                takes_best,
            } => {
                let best = recorded.found.get(..own.len()).filter(|_| *takes_best);
                let mut documents = best.unwrap_or(&own).to_vec();
                sort(&mut documents, &recorded.found, *is_reversed);
                documents
            }
            Self::Label(label) => {
                let all = prompt.lists_mut().flat_map(|list| &mut list.documents);
                all.for_each(|document| document.label = Some(label.clone()));
                return None;
            }
            Self::Single { text, earlier } => {
                for list in prompt.lists_mut() {
                    let each = list.documents.drain(..).filter_map(|document| {
                        match document.text == *text {
                            true => earlier.clone().map(|earlier| Document {
                                label: document.label,
                                ..earlier
                            }),
                            false => Some(document),
                        }
                    });
                    list.documents = each.collect();
                }
                return earlier.clone();
            }
        };
        if documents != own {
            prompt.set_documents(documents);
        }
        None
    }
}

fn sort(documents: &mut [Document], hits: &[Document], is_reversed: bool) {
    let direction = if is_reversed { -1 } else { 1 };
    documents
        .sort_by_cached_key(|document| rank(document, hits).map(|rank| direction * rank as i64));
}

fn put_back(mut documents: Vec<Document>, hits: &[Document], most: usize) -> Vec<Document> {
    let ranks: Vec<_> = documents
        .iter()
        .filter_map(|document| rank(document, hits))
        .collect();
    for document in &mut documents {
        if let Some(hit) = cut_from(document, hits) {
            *document = Document {
                label: document.label.take(),
                ..hit.clone()
            };
        }
    }
    let dropped = (0..hits.len()).filter(|rank| !ranks.contains(rank));
    let room = most.saturating_sub(documents.len());
    documents.extend(dropped.take(room).map(|rank| hits[rank].clone()));
    if ranks.is_sorted() || ranks.iter().rev().is_sorted() {
        sort(&mut documents, hits, !ranks.is_sorted());
    }
    documents
}
