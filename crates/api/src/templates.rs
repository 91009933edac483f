//! Templates and their versions, as an application names them or as its prompts show them.

use serde::{Deserialize, Serialize};
use tellwhy_diff::Words;
use tellwhy_model::{Fingerprint, Money, Time, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TemplateList {
    /// The most used first.
    pub templates: Vec<Template>,
    /// All its figures are from this many of the traces, drawn from each release and version.
    pub sampled_traces: u64,
    pub traces: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Template {
    /// `prompt_template_id`, or else a name for its call site.
    pub name: String,
    pub is_inferred: bool,
    pub service: Option<String>,
    /// The latest first.
    pub versions: Vec<TemplateVersion>,
    /// Sampled calls whose text is like no other's.
    pub other_calls: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TemplateVersion {
    /// `prompt_template_version`. An edit with no new version gives two with the same.
    pub version: Option<String>,
    /// Of its fixed text. None if that is gone.
    pub hash: Option<Fingerprint>,
    /// Finds exactly its traces. It is empty where no filter can.
    #[serde(rename = "where")]
    pub filter: Vec<String>,
    pub releases: Vec<String>,
    pub first_time: Time,
    pub last_time: Time,
    pub sampled_traces: u64,
    /// Scaled up from the sample.
    pub traces: u64,
    /// The system prompt and the user's turn, with `{name}` for each slot, if the caller may read text.
    pub system: Option<String>,
    pub user: Option<String>,
    /// Against the version before it.
    pub words: Vec<Words>,
    pub scores: Vec<VersionScore>,
    /// Of the sampled calls that have a price.
    pub cost_per_call_usd: Option<Money>,
    /// How many have none. With any, the cost cannot be compared with another version's.
    pub unpriced_calls: u64,
    pub example_trace_id: TraceId,
    /// The span of that trace that names or uses it.
    pub example_span_id: tellwhy_model::SpanId,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct VersionScore {
    pub name: String,
    /// Its rubric and judge.
    pub version: String,
    pub mean: f64,
    pub traces: u64,
}
