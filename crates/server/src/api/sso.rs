//! `/sso`: the two halves of single sign-on. A browser is sent to them, so each ends in a redirect.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::RawQuery;
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use tellwhy_store::{Error, Holder, Vouched};

use crate::access::browser::{Browser, SESSION_COOKIE};
use crate::access::oidc::Begun;
use crate::error::ApiError;

const COOKIE: &str = "tellwhy_sign_on";
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(600);
/// A cookie holds 4 kB.
const MAX_NEXT_BYTES: usize = 2000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pending {
    begun: Begun,
    next: String,
    expires: Time,
}

/// A word that the web app explains, and the cause for the server's log.
struct Refusal(&'static str, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        tracing::warn!("single sign-on was refused: {}", self.1.escape_debug());
        Redirect::to(&format!("/?sign_in_error={}", self.0)).into_response()
    }
}

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self("failed", cause)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let word = if matches!(error, Error::Conflict(_)) {
            "email_taken"
        } else {
            "failed"
        };
        Self(word, error.to_string())
    }
}

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        error.error.into()
    }
}

fn parameters(RawQuery(query): RawQuery) -> HashMap<String, String> {
    url::form_urlencoded::parse(query.unwrap_or_default().as_bytes())
        .into_owned()
        .collect()
}

fn provider(browser: &Browser) -> Result<&crate::Oidc, String> {
    browser
        .app
        .settings
        .oidc
        .as_ref()
        .ok_or("this server has no --oidc-issuer".into())
}

/// Only a page of this app, so that the link cannot lead on to another site.
fn is_own_page(path: &str) -> bool {
    let is_plain = path
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && path.starts_with('/') && !path.starts_with("//") && path.len() <= MAX_NEXT_BYTES
}

/// Send the browser to the identity provider
#[utoipa::path(
    get, path = "/sso/start", operation_id = "startSingleSignOn",
    params(("next" = Option<String>, Query, description = "The page to come back to")),
    responses((status = 303)),
)]
pub(super) async fn start(browser: Browser, query: RawQuery) -> Response {
    let next = parameters(query)
        .remove("next")
        .filter(|next| is_own_page(next));
    let begin = async {
        let store = &browser.app.store;
        let (url, begun) = provider(&browser)?.begin().await?;
        let pending = Pending {
            begun,
            next: next.unwrap_or("/".into()),
            expires: Time(store.now().0 + TIME_TO_SIGN_IN.as_nanos() as i64),
        };
        let cookie = browser.set_cookie(
            COOKIE,
            &store.seal_for_browser(&pending).await?,
            TIME_TO_SIGN_IN,
        );
        Ok::<_, Refusal>((AppendHeaders([cookie]), Redirect::to(url.as_str())))
    };
    begin.await.into_response()
}

/// Where the identity provider sends the browser back
#[utoipa::path(
    get, path = "/sso/callback", operation_id = "finishSingleSignOn",
    responses((status = 303)),
)]
pub(super) async fn callback(browser: Browser, query: RawQuery) -> Response {
    let used_up = AppendHeaders([browser.set_cookie(COOKIE, "", Duration::ZERO)]);
    (used_up, finish(&browser, parameters(query)).await).into_response()
}

async fn finish(
    browser: &Browser,
    mut given: HashMap<String, String>,
) -> Result<Response, Refusal> {
    let store = &browser.app.store;
    let oidc = provider(browser)?;
    let pending: Option<Pending> = store
        .unseal_from_browser(&browser.cookie(COOKIE).unwrap_or_default())
        .await?;
    let is_this_one = |pending: &Pending| {
        store.now() < pending.expires && given.get("state") == Some(&pending.begun.state)
    };
    let pending = pending.filter(is_this_one).ok_or_else(|| {
        Refusal(
            "expired",
            "it took too long, or began at another address than --public-url".into(),
        )
    })?;
    let code = given.remove("code").ok_or_else(|| {
        let [error, why] =
            ["error", "error_description"].map(|name| given.remove(name).unwrap_or_default());
        format!("the provider says: {error} {why}")
    })?;
    let claims = oidc.finish(pending.begun, code).await?;

    let projects = store.projects().await?;
    let grants = oidc
        .grants(&claims)
        .into_iter()
        .filter_map(|(name, grant)| {
            let (project, _) = projects.iter().find(|(_, known)| *known == name)?;
            Some((*project, grant))
        });
    let no_email = || {
        Refusal(
            "no_email",
            "the provider gave no `email`; check --oidc-scopes".into(),
        )
    };
    let (email, is_verified) = claims.email().ok_or_else(no_email)?;
    // The state has shown that this browser began the sign-in, so its session needs no header here.
    let session = store
        .session_with(&browser.cookie(SESSION_COOKIE).unwrap_or_default())
        .await?;
    let is_signed_in = matches!(session.map(|session| session.holder), Some(Holder::Person(person, _)) if person.email == email.to_lowercase());
    let vouched = Vouched {
        grants: grants.collect(),
        email,
        owns_email: is_verified || is_signed_in,
        name: claims.text("name"),
        subject: claims.subject,
    };
    let person = store.admit_vouched(vouched).await?.ok_or_else(|| {
        Refusal(
            "no_role",
            format!(
                "no --oidc-role names a group in their claim `{}`",
                oidc.groups_claim
            ),
        )
    })?;
    let cookie = browser
        .sign_in(&person, "through the identity provider")
        .await?;
    Ok((AppendHeaders([cookie]), Redirect::to(&pending.next)).into_response())
}
