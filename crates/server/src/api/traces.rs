//! `GET /traces`

pub use tellwhy_store::{TraceList, TraceSummary};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;

pub const DEFAULT_LIMIT: usize = 50;

/// List traces, newest first
#[utoipa::path(
    get, path = "/traces", operation_id = "listTraces",
    params(
        ("where" = Option<Vec<String>>, Query, description = "A filter such as `release=v13`. Repeat it to add conditions"),
        ("search" = Option<String>, Query, description = "Text to find in prompts and answers"),
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query, description = "With `false`, what has been acknowledged is not settled first"),
    ),
    responses((status = 200, body = TraceList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<TraceList> {
    let reader = read.begin(&["where", "search", "limit"]).await?;
    answer(reader.traces(&read.filter("where")?, read.one("search"), read.limit(DEFAULT_LIMIT)?)).await
}
