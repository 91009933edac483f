//! What a proof will do: its traces, its suspects, and about how many calls it takes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{CauseKind, Changed, Diagnosis, capitalised};
use tellwhy_model::{ProjectHasher, TraceId};

use crate::changes::{Change, Changes};
use crate::experiment::Experiment;
use crate::{Goal, Lab, Measure, Proof, Subject, Unprovable};

/// Of each cohort, the calls that are compared to find the suspects.
const SURVEYED: usize = 200;
const LEAST_TRACES: usize = 12;
/// The traces that are kept back to try the fix on, and the share of all that they may be.
const FRESH: usize = 32;
const FRESH_SHARE: usize = 4;
#[rustfmt::skip]
const INPUTS: [CauseKind; 5] = [
    CauseKind::Retriever, CauseKind::Document, CauseKind::Truncation, CauseKind::ToolResult, CauseKind::TrafficMix,
];
const LAST_STEP_ONLY: &str = "Only the last step of each run is replayed. Harm that a change did in an earlier step shows as a change in the inputs.";

/// All that a proof starts from. It holds no text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Brief {
    pub goal: Goal,
    /// What the diagnosis knows to have changed.
    pub known: Vec<Changed>,
    /// Of the baseline and of the candidate, in random order.
    pub traces: [Vec<TraceId>; 2],
    /// About how many answers the budget allows, so that some are kept back for the last steps.
    pub max_answers: u64,
}

pub struct Plan {
    pub(crate) goal: Goal,
    pub(crate) changes: Changes,
    /// Of the baseline, of the candidate, and the candidate's fresh ones.
    pub(crate) pools: [Vec<TraceId>; 3],
    /// How much worse the metric got, in the step that is replayed.
    pub(crate) regression: f64,
    /// The standard deviation of the recorded metric: within a cohort, and over both.
    pub(crate) deviations: [f64; 2],
    pub(crate) max_answers: u64,
    pub(crate) left_out: Vec<String>,
    pub(crate) hasher: ProjectHasher,
    /// Whether the prompts have documents, and tools' results.
    pub(crate) has_inputs: [bool; 2],
    /// Some calls of the candidate, for an estimate of the cost.
    pub examples: Vec<Arc<Subject>>,
    /// Of both cohorts.
    pub models: BTreeSet<String>,
    /// The baseline was offered tools that a replay does not offer.
    pub(crate) lacks_tools: bool,
}

impl Brief {
    pub fn new(
        goal: Goal,
        diagnosis: &Diagnosis,
        traces: [Vec<TraceId>; 2],
        max_answers: u64,
    ) -> Self {
        let of_causes = diagnosis.causes.iter().flat_map(|cause| {
            cause
                .changes
                .iter()
                .chain(&cause.inseparable)
                .chain(&cause.goes_with)
        });
        let mut known: Vec<Changed> = Vec::new();
        for changed in of_causes.chain(&diagnosis.also_changed) {
            known.extend(
                known
                    .iter()
                    .all(|other| other.summary != changed.summary)
                    .then(|| changed.clone()),
            );
        }
        Self {
            goal,
            known,
            traces,
            max_answers,
        }
    }
}

