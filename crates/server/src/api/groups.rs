//! `GET /groups`

pub use tellwhy_api::{Group, Groups, ScoreVersion};

use super::read::{Read, answer};
use crate::error::{ApiResult, Code, ErrorBody};

/// The traces, success, cost and scores of each user, tenant or other value of a dimension
#[utoipa::path(
    get, path = "/groups", operation_id = "listGroups",
    params(
        ("by" = String, Query, description = "A dimension such as `user_id`, or `attr.KEY`, `tag`, `topic`, `score.NAME`, `day`, `week` or `month`"),
        ("where" = Option<Vec<String>>, Query),
        ("search" = Option<String>, Query, description = "Only the traces that hold this text"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Groups), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<Groups> {
    let reader = read.begin_searchable(&["by", "where"]).await?;
    let by = read.one("by");
    let by = by.ok_or_else(|| Code::Invalid.because("give `by`, a dimension such as `user_id`"))?;
    answer(reader.groups(by, &read.filter("where")?)).await
}
