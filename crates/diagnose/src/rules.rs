//! What counts as a regression. A project has these as settings, and a gate's file may change any of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A smaller change than its tolerance is no regression, however sure it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// As a share of the score's scale.
    pub score: f64,
    /// For single scores, in their own units.
    pub scores: BTreeMap<String, f64>,
    /// As a share of all traces.
    pub error_rate: f64,
    /// These three are shares of the baseline's figure.
    pub latency: f64,
    pub cost: f64,
    pub cost_per_outcome: f64,
    /// With fewer traces on a side, or fewer scored ones, nothing is called unchanged.
    pub min_traces: u64,
    /// Metrics that must have that many on both sides.
    pub require: BTreeSet<String>,
    /// Metrics that are shown, and do not decide the verdict.
    pub ignore: BTreeSet<String>,
    /// Scores that should be low, beside those whose names say so.
    pub lower_is_better: BTreeSet<String>,
}

impl Default for Rules {
    fn default() -> Self {
        let (scores, require, lower_is_better) = Default::default();
        // These tell how an answer came about more than how good it was.
        let ignore = ["confidence", "stated_confidence", "hedging", "evidence_dropped"].map(String::from).into();
        Self {
            score: 0.02,
            scores,
            error_rate: 0.01,
            latency: 0.1,
            cost: 0.05,
            cost_per_outcome: 0.05,
            min_traces: 30,
            require,
            ignore,
            lower_is_better,
        }
    }
}

impl Rules {
    pub fn check(&self) -> Result<(), String> {
        let tolerances = [self.score, self.error_rate, self.latency, self.cost, self.cost_per_outcome];
        match tolerances.iter().chain(self.scores.values()).all(|tolerance| *tolerance >= 0.0) {
            true => Ok(()),
            false => Err("a tolerance is the size of a change for the worse, and cannot be below 0".into()),
        }
    }

    pub fn is_lower_better(&self, score: &str) -> bool {
        const WORDS: &[&str] = &[
            "cut_off",
            "empty_answer",
            "tool_loop",
            "refusal",
            "hedging",
            "evidence_dropped",
            "field_variance",
            "hallucination",
            "hallucination_rate",
            "toxicity",
            "bias",
            "harmfulness",
            "frustration",
            "thumbs_down",
            "escalated",
        ];
        self.lower_is_better.contains(score) || WORDS.contains(&score.to_lowercase().trim_end_matches("_score"))
    }
}
