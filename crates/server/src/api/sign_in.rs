//! Signing in and out, and joining by a link. These routes are open to anyone.

use std::time::Duration;

use axum::Json;
use axum::response::AppendHeaders;
use serde::{Deserialize, Serialize};
use tellwhy_api::{Acceptance, OpenedInvitation};
use tellwhy_model::Role;
use tellwhy_store::Holder;
use utoipa::ToSchema;

use super::change::{Body, Done};
use crate::access::browser::{Browser, SESSION_COOKIE, SetCookie};
use crate::error::{ApiError, ApiResult, Code, ErrorBody};

/// Anyone may send these, so they are kept small.
pub(super) const MAX_BODY_BYTES: usize = 16 << 10;

type WithCookie<T> = Result<(AppendHeaders<[SetCookie; 1]>, Json<T>), ApiError>;

#[derive(Serialize, ToSchema)]
pub(super) struct SignInWays {
    /// Whether there is any account.
    passwords: bool,
    single_sign_on: bool,
}

/// An e-mail address and its password, or else a key.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Credentials {
    email: Option<String>,
    password: Option<String>,
    key: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct InvitationToken {
    token: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Joined {
    project: String,
}

/// The ways to sign in to this server
#[utoipa::path(
    get, path = "/sign-in", operation_id = "getSignInWays",
    responses((status = 200, body = SignInWays), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn ways(Browser { app, .. }: Browser) -> ApiResult<SignInWays> {
    Ok(Json(SignInWays {
        passwords: app.store.has_accounts().await?,
        single_sign_on: app.settings.oidc.is_some(),
    }))
}

/// Begin a session, which a cookie holds
///
/// Each request with that cookie must have the header `x-tellwhy-csrf: 1`.
#[utoipa::path(
    post, path = "/sign-in", operation_id = "signIn", request_body = Credentials,
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn sign_in(browser: Browser, body: Body<Credentials>) -> WithCookie<Done> {
    let app = &browser.app;
    let cookie = match body?.0 {
        Credentials {
            email: Some(email),
            password: Some(password),
            key: None,
        } => {
            let person = app
                .store
                .person_with_password(&email, &password, &browser.address())
                .await?;
            let person = person.ok_or_else(|| {
                Code::Unauthenticated.because("the e-mail address or the password is wrong")
            })?;
            browser.sign_in(&person, "with a password").await?
        }
        Credentials {
            email: None,
            password: None,
            key: Some(key),
        } => {
            let caller = app
                .store
                .caller_with(key.trim())
                .await?
                .ok_or_else(crate::access::unknown_key)?;
            if caller.role == Role::Ingest {
                return Err(Code::Forbidden
                    .because("this key can only send traces; use one that can read them"));
            }
            let token = app
                .store
                .sign_in_with_key(key.trim(), browser.user_agent(), app.settings.session_life)
                .await?;
            browser.begin_session(&token).await?
        }
        _ => return Err(Code::Invalid.because("give `email` and `password`, or else `key`")),
    };
    Ok((AppendHeaders([cookie]), Json(Done {})))
}

/// End this browser's session
#[utoipa::path(
    post, path = "/sign-out", operation_id = "signOut",
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn sign_out(
    browser: Browser,
) -> Result<(AppendHeaders<Option<SetCookie>>, Json<Done>), ApiError> {
    let token = browser.token()?;
    if let Some(token) = &token {
        browser.app.store.sign_out(token).await?;
    }
    let removal = token.map(|_| browser.set_cookie(SESSION_COOKIE, "", Duration::ZERO));
    Ok((AppendHeaders(removal), Json(Done {})))
}

/// What a link invites to
#[utoipa::path(
    post, path = "/invitation", operation_id = "openInvitation", request_body = InvitationToken,
    responses((status = 200, body = OpenedInvitation), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn invitation(
    Browser { app, .. }: Browser,
    body: Body<InvitationToken>,
) -> ApiResult<OpenedInvitation> {
    Ok(Json(app.store.open_invitation(&body?.token).await?))
}

/// Use a link, and be signed in
#[utoipa::path(
    post, path = "/join", operation_id = "join", request_body = Acceptance,
    responses((status = 200, body = Joined), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn join(browser: Browser, body: Body<Acceptance>) -> WithCookie<Joined> {
    let present = match browser.session().await?.map(|session| session.holder) {
        Some(Holder::Person(person, _)) => Some(person),
        _ => None,
    };
    let store = &browser.app.store;
    let (person, project) = store
        .accept_invitation(body?.0, present.as_ref(), &browser.address())
        .await?;
    // A session that the identity provider gave is not prolonged: anyone may invite themselves.
    let cookie = match browser.cookie(SESSION_COOKIE) {
        Some(token) if !person.has_password => {
            browser.set_cookie(SESSION_COOKIE, &token, browser.app.settings.session_life)
        }
        _ => browser.sign_in(&person, "with a link").await?,
    };
    Ok((AppendHeaders([cookie]), Json(Joined { project })))
}
