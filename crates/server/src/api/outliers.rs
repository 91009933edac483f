//! `GET /outliers`

use serde::{Deserialize, Serialize};
pub use tellwhy_api::Outlier;
use utoipa::ToSchema;

use super::read::{Read, first_of, in_time};
use super::traces::DEFAULT_LIMIT;
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OutlierList {
    pub outliers: Vec<Outlier>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// Traces that cost far more than their like, or whose context ran away; the dearest first
#[utoipa::path(
    get, path = "/outliers", operation_id = "listOutliers",
    params(("where" = Option<Vec<String>>, Query), ("limit" = Option<usize>, Query, description = "50 by default"), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = OutlierList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<OutlierList> {
    let reader = read.begin(&["where", "limit"]).await?;
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (outliers, more) = first_of(
        in_time(reader.outliers(&read.filter("where")?, limit + 1)).await?,
        limit,
    );
    Ok(axum::Json(OutlierList { outliers, more }))
}
