//! `POST /backup`

use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tellwhy_store::Caller;
pub use tellwhy_store::Copied;
use utoipa::ToSchema;

use crate::error::ApiResult;
use crate::{App, ErrorBody};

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
pub(super) async fn run(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    request: Result<Json<BackupRequest>, JsonRejection>,
) -> ApiResult<Copied> {
    Ok(Json(app.store.admin(caller).back_up(request?.0.folder.into()).await?))
}
