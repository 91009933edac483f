//! The one place where a request is let in. It finds out who is asking, checks that against what
//! the route [`needs`], and hands the route a [`Caller`], which confines the store to that project,
//! tenant and role.

mod credentials;
mod loopback;
mod needs;

use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{Extensions, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tellwhy_model::sha256;
use tellwhy_store::{Caller, ProjectId};

pub use self::credentials::key_in;
use self::needs::Need;
use crate::App;
use crate::error::{ApiError, Code};

/// Names the project, for a caller whose key does not.
pub const PROJECT_HEADER: &str = "x-tellwhy-project";

const QUIET_WHOAMI: &str = "/api/v1/whoami?quiet=true";

pub(crate) async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let need = parts
        .extensions
        .get::<MatchedPath>()
        .map_or(Need::Nothing, |route| {
            Need::of(&parts.method, route.as_str())
        });
    if let Some(role) = need.role_lacking(&app.settings, parts.uri.path()) {
        let refusal = Code::NotFound.because(format_args!(
            "this server does not have the role `{role}`; ask one that has"
        ));
        return crate::otlp::refuse(&app, &parts, body, refusal);
    }
    if need != Need::Nothing {
        match admit(&app, &parts, need).await {
            Ok(caller) => _ = parts.extensions.insert(caller),
            // A browser logs every 401 as an error, and not having signed in yet is none.
            Err(refusal)
                if refusal.code == Code::Unauthenticated
                    && parts
                        .uri
                        .path_and_query()
                        .is_some_and(|asked| asked == QUIET_WHOAMI) =>
            {
                return StatusCode::NO_CONTENT.into_response();
            }
            Err(refusal) => return crate::otlp::refuse(&app, &parts, body, refusal),
        }
    }
    let reads_traces = need == Need::Read && parts.uri.path().starts_with(crate::api::PREFIX);
    let reader = parts
        .extensions
        .get::<Caller>()
        .filter(|_| reads_traces)
        .cloned();
    let response = next.run(Request::from_parts(parts, body)).await;
    if response.status() == StatusCode::INTERNAL_SERVER_ERROR {
        app.store.suspect_damage().await;
    }
    match reader {
        Some(caller) => crate::missing_data::mark(&app, &caller, response).await,
        None => response,
    }
}

/// Who the guard let in.
pub(crate) fn caller_of(extensions: &Extensions) -> Result<Caller, ApiError> {
    extensions
        .get()
        .cloned()
        .ok_or_else(|| Code::Internal.because("this route needs a caller, and the guard gave none"))
}

async fn admit(app: &App, request: &Parts, need: Need) -> Result<Caller, ApiError> {
    let key = key_in(&request.headers);
    let is_owner = key
        .as_ref()
        .is_some_and(|key| sha256(key.as_bytes()) == sha256(app.owner_token().as_bytes()));
    let asked_project = async || match request.headers.get(PROJECT_HEADER) {
        Some(name) => app
            .store
            .project_named(&String::from_utf8_lossy(name.as_bytes()))
            .await
            .map(Some),
        None => Ok(None),
    };
    if is_owner {
        return Ok(Caller::admin(
            asked_project().await?.unwrap_or(ProjectId::DEFAULT),
            "the data folder's owner",
        ));
    }
    let caller = match holder_of(app, key.as_deref()).await? {
        Some(caller)
            if asked_project()
                .await
                .is_ok_and(|asked| asked.is_none_or(|asked| asked == caller.project)) =>
        {
            caller
        }
        Some(_) => {
            return Err(Code::Forbidden.because(
                "this key is another project's; leave --project out, or use that project's key",
            ));
        }
        // Some libraries send a key of their own, or the word `None`. Until there are keys, that is
        // no fault.
        None if app.settings.is_on_loopback && app.store.count_keys().await?.0 == 0 => {
            loopback::check(request)?;
            Caller::admin(
                asked_project().await?.unwrap_or(ProjectId::DEFAULT),
                "anyone on loopback",
            )
        }
        None if key.is_some() => {
            return Err(Code::Unauthenticated.because("this key is unknown, or has been revoked"));
        }
        None => {
            return Err(Code::Unauthenticated.because(
                "this server needs a key: send `Authorization: Bearer KEY`, or give --key",
            ));
        }
    };
    need.check(&caller)
        .map_err(|lack| Code::Forbidden.because(lack))?;
    Ok(caller)
}

async fn holder_of(app: &App, key: Option<&str>) -> Result<Option<Caller>, ApiError> {
    Ok(match key {
        Some(key) => app.store.caller_with(key).await?,
        None => None,
    })
}
