//! `POST /verify`

use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tellwhy_store::Caller;
pub use tellwhy_store::Verified;
use utoipa::ToSchema;

use crate::error::ApiResult;
use crate::{App, ErrorBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyRequest {
    /// Deletes each damaged segment, with its traces.
    pub drop_damaged: bool,
}

/// Read every stored file, set damaged segments aside, and take restored ones back
#[utoipa::path(
    post, path = "/verify", operation_id = "verify", request_body = VerifyRequest,
    responses((status = 200, body = Verified), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    request: Result<Json<VerifyRequest>, JsonRejection>,
) -> ApiResult<Verified> {
    Ok(Json(app.store.admin(caller).verify(request?.drop_damaged).await?))
}
