//! `GET /releases`

use axum::Json;
use serde::{Deserialize, Serialize};
use tellwhy_api::Release;
use utoipa::ToSchema;

use super::read::{Read, in_time};
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseList {
    pub releases: Vec<Release>,
}

/// Each service's releases, the latest first
#[utoipa::path(
    get, path = "/releases", operation_id = "listReleases",
    params(
        ("where" = Option<Vec<String>>, Query),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = ReleaseList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<ReleaseList> {
    Ok(Json(ReleaseList {
        releases: in_time(
            read.begin(&["where"])
                .await?
                .releases(&read.filter("where")?, false),
        )
        .await?,
    }))
}
