//! `/dashboards` and `/views`

use axum::Json;
use axum::extract::Path;
pub use tellwhy_api::{Chart, ChartShape, Dashboard, Dashboards, SavedView};

use super::change::{Body, Deleted, Name};
use super::read::{Read, answer};
use crate::error::{ApiResult, ErrorBody};

/// The dashboards and the saved views
#[utoipa::path(
    get, path = "/dashboards", operation_id = "listDashboards",
    responses((status = 200, body = Dashboards), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<Dashboards> {
    answer(read.begin_at_once(&[]).await?.dashboards()).await
}

/// One dashboard
///
/// Its charts' figures come from `/measure` and `/sql`.
#[utoipa::path(
    get, path = "/dashboards/{name}", operation_id = "getDashboard",
    params(("name" = String, Path)),
    responses((status = 200, body = Dashboard), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, name: Name) -> ApiResult<Dashboard> {
    let Path(name) = name?;
    answer(read.begin_at_once(&[]).await?.dashboard(&name)).await
}

/// Make a dashboard, or replace it
#[utoipa::path(
    put, path = "/dashboards/{name}", operation_id = "saveDashboard", request_body = Dashboard,
    params(("name" = String, Path)),
    responses((status = 200, body = Dashboard), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn save(read: Read, name: Name, body: Body<Dashboard>) -> ApiResult<Dashboard> {
    let Path(name) = name?;
    let Json(dashboard) = body?;
    answer(
        read.begin_at_once(&[])
            .await?
            .save_dashboard(Dashboard { name, ..dashboard }),
    )
    .await
}

/// Delete a dashboard
#[utoipa::path(
    delete, path = "/dashboards/{name}", operation_id = "deleteDashboard",
    params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(read: Read, name: Name) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    read.begin_at_once(&[])
        .await?
        .delete_dashboard(&deleted)
        .await?;
    Ok(Json(Deleted { deleted }))
}

/// Save a view of the web app under a name
#[utoipa::path(
    put, path = "/views/{name}", operation_id = "saveView", request_body = SavedView,
    params(("name" = String, Path)),
    responses((status = 200, body = SavedView), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn save_view(
    read: Read,
    name: Name,
    body: Body<SavedView>,
) -> ApiResult<SavedView> {
    let Path(name) = name?;
    let Json(view) = body?;
    answer(
        read.begin_at_once(&[])
            .await?
            .save_view(SavedView { name, ..view }),
    )
    .await
}

/// Delete a saved view
#[utoipa::path(
    delete, path = "/views/{name}", operation_id = "deleteView",
    params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete_view(read: Read, name: Name) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    read.begin_at_once(&[]).await?.delete_view(&deleted).await?;
    Ok(Json(Deleted { deleted }))
}
