//! `POST /verify`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::Verified;
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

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
    Change(admin): Change,
    request: Body<VerifyRequest>,
) -> ApiResult<Verified> {
    Ok(Json(admin.verify(request?.drop_damaged).await?))
}
