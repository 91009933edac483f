//! What the judge would do, and by which rubrics.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, Time, TraceId};
use tellwhy_quality::Rubric;
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    /// How many traces the filter finds that are whole and still have their text.
    pub traces: u64,
    pub picks: Vec<Pick>,
    /// Why the others get no score, a sentence for each reason.
    #[serde(default)]
    pub left_out: Vec<String>,
    pub calls: u64,
    /// These three are estimates. The cost is null if the model has no price.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<Money>,
}

impl Plan {
    /// It has no calls, and is known to cost nothing.
    pub fn free() -> Self {
        Self {
            cost_usd: Some(Money::ZERO),
            ..Self::default()
        }
    }
}

impl std::ops::Add for Plan {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            traces: self.traces + other.traces,
            picks: [self.picks, other.picks].concat(),
            left_out: [self.left_out, other.left_out].concat(),
            calls: self.calls + other.calls,
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
            cost_usd: self
                .cost_usd
                .zip(other.cost_usd)
                .map(|(own, other)| own + other),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pick {
    /// For a rubric that is about sessions, the last trace of one.
    pub trace_id: TraceId,
    pub weight: f64,
    /// The ids of the rubrics to score it by.
    pub rubrics: Vec<String>,
    /// And of those that it has a score by, whose weight is now less.
    pub reweigh: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rubrics {
    /// The built-in ones first. Of those with one name, the last is the current one.
    pub rubrics: Vec<Rubric>,
    /// The signals that an experiment can score an answer by.
    pub answer_signals: Vec<String>,
}

impl Rubrics {
    pub fn current(&self) -> impl Iterator<Item = &Rubric> {
        let is_last = |(at, rubric): &(usize, &Rubric)| {
            self.rubrics[at + 1..]
                .iter()
                .all(|later| later.name != rubric.name)
        };
        self.rubrics
            .iter()
            .enumerate()
            .filter(is_last)
            .map(|(_, rubric)| rubric)
    }
}

/// The judge's calls since it last gave a score, all of which failed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JudgeFailure {
    pub since: Time,
    pub calls: u64,
    /// Of the latest.
    pub cause: String,
}
