//! How an agent's tools do, and which ways its runs take through them.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tools {
    /// The most called tool first, and of its releases the earliest.
    pub tools: Vec<ToolRow>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ToolRow {
    pub tool: String,
    pub release: Option<String>,
    pub calls: u64,
    pub traces: u64,
    /// Calls that failed, or that gave an error as their result.
    pub errors: u64,
    pub empty_results: u64,
    /// These two are null if it has no spans of its own.
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    /// Calls to a model that read its result first, or ran within it.
    pub rounds: u64,
    /// Of those rounds, and of the tool itself if it is paid for. A round of several tools is divided evenly.
    pub cost_usd: Money,
    /// Rounds that the cost leaves out.
    pub unpriced_calls: u64,
    /// A trace that called it, one in which it failed, and one in which it found nothing.
    pub example: Option<TraceId>,
    pub error_example: Option<TraceId>,
    pub empty_example: Option<TraceId>,
}

/// Each list in it has an entry for each cohort.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Paths {
    /// One, or the baseline and the candidate.
    pub cohorts: Vec<PathCohort>,
    /// Those that changed first, and then the commonest.
    pub paths: Vec<Path>,
    /// How many rarer ones are left out.
    pub other_paths: u64,
    pub edges: Vec<PathEdge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PathCohort {
    pub filter: Vec<String>,
    pub traces: u64,
    /// Those that the counts are of. Of a large cohort it is a sample.
    pub counted: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Path {
    /// Tools' names and `(retrieval)`, and at the end `(answer)` or `(failed)`. A repeat is `search ×2` or `search ×3+`.
    pub steps: Vec<String>,
    pub uses: Vec<PathUse>,
    /// Whether its share differs between the cohorts by more than chance.
    pub has_changed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct PathUse {
    pub traces: u64,
    /// Of those whose calls all have a price.
    pub cost_per_trace_usd: Option<Money>,
    pub example: Option<TraceId>,
}

/// One step after another. The first comes from `(start)`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PathEdge {
    pub from: String,
    pub to: String,
    pub traces: Vec<u64>,
    pub has_changed: bool,
}
