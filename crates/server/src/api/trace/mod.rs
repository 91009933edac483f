//! `GET /traces/{id}`

mod content;
mod score;
mod span;
mod spans;
mod stream;

use std::collections::{BTreeMap, HashSet};

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, SpanId, TextState, Time, TraceId, TraceScore, Usage};
use tellwhy_store::StoredTrace;
use utoipa::ToSchema;

use super::read::{Read, in_time};
use crate::ErrorBody;
use crate::error::{ApiError, ApiResult, Code};
pub use content::{BlockView, HitView, MessageView};
pub use score::{JudgementView, ScoreView};
pub use span::{EventView, LinkView, SpanView};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceView {
    pub trace_id: TraceId,
    pub name: String,
    pub start_time: Time,
    pub duration_ms: f64,
    pub span_count: usize,
    pub model_calls: u64,
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    pub error: bool,
    /// Whether its root has come.
    pub complete: bool,
    /// Whether its text is here, or else why not. Without it, each string that was text is `[no text]`.
    pub text: TextState,
    /// Whether its spans lack their tools, messages, hits, attributes, events and logs, which each span's own route has.
    pub outline: bool,
    /// It is an agent's, and is best shown with just the spans that are `is_step`.
    pub opens_on_steps: bool,
    /// The span that ended last: for a hung trace, the last thing that it finished.
    pub last_span_id: Option<SpanId>,
    pub last_span: Option<String>,
    #[serde(flatten)]
    pub usage: UsageView,
    /// Those of the trace's dimensions that it has.
    pub dimensions: BTreeMap<String, String>,
    pub flags: BTreeMap<String, String>,
    pub outcome: Option<bool>,
    /// The trace's score of each name, as lists, filters and diagnoses have it.
    pub score_values: BTreeMap<String, f64>,
    /// All of them, the earliest first. Each span has its own again.
    pub scores: Vec<ScoreView>,
    pub judgements: Vec<JudgementView>,

    /// Log records of the trace whose span has not come, or that name none.
    pub logs: Vec<EventView>,
    /// Each before its children, and siblings in order of their start.
    // It must stay the last field: see `stream`.
    pub spans: Vec<SpanView>,
}

/// Null on a span that is not billed, so that a plain sum is right.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageView {
    pub input_tokens: Option<u64>,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    pub cost_usd: Option<Money>,
}

impl UsageView {
    fn new(usage: Option<Usage>, cost_usd: Option<Money>) -> Self {
        Self {
            input_tokens: usage.map(|usage| usage.input),
            cache_read_tokens: usage.map(|usage| usage.cache_read),
            cache_write_tokens: usage.map(|usage| usage.cache_write),
            output_tokens: usage.map(|usage| usage.output),
            reasoning_tokens: usage.map(|usage| usage.reasoning),
            cost_usd,
        }
    }
}

/// One trace, with its text and every attribute that was sent
#[utoipa::path(
    get, path = "/traces/{id}", operation_id = "getTrace",
    params(
        ("id" = String, Path, description = "The id, or at least its first 4 digits"),
        ("outline_over" = Option<usize>, Query, description = "If its spans have more blocks than this, only their outline is sent"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = TraceView), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(
    read: Read,
    id: Result<Path<String>, PathRejection>,
) -> Result<impl IntoResponse, ApiError> {
    let Path(id) = id?;
    let (stored, share) =
        in_time(read.begin(&["outline_over"]).await?.trace_with_share(&id)).await?;
    let blocks: usize = stored
        .trace
        .spans
        .iter()
        .map(|span| 1 + span.input.len() + span.output.len())
        .sum();
    let is_outline =
        read.one("outline_over").is_some() && blocks > read.count("outline_over", 0)?;
    Ok((
        [(header::CONTENT_TYPE, "application/json")],
        stream::body(stored, share, is_outline),
    ))
}

/// One span of a trace, whole
#[utoipa::path(
    get, path = "/traces/{id}/spans/{span_id}", operation_id = "getSpan",
    params(("id" = String, Path), ("span_id" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = SpanView), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show_span(
    read: Read,
    ids: Result<Path<(String, String)>, PathRejection>,
) -> ApiResult<SpanView> {
    let Path((id, span_id)) = ids?;
    let span_id: SpanId = span_id
        .parse()
        .map_err(|fault| Code::Invalid.because(fault))?;
    let (stored, _share) = in_time(read.begin(&[]).await?.trace_with_share(&id)).await?;
    let index = stored
        .trace
        .spans
        .iter()
        .position(|span| span.id == span_id);
    let view = index.and_then(|index| spans::SpanViews::of(&stored).whole(index));
    view.map(axum::Json).ok_or_else(|| {
        Code::NotFound.because(format_args!(
            "trace {} has no span {span_id}",
            stored.trace.id
        ))
    })
}

impl TraceView {
    fn without_spans(
        StoredTrace {
            trace,
            records,
            pieces,
            text,
            ..
        }: &StoredTrace,
        outline: bool,
    ) -> Self {
        let span_ids: HashSet<_> = trace.spans.iter().map(|span| Some(span.id)).collect();
        let scores = trace.all_scores();
        let leading = TraceScore::all(&scores)
            .into_iter()
            .filter(|score| score.leads);
        let totals = trace.totals();
        Self {
            trace_id: trace.id,
            name: trace.name().to_owned(),
            start_time: trace.start(),
            duration_ms: trace.duration_ms(),
            span_count: trace.spans.len(),
            model_calls: totals.model_calls,
            unpriced_calls: totals.unpriced_calls,
            estimated_calls: totals.estimated_calls,
            incomplete_calls: totals.incomplete_calls,
            upper_bound_calls: totals.upper_bound_calls,
            error: trace.error(),
            complete: trace.root().is_some(),
            text: *text,
            outline,
            opens_on_steps: trace.opens_on_steps(),
            last_span_id: trace.last_span().map(|span| span.id),
            last_span: trace.last_span().map(|span| span.name.clone()),
            usage: UsageView::new(totals.usage, totals.cost),
            dimensions: trace
                .dimensions()
                .into_iter()
                .map(|(dimension, value)| (dimension.to_string(), value))
                .collect(),
            flags: trace.flags(),
            outcome: trace.outcome(),
            score_values: leading
                .filter_map(|score| Some((score.latest.name.clone(), score.number()?)))
                .collect(),
            scores: scores
                .into_iter()
                .map(|score| ScoreView::new(score, pieces))
                .collect(),
            judgements: trace
                .judgements
                .iter()
                .filter(|made| made.status != tellwhy_model::JudgeStatus::Reweighed)
                .cloned()
                .map(JudgementView::new)
                .collect(),
            logs: records
                .logs
                .iter()
                .filter(|log| !span_ids.contains(&log.span_id) && !log.is_fragment())
                .map(EventView::of_log)
                .collect(),
            spans: Vec::new(),
        }
    }
}
