//! Of all that changed on the same traces, what may be the cause. Evidence clears some and points to others. Those
//! that are left are equals.

use super::Changed;
use super::changed::OTHER_HITS;
use super::describe::Describer;
use super::search::Found;
use crate::behaviour::{Aspect, BehaviourShift};
use crate::context;
use crate::factors::CauseKind::{self, *};
use crate::factors::{Class, Factor};
use crate::mechanisms::CUT_OFF;
use crate::metrics::Family;
use crate::time::MovedStage;
use crate::{CostSplit, Sample};

const MAX_MEMBERS: usize = 120;
/// An answer nears its token limit at this share of it.
const NEAR: f64 = 0.8;
/// The order in which equals are listed, and in which one symptom is taken for the others.
const ORDER: [CauseKind; 11] = [
    Model, Retriever, Truncation, Document, ToolResult, ToolLoop, Retries, ToolSchema, Template,
    Sampling, Flag,
];

/// One thing that could be undone, or that went wrong.
#[derive(Clone)]
pub(super) struct Suspect {
    pub kind: CauseKind,
    pub changes: Vec<Changed>,
    /// Someone changed it. Else it is a symptom.
    pub is_deliberate: bool,
}

pub(super) struct Suspects {
    pub all: Vec<Suspect>,
    /// The evidence points to the one in `all`. These came with it.
    pub beside: Option<Vec<Changed>>,
}

/// Two flags are two suspects. A template's version and its blocks are one, and so are two bad documents.
pub(super) fn key(kind: CauseKind, first: Option<&Changed>) -> (CauseKind, Option<&str>) {
    let name = first.map(|changed| changed.name.as_str());
    match kind {
        Flag | Sampling | ToolSchema | ToolResult | Other => (kind, name),
        Template => (kind, name.filter(|name| name.contains(' '))),
        _ => (kind, None),
    }
}

impl Suspect {
    fn symptom(changed: Changed) -> Self {
        Self {
            kind: changed.kind,
            changes: vec![changed],
            is_deliberate: false,
        }
    }

    pub(super) fn key(&self) -> (CauseKind, Option<&str>) {
        key(self.kind, self.changes.first())
    }

    fn name(&self) -> &str {
        self.changes.first().map_or("", |changed| &changed.name)
    }
}

fn place(kind: CauseKind) -> usize {
    ORDER
        .iter()
        .position(|other| *other == kind)
        .unwrap_or(ORDER.len())
}

/// Of symptoms on the same traces, the one that says most is named.
fn vagueness(factor: &Factor) -> u8 {
    match (
        factor.class,
        factor.kind,
        factor.name.starts_with(context::PREFIX),
    ) {
        (Class::Loss, Document, _) => 1,
        (_, Retriever, true) => 2,
        (Class::Loss, ..) => 3,
        (Class::Release, ..) => 4,
        (.., true) => 5,
        _ => 0,
    }
}

fn grouped<'a>(members: impl Iterator<Item = &'a Factor>, factors: &[Factor]) -> Vec<Suspect> {
    let mut suspects: Vec<Suspect> = Vec::new();
    for factor in members.take(MAX_MEMBERS) {
        let changed = Changed::of(factor, factors);
        match suspects
            .iter_mut()
            .find(|known| known.key() == key(changed.kind, Some(&changed)))
        {
            Some(known) if known.changes.contains(&changed) => {}
            Some(known) => known.changes.push(changed),
            None => suspects.push(Suspect {
                is_deliberate: factor.is_deliberate(),
                ..Suspect::symptom(changed)
            }),
        }
    }
    // The blocks of an edit belong with the one version that changed.
    let blocks = suspects.iter().position(|suspect| {
        suspect.key() == (Template, None) && !suspect.name().starts_with("template")
    });
    let version = suspects
        .iter()
        .position(|suspect| suspect.kind == Template && suspect.key().1.is_some());
    if let Some((blocks, version)) = blocks.zip(version) {
        let changes = suspects[blocks].changes.clone();
        suspects[version].changes.extend(changes);
        suspects.remove(blocks);
    }
    suspects
}

