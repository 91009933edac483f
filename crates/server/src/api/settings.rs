//! `/settings`

use axum::Json;
pub use tellwhy_store::{ProjectSettings, SettingsChange};

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

/// The project's retention, capture and redaction
#[utoipa::path(get, path = "/settings", operation_id = "getSettings", responses((status = 200, body = ProjectSettings), (status = "4XX", body = ErrorBody)))]
pub(super) async fn show(Change(admin): Change) -> ApiResult<ProjectSettings> {
    Ok(Json(admin.settings().await?))
}

/// Change them. A shorter retention applies to what is stored, too
#[utoipa::path(
    patch, path = "/settings", operation_id = "changeSettings", request_body = SettingsChange,
    responses((status = 200, body = ProjectSettings), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn change(Change(admin): Change, body: Body<SettingsChange>) -> ApiResult<ProjectSettings> {
    Ok(Json(admin.change_settings(body?.0).await?))
}