impl Plan {
    /// It sends nothing.
    pub async fn make<L: Lab>(
        brief: Brief,
        hasher: ProjectHasher,
        lab: &L,
    ) -> Result<Result<Self, Unprovable>, L::Error> {
        let Brief {
            goal,
            mut known,
            traces: mut pools,
            max_answers,
        } = brief;
        let mut cohorts = [Vec::new(), Vec::new()];
        let mut obstacles = BTreeMap::<String, usize>::new();
        for (pool, subjects) in pools.iter_mut().zip(&mut cohorts) {
            let surveyed: Vec<_> = pool.iter().copied().take(SURVEYED).collect();
            for (id, loaded) in surveyed.clone().into_iter().zip(lab.load(surveyed).await?) {
                let obstacle = match loaded {
                    Ok(subject) if subject.recorded.prompt.is_some() => {
                        subjects.push(subject);
                        continue;
                    }
                    Ok(_) => "the template does not give the recorded prompt again".to_owned(),
                    Err(obstacle) => obstacle.to_string(),
                };
                *obstacles.entry(obstacle).or_default() += 1;
                pool.retain(|other| *other != id);
            }
        }
        let surveyed = cohorts
            .iter()
            .map(Vec::len)
            .chain(obstacles.values().copied())
            .sum::<usize>();
        let obstacles = obstacles.iter().map(|(obstacle, count)| {
            format!("{count} of {surveyed} traces are left out: {obstacle}.")
        });
        let not_sent: BTreeSet<_> = cohorts
            .iter()
            .flatten()
            .flat_map(|subject| subject.recorded.not_sent.clone())
            .collect();
        let mut left_out: Vec<_> = obstacles.chain(not_sent).collect();
        let stopped = |why: String| {
            Ok(Err(Unprovable::not_replayable(
                [goal.sentences(), vec![why], left_out.clone()].concat(),
            )))
        };
        if cohorts.iter().any(|subjects| subjects.len() < LEAST_TRACES) {
            let [before, after] = cohorts.each_ref().map(Vec::len);
            return stopped(format!(
                "A proof needs {LEAST_TRACES} calls of each cohort that still have their text, and there are {before} and {after}. `tellwhy doctor` says what to record."
            ));
        }
        let (gap, deviations) = recorded_values(&cohorts);
        let diagnosed = goal
            .movement
            .worsening()
            .map_or(0.0, |[estimate, _]| estimate);
        let is_of_whole_trace = matches!(
            goal.measure,
            Measure::Cost | Measure::Tokens | Measure::Latency
        );
        let regression = match goal.movement.within {
            _ if is_of_whole_trace => goal.sign() * gap,
            // The traces may be of all traffic, if no filter can name the part that got worse.
            Some(_) => (goal.sign() * gap).clamp(diagnosed.max(0.0) / 6.0, diagnosed.max(0.0)),
            None => diagnosed,
        };
        if regression <= 0.15 * diagnosed.max(0.0) {
            return stopped("A replay cannot show that: it lies in the prompt cache, or in other calls than the one that answers. `tellwhy diagnose` says where.".into());
        }

        let mut changes = Changes::between(cohorts.each_ref().map(Vec::as_slice), &mut known);
        let has_other_prompts = cohorts[1]
            .iter()
            .any(|subject| subject.recorded.follows_other_prompts);
        changes
            .list
            .extend(not_replayed(known).into_iter().map(|change| Change {
                acts_on_inputs: match change.kind {
                    CauseKind::Template
                    | CauseKind::Model
                    | CauseKind::Sampling
                    | CauseKind::ToolSchema => has_other_prompts,
                    kind => INPUTS.contains(&kind),
                },
                ..change
            }));
        let prompts = || {
            cohorts
                .iter()
                .flatten()
                .filter_map(|subject| subject.recorded.prompt.as_ref())
        };
        let mut messages = cohorts
            .iter()
            .flatten()
            .flat_map(|subject| &subject.recorded.request.messages);
        let has_inputs = [
            prompts().any(|prompt| prompt.documents().next().is_some()),
            messages.any(|message| message.tool_calls().next().is_some()),
        ];
        left_out.extend((has_inputs[1] || has_other_prompts).then(|| LAST_STEP_ONLY.to_owned()));
        let [baseline, mut candidate] = pools;
        let fresh = candidate.split_off(candidate.len() - FRESH.min(candidate.len() / FRESH_SHARE));
        let models = cohorts
            .iter()
            .flatten()
            .map(|subject| subject.recorded.request.model.clone())
            .collect();
        let lacks_tools = cohorts[0]
            .iter()
            .any(|subject| subject.recorded.lacks_tools);
        let [_, mut examples] = cohorts;
        examples.truncate(FRESH);
        Ok(Ok(Self {
            goal,
            changes,
            pools: [baseline, candidate, fresh],
            regression,
            deviations: deviations.map(|deviation| {
                if deviation.is_nan() {
                    regression
                } else {
                    deviation
                }
            }),
            max_answers,
            left_out,
            hasher,
            has_inputs,
            examples,
            models,
            lacks_tools,
        }))
    }

