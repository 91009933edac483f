//! `/keys` and `POST /rotate-key`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::{ApiKey, NewKey, Rotated, ShownKey};
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KeyList {
    pub keys: Vec<ApiKey>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rotation {
    /// 32 bytes in base64. It is made for you if the folder holds the key in a file.
    pub master_key: Option<String>,
    /// Also seal all text again, under new keys.
    pub reseal: bool,
}

/// The project's keys
#[utoipa::path(get, path = "/keys", operation_id = "listKeys", responses((status = 200, body = KeyList), (status = "4XX", body = ErrorBody)))]
pub(super) async fn list(Change(admin): Change) -> ApiResult<KeyList> {
    Ok(Json(KeyList {
        keys: admin.api_keys().await?,
    }))
}

/// Make a key, which is shown only in this reply
#[utoipa::path(
    post, path = "/keys", operation_id = "createKey", request_body = NewKey,
    responses((status = 200, body = ShownKey), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn create(Change(admin): Change, body: Body<NewKey>) -> ApiResult<ShownKey> {
    Ok(Json(admin.create_api_key(body?.0).await?))
}

/// Revoke a key
#[utoipa::path(
    delete, path = "/keys/{id}", operation_id = "revokeKey", params(("id" = String, Path)),
    responses((status = 200, body = ApiKey), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn revoke(
    Change(admin): Change,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<ApiKey> {
    Ok(Json(admin.revoke_api_key(&id?).await?))
}

/// Change the master key
#[utoipa::path(
    post, path = "/rotate-key", operation_id = "rotateKey", request_body = Rotation,
    responses((status = 200, body = Rotated), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn rotate(Change(admin): Change, body: Body<Rotation>) -> ApiResult<Rotated> {
    let Json(Rotation { master_key, reseal }) = body?;
    Ok(Json(
        admin
            .rotate_keys(
                master_key
                    .map(|key| key.parse())
                    .transpose()
                    .map_err(tellwhy_store::Error::from)?,
                reseal,
            )
            .await?,
    ))
}
