//! `GET /audit`

use axum::Json;
pub use tellwhy_api::AuditLog;
use tellwhy_model::{AuditQuery, Condition, Time};

use super::change::Change;
use super::read::Read;
use super::traces::DEFAULT_LIMIT;
use crate::ErrorBody;
use crate::error::{ApiResult, Code};

/// Who read text, and who changed keys, settings or data; the latest first
#[utoipa::path(
    get, path = "/audit", operation_id = "getAuditLog",
    params(
        ("since" = Option<String>, Query, description = "An age such as `7d`, or a time"),
        ("until" = Option<String>, Query),
        ("who" = Option<String>, Query),
        ("action" = Option<String>, Query, description = "Such as `read_trace` or `change_settings`"),
        ("contains" = Option<String>, Query, description = "A part of the detail, such as a trace's id or a setting's name"),
        ("offset" = Option<usize>, Query, description = "To page while entries are added, give the same `until` each time"),
        ("limit" = Option<usize>, Query, description = "50 by default"),
    ),
    responses((status = 200, body = AuditLog), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(Change(admin): Change, read: Read) -> ApiResult<AuditLog> {
    read.allow_only(&[
        "since", "until", "who", "action", "contains", "offset", "limit",
    ])?;
    let reader = read.reader().await?;
    let time = |name: &str, default: i64| {
        let condition = read.one(name).map(|value| Condition::equal(name, value));
        condition
            .map_or(Ok(Time(default)), |condition| {
                condition.time(admin.now(), reader.zone())
            })
            .map_err(|error| Code::Invalid.because(error))
    };
    let text = |name: &str| read.one(name).unwrap_or_default().trim().to_owned();
    let query = AuditQuery {
        since: time("since", 0)?,
        until: time("until", i64::MAX)?,
        who: text("who"),
        action: text("action"),
        contains: text("contains").trim_end_matches('…').to_owned(),
        offset: read.count("offset", 0)?,
        limit: read.limit(DEFAULT_LIMIT)?,
    };
    Ok(Json(admin.audit_log(&query).await?))
}
