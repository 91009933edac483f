//! What people write about a trace.

use serde::{Deserialize, Serialize};
use tellwhy_model::{SpanId, Time, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Comment {
    pub id: String,
    pub trace_id: TraceId,
    pub span_id: Option<SpanId>,
    pub time: Time,
    pub author: String,
    /// Null for a caller who may not read text.
    pub text: Option<String>,
    /// It is what a reviewer says the answer should have been.
    pub is_correction: bool,
    /// Its author may, and an admin.
    pub may_delete: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CommentList {
    /// The earliest first.
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    /// Up to 64 kB. It is redacted, and lasts as long as the trace's text.
    pub text: String,
    /// The span that it is about, or the beginning of its id.
    pub span_id: Option<String>,
}
