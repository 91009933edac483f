//! `GET /cache`

pub use tellwhy_api::{CacheGroup, CacheReport, PrefixBreaker};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;

/// Prompt caches: the hit rate, the block that breaks the shared prefix, and what mending it would save
#[utoipa::path(
    get, path = "/cache", operation_id = "getCacheReport",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = CacheReport), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<CacheReport> {
    answer(
        read.begin(&["where"])
            .await?
            .cache_report(&read.filter("where")?),
    )
    .await
}
