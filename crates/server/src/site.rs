//! Where people reach the server: over TLS, behind a proxy, or under a path prefix.

use std::str::FromStr;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use url::Url;

/// The first steps of the server's own routes.
const RESERVED: [&str; 6] = ["api", "v1", "v2", "assets", "mcp", "healthz"];

/// Empty, or like `/tools/tellwhy`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BasePath(String);

impl BasePath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for BasePath {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let steps: Vec<_> = written
            .trim()
            .split('/')
            .filter(|step| !step.is_empty())
            .collect();
        let is_plain = |step: &&str| {
            step.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
                && !step.starts_with('.')
        };
        if !steps.iter().all(is_plain) {
            return Err("a path prefix is like /tellwhy, of letters, digits and -_.~".into());
        }
        if let [only] = steps[..]
            && RESERVED.contains(&only)
        {
            return Err(format!(
                "/{only} is one of the server's own paths; choose another, such as /tellwhy"
            ));
        }
        Ok(Self(steps.iter().map(|step| format!("/{step}")).collect()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub base_path: BasePath,
    /// Its scheme, host and port, if an operator has said.
    pub public_origin: Option<String>,
    pub has_tls: bool,
}

impl Site {
    /// A path in `public_url` is the prefix.
    pub fn new(
        public_url: Option<&Url>,
        base_path: Option<BasePath>,
        has_tls: bool,
    ) -> Result<Self, String> {
        if public_url.is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
            return Err("--public-url is like https://tellwhy.example.com".into());
        }
        let in_url: BasePath = public_url.map_or("", Url::path).parse()?;
        let base_path = base_path.unwrap_or(in_url.clone());
        if !in_url.0.is_empty() && in_url != base_path {
            return Err(
                "--public-url has another path than --base-path; give only one of them a path"
                    .into(),
            );
        }
        let public_origin = public_url.map(|url| url.origin().ascii_serialization());
        Ok(Self {
            base_path,
            public_origin,
            has_tls,
        })
    }

    /// With the prefix.
    pub fn public_url(&self) -> Option<String> {
        Some(format!(
            "{}{}",
            self.public_origin.as_ref()?,
            self.base_path.0
        ))
    }

    pub fn scheme(&self) -> &'static str {
        if self.has_tls { "https" } else { "http" }
    }

    /// The routes answer with the prefix and without it, since one proxy passes it on and another takes it off.
    pub(crate) fn mount(&self, routes: Router) -> Router {
        if self.base_path.0.is_empty() {
            return routes;
        }
        let under_prefix =
            axum::middleware::from_fn_with_state(self.base_path.clone(), under_prefix);
        Router::new().fallback_service(routes).layer(under_prefix)
    }
}

async fn under_prefix(
    State(BasePath(prefix)): State<BasePath>,
    mut request: Request,
    next: Next,
) -> Response {
    let asked = request
        .uri()
        .path_and_query()
        .map_or("", |asked| asked.as_str());
    let rest = asked
        .strip_prefix(&prefix)
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
    if let Some(rest) = rest {
        let mut uri = request.uri().clone().into_parts();
        uri.path_and_query = format!("/{}", rest.strip_prefix('/').unwrap_or(rest))
            .parse()
            .ok();
        if let Ok(uri) = uri.try_into() {
            *request.uri_mut() = uri;
        }
    }
    let mut response = next.run(request).await;
    if let Some(location) = response.headers_mut().get_mut(header::LOCATION)
        && location.as_bytes().starts_with(b"/")
        && let Ok(prefixed) =
            HeaderValue::from_bytes(&[prefix.as_bytes(), location.as_bytes()].concat())
    {
        *location = prefixed;
    }
    response
}
