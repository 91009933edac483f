//! `GET /traces/{id}`

mod content;
mod score;
mod span;

use std::collections::{BTreeMap, HashMap};

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
use tellwhy_model::{LogRecord, Money, SpanId, TextState, Time, TraceId, Tree, Usage};
use tellwhy_store::StoredTrace;
use utoipa::ToSchema;

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::{ApiError, ApiResult};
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
    /// The span that ended last: for a hung trace, the last thing that it finished.
    pub last_span_id: Option<SpanId>,
    pub last_span: Option<String>,
    #[serde(flatten)]
    pub usage: UsageView,
    /// Those of the trace's dimensions that it has.
    pub dimensions: BTreeMap<String, String>,
    pub flags: BTreeMap<String, String>,
    pub outcome: Option<bool>,
    /// All of them, the earliest first. Each span has its own again.
    pub scores: Vec<ScoreView>,
    pub judgements: Vec<JudgementView>,
    /// Each before its children, and siblings in order of their start.
    pub spans: Vec<SpanView>,
    /// Log records of the trace whose span has not come, or that name none.
    pub logs: Vec<EventView>,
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
    params(("id" = String, Path, description = "The id, or at least its first 4 digits"), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = TraceView), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, id: Result<Path<String>, PathRejection>) -> ApiResult<TraceView> {
    let (Path(id), reader) = (id?, read.begin(&[]).await?);
    answer(async {
        let stored = reader.trace(&id).await?;
        Ok::<_, ApiError>(tokio::task::spawn_blocking(move || view(&stored)).await?)
    })
    .await
}

fn view(StoredTrace { trace, records, pieces, text, .. }: &StoredTrace) -> TraceView {
    let mut logs = HashMap::<Option<SpanId>, Vec<&LogRecord>>::new();
    records.logs.iter().for_each(|log| logs.entry(log.span_id).or_default().push(log));
    let scores: Vec<_> = trace.all_scores().into_iter().map(|score| ScoreView::new(score, pieces)).collect();
    let mut scores_of = HashMap::<_, Vec<_>>::new();
    scores.iter().for_each(|score| scores_of.entry(score.span_id).or_default().push(score.clone()));
    let tree = Tree::of(&trace.spans);
    let spans = tree.order.iter().filter_map(|&index| {
        let span = &trace.spans[index];
        Some(SpanView::new(
            span,
            records.spans.get(index)?,
            &logs.remove(&Some(span.id)).unwrap_or_default(),
            tree.depth[index],
            scores_of.remove(&Some(span.id)).unwrap_or_default(),
            pieces,
        ))
    });
    let spans = spans.collect();
    let totals = trace.totals();
    TraceView {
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
        last_span_id: trace.last_span().map(|span| span.id),
        last_span: trace.last_span().map(|span| span.name.clone()),
        usage: UsageView::new(totals.usage, totals.cost),
        dimensions: trace.dimensions().into_iter().map(|(dimension, value)| (dimension.to_string(), value)).collect(),
        flags: trace.flags(),
        outcome: trace.outcome(),
        scores,
        judgements: trace
            .judgements
            .iter()
            .filter(|made| made.status != tellwhy_model::JudgeStatus::Reweighed)
            .cloned()
            .map(JudgementView::new)
            .collect(),
        spans,
        logs: records.logs.iter().filter(|log| logs.contains_key(&log.span_id)).map(EventView::of_log).collect(),
    }
}
