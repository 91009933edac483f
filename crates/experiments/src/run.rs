//! One try of one item.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, SpanId, TraceId};
use tellwhy_replay::RequestedTool;
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = ExperimentRun)]
pub struct Run {
    /// From 1.
    pub repetition: u32,
    #[serde(flatten)]
    pub facts: RunFacts,
    #[serde(flatten)]
    pub text: RunText,
}

/// What is kept in the clear.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RunFacts {
    /// Why it gave no answer, in our own words.
    pub failure: Option<String>,
    pub scores: BTreeMap<String, f64>,
    /// For each evaluator that gave no score, why not.
    pub unscored: BTreeMap<String, String>,
    /// Whether the judge failed on it, so that another try may give a score.
    pub has_judge_failed: bool,
    /// Of the answer alone. Null if it has no price.
    pub cost_usd: Option<Money>,
    /// What tellwhy paid for it: the answer, the judge, and earlier tries.
    pub spent_usd: Money,
    pub latency_ms: Option<f64>,
    /// The trace that the user's own function made.
    pub trace_id: Option<TraceId>,
    /// Where its answer, scores and cost are read from that trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub traced: Option<Traced>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Traced {
    /// The task's span. By default, the root.
    pub span_id: Option<SpanId>,
    /// Which settling of the trace was read, if any has been.
    pub settling: Option<i64>,
}

/// What is encrypted. It is empty for a key that may not read the item.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct RunText {
    pub answer: Option<String>,
    pub tool_calls: Vec<RequestedTool>,
    pub finish_reason: Option<String>,
    /// The failure in the provider's or the function's own words.
    pub error: Option<String>,
    /// By score.
    pub reasons: BTreeMap<String, String>,
}

/// An item's repetitions, which are one cluster and never count as several items.
#[derive(Clone, Debug, Default)]
pub struct ItemRuns {
    pub id: String,
    /// The dataset's version in which the item was last changed.
    pub version: u32,
    pub runs: Vec<RunFacts>,
}

impl ItemRuns {
    pub fn has_failed(&self) -> bool {
        self.runs.iter().any(|run| run.failure.is_some())
    }

    /// Of the runs that gave an answer.
    pub(crate) fn mean_of(&self, figure: fn(&RunFacts) -> Option<f64>) -> Option<f64> {
        mean(
            self.runs
                .iter()
                .filter(|run| run.failure.is_none())
                .filter_map(figure),
        )
    }
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
