//! `/jobs`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_model::Job;
use utoipa::ToSchema;

use super::change::Change;
use super::read::{Read, first_of};
use super::traces::DEFAULT_LIMIT;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JobList {
    pub jobs: Vec<Job>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// Erasures, repricings and proofs, with their progress; the latest first
#[utoipa::path(
    get, path = "/jobs", operation_id = "listJobs",
    params(("limit" = Option<usize>, Query, description = "50 by default")),
    responses((status = 200, body = JobList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(Change(admin): Change, read: Read) -> ApiResult<JobList> {
    read.allow_only(&["limit"])?;
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (jobs, more) = first_of(admin.jobs(limit + 1).await?, limit);
    Ok(Json(JobList { jobs, more }))
}

/// Stop a job. What it has done stays done
#[utoipa::path(
    post, path = "/jobs/{id}/cancel", operation_id = "cancelJob", params(("id" = String, Path)),
    responses((status = 200, body = Job), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn cancel(
    Change(admin): Change,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<Job> {
    Ok(Json(admin.cancel_job(&id?).await?))
}
