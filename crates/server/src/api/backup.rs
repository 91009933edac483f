//! `POST /backup`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_store::Copied;
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BackupRequest {
    /// The full path of a new folder, on the server's machine.
    pub folder: String,
}

/// Copy the whole store into a folder
#[utoipa::path(
    post, path = "/backup", operation_id = "backUp", request_body = BackupRequest,
    responses((status = 200, body = Copied), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(Change(admin): Change, request: Body<BackupRequest>) -> ApiResult<Copied> {
    Ok(Json(admin.back_up(request?.0.folder.into()).await?))
}
