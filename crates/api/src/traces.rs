//! Lists of traces and of sessions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, TextState, Time, TraceId};
use utoipa::ToSchema;

/// A row of the `traces` table, with the beginnings of its question and answer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceSummary {
    pub trace_id: TraceId,
    pub name: String,
    pub start_time: Time,
    pub duration_ms: f64,
    pub span_count: u64,
    pub model_calls: u64,
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    pub error: bool,
    /// Whether its root has come.
    pub complete: bool,
    /// The name of the span that ended last.
    pub last_span: Option<String>,
    pub models: Vec<String>,
    pub input_tokens: Option<u64>,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    pub cost_usd: Option<Money>,
    pub service: Option<String>,
    pub release: Option<String>,
    pub environment: Option<String>,
    pub tenant: Option<String>,
    pub user_id: Option<String>,
    pub session_id: Option<String>,
    pub feature: Option<String>,
    pub intent: Option<String>,
    pub template: Option<String>,
    pub template_version: Option<String>,
    pub retriever_version: Option<String>,
    pub flags: std::collections::BTreeMap<String, String>,
    pub outcome: Option<bool>,
    pub ttft_ms: Option<f64>,
    /// The trace's score of each name, but for the signals that found nothing wrong.
    #[serde(default)]
    pub scores: std::collections::BTreeMap<String, f64>,
    /// Whether its text can be read, or else why not.
    #[serde(default)]
    pub text: TextState,
    /// These two end in `…` if they are cut short.
    pub question: Option<String>,
    pub answer: Option<String>,
    /// With `reasons`: each score's label and reason, by its name. Signals are left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<String, ScoreReason>,
    /// What a search found in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<tellwhy_search::Found>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct TraceList {
    pub traces: Vec<TraceSummary>,
    /// Whether the limit left some out.
    pub more: bool,
    /// Whether a search passed over some text, because the key that encrypts it is damaged.
    #[serde(default)]
    pub skipped_damaged_text: bool,
    /// The search with its secrets redacted as the text's were, if it had any. `[EMAIL]` matches any address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub searched_for: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionSummary {
    pub session_id: String,
    pub user_id: Option<String>,
    pub first_time: Time,
    pub last_time: Time,
    pub traces: u64,
    pub errors: u64,
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<Money>,
    /// The session's own score of each name.
    #[serde(default)]
    pub scores: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreReason {
    pub label: Option<String>,
    pub reason: Option<String>,
}
