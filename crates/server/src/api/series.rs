//! `GET /series`

use tellwhy_api::Series;

use super::read::{Read, answer};
use crate::error::{ApiResult, ErrorBody};

/// Volume, errors, cost, latency and scores over time
#[utoipa::path(
    get, path = "/series", operation_id = "getSeries",
    params(
        ("where" = Option<Vec<String>>, Query),
        ("search" = Option<String>, Query, description = "Only the traces that hold this text"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Series), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Series> {
    answer(
        read.begin_searchable(&["where"])
            .await?
            .series(&read.filter("where")?),
    )
    .await
}
