//! A browser's session cookie, and what keeps other sites from using it.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};
use cookie::{Cookie, SameSite};
use tellwhy_store::Session;

use crate::App;
use crate::error::{ApiError, Code};

pub(crate) const SESSION_COOKIE: &str = "tellwhy_session";
/// Another site's page can have the cookie sent, but cannot add a header unless we allow it, and we never do.
const CSRF_HEADER: &str = "x-tellwhy-csrf";

pub(crate) type SetCookie = (HeaderName, String);

/// Whoever is asking, before it is known who they are.
pub(crate) struct Browser {
    pub app: App,
    headers: HeaderMap,
    peer: Option<IpAddr>,
}

impl FromRequestParts<App> for Browser {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Self::Rejection> {
        Ok(Self::of(app, parts))
    }
}

impl Browser {
    pub(super) fn of(app: &App, request: &Parts) -> Self {
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
        Self {
            app: app.clone(),
            headers: request.headers.clone(),
            peer: peer.map(|peer| peer.ip().to_canonical()),
        }
    }

    fn header(&self, name: &str) -> &str {
        let last = self.headers.get_all(name).iter().next_back();
        last.and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    pub(crate) fn user_agent(&self) -> &str {
        self.header("user-agent")
    }

    /// For the limit on tries. A peer on a private network may be a proxy, and is believed about its client.
    pub(crate) fn address(&self) -> String {
        let may_be_proxy = self.peer.is_some_and(|peer| match peer {
            IpAddr::V4(peer) => peer.is_loopback() || peer.is_private(),
            IpAddr::V6(peer) => peer.is_loopback() || peer.is_unique_local(),
        });
        let last = self.header("x-forwarded-for").rsplit(',').next();
        let client = last
            .and_then(|last| last.trim().parse().ok())
            .filter(|_| may_be_proxy);
        match client.or(self.peer) {
            // One household has a whole /64.
            Some(IpAddr::V6(address)) => format!("{:x}", address.to_bits() >> 64),
            other => other.map(|address| address.to_string()).unwrap_or_default(),
        }
    }

    pub(crate) fn cookie(&self, name: &str) -> Option<String> {
        let lines = self.headers.get_all(header::COOKIE).iter();
        let mut cookies = lines.flat_map(|line| {
            Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())).flatten()
        });
        cookies
            .find(|cookie| cookie.name() == name)
            .map(|cookie| cookie.value().to_owned())
    }

    /// With no `life`, it is removed.
    pub(crate) fn set_cookie(&self, name: &str, value: &str, life: Duration) -> SetCookie {
        let site = &self.app.settings.site;
        let is_secure = match &site.public_origin {
            Some(origin) => origin.starts_with("https:"),
            None => {
                site.has_tls
                    || self.header("x-forwarded-proto") == "https"
                    || self.header("origin").starts_with("https:")
            }
        };
        let cookie = Cookie::build((name, value))
            .path(format!("{}/", site.base_path.as_str()))
            .http_only(true)
            .secure(is_secure)
            // The identity provider sends the browser back from another site.
            .same_site(SameSite::Lax)
            .max_age(life.try_into().unwrap_or_default());
        (header::SET_COOKIE, cookie.to_string())
    }

    /// Reads need the header too, since some of them spend money or store a finding.
    pub(crate) fn token(&self) -> Result<Option<String>, ApiError> {
        match self.cookie(SESSION_COOKIE) {
            Some(_) if !self.headers.contains_key(CSRF_HEADER) => Err(Code::Forbidden.because(format_args!(
                "a request with a session's cookie needs the header `{CSRF_HEADER}: 1`; a program sends a key instead"
            ))),
            token => Ok(token),
        }
    }

    pub(crate) async fn session(&self) -> Result<Option<Session>, ApiError> {
        Ok(match self.token()? {
            Some(token) => self.app.store.session_with(&token).await?,
            None => None,
        })
    }

    /// The browser's earlier session ends, so that none outlives its cookie.
    pub(crate) async fn begin_session(&self, token: &str) -> Result<SetCookie, ApiError> {
        if let Some(earlier) = self.cookie(SESSION_COOKIE) {
            self.app.store.sign_out(&earlier).await?;
        }
        Ok(self.set_cookie(SESSION_COOKIE, token, self.app.settings.session_life))
    }

    /// `way` is for the audit log.
    pub(crate) async fn sign_in(
        &self,
        person: &tellwhy_api::Person,
        way: &str,
    ) -> Result<SetCookie, ApiError> {
        let life = self.app.settings.session_life;
        let token = self
            .app
            .store
            .sign_in(person, way, self.user_agent(), life)
            .await?;
        self.begin_session(&token).await
    }
}
