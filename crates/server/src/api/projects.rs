//! `/projects`

use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::change::{Body, Change};
use crate::ErrorBody;
use crate::error::ApiResult;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProjectList {
    pub projects: Vec<Project>,
}

/// List the projects
#[utoipa::path(get, path = "/projects", operation_id = "listProjects", responses((status = 200, body = ProjectList), (status = "4XX", body = ErrorBody)))]
pub(super) async fn list(Change(admin): Change) -> ApiResult<ProjectList> {
    Ok(Json(ProjectList {
        projects: admin
            .projects()
            .await?
            .into_iter()
            .map(|name| Project { name })
            .collect(),
    }))
}

/// Make a project
#[utoipa::path(
    post, path = "/projects", operation_id = "createProject", request_body = Project,
    responses((status = 200, body = ProjectList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn create(change: Change, body: Body<Project>) -> ApiResult<ProjectList> {
    change.0.create_project(&body?.name).await?;
    list(change).await
}
