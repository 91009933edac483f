//! Traces, grouped by a dimension.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{BillRow, ScoreVersion};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Groups {
    pub by: String,
    /// The dearest first, or in order of time when grouped by a period.
    pub groups: Vec<Group>,
    /// What counts as a success.
    pub success: Vec<String>,
    /// The current version of each score. The one that best stands for quality comes first.
    pub scores: Vec<ScoreVersion>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Group {
    /// Null for the traces that lack the dimension.
    pub value: Option<String>,
    pub traces: u64,
    pub errors: u64,
    /// How many traces are known to be a success, or not to be one.
    pub known_outcomes: u64,
    /// An estimate, if only some are known. Null if none is.
    pub success_rate: Option<f64>,
    /// Its row of the bill. Null if nothing in it is billed.
    pub bill: Option<BillRow>,
    pub scores: Vec<GroupScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GroupScore {
    pub name: String,
    /// Then `traces` counts sessions.
    pub of_sessions: bool,
    pub mean: Option<f64>,
    pub traces: u64,
}
