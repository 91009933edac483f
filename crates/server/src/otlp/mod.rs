//! The OTLP endpoints: [`http`] and [`grpc`] read a request and shape the reply, and [`intake`]
//! does the rest.

mod extras;
mod grpc;
mod http;
mod intake;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use tellwhy_ingest::Signal;

use crate::App;
use crate::error::ApiError;
pub(crate) use intake::{Held, Intake};

const GRPC: &str = "/opentelemetry.proto.collector.";

pub(crate) fn routes() -> Router<App> {
    let over_http = |signal| {
        post(move |State(app): State<App>, request: Request| http::export(app, signal, request))
    };
    let over_grpc = |signal| {
        post(move |State(app): State<App>, request: Request| grpc::export(app, signal, request))
    };
    extras::routes()
        .route("/v1/traces", over_http(Signal::Traces))
        .route("/v1/logs", over_http(Signal::Logs))
        // Where Langfuse's SDKs send.
        .route("/api/public/otel/v1/traces", over_http(Signal::Traces))
        .route(
            "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
            over_grpc(Signal::Traces),
        )
        .route(
            "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
            over_grpc(Signal::Logs),
        )
}

pub(crate) fn has_route(route: &str) -> bool {
    ["/v1/", "/v2/traces/", "/api/public/", GRPC]
        .iter()
        .any(|beginning| route.starts_with(beginning))
}

/// An error for any route, in the form that its client expects.
pub(crate) fn refuse(app: &App, request: &Parts, body: Body, refusal: ApiError) -> Response {
    intake::drain(body.into_data_stream());
    if !has_route(request.uri.path()) {
        return refusal.into_response();
    }
    app.metrics.refused_requests.add(1);
    if request.uri.path().starts_with(GRPC) {
        refusal.into_grpc().into_http()
    } else {
        http::refusal(&request.headers, &refusal)
    }
}
