//! `/imports`: how far an import from another tool has got. It is kept with what was imported, so the two cannot disagree.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::change::{Body, Name};
use super::read::Read;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportProgress {
    /// What `tellwhy import` needs to go on. Null if no import from that source is under way.
    pub checkpoint: Value,
}

/// How far an import has got
#[utoipa::path(
    get, path = "/imports/{source}", operation_id = "getImport", params(("source" = String, Path)),
    responses((status = 200, body = ImportProgress), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, source: Name) -> ApiResult<ImportProgress> {
    let checkpoint = read
        .begin_at_once(&[])
        .await?
        .import_checkpoint(&source?)
        .await?;
    Ok(Json(ImportProgress { checkpoint }))
}

/// Note how far an import has got
#[utoipa::path(
    put, path = "/imports/{source}", operation_id = "saveImport", request_body = ImportProgress, params(("source" = String, Path)),
    responses((status = 200, body = ImportProgress), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn save(
    read: Read,
    source: Name,
    body: Body<ImportProgress>,
) -> ApiResult<ImportProgress> {
    let Json(progress) = body?;
    let reader = read.begin_at_once(&[]).await?;
    reader
        .save_import_checkpoint(&source?, &progress.checkpoint)
        .await?;
    Ok(Json(progress))
}
