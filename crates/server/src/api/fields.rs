//! `/fields`

use axum::Json;
use serde::{Deserialize, Serialize};
use tellwhy_api::{Field, FieldValue};
use utoipa::ToSchema;

use super::read::{Read, first_of, in_time};
use super::traces::DEFAULT_LIMIT;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldList {
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ValueList {
    pub values: Vec<FieldValue>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// What a filter can name
#[utoipa::path(
    get, path = "/fields", operation_id = "listFields",
    params(
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = FieldList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<FieldList> {
    Ok(Json(FieldList {
        fields: in_time(read.begin(&[]).await?.fields()).await?,
    }))
}

/// A field's values, the commonest first
#[utoipa::path(
    get, path = "/fields/values", operation_id = "listValues",
    params(
        ("field" = String, Query),
        ("containing" = Option<String>, Query),
        ("where" = Option<Vec<String>>, Query),
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = ValueList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn values(read: Read) -> ApiResult<ValueList> {
    let reader = read
        .begin(&["field", "containing", "where", "limit"])
        .await?;
    let [field, containing] =
        ["field", "containing"].map(|name| read.one(name).unwrap_or_default());
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (values, more) = first_of(
        in_time(reader.field_values(field, containing, &read.filter("where")?, limit + 1)).await?,
        limit,
    );
    Ok(Json(ValueList { values, more }))
}
