//! `GET /audit`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_model::AuditEntry;
use tellwhy_model::{Condition, Time};
use utoipa::ToSchema;

use super::change::Change;
use super::read::{Read, first_of};
use super::traces::DEFAULT_LIMIT;
use crate::ErrorBody;
use crate::error::{ApiResult, Code};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditLog {
    pub entries: Vec<AuditEntry>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// Who read text, and who changed keys, settings or data; the latest first
#[utoipa::path(
    get, path = "/audit", operation_id = "getAuditLog",
    params(
        ("since" = Option<String>, Query, description = "An age such as `7d`, or a time"),
        ("until" = Option<String>, Query),
        ("limit" = Option<usize>, Query, description = "50 by default"),
    ),
    responses((status = 200, body = AuditLog), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(Change(admin): Change, read: Read) -> ApiResult<AuditLog> {
    read.allow_only(&["since", "until", "limit"])?;
    let time = |name: &str, default: i64| {
        let condition = read.one(name).map(|value| Condition::equal(name, value));
        condition
            .map_or(Ok(Time(default)), |condition| condition.time(admin.now()))
            .map_err(|error| Code::Invalid.because(error))
    };
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (entries, more) = first_of(
        admin
            .audit_log(time("since", 0)?, time("until", i64::MAX)?, limit + 1)
            .await?,
        limit,
    );
    Ok(Json(AuditLog { entries, more }))
}
