//! The OTLP endpoints: [`http`] and [`grpc`] read a request and shape the reply, and [`intake`] does the rest.

mod extras;
mod grpc;
mod http;
mod intake;

use axum::Router;
use axum::extract::{Request, State};
use axum::routing::post;
use tellwhy_ingest::Signal;

use crate::App;
pub(crate) use intake::Intake;

pub(crate) fn routes() -> Router<App> {
    let over_http = |signal| post(move |State(app): State<App>, request: Request| http::export(app, signal, request));
    let over_grpc = |signal| post(move |State(app): State<App>, request: Request| grpc::export(app, signal, request));
    extras::routes()
        .route("/v1/traces", over_http(Signal::Traces))
        .route("/v1/logs", over_http(Signal::Logs))
        // Where Langfuse's SDKs send.
        .route("/api/public/otel/v1/traces", over_http(Signal::Traces))
        .route("/opentelemetry.proto.collector.trace.v1.TraceService/Export", over_grpc(Signal::Traces))
        .route("/opentelemetry.proto.collector.logs.v1.LogsService/Export", over_grpc(Signal::Logs))
}
