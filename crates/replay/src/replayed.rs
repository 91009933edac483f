//! One call sent again, as it goes over the wire.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, Source, SpanId, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Replayed {
    pub trace_id: TraceId,
    pub span_id: SpanId,
    pub model: String,
    /// The name of the endpoint, in the settings.
    pub endpoint: String,
    /// As it was sent to the endpoint.
    #[schema(value_type = Object)]
    pub request: serde_json::Value,
    /// What the call had that is not sent again, a sentence each.
    pub not_sent: Vec<String>,
    pub recorded: ReplayedAnswer,
    pub answers: Vec<ReplayedAnswer>,
    /// With `explain`: each block of the prompt, those that the answer hangs on most first.
    pub blocks: Vec<Influence>,
    /// With `dry_run`, these are estimates. The cost is null if the model has no price.
    pub calls: u64,
    pub cost_usd: Option<Money>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReplayedAnswer {
    pub text: String,
    /// What it asks for. No tool is executed.
    pub tool_calls: Vec<RequestedTool>,
    pub finish_reason: Option<String>,
    /// The signals that are read from an answer, by name.
    pub signals: BTreeMap<String, f64>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub latency_ms: Option<f64>,
    /// Why the call gave no answer.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestedTool {
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Influence {
    pub source: Source,
    pub doc_id: Option<String>,
    pub text: String,
    /// How much less of the answer's words come back without this block, as a share. Below zero, more do. Null if its calls failed.
    pub effect: Option<f64>,
    /// 95%.
    pub interval: Option<[f64; 2]>,
    /// How many answers were got without it.
    pub answers: u64,
    /// The effect is beyond chance, allowing for the number of blocks.
    pub hangs_on: bool,
    /// One answer without it.
    pub without: Option<String>,
}
