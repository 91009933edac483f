//! `GET /sessions`, and a session's scores

use super::trace::ScoreView;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::SessionSummary;
use utoipa::ToSchema;

use super::read::{Read, first_of, in_time};
use super::traces::DEFAULT_LIMIT;
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionList {
    pub sessions: Vec<SessionSummary>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// List sessions, the latest first
///
/// A session's traces are `/traces?where=session_id=ID`.
#[utoipa::path(
    get, path = "/sessions", operation_id = "listSessions",
    params(
        ("where" = Option<Vec<String>>, Query, description = "A session is listed, whole, if the filter finds any of its traces"),
        ("search" = Option<String>, Query, description = "Only the traces that hold this text"),
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = SessionList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<SessionList> {
    let reader = read.begin_searchable(&["where", "limit"]).await?;
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (sessions, more) = first_of(
        in_time(reader.sessions(&read.filter("where")?, limit + 1)).await?,
        limit,
    );
    Ok(axum::Json(SessionList { sessions, more }))
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionScores {
    /// The earliest first, with those that were superseded or withdrawn.
    pub scores: Vec<ScoreView>,
}

/// The scores that are about a session as a whole
#[utoipa::path(get, path = "/sessions/{id}/scores", operation_id = "getSessionScores",
    params(("id" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = SessionScores), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn scores(
    read: Read,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<SessionScores> {
    let Path(id) = id?;
    let mut scores = Vec::new();
    for stored in in_time(read.begin(&[]).await?.session_scores(&id)).await? {
        scores.extend(
            stored
                .trace
                .all_scores()
                .into_iter()
                .map(|score| ScoreView::new(score, &stored.pieces)),
        );
    }
    scores.sort_by_key(|score| score.time);
    Ok(axum::Json(SessionScores { scores }))
}
