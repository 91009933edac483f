//! Where a judge and people differ, and what an edited rubric makes of those traces.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Disagreements {
    pub score: String,
    /// The judge's latest version that has scored a labelled trace.
    pub version: Option<String>,
    /// How many traces have both its score and a person's label, and on how many of those the two differ.
    pub compared: u64,
    pub differing: u64,
    /// Those that differ, the furthest apart first.
    pub traces: Vec<JudgeAndPeople>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JudgeAndPeople {
    pub trace_id: TraceId,
    pub judge: Opinion,
    /// The mean of their labels.
    pub people: Opinion,
    /// From 0 to 1. From 0.5 up, the two differ.
    pub gap: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Opinion {
    pub value: Option<f64>,
    /// The value's place on its scale, from 0 to 1.
    pub share: Option<f64>,
    pub label: Option<String>,
}

impl Opinion {
    pub fn is_differing(gap: f64) -> bool {
        gap >= 0.5 - 1e-9
    }

    /// `None` if one is a number and the other a word.
    pub fn gap(&self, other: &Self) -> Option<f64> {
        let of_numbers = self.share.zip(other.share).map(|(a, b)| (a - b).abs());
        let labels = self.label.as_ref().zip(other.label.as_ref());
        of_numbers.or(labels.map(|(a, b)| f64::from(a.to_lowercase() != b.to_lowercase())))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRubricTrial {
    /// The edited rubric, in TOML. It is not kept, and its scores are not stored.
    pub text: String,
    #[serde(default, rename = "where")]
    pub filter: Vec<String>,
    /// How many disagreements to try: 20 by default, and up to 50. As many agreements are tried too.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RubricTrial {
    pub score: String,
    /// How many disagreements it scored, and on how many of those it now agrees with people.
    pub differed: u64,
    pub fixed: u64,
    /// How many agreements it scored, and on how many of those it now differs.
    pub agreed: u64,
    pub broken: u64,
    pub cost_usd: Money,
    pub traces: Vec<TriedTrace>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TriedTrace {
    #[serde(flatten)]
    pub before: JudgeAndPeople,
    /// What the edited rubric gives, with its gap from people. Null with a `failure`.
    pub edited: Option<Opinion>,
    pub edited_gap: Option<f64>,
    pub reason: Option<String>,
    pub failure: Option<String>,
}
