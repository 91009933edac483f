//! Scores in sum, and beside the truth.

use serde::{Deserialize, Serialize};
use tellwhy_quality::Calibration;
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ScoreList {
    pub scores: Vec<ScoreSummary>,
    /// The name that best stands for quality comes first, and of each name its current version.
    pub versions: Vec<ScoreVersion>,
    /// How many traces the filter finds, scored or not.
    pub traces: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreVersion {
    pub name: String,
    pub version: String,
    pub of_sessions: bool,
    /// Whether it stands for its name: it is the latest that is more than a trial, and not people's labels of an evaluator.
    pub is_current: bool,
    /// Its name in a filter.
    pub field: String,
    /// Its two ends, as its values show them.
    pub scale: [f64; 2],
    /// Those of a summary's `histogram`: tenths of the scale, or the steps of a rating.
    pub bars: Vec<Bar>,
    /// Those whose traces have it.
    pub services: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ScoreBar)]
pub struct Bar {
    /// The two are the same for a step of a rating.
    pub from: f64,
    pub to: f64,
    /// Finds exactly its traces.
    #[serde(rename = "where")]
    pub filter: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LabelCount {
    pub label: String,
    pub traces: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreSummary {
    pub name: String,
    pub version: String,
    pub source: String,
    /// Whether these are scores of whole sessions. Then `traces` and `histogram` count sessions.
    pub of_sessions: bool,
    /// Whether its version stands for its name.
    pub is_current: bool,
    /// The value of the dimension that was grouped by.
    pub group: Option<String>,
    pub traces: u64,
    /// Weighted, so that a sample stands for all the traces. A trace with several scores counts with their mean.
    pub mean: Option<f64>,
    /// The reach of its 95% interval on each side, with sessions allowed for.
    pub margin: Option<f64>,
    /// How many traces score in each of its version's `bars`.
    pub histogram: Vec<u64>,
    /// The 20 commonest, and how many traces have another.
    pub labels: Vec<LabelCount>,
    pub other_labels: u64,
    /// How many scores lie off their scale, and so are in none of these figures.
    pub set_aside: u64,
    /// The mean that people would give, where they have labelled a random sample in a review queue.
    pub corrected: Option<tellwhy_diagnose::Corrected>,
    /// Why there is none yet, if a queue draws such a sample.
    pub uncorrected: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Calibrations {
    pub score: String,
    /// What makes a trace a good one.
    pub truth: Vec<String>,
    pub is_by_people: bool,
    pub versions: Vec<Calibrated>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Calibrated {
    pub version: String,
    /// The scores that stand as 0 and as 1 in the figures. They are reversed where less is better.
    pub scale: [f64; 2],
    #[serde(flatten)]
    pub calibration: Calibration,
}
