//! From the factors that were found for one metric to causes that a person can act on.

use super::equals::as_equals;
use super::evidence::Split;
use super::search::{Explanation, Found};
use super::suspects::{Suspect, Suspects};
use super::{Cause, Changed, Inquiry, MIN_SHARE, advice};
use crate::CostSplit;
use crate::factors::{CauseKind, Class, Factor};
use crate::matching::ChangedHits;
use crate::metrics::Family;
use crate::movement::{Status, Tested};
use crate::time::MovedStage;
use crate::unit::{capitalised, listed, percent};

const MAX_NAMED: usize = 3;
/// This many documents that went wrong together are the retriever's doing.
const MANY_DOCUMENTS: usize = 3;

pub(super) struct Describer<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub tested: &'a Tested<'a>,
    pub explanation: &'a Explanation<'a>,
    pub deliberate: &'a [(&'a Factor, Changed)],
    /// Only if the cost moved too.
    pub split: Option<&'a CostSplit>,
}

/// Causes that the data cannot tell apart, or one alone.
pub(super) struct Account {
    pub causes: Vec<Cause>,
    /// Of the metric's change, for them together.
    pub share: f64,
    /// It is weak, or rests only on the cohorts' being different.
    pub is_by_default: bool,
}

impl Describer<'_> {
    pub(super) fn accounts(&self) -> Vec<Account> {
        let explanation = self.explanation;
        let is_by_traffic = self.tested.movement.status == Status::TrafficMix;
        let found = if is_by_traffic {
            Vec::new()
        } else {
            self.merged()
        };
        let by_traffic: f64 = explanation.traffic.iter().map(|(_, part)| part).sum();
        let traffic = self.traffic().filter(|_| self.inquiry.traffic.has_shifted);
        let parts = found
            .iter()
            .map(|(found, _)| found.part)
            .chain(traffic.is_some().then_some(by_traffic));
        let whole = explanation
            .change
            .max(parts.map(|part| part.max(0.0)).sum());

        let mut accounts: Vec<_> = found
            .iter()
            .map(|(found, suspects)| {
                self.account(
                    found,
                    suspects,
                    found.part / whole,
                    found_count(&explanation.found),
                )
            })
            .collect();
        accounts.extend(traffic.map(|cause| Account {
            causes: vec![self.with_share(cause, by_traffic / whole)],
            share: by_traffic / whole,
            is_by_default: false,
        }));
        accounts.retain(|account| account.share >= MIN_SHARE);

        // What no part of the traffic accounts for came with the whole cohort.
        let accounted: f64 = accounts.iter().map(|account| account.share).sum();
        let has_whole = found
            .iter()
            .any(|(found, _)| found.is_whole_cohort && found.part / whole >= MIN_SHARE);
        if !is_by_traffic && !has_whole && accounted < 0.5 {
            let found = Found {
                factors: self
                    .deliberate
                    .iter()
                    .map(|(factor, _)| *factor)
                    .filter(|factor| factor.shift().abs() >= 0.9)
                    .collect(),
                is_whole_cohort: true,
                is_weak: true,
                segment: None,
                rows: explanation.series.side(1).map(|point| point.row).collect(),
                part: 0.0,
            };
            accounts.push(self.account(&found, &self.suspects(&found), 1.0 - accounted, 0));
        }
        accounts
    }

    /// Two signs of one suspect are one finding, on the traces that have either.
    fn merged(&self) -> Vec<(Found<'_>, Suspects)> {
        let mut all: Vec<_> = self
            .explanation
            .found
            .iter()
            .filter(|found| found.has_changed())
            .collect();
        all.sort_by(|a, b| b.part.total_cmp(&a.part));
        let mut merged: Vec<(Found, Suspects)> = Vec::new();
        for found in all {
            let suspects = self.suspects(found);
            let is_same = |known: &Suspects| {
                known
                    .all
                    .iter()
                    .map(Suspect::key)
                    .eq(suspects.all.iter().map(Suspect::key))
            };
            let Some((known, known_suspects)) = merged.iter_mut().find(|(_, known)| is_same(known))
            else {
                merged.push((found.clone(), suspects));
                continue;
            };
            known.part += found.part;
            if found.part > 0.0 {
                known.rows.extend(&found.rows);
                known.rows.sort_unstable();
                known.rows.dedup();
                for (known, more) in known_suspects.all.iter_mut().zip(suspects.all) {
                    let new: Vec<_> = more
                        .changes
                        .into_iter()
                        .filter(|changed| !known.changes.contains(changed))
                        .collect();
                    known.changes.extend(new);
                }
            }
        }
        merged
    }

    fn split(&self, found: &Found) -> Split<'_> {
        Split::new(&self.explanation.series, |row| {
            found.rows.binary_search(&row).is_ok()
        })
    }

    pub(super) fn hits(&self, found: &Found) -> Option<ChangedHits> {
        self.inquiry
            .questions
            .changed_hits(self.split(found).with.iter().map(|point| point.row))
    }

    pub(super) fn stage(&self) -> Option<MovedStage> {
        let metric = self.tested.metric;
        (metric.family == Family::Latency && !metric.name.starts_with("ttft"))
            .then(|| MovedStage::of(self.inquiry.questions.sample))?
    }

    /// `findings` is how many the fit has that raise the change.
    fn account(
        &self,
        found: &Found,
        suspects: &Suspects,
        mut share: f64,
        findings: usize,
    ) -> Account {
        let split = self.split(found);
        if !found.is_whole_cohort && findings <= 1 && self.tested.metric.quantile.is_none() {
            share = share
                .min(split.greatest_share(self.tested.effect.signum() * self.explanation.change));
        }
        let is_by_default = found.is_whole_cohort && suspects.beside.is_none();
        let mut causes: Vec<_> = suspects
            .all
            .iter()
            .map(|suspect| self.cause(found, suspect, &split))
            .collect();
        if is_by_default || causes.is_empty() {
            causes.push(self.unrecorded(causes.is_empty()));
        }
        // Text that the baseline had too may be rolled out further, or may follow who is asking.
        let was_there = |changed: &Changed| {
            !changed.name.contains("template")
                && changed.baseline_share >= Factor::PRESENT
                && changed.candidate_share > 0.0
        };
        let may_be_traffic = matches!(&causes[..], [only] if only.kind == CauseKind::Template && only.changes.iter().all(was_there));
        if may_be_traffic {
            let what = "that text may follow the user, the plan or the feature, and more requests may be of its kind";
            causes.push(Cause::new(
                CauseKind::TrafficMix,
                what.into(),
                self.tested.metric,
                Vec::new(),
            ));
        }
        let causes = match &mut causes[..] {
            [only] => {
                if let Some(beside) = suspects.beside.as_ref().filter(|beside| !beside.is_empty()) {
                    only.details.push(format!(
                        "It came with {}, which may have brought it about.",
                        summaries(beside)
                    ));
                    only.inseparable.clone_from(beside);
                }
                vec![self.with_share(only.clone(), share)]
            }
            _ if may_be_traffic => {
                let next = "See in the pair of traces what chooses that text. If it is a rollout, stop it. If it is the kind of request, send that as `feature` or `user_intent_class`, and compare again.";
                causes
                    .into_iter()
                    .map(|cause| Cause {
                        next: next.into(),
                        ..cause
                    })
                    .collect()
            }
            _ => as_equals(causes, found.is_whole_cohort),
        };
        let within = found
            .segment
            .map(|segment| format!("{}={}", segment.name, segment.value));
        let evidence = split.pair(self.tested.effect.signum(), self.inquiry.questions);
        let each = causes.into_iter().map(|mut cause| {
            if let Some(segment) = &within {
                cause.summary = format!(
                    "{}; it is clearest for {segment}.",
                    cause.summary.trim_end_matches('.')
                );
            }
            Cause {
                within: within.clone(),
                evidence: evidence.clone(),
                ..cause
            }
        });
        Account {
            causes: each.collect(),
            share,
            is_by_default: is_by_default || found.is_weak,
        }
    }

    fn cause(&self, found: &Found, suspect: &Suspect, split: &Split) -> Cause {
        let metric = self.tested.metric;
        let documents: Vec<_> = suspect
            .changes
            .iter()
            .filter(|changed| changed.kind == CauseKind::Document)
            .collect();
        let retriever = self
            .deliberate
            .iter()
            .filter(|(factor, _)| factor.kind == CauseKind::Retriever)
            .map(|(_, changed)| changed.clone());
        let retriever: Vec<_> = retriever
            .filter(|_| documents.len() >= MANY_DOCUMENTS)
            .collect();
        let (kind, mut changes) = if retriever.is_empty() {
            (suspect.kind, suspect.changes.clone())
        } else {
            (CauseKind::Retriever, retriever)
        };

        let is_unversioned = kind == CauseKind::Template
            && changes
                .iter()
                .all(|changed| !changed.name.contains("template"));
        let has_versions = self
            .inquiry
            .questions
            .factors
            .iter()
            .any(|factor| (factor.kind, factor.class) == (CauseKind::Template, Class::Setting));
        let reach = match &changes[..] {
            [_, _, ..] if kind == CauseKind::Document => format!(
                "together on {} of the candidate",
                percent(split.with.len() as f64 / self.explanation.series.counts()[1] as f64)
            ),
            all => all.first().map(Changed::reach).unwrap_or_default(),
        };
        let what = format!(
            "{}{}, {reach}",
            summaries(&changes),
            if is_unversioned && has_versions {
                " with no new version"
            } else {
                ""
            }
        );
        let behind = self
            .behind(found, kind)
            .filter(|behind| !suspect.is_deliberate && !changes.contains(behind));
        changes.extend(behind.clone());

        let mut cause = Cause::new(kind, what, metric, changes);
        cause
            .details
            .extend(self.sign_of(suspect).map(str::to_owned));
        cause.details.extend(
            split
                .contrast(metric)
                .filter(|_| !found.is_whole_cohort || found.segment.is_some()),
        );
        if matches!(
            kind,
            CauseKind::Retriever | CauseKind::Document | CauseKind::Truncation
        ) {
            cause.details.extend(
                self.hits(found)
                    .filter(|hits| hits.changed > 0.0)
                    .map(|hits| hits.to_string()),
            );
        }
        let named: Vec<_> = documents
            .iter()
            .map(|changed| &changed.name)
            .filter(|name| *name != "retrieved")
            .collect();
        cause
            .details
            .extend((named.len() > 1).then(|| format!("Documents behind it: {}.", listed(&named))));
        cause
            .details
            .extend(self.stage().map(|stage| stage_sentence(&stage)));
        if let Some(behind) = behind {
            cause
                .details
                .push(format!("It goes with this change: {}.", behind.summary));
            if behind.kind != kind {
                cause.next = format!(
                    "{} If it must stay: {}",
                    advice::next_step(behind.kind, std::slice::from_ref(&behind)),
                    cause.next
                );
            }
            cause.goes_with = Some(behind);
        }
        cause
    }

    /// The change that most of the traces with a symptom have, and that the candidate's others mostly lack. Or else
    /// one of the symptom's own kind.
    fn behind(&self, found: &Found, kind: CauseKind) -> Option<Changed> {
        let with = found.candidate_rows(self.inquiry.questions.sample);
        let lifts = self
            .deliberate
            .iter()
            .filter(|(factor, _)| factor.shift() > 0.0)
            .map(|(factor, changed)| {
                let share = factor.share_among(&with);
                let is_akin = matches!(kind, CauseKind::Retriever | CauseKind::Truncation)
                    && kind == factor.kind
                    && share > 0.7;
                (
                    share - factor.shares[1] + if is_akin { 0.3 } else { 0.0 },
                    changed,
                )
            });
        lifts
            .filter(|(lift, _)| *lift >= 0.25 && with.len() >= 10)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, changed)| changed.clone())
    }

    fn with_share(&self, mut cause: Cause, share: f64) -> Cause {
        let amount = if share >= 0.995 {
            "all".into()
        } else {
            percent(share)
        };
        if !cause.changes.is_empty() {
            cause.details.insert(
                0,
                format!(
                    "It accounts for {amount} of the change in {}.",
                    self.tested.movement.title
                ),
            );
        }
        Cause {
            share: Some(share),
            ..cause
        }
    }
}

fn found_count(found: &[Found]) -> usize {
    found
        .iter()
        .filter(|found| found.part > 0.0 && found.has_changed())
        .count()
}

pub(super) fn stage_sentence(stage: &MovedStage) -> String {
    format!(
        "{}, which is {} of the change in time.",
        capitalised(&stage.words),
        stage.share
    )
}

fn summaries(changes: &[Changed]) -> String {
    let mut words: Vec<_> = changes
        .iter()
        .map(|changed| changed.summary.clone())
        .collect();
    words.dedup();
    let more = words.len().saturating_sub(MAX_NAMED);
    words.truncate(MAX_NAMED);
    words.extend((more > 0).then(|| format!("{more} more")));
    listed(&words)
}
