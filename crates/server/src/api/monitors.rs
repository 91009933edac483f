//! `/monitors`. They are among the project's settings, and so are encrypted and audited as those are.

use axum::Json;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use serde_json::json;
pub use tellwhy_monitors::Monitor;
use utoipa::ToSchema;

use super::change::{Body, Change, Deleted, Name};
use super::read::{Read, answer, in_time};
use crate::App;
use crate::error::{ApiResult, Code, ErrorBody};
use crate::monitors::Watch;
pub use crate::monitors::{Firing, MonitorPreview};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MonitorList {
    pub monitors: Vec<NamedMonitor>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NamedMonitor {
    pub name: String,
    pub monitor: Monitor,
    pub is_muted: bool,
    /// The ids of its alerts that are open.
    pub alerts: Vec<String>,
}

/// The project's own monitors
#[utoipa::path(
    get, path = "/monitors", operation_id = "listMonitors",
    responses((status = 200, body = MonitorList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<MonitorList> {
    let reader = read.begin_at_once(&[]).await?;
    let open = reader.open_alerts().await?;
    let each = reader
        .settings()
        .clone()
        .masked()
        .monitors
        .into_iter()
        .map(|(name, monitor)| {
            let own = open
                .iter()
                .filter(|alert| alert.monitor.as_ref() == Some(&name));
            NamedMonitor {
                alerts: own.map(|alert| alert.id.clone()).collect(),
                is_muted: monitor.is_muted(reader.now()),
                name,
                monitor,
            }
        });
    Ok(Json(MonitorList {
        monitors: each.collect(),
    }))
}

/// Make a monitor, or replace it
///
/// A `webhook` that is sent back as it was shown stays as it is.
#[utoipa::path(
    put, path = "/monitors/{name}", operation_id = "saveMonitor", request_body = Monitor,
    params(("name" = String, Path)),
    responses((status = 200, body = Monitor), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn save(
    State(app): State<App>,
    Change(admin): Change,
    read: Read,
    name: Name,
    body: Body<Monitor>,
) -> ApiResult<Monitor> {
    let Path(name) = name?;
    let Json(monitor) = body?;
    let reader = read.begin(&[]).await?;
    let name = reader.checked_name("a monitor", &name)?;
    // It is tried as it will run, since a fault such as an unknown field shows only then.
    let reader = reader.without_text();
    in_time(async { Watch::new(&reader, &monitor).await?.breaches_now().await }).await?;
    let mut settings = admin
        .change_settings(&json!({ "monitors": { &name: monitor } }), false)
        .await?;
    app.settings_changed.notify_waiters();
    Ok(Json(settings.monitors.remove(&name).unwrap_or_default()))
}

/// Delete a monitor
#[utoipa::path(
    delete, path = "/monitors/{name}", operation_id = "deleteMonitor",
    params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(
    State(app): State<App>,
    Change(admin): Change,
    name: Name,
) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    if !admin.settings().await?.monitors.contains_key(&deleted) {
        return Err(Code::NotFound.because(format_args!(
            "there is no monitor `{deleted}`; `tellwhy monitors` lists them"
        )));
    }
    admin
        .change_settings(&json!({ "monitors": { &deleted: null } }), false)
        .await?;
    app.settings_changed.notify_waiters();
    Ok(Json(Deleted { deleted }))
}

/// When a monitor would have fired. Nothing is saved
#[utoipa::path(
    post, path = "/monitor-preview", operation_id = "previewMonitor", request_body = Monitor,
    params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = MonitorPreview), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn preview(read: Read, body: Body<Monitor>) -> ApiResult<MonitorPreview> {
    let Json(monitor) = body?;
    let reader = read.begin(&[]).await?;
    answer(async { Watch::new(&reader, &monitor).await?.preview().await }).await
}
