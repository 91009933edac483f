//! `/queues`

use axum::Json;
use axum::extract::{Path, State};
pub use tellwhy_api::{
    NewReview, NextItem, Preferred, Queue, QueueFill, QueueFilled, QueueList, QueueProgress,
    QueueReport, QueueSettings, Reviewed, StandingSample,
};

use super::change::{Body, Deleted, Done, Name, Names};
use super::read::{Read, answer};
use crate::App;
use crate::error::{ApiResult, ErrorBody};

/// List the review queues
#[utoipa::path(
    get, path = "/queues", operation_id = "listQueues",
    params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = QueueList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<QueueList> {
    let queues = read.begin(&[]).await?.queues().await?;
    Ok(Json(QueueList { queues }))
}

/// A queue's progress, and how far its reviewers agree
#[utoipa::path(
    get, path = "/queues/{name}", operation_id = "getQueue",
    params(("name" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = QueueReport), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, name: Name) -> ApiResult<QueueReport> {
    answer(read.begin(&[]).await?.queue_report(&name?)).await
}

/// Make or change a queue
#[utoipa::path(
    put, path = "/queues/{name}", operation_id = "saveQueue", request_body = QueueSettings,
    params(("name" = String, Path), ("new" = Option<bool>, Query, description = "Refuse if the name is taken")),
    responses((status = 200, body = Queue), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn save(read: Read, name: Name, body: Body<QueueSettings>) -> ApiResult<Queue> {
    answer(
        read.begin(&["new"])
            .await?
            .save_queue(&name?, body?.0, read.flag("new")?),
    )
    .await
}

/// Delete a queue. Its labels stay as scores, and correct no judge any more
#[utoipa::path(
    delete, path = "/queues/{name}", operation_id = "deleteQueue",
    params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(read: Read, name: Name) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    read.begin_at_once(&[])
        .await?
        .delete_queue(&deleted)
        .await?;
    Ok(Json(Deleted { deleted }))
}

/// Add items to a queue
#[utoipa::path(
    post, path = "/queues/{name}/items", operation_id = "fillQueue", request_body = QueueFill,
    params(("name" = String, Path)),
    responses((status = 200, body = QueueFilled), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn fill(read: Read, name: Name, body: Body<QueueFill>) -> ApiResult<QueueFilled> {
    answer(read.begin(&[]).await?.fill_queue(&name?, body?.0)).await
}

/// Reserve your next item
///
/// Asked again, it gives the same item and renews its reservation.
#[utoipa::path(
    post, path = "/queues/{name}/next", operation_id = "nextItem",
    params(("name" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = NextItem), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn next(read: Read, name: Name) -> ApiResult<NextItem> {
    answer(read.begin_at_once(&[]).await?.next_item(&name?)).await
}

/// Give your review of an item
#[utoipa::path(
    put, path = "/queues/{name}/items/{id}/review", operation_id = "reviewItem", request_body = NewReview,
    params(("name" = String, Path), ("id" = String, Path)),
    responses((status = 200, body = Reviewed), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn review(
    State(app): State<App>,
    read: Read,
    names: Names,
    body: Body<NewReview>,
) -> ApiResult<Reviewed> {
    let Path((queue, item)) = names?;
    let Json(review) = body?;
    let reader = read.begin_at_once(&[]).await?;
    // A review is stored whole, even if the caller goes away.
    let stored =
        tokio::spawn(
            async move { crate::reviews::store(&app, &reader, [&queue, &item], review).await },
        );
    Ok(Json(stored.await??))
}

/// Leave an item to others
#[utoipa::path(
    post, path = "/queues/{name}/items/{id}/skip", operation_id = "skipItem",
    params(("name" = String, Path), ("id" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn skip(read: Read, names: Names) -> ApiResult<Done> {
    let Path((queue, item)) = names?;
    read.begin_at_once(&[])
        .await?
        .skip_item(&queue, &item)
        .await?;
    Ok(Json(Done {}))
}
