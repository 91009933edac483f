//! `/playground`

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tellwhy_experiments::{ItemText, Run};
use tellwhy_model::{SpanId, TraceId};
use tellwhy_prompts::Definition;
use tellwhy_replay::RequestedTool;
use utoipa::ToSchema;

use super::change::Body;
use super::experiments::Spending;
use super::read::{Read, answer};
use crate::App;
use crate::error::{ApiError, ApiResult, Code, ErrorBody};
use crate::experiments::playground;

const MAX_VARIANTS: usize = 4;
const MAX_SAMPLE: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenedCall {
    pub trace_id: TraceId,
    pub span_id: SpanId,
    /// The call as a prompt with variables. Filled in with `item`, it gives the recorded request.
    pub definition: Definition,
    pub item: ItemText,
    /// The recorded request with every message as it was, and no variables.
    pub as_sent: Definition,
    /// `NAME@VERSION`, if `definition` is a prompt that is kept.
    pub prompt: Option<String>,
    /// The application's name for its template.
    pub template: Option<String>,
    /// What the model gave then.
    pub answer: String,
    pub tool_calls: Vec<RequestedTool>,
    /// A filter that finds traces like this one.
    pub like: Vec<String>,
    /// What the call had that is not sent again, a sentence each.
    pub not_sent: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = PlaygroundTrial)]
pub struct Trial {
    /// `NAME`, `NAME@VERSION` or `NAME@LABEL`, in place of `definition`.
    pub prompt: Option<String>,
    #[schema(value_type = Option<Definition>)]
    pub definition: Option<Value>,
    pub item: ItemText,
    /// As those of an experiment.
    pub scores: Vec<String>,
    /// Reply in JSON lines: `{"text": WORDS}` as they come, and at the end `{"run": RUN}` or an error.
    pub stream: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlaygroundDraft {
    /// Up to 4.
    pub definitions: Vec<Definition>,
    /// Up to 50.
    pub items: Vec<ItemText>,
    pub scores: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlaygroundPlan {
    /// One for each definition.
    pub variants: Vec<CheckedVariant>,
    /// The models that have an endpoint. `*` stands for any text.
    pub models: Vec<String>,
    /// For each definition on each item.
    #[serde(flatten)]
    pub spending: Spending,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CheckedVariant {
    /// Those that it reads.
    pub variables: Vec<String>,
    /// What is wrong with it.
    pub fault: Option<String>,
    pub has_endpoint: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlaygroundSample {
    pub calls: Vec<SampledCall>,
    /// Why some traces gave none, a sentence for each reason.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SampledCall {
    pub trace_id: TraceId,
    pub span_id: SpanId,
    pub item: ItemText,
    /// What the model gave then.
    pub answer: String,
}

/// Check some variants of a prompt, and say what running them would cost. Nothing is spent
#[utoipa::path(
    post, path = "/playground-plan", operation_id = "planPlayground", request_body = PlaygroundDraft,
    responses((status = 200, body = PlaygroundPlan), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn plan(
    State(app): State<App>,
    read: Read,
    body: Body<PlaygroundDraft>,
) -> ApiResult<PlaygroundPlan> {
    let Json(draft) = body?;
    if draft.definitions.len() > MAX_VARIANTS || draft.items.len() > MAX_SAMPLE {
        return Err(Code::Invalid.because(format_args!("the playground takes up to {MAX_VARIANTS} variants and {MAX_SAMPLE} items; run an experiment for more")));
    }
    Ok(Json(
        playground::plan(&app, read.begin_at_once(&[]).await?, draft).await?,
    ))
}

/// The same call in the latest traces that are like this one
#[utoipa::path(
    get, path = "/playground-sample", operation_id = "sampleCalls",
    params(
        ("trace_id" = String, Query),
        ("span_id" = Option<String>, Query, description = "By default, the call that gave the last answer"),
        ("limit" = Option<usize>, Query, description = "10 by default, and up to 50"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = PlaygroundSample), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn sample(read: Read) -> ApiResult<PlaygroundSample> {
    let reader = read.begin(&["trace_id", "span_id", "limit"]).await?;
    let (_, limit) = read.page(10, MAX_SAMPLE)?;
    let opened = playground::open(&reader, trace_in(&read)?, read.one("span_id")).await?;
    answer(playground::sample(&reader, opened, limit)).await
}

fn trace_in(read: &Read) -> Result<&str, ApiError> {
    read.one("trace_id")
        .ok_or_else(|| Code::Invalid.because("give `trace_id`"))
}

/// A recorded call as a prompt and its variables, ready to edit
#[utoipa::path(
    get, path = "/playground", operation_id = "openCall",
    params(
        ("trace_id" = String, Query),
        ("span_id" = Option<String>, Query, description = "By default, the call that gave the last answer"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = OpenedCall), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn open(read: Read) -> ApiResult<OpenedCall> {
    let reader = read.begin(&["trace_id", "span_id"]).await?;
    answer(playground::open(
        &reader,
        trace_in(&read)?,
        read.one("span_id"),
    ))
    .await
}

/// Send a prompt once, and score the answer
///
/// No tool is executed, and nothing is stored.
#[utoipa::path(
    post, path = "/playground", operation_id = "tryPrompt", request_body = Trial,
    responses((status = 200, body = Run), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(
    State(app): State<App>,
    read: Read,
    body: Body<Trial>,
) -> Result<Response, ApiError> {
    let Json(trial) = body?;
    let is_streamed = trial.stream;
    let prepared = playground::prepare(&app, read.begin_at_once(&[]).await?, trial).await?;
    let (listener, words) = futures::channel::mpsc::unbounded();
    // What is paid for counts against the budget, even if the caller goes away.
    let running = tokio::spawn(prepared.run(is_streamed.then_some(listener)));
    if !is_streamed {
        return Ok(Json(running.await??).into_response());
    }
    let end = futures::stream::once(async {
        match running.await.map_err(ApiError::from).and_then(|ran| ran) {
            Ok(run) => json!({ "run": run }),
            Err(error) => json!(error),
        }
    });
    let lines = words.map(|text| json!({ "text": text })).chain(end);
    let lines = lines.map(|line| Ok::<_, std::convert::Infallible>(format!("{line}\n")));
    let headers = [
        (header::CONTENT_TYPE.as_str(), "application/jsonl"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, axum::body::Body::from_stream(lines)).into_response())
}
