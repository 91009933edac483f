//! `/alerts`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::{Alert, AlertKind};
use utoipa::ToSchema;

use super::change::Change;
use super::read::{Read, first_of};
use super::traces::DEFAULT_LIMIT;
use crate::error::{ApiResult, ErrorBody};
use crate::explain::with_evidence;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AlertList {
    pub alerts: Vec<Alert>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// The open alerts, and then the latest resolved ones
#[utoipa::path(
    get, path = "/alerts", operation_id = "listAlerts",
    params(
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = AlertList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<AlertList> {
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (alerts, more) = first_of(
        read.begin(&["limit"]).await?.alerts(limit + 1).await?,
        limit,
    );
    Ok(Json(AlertList {
        alerts: alerts
            .into_iter()
            .map(|alert| Alert {
                diagnosis: None,
                ..alert
            })
            .collect(),
        more,
    }))
}

/// One alert, with its diagnosis
#[utoipa::path(
    get, path = "/alerts/{id}", operation_id = "getAlert",
    params(
        ("id" = String, Path),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Alert), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, id: Result<Path<String>, PathRejection>) -> ApiResult<Alert> {
    let reader = read.begin(&[]).await?;
    let mut alert = reader.alert(&id?).await?;
    if let Some(diagnosis) = alert.diagnosis.take() {
        alert.diagnosis = Some(with_evidence(&reader, diagnosis, false).await?);
    }
    Ok(Json(alert))
}

/// Resolve an alert by hand, to accept what it found
#[utoipa::path(
    post, path = "/alerts/{id}/resolve", operation_id = "resolveAlert",
    params(
        ("id" = String, Path),
    ),
    responses((status = 200, body = Alert), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn resolve(
    Change(admin): Change,
    read: Read,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<Alert> {
    Ok(Json(
        admin
            .resolve(read.begin(&[]).await?.alert(&id?).await?, None)
            .await?,
    ))
}
