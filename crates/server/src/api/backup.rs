//! `POST /backup`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::Copied;
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BackupRequest {
    /// The full path of a new folder, on the server's machine.
    pub folder: String,
    /// The full path of a file to save the master key in, apart from the backup. The first backup needs it, and so does
    /// the first under a new master key.
    pub key_file: Option<String>,
}

/// Copy the whole store into a folder
#[utoipa::path(
    post, path = "/backup", operation_id = "backUp", request_body = BackupRequest,
    responses((status = 200, body = Copied), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(Change(admin): Change, request: Body<BackupRequest>) -> ApiResult<Copied> {
    let Json(BackupRequest { folder, key_file }) = request?;
    Ok(Json(
        admin
            .back_up(folder.into(), key_file.map(Into::into))
            .await?,
    ))
}
