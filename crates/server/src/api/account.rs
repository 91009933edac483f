//! `/account`: what someone who is signed in does to their own.

use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tellwhy_api::{BrowserSession, Person};
use tellwhy_store::{Holder, Session};
use utoipa::ToSchema;

use super::change::{Body, Done, Name};
use crate::access::browser::Browser;
use crate::error::{ApiError, ApiResult, Code, ErrorBody};

type SignedIn = Option<Extension<Session>>;

#[derive(Serialize, ToSchema)]
pub(super) struct BrowserSessions {
    sessions: Vec<BrowserSession>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PasswordChange {
    current: String,
    new: String,
}

/// With the id of their session.
fn person_of(session: SignedIn) -> Result<(Person, String), ApiError> {
    match session {
        Some(Extension(Session {
            id,
            holder: Holder::Person(person, _),
        })) => Ok((person, id)),
        _ => Err(Code::Invalid.because("only a person has an account; sign in as one")),
    }
}

/// The browsers in which you are signed in
#[utoipa::path(
    get, path = "/account/sessions", operation_id = "listBrowserSessions",
    responses((status = 200, body = BrowserSessions), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn sessions(browser: Browser, session: SignedIn) -> ApiResult<BrowserSessions> {
    let (person, current) = person_of(session)?;
    let sessions = browser.app.store.sessions_of(&person, &current).await?;
    Ok(Json(BrowserSessions { sessions }))
}

/// Sign one of them out
#[utoipa::path(
    delete, path = "/account/sessions/{id}", operation_id = "endBrowserSession",
    params(("id" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn end_session(browser: Browser, session: SignedIn, id: Name) -> ApiResult<Done> {
    browser
        .app
        .store
        .end_session(&person_of(session)?.0, &id?)
        .await?;
    Ok(Json(Done {}))
}

/// Change your password, and sign your other browsers out
#[utoipa::path(
    post, path = "/account/password", operation_id = "changePassword", request_body = PasswordChange,
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn change_password(
    browser: Browser,
    session: SignedIn,
    body: Body<PasswordChange>,
) -> ApiResult<Done> {
    let (person, id) = person_of(session)?;
    let Json(PasswordChange { current, new }) = body?;
    browser
        .app
        .store
        .change_password(&person, [&current, &new], &id, &browser.address())
        .await?;
    Ok(Json(Done {}))
}
