//! `POST /replay`

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tellwhy_replay::Replayed;
use utoipa::ToSchema;

use super::change::Body;
use super::read::Read;
use crate::App;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplayRequest {
    /// Or the beginning of one.
    pub trace_id: String,
    /// By default, the call that gave the last answer.
    pub span_id: Option<String>,
    /// Edits such as `temperature=0`, `model=gpt-4.1`, `system=TEXT`, `user=TEXT`, `replace=OLD=>NEW` and `without=DOC_ID`.
    #[serde(default)]
    pub set: Vec<String>,
    /// How many answers to get: 1 by default, and with `explain` 3 for each block.
    pub repeat: Option<usize>,
    /// Leave each block of the prompt out in turn.
    #[serde(default)]
    pub explain: bool,
    /// Only give the request, and what it would cost.
    #[serde(default)]
    pub dry_run: bool,
}

/// Send one recorded call again
///
/// No tool is executed, and the answers are not stored.
#[utoipa::path(
    post, path = "/replay", operation_id = "replay", request_body = ReplayRequest,
    params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = Replayed), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(
    State(app): State<App>,
    read: Read,
    body: Body<ReplayRequest>,
) -> ApiResult<Replayed> {
    let Json(asked) = body?;
    let reader = read.begin(&[]).await?;
    // What is paid for counts against the budget, even if the caller goes away.
    Ok(Json(
        tokio::spawn(async move { crate::replay::run(&app, reader, asked).await }).await??,
    ))
}
