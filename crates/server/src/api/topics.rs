//! `/topics`

use axum::Json;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
pub use tellwhy_api::{Topic, Topics, Trend};
use tellwhy_store::TopicChange;
use utoipa::ToSchema;

use super::change::{Body, Deleted, Name};
use super::read::{Read, answer};
use crate::App;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TopicEdit {
    /// An empty one brings back the name that it had by itself.
    pub name: Option<String>,
    /// The id of the topic that it is to be part of. Its own id parts it again.
    pub merge_into: Option<String>,
}

/// What people ask about, with each topic's volume, quality, cost and trend
///
/// For a key that may read the whole project's text, the judge's model names new topics, within its budget.
#[utoipa::path(
    get, path = "/topics", operation_id = "listTopics",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Topics), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(State(app): State<App>, read: Read) -> ApiResult<Topics> {
    let reader = read.begin(&["where"]).await?;
    answer(crate::topics::list(&app, &reader, &read.filter("where")?)).await
}

/// Rename a topic, or merge it into another
#[utoipa::path(
    patch, path = "/topics/{id}", operation_id = "changeTopic", request_body = TopicEdit,
    params(("id" = String, Path)),
    responses((status = 200, body = TopicEdit), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn change(read: Read, id: Name, body: Body<TopicEdit>) -> ApiResult<TopicEdit> {
    let Path(id) = id?;
    let Json(edit) = body?;
    let reader = read.begin_at_once(&[]).await?;
    let changes = [
        edit.name.clone().map(TopicChange::Rename),
        edit.merge_into.clone().map(TopicChange::Merge),
    ];
    for change in changes.into_iter().flatten() {
        reader.change_topic(&id, change).await?;
    }
    Ok(Json(edit))
}

/// Forget every topic with its name, so that they are learnt afresh
#[utoipa::path(
    delete, path = "/topics", operation_id = "resetTopics",
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn reset(read: Read) -> ApiResult<Deleted> {
    read.begin_at_once(&[]).await?.reset_topics().await?;
    Ok(Json(Deleted {
        deleted: "topics".into(),
    }))
}
