//! What differs between the calls of two cohorts, and how to undo each difference in a call of the candidate.

mod documents;
mod settings;
mod tally;
mod template;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use tellwhy_diagnose::{CauseKind, Changed};
use tellwhy_model::TraceId;
use tellwhy_providers::Request;
use tellwhy_replay::{Document, Prompt};

use self::documents::DocumentEdit;
use self::settings::SettingEdit;
use self::tally::Side;
use self::template::Template;
use crate::{Passage, Subject};

/// With the same question in the baseline for fewer calls than this share, contexts are not swapped.
const LEAST_SWAPPED: f64 = 0.2;

/// Some calls of the baseline, and of the candidate. Each has its prompt cut up.
pub(crate) type Cohorts<'a> = [&'a [Arc<Subject>]; 2];
/// Places in [`Changes::edits`].
pub(crate) type Undone = BTreeSet<usize>;

/// The least that can be undone.
enum Edit {
    Setting(SettingEdit),
    /// A passage of the template, by its name.
    Passage(String),
    Documents(DocumentEdit),
    /// The documents that the baseline had for the same question.
    Context,
}

/// One thing that changed, as a person would name it.
#[derive(Clone)]
pub(crate) struct Change {
    pub kind: CauseKind,
    pub summary: String,
    /// Empty if a replay cannot undo it.
    pub edits: Undone,
    /// Of a template, each edit's words.
    pub passages: Vec<(usize, Passage)>,
    /// Its edit leaves a document out, which the baseline's prompts need not be like.
    pub is_omission: bool,
    /// No edit undoes it, and it may still change what the replayed call is given.
    pub acts_on_inputs: bool,
}

pub(crate) struct Changes {
    pub list: Vec<Change>,
    /// The edit that swaps the baseline's context in, if enough calls can have it.
    pub context: Option<usize>,
    edits: Vec<Edit>,
    template: Template,
    /// By the tenant and the question, a trace of the baseline.
    donors: HashMap<(Option<String>, String), TraceId>,
}

fn prompts(subjects: &[Arc<Subject>]) -> impl Iterator<Item = (&Subject, &Prompt)> {
    subjects
        .iter()
        .filter_map(|subject| Some((&**subject, subject.recorded.prompt.as_ref()?)))
}

impl Change {
    pub(crate) fn named(kind: CauseKind, summary: String) -> Self {
        Self {
            kind,
            summary,
            edits: Undone::new(),
            passages: Vec::new(),
            is_omission: false,
            acts_on_inputs: false,
        }
    }
}

impl Changes {
    /// Takes from `known`, the diagnosis's changes, those that are among the ones found.
    pub(crate) fn between(cohorts: Cohorts, known: &mut Vec<Changed>) -> Self {
        let (template, passages) = Template::compare(cohorts);
        let mut changes = Self {
            list: Vec::new(),
            context: None,
            edits: Vec::new(),
            template,
            donors: HashMap::new(),
        };

        let (passages, lost): (Vec<_>, Vec<_>) =
            passages.into_iter().partition(|found| found.can_be_undone);
        let passages = passages
            .into_iter()
            .map(|found| (Edit::Passage(found.name), found.passage));
        let labels =
            documents::labels(cohorts).map(|(edit, passage)| (Edit::Documents(edit), passage));
        let passages: Vec<_> = passages
            .chain(labels)
            .map(|(edit, passage)| (changes.add(edit), passage))
            .collect();
        if !passages.is_empty() {
            changes.list.push(Change {
                edits: passages.iter().map(|(edit, _)| *edit).collect(),
                summary: template_summary(passages.len(), known),
                passages,
                ..Change::named(CauseKind::Template, String::new())
            });
        }
        if !lost.is_empty() {
            known.retain(|changed| changed.kind != CauseKind::Template);
            let summary =
                "Template: a sentence is gone, with a value that cannot be put back".into();
            changes.list.push(Change {
                acts_on_inputs: true,
                ..Change::named(CauseKind::Template, summary)
            });
        }
        for (change, edits) in settings::compare(cohorts, known) {
            let edits = edits
                .into_iter()
                .map(|edit| changes.add(Edit::Setting(edit)))
                .collect();
            changes.list.push(Change { edits, ..change });
        }
        for (change, edit) in documents::compare(cohorts, known) {
            let edits = [changes.add(Edit::Documents(edit))].into();
            changes.list.push(Change { edits, ..change });
        }

        let with_documents =
            prompts(cohorts[0]).filter(|(_, prompt)| prompt.documents().next().is_some());
        for (subject, prompt) in with_documents {
            let question = changes.template.question(prompt, Side::Baseline);
            let key = question.map(|question| (subject.tenant.clone(), question));
            changes
                .donors
                .extend(key.map(|key| (key, subject.recorded.trace_id)));
        }
        let swappable = cohorts[1]
            .iter()
            .filter(|subject| changes.donor_of(subject).is_some())
            .count();
        if swappable as f64 >= LEAST_SWAPPED * cohorts[1].len() as f64 {
            changes.context = Some(changes.add(Edit::Context));
        }
        changes
    }

    fn add(&mut self, edit: Edit) -> usize {
        self.edits.push(edit);
        self.edits.len() - 1
    }

    /// A trace of the same tenant's baseline that has the same question.
    pub(crate) fn donor_of(&self, subject: &Subject) -> Option<TraceId> {
        let prompt = subject
            .recorded
            .prompt
            .as_ref()
            .filter(|prompt| prompt.lists().next().is_some())?;
        let question = self.template.question(prompt, Side::Candidate)?;
        self.donors
            .get(&(subject.tenant.clone(), question))
            .copied()
    }

    /// The request with these edits undone, and the documents in it that its own retriever did not find. `None` if its
    /// context is to be swapped, and there is no donor.
    pub(crate) fn undo(
        &self,
        subject: &Subject,
        undone: &Undone,
        donor: Option<&Subject>,
    ) -> Option<(Request, Vec<Document>)> {
        let edits = || undone.iter().map(|edit| &self.edits[*edit]);
        let passages: Vec<_> = edits()
            .filter_map(|edit| match edit {
                Edit::Passage(name) => Some(name.as_str()),
                _ => None,
            })
            .collect();
        let recorded = &subject.recorded;
        let mut prompt = self.template.undo(recorded.prompt.as_ref()?, &passages);
        let mut request = recorded.request.clone();
        let mut borrowed = Vec::new();
        for edit in edits() {
            match edit {
                Edit::Passage(_) => {}
                Edit::Setting(edit) => edit.undo(&mut request),
                Edit::Documents(edit) => borrowed.extend(edit.undo(&mut prompt, recorded)),
                Edit::Context => {
                    borrowed = donor?
                        .recorded
                        .prompt
                        .as_ref()?
                        .documents()
                        .cloned()
                        .collect();
                    prompt.set_documents(borrowed.clone());
                }
            }
        }
        if request.tools.is_empty() {
            request.parameters.retain(|name, _| !name.contains("tool_"));
        }
        request.messages = prompt.messages();
        Some((request, borrowed))
    }
}

fn template_summary(passages: usize, known: &mut Vec<Changed>) -> String {
    let own: Vec<_> = known
        .extract_if(.., |changed| {
            changed.kind == CauseKind::Template || changed.name == "label"
        })
        .collect();
    let version = own
        .iter()
        .find(|changed| changed.name == "template_version");
    match version.and_then(|changed| changed.from.as_ref().zip(changed.to.as_ref())) {
        Some((from, to)) => format!("Template {from} → {to}"),
        None if passages == 1 => "Template, with one sentence changed".into(),
        None => format!("Template, with {passages} sentences changed"),
    }
}
