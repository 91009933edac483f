//! `GET /whoami`

use axum::Extension;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tellwhy_api::{Grant, Membership, Person};
use tellwhy_model::Role;
use tellwhy_store::{Caller, Holder, Session};
use utoipa::ToSchema;

use crate::App;
use crate::error::{ApiResult, ErrorBody};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Identity {
    pub name: String,
    /// The author that the caller's scores get by default, as it is stored.
    pub author: Option<String>,
    pub project: String,
    pub role: Role,
    pub tenant: Option<String>,
    /// The project's.
    pub time_zone: String,
    /// Who is signed in, and each of their projects.
    pub person: Option<Person>,
    pub projects: Vec<Membership>,
    /// Whether a browser's cookie let the caller in.
    pub has_session: bool,
}

/// Who the server takes the caller to be
#[utoipa::path(
    get, path = "/whoami", operation_id = "whoAmI",
    params(("quiet" = Option<bool>, Query, description = "With no valid key, answer 204 in place of 401")),
    responses((status = 200, body = Identity), (status = 204), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    session: Option<Extension<Session>>,
) -> ApiResult<Identity> {
    let has_session = session.is_some();
    let (person, grants) = match session.map(|Extension(session)| session.holder) {
        Some(Holder::Person(person, grants)) => (Some(person), grants),
        _ => (None, Vec::new()),
    };
    let projects = grants
        .into_iter()
        .map(|(_, project, Grant { role, tenant })| Membership {
            project,
            role,
            tenant,
        });
    let reader = app.store.reader(caller.clone()).await?;
    let Caller {
        project,
        name,
        role,
        tenant,
        ..
    } = caller;
    let project = app
        .store
        .projects()
        .await?
        .into_iter()
        .find(|(id, _)| *id == project)
        .map(|(_, name)| name)
        .unwrap_or_default();
    Ok(Json(Identity {
        author: reader.author(),
        time_zone: reader.zone().name().to_owned(),
        name,
        project,
        role,
        tenant,
        person,
        projects: projects.collect(),
        has_session,
    }))
}