/// Why a change can have had no effect.
pub(super) fn cleared_by(changed: &Changed, sample: &Sample) -> Option<String> {
    if changed.kind != Sampling || changed.name != "max_tokens" {
        return None;
    }
    let limits = [&changed.from, &changed.to].map(|limit| {
        limit
            .as_ref()
            .and_then(|limit| limit.parse().ok())
            .unwrap_or(f64::INFINITY)
    });
    let counted = || {
        sample
            .rows
            .iter()
            .filter(|row| row.facts.longest_output > 0)
    };
    let near = counted()
        .filter(|row| {
            row.facts.is_cut_off || row.facts.longest_output as f64 >= NEAR * limits[row.side]
        })
        .count();
    (near * 200 < counted().count()).then(|| "no answer nears it".to_owned())
}

pub(super) fn choice_shift<'a>(
    shifts: &[&'a BehaviourShift],
    tool: &str,
) -> Option<&'a BehaviourShift> {
    shifts
        .iter()
        .copied()
        .find(|shift| shift.aspect == Aspect::ToolChoice && shift.value == tool)
}

impl Describer<'_> {
    pub(super) fn suspects(&self, found: &Found) -> Suspects {
        let factors = self.inquiry.questions.factors;
        let mut members = found.factors.clone();
        members.sort_by_key(|factor| {
            (
                factor.class,
                factor.shift() < 0.0,
                &factor.name,
                &factor.value,
            )
        });
        let mut deliberate = grouped(
            members
                .iter()
                .copied()
                .filter(|factor| factor.is_deliberate()),
            factors,
        );
        self.clear(&mut deliberate, found);
        let fits_best = |suspect: &Suspect| {
            found.factors.first().is_some_and(|best| {
                best.shift().abs() < 0.9
                    && (best.kind, &*best.name) == (suspect.kind, suspect.name())
            })
        };
        deliberate.sort_by_key(|suspect| {
            (
                self.sign_of(suspect).is_none(),
                !fits_best(suspect),
                place(suspect.kind),
            )
        });

        // The cohorts' own releases say nothing.
        members.retain(|factor| {
            !factor.is_deliberate() && (factor.class != Class::Release || !found.is_whole_cohort)
        });
        members.sort_by_key(|factor| {
            (
                vagueness(factor),
                place(factor.kind),
                factor.class != Class::Mechanism,
            )
        });
        let mut symptoms = grouped(members.iter().copied(), factors);

        if let Some(proven) = self.shown_by_evidence(found, &deliberate, &symptoms) {
            let others = deliberate
                .into_iter()
                .filter(|other| other.key() != proven.key());
            return Suspects {
                beside: Some(
                    others
                        .filter_map(|other| other.changes.into_iter().next())
                        .collect(),
                ),
                all: vec![proven],
            };
        }
        if found.is_whole_cohort
            && self.hits(found).is_some_and(|hits| hits.is_beyond_usual)
            && symptoms.iter().all(|symptom| symptom.kind != Retriever)
        {
            symptoms.insert(0, Suspect::symptom(Changed::symptom(Retriever, OTHER_HITS)));
        }
        // Other context is a suspect of its own, unless a change to retrieval accounts for it.
        let is_context = |suspect: &Suspect| {
            matches!(suspect.kind, Retriever | Truncation | Document)
                || suspect.name() == context::NO_HISTORY
        };
        if deliberate.is_empty() {
            deliberate.extend(symptoms.into_iter().next());
        } else if !deliberate.iter().any(is_context) {
            deliberate.splice(..0, symptoms.into_iter().find(is_context));
        }
        Suspects {
            all: deliberate,
            beside: None,
        }
    }

    fn clear(&self, suspects: &mut Vec<Suspect>, found: &Found) {
        let sample = self.inquiry.questions.sample;
        suspects.retain(|suspect| {
            suspect
                .changes
                .iter()
                .any(|changed| cleared_by(changed, sample).is_none())
        });

        // A heading goes when there is nothing to put under it.
        let lacks_section = found
            .factors
            .iter()
            .any(|factor| context::is_missing_section(&factor.name));
        suspects.retain(|suspect| {
            !lacks_section
                || suspect.kind != Template
                || suspect.changes.iter().any(|changed| changed.to.is_some())
        });

        // Where one tool's use changed with its schema, tools that are used as before are no suspects.
        if suspects
            .iter()
            .any(|suspect| suspect.kind == ToolSchema && self.sign_of(suspect).is_some())
        {
            suspects
                .retain(|suspect| suspect.kind != ToolSchema || self.sign_of(suspect).is_some());
        }

        let has_worse_hits = found
            .factors
            .iter()
            .any(|factor| (factor.kind, factor.class) == (Retriever, Class::Mechanism));
        let finds_the_same =
            self.hits(found).is_some_and(|hits| hits.changed == 0.0) && !has_worse_hits;
        if finds_the_same
            && self.tested.metric.family == Family::Quality
            && suspects.iter().any(|suspect| suspect.kind != Retriever)
        {
            suspects.retain(|suspect| suspect.kind != Retriever);
        }
    }

    /// What shows that a change had an effect.
    pub(super) fn sign_of(&self, suspect: &Suspect) -> Option<&str> {
        choice_shift(self.inquiry.shifts, suspect.name())
            .filter(|_| suspect.kind == ToolSchema)
            .map(|shift| shift.summary.as_str())
    }

    /// A suspect that the traces show at work.
    fn shown_by_evidence(
        &self,
        found: &Found,
        deliberate: &[Suspect],
        symptoms: &[Suspect],
    ) -> Option<Suspect> {
        let of_kind = |suspects: &[Suspect], kind| {
            suspects
                .iter()
                .find(|suspect| suspect.kind == kind)
                .cloned()
        };
        let changed = |is_wanted: &dyn Fn(&Changed) -> bool| {
            let (_, changed) = self
                .deliberate
                .iter()
                .find(|(_, changed)| is_wanted(changed))?;
            Some(Suspect {
                is_deliberate: true,
                ..Suspect::symptom(changed.clone())
            })
        };
        let is_about_rounds = symptoms
            .first()
            .is_none_or(|first| matches!(first.kind, ToolLoop | Retries | ToolResult));
        if let Some(fault) = self.tool_fault(found, is_about_rounds && deliberate.is_empty()) {
            return Some(Suspect::symptom(Changed::of(
                fault,
                self.inquiry.questions.factors,
            )));
        }
        if symptoms
            .iter()
            .any(|symptom| symptom.name() == CUT_OFF && !symptom.changes[0].is_rarer())
            && let Some(limit) = changed(&|changed| changed.name == "max_tokens")
        {
            return Some(limit);
        }
        let has_fewer_rounds = symptoms
            .first()
            .is_some_and(|first| first.kind == ToolLoop && first.changes[0].is_rarer());
        let is_chosen_less = |changed: &Changed| {
            changed.kind == ToolSchema
                && choice_shift(self.inquiry.shifts, &changed.name)
                    .is_some_and(|shift| shift.candidate < shift.baseline)
        };
        if has_fewer_rounds
            && deliberate.is_empty()
            && let Some(tool) = changed(&is_chosen_less)
        {
            return Some(tool);
        }

        // Money and time can be followed to where they went.
        match self.tested.metric.family {
            Family::Quality => None,
            Family::Errors => of_kind(symptoms, Retries),
            Family::Cost | Family::Latency => {
                let by_cost = self.split.and_then(CostSplit::main_cause);
                let stage = self
                    .stage()
                    .filter(|_| found.is_whole_cohort && by_cost.is_none());
                let by_time = stage.as_ref().and_then(|stage: &MovedStage| {
                    Some(Changed::symptom(stage.kind?, &stage.words))
                });
                let by_mechanism = || {
                    symptoms
                        .iter()
                        .find(|symptom| matches!(symptom.kind, Retries | ToolLoop | Cache))
                        .cloned()
                };
                let Some(kind) = by_cost.or(by_time.as_ref().map(|changed| changed.kind)) else {
                    return by_mechanism();
                };
                let in_words = || {
                    by_time.clone().or(CostSplit::symptom(kind)
                        .filter(|_| found.is_whole_cohort)
                        .map(|words| Changed::symptom(kind, words)))
                };
                of_kind(deliberate, kind)
                    .or_else(|| of_kind(symptoms, kind))
                    .or_else(|| in_words().map(Suspect::symptom))
                    .or_else(by_mechanism)
            }
        }
    }

    /// A tool's fault that became commoner and is on those very traces, or with `is_on_most` on most of them.
    fn tool_fault(&self, found: &Found, is_on_most: bool) -> Option<&Factor> {
        let with = found.candidate_rows(self.inquiry.questions.sample);
        let faults = self.inquiry.questions.factors.iter().filter(|factor| {
            (factor.kind, factor.class) == (ToolResult, Class::Mechanism) && factor.z > 3.0
        });
        let shares = faults.map(|fault| (fault.share_among(&with), fault));
        let is_member = |fault: &Factor| {
            found
                .factors
                .iter()
                .any(|member| std::ptr::eq(*member, fault))
        };
        shares
            .filter(|(share, fault)| is_member(fault) || (is_on_most && *share >= 0.6))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, fault)| fault)
    }
}
