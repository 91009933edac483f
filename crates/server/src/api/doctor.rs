//! `GET /doctor`

pub use tellwhy_api::{Checkup, ServiceGrade};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;

/// Each service's level in the trace contract, with what to add and what was sent wrong
#[utoipa::path(
    get, path = "/doctor", operation_id = "getCheckup",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Checkup), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Checkup> {
    answer(
        read.begin(&["where"])
            .await?
            .checkup(&read.filter("where")?),
    )
    .await
}
