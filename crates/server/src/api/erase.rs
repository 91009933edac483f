//! `POST /erase`

use axum::Json;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::Erased;
use tellwhy_store::Subject;
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::{ApiResult, Code};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Erasure {
    pub tenant: Option<String>,
    pub user: Option<String>,
    /// Only count the traces.
    pub dry_run: bool,
}

/// Destroy a tenant's key and text, or remove a user's traces, for good
#[utoipa::path(
    post, path = "/erase", operation_id = "erase", request_body = Erasure,
    responses((status = 200, body = Erased), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(Change(admin): Change, body: Body<Erasure>) -> ApiResult<Erased> {
    let Json(Erasure {
        tenant,
        user,
        dry_run,
    }) = body?;
    let subject = match (tenant, user) {
        (Some(tenant), None) => Subject::Tenant(tenant),
        (None, Some(user)) => Subject::User(user),
        _ => return Err(Code::Invalid.because("give either `tenant` or `user`")),
    };
    Ok(Json(admin.erase(subject, dry_run).await?))
}
