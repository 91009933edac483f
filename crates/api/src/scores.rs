//! Scores in sum, and beside the truth.

use serde::{Deserialize, Serialize};
use tellwhy_quality::Calibration;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreSummary {
    pub name: String,
    pub version: String,
    pub source: String,
    /// Whether these are scores of whole sessions. Then `traces` and `histogram` count sessions.
    pub of_sessions: bool,
    /// The value of the dimension that was grouped by.
    pub group: Option<String>,
    pub traces: u64,
    /// Weighted, so that a sample stands for all the traces. A trace with several scores counts with their mean.
    pub mean: Option<f64>,
    /// The reach of its 95% interval on each side, with sessions allowed for.
    pub margin: Option<f64>,
    /// How many traces score in each tenth of the scale from 0 to 1.
    pub histogram: Vec<u64>,
    /// How many scores lie off their scale, and so are in none of these figures.
    pub set_aside: u64,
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
