//! `GET /bill`

pub use tellwhy_store::{Bill, BillRow, UnpricedModel};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;

/// Cost and tokens, grouped
#[utoipa::path(
    get, path = "/bill", operation_id = "getBill",
    params(
        ("by" = Option<String>, Query, description = "What to group by, with commas between: `feature,model`"),
        ("where" = Option<Vec<String>>, Query, description = "A filter. It selects whole traces"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Bill), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Bill> {
    let reader = read.begin(&["by", "where"]).await?;
    let by: Vec<String> = read.all("by").flat_map(|names| names.split(',')).map(str::to_owned).collect();
    answer(reader.bill(&by, &read.filter("where")?)).await
}