    /// The suspects, with no verdicts yet.
    pub fn proof(&self) -> Proof {
        Experiment::new(self).proof(false)
    }

    pub async fn run<L: Lab>(&self, lab: &L) -> Result<Proof, L::Error> {
        Experiment::new(self).run(lab).await
    }

    /// About how many answers it gets, if one suspect is guilty. The factors are fitted to `bench/proof`.
    pub fn expected_answers(&self) -> u64 {
        let to_clear = (10.0 * self.deviations[0] / self.regression)
            .powi(2)
            .clamp(24.0, 500.0);
        let replayed = self
            .changes
            .list
            .iter()
            .filter(|change| !change.edits.is_empty())
            .count();
        let passages = self
            .changes
            .list
            .iter()
            .map(|change| change.passages.len())
            .sum::<usize>();
        let halvings = f64::from(passages.next_power_of_two().ilog2());
        let arms = 2.2
            + 0.6 * replayed as f64
            + 0.6 * halvings
            + f64::from(self.changes.context.is_some());
        (arms * to_clear) as u64 + 2 * FRESH as u64
    }
}

/// The baseline's mean less the candidate's, and the deviations within a cohort and over both.
fn recorded_values(cohorts: &[Vec<Arc<Subject>>; 2]) -> (f64, [f64; 2]) {
    let values = cohorts.each_ref().map(|subjects| {
        subjects
            .iter()
            .filter_map(|subject| subject.value)
            .collect::<Vec<_>>()
    });
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let squares = |values: &[f64]| {
        let mean = mean(values);
        values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
    };
    let all = values.concat();
    let deviations = [squares(&values[0]) + squares(&values[1]), squares(&all)]
        .map(|squares| (squares / all.len() as f64).sqrt());
    let gap = mean(&values[0]) - mean(&values[1]);
    (if gap.is_nan() { 0.0 } else { gap }, deviations)
}

/// The diagnosis's changes that no edit undoes. All that is about what the retriever finds is one suspect.
fn not_replayed(mut known: Vec<Changed>) -> Vec<Change> {
    // An answer that is cut off, say, is an effect and no change.
    let is_effect = |changed: &Changed| {
        changed.kind == CauseKind::Sampling
            && changed.from.is_none()
            && changed.to.as_deref().is_none_or(str::is_empty)
    };
    known.retain(|changed| {
        !matches!(changed.kind, CauseKind::Provider | CauseKind::Judge) && !is_effect(changed)
    });
    let mut changes = Vec::new();
    let groups: [(&str, &[CauseKind]); 5] = [
        ("Retriever", &[CauseKind::Retriever, CauseKind::Document]),
        ("Truncation", &[CauseKind::Truncation]),
        ("Tool result", &[CauseKind::ToolResult]),
        ("Traffic mix", &[CauseKind::TrafficMix]),
        ("Template", &[CauseKind::Template]),
    ];
    for (title, kinds) in groups {
        let mut own: Vec<_> = known
            .extract_if(.., |changed| kinds.contains(&changed.kind))
            .collect();
        own.sort_by_key(|changed| (changed.kind, !changed.summary.contains('→')));
        let Some(first) = own.first() else { continue };
        let has_setting = first.summary.contains('→');
        let named = own
            .iter()
            .filter(|changed| changed.summary.contains('→') == has_setting)
            .take(3);
        let named: Vec<_> = named.map(|changed| changed.summary.as_str()).collect();
        let title = if first.kind == CauseKind::Document {
            "Document"
        } else {
            title
        };
        let named = named.join(", ");
        let summary = Some(capitalised(&named)).filter(|summary| summary.starts_with(title));
        let summary = summary.unwrap_or_else(|| format!("{title}: {named}"));
        changes.push(Change::named(first.kind, summary));
    }
    changes.extend(
        known
            .into_iter()
            .map(|changed| Change::named(changed.kind, capitalised(&changed.summary))),
    );
    changes
}
