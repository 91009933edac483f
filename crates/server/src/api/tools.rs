//! `GET /tools` and `GET /paths`

pub use tellwhy_api::{Path, Paths, ToolRow, Tools};

use super::read::{Read, answer};
use crate::error::{ApiError, ApiResult, ErrorBody};

/// For each tool and release: calls, errors, empty results, latency, and the cost of the rounds that it causes
#[utoipa::path(
    get, path = "/tools", operation_id = "listTools",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Tools), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<Tools> {
    answer(read.begin(&["where"]).await?.tools(&read.filter("where")?)).await
}

/// The paths that runs take through their tools, and what changed between two cohorts
#[utoipa::path(
    get, path = "/paths", operation_id = "listPaths",
    params(
        ("where" = Option<Vec<String>>, Query),
        ("baseline" = Option<Vec<String>>, Query, description = "A filter such as `release=v12`"),
        ("candidate" = Option<Vec<String>>, Query),
        ("compare" = Option<bool>, Query, description = "With no cohorts given, compare the two latest releases"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Paths), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn paths(read: Read) -> ApiResult<Paths> {
    let reader = read
        .begin(&["where", "baseline", "candidate", "compare"])
        .await?;
    answer(async {
        let cohorts = read.cohorts()?;
        if cohorts.baseline.is_empty() && cohorts.candidate.is_empty() && !read.flag("compare")? {
            return Ok(reader.paths(None, &cohorts.both).await?);
        }
        let cohorts = cohorts.completed(&reader).await?;
        Ok::<_, ApiError>(
            reader
                .paths(Some([&cohorts.baseline, &cohorts.candidate]), &cohorts.both)
                .await?,
        )
    })
    .await
}
