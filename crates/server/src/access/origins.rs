//! Pages of other origins may send traces and scores, if a project lists them. They can read nothing.

use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Method, header};
use tellwhy_store::ProjectId;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::PROJECT_HEADER;
use crate::App;

const SENDING: [&str; 7] = [
    "/v1/traces",
    "/v1/logs",
    "/v1/metrics",
    "/api/v1/scores",
    "/api/public/otel/v1/traces",
    "/api/public/ingestion",
    "/api/public/scores",
];
const HEADERS: [&str; 12] = [
    "authorization",
    "content-type",
    "content-encoding",
    "traceparent",
    "tracestate",
    PROJECT_HEADER,
    "x-langfuse-sdk-name",
    "x-langfuse-sdk-version",
    "x-langfuse-sdk-variant",
    "x-langfuse-sdk-integration",
    "x-langfuse-public-key",
    "x-langfuse-ingestion-version",
];

fn is_sending(request: &Parts) -> bool {
    matches!(request.method, Method::POST | Method::OPTIONS)
        && SENDING.contains(&request.uri.path())
}

/// The projects that let this request's page send.
pub(super) async fn listing(app: &App, request: &Parts) -> Vec<ProjectId> {
    match request
        .headers
        .get(header::ORIGIN)
        .filter(|_| is_sending(request))
    {
        Some(origin) => projects_listing(app, origin).await,
        None => Vec::new(),
    }
}

async fn projects_listing(app: &App, origin: &HeaderValue) -> Vec<ProjectId> {
    let origin = origin.to_str().unwrap_or_default();
    app.store
        .projects_with(|settings| settings.allows_origin(origin))
        .await
        .unwrap_or_default()
}

/// A preflight has no key, and so names no project. The guard checks the project once the request itself comes.
pub(crate) fn layer(app: &App) -> CorsLayer {
    let app = app.clone();
    let is_listed = move |origin: HeaderValue, request: &Parts| {
        let is_sending = is_sending(request);
        async move { is_sending && !projects_listing(&app, &origin).await.is_empty() }
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::async_predicate(is_listed))
        .allow_methods([Method::POST])
        .allow_headers(HEADERS.map(HeaderName::from_static))
        .expose_headers([header::RETRY_AFTER])
        // `sendBeacon` insists on it. A session is of no use to the page, which may not send the header that goes with one.
        .allow_credentials(true)
        .max_age(std::time::Duration::from_secs(600))
}
