//! `/settings`

use axum::Json;
use axum::extract::State;
pub use tellwhy_store::ProjectSettings;

use super::change::{Body, Change};
use super::read::Read;
use crate::App;
use crate::error::{ApiResult, ErrorBody};

/// The project's settings, without their secrets
#[utoipa::path(
    get, path = "/settings", operation_id = "getSettings",
    responses((status = 200, body = ProjectSettings), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(Change(admin): Change) -> ApiResult<ProjectSettings> {
    Ok(Json(admin.settings().await?))
}

/// Change them
///
/// The body is a JSON merge patch: what it leaves out stays, and a null restores the default. A shorter retention that
/// would delete stored data is answered with 409 and how much, unless `yes` is given.
#[utoipa::path(
    patch, path = "/settings", operation_id = "changeSettings", request_body = Object,
    params(("yes" = Option<bool>, Query, description = "Go ahead, though stored data is deleted")),
    responses((status = 200, body = ProjectSettings), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn change(
    State(app): State<App>,
    Change(admin): Change,
    read: Read,
    patch: Body<serde_json::Map<String, serde_json::Value>>,
) -> ApiResult<ProjectSettings> {
    read.allow_only(&["yes"])?;
    let settings = admin
        .change_settings(&patch?.0.into(), read.one("yes") == Some("true"))
        .await?;
    app.settings_changed.notify_waiters();
    Ok(Json(settings))
}
