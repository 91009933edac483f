//! `/traces/{id}/comments`

use axum::Json;
use axum::extract::Path;
pub use tellwhy_api::{Comment, CommentList, NewComment};
use tellwhy_replay::Step;

use super::change::{Body, Done, Name, Names};
use super::read::Read;
use crate::error::{ApiResult, ErrorBody};

/// The comments on a trace and its spans
#[utoipa::path(
    get, path = "/traces/{id}/comments", operation_id = "listComments",
    params(("id" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = CommentList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read, id: Name) -> ApiResult<CommentList> {
    let comments = read.begin(&[]).await?.comments(&id?).await?;
    Ok(Json(CommentList { comments }))
}

/// Comment on a trace or a span
#[utoipa::path(
    post, path = "/traces/{id}/comments", operation_id = "addComment", request_body = NewComment,
    params(("id" = String, Path)),
    responses((status = 200, body = Comment), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn add(read: Read, id: Name, body: Body<NewComment>) -> ApiResult<Comment> {
    let Json(NewComment { text, span_id }) = body?;
    let reader = read.begin(&[]).await?;
    let stored = reader.trace(&id?).await?;
    let span = match crate::replay::step_of(&stored, span_id.as_deref())? {
        Step::Span(id) => Some(id),
        _ => None,
    };
    Ok(Json(
        reader
            .add_comment(&stored, span, &text, false, None)
            .await?,
    ))
}

/// Delete a comment: your own, or as an admin anyone's
#[utoipa::path(
    delete, path = "/traces/{id}/comments/{comment}", operation_id = "deleteComment",
    params(("id" = String, Path), ("comment" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(read: Read, names: Names) -> ApiResult<Done> {
    let Path((trace, comment)) = names?;
    read.begin(&[])
        .await?
        .delete_comment(&trace, &comment)
        .await?;
    Ok(Json(Done {}))
}
