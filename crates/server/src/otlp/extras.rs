//! What libraries send beside their spans, and lose something or complain without.

use axum::extract::rejection::{JsonRejection, PathRejection};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::response::Response;
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value as JsonValue, json};
use tellwhy_model::{Attributes, LogRecord, Records, SpanId, TraceId, Value};
use tellwhy_store::Caller;

use crate::App;
use crate::error::{ApiResult, Code};

const MAX_IMAGE_BYTES: usize = 32 << 20;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/v1/metrics", post(metrics))
        .route(
            "/v2/traces/{trace}/spans/{span}/images",
            post(image_address),
        )
        .route("/v2/traces/{trace}/spans/{span}/images/{name}", post(image))
        .layer(axum::extract::DefaultBodyLimit::max(MAX_IMAGE_BYTES))
}

/// OpenLLMetry and OpenLIT send metrics to the same endpoint. They repeat what the spans say, and
/// are not kept.
async fn metrics(headers: HeaderMap, _metrics: axum::body::Bytes) -> Response {
    super::http::warning(&headers, "tellwhy keeps no metrics")
}

#[derive(Deserialize)]
struct ImageName {
    image_name: String,
}

#[derive(Deserialize)]
struct ImageData {
    image_data: String,
}

/// OpenLLMetry asks where to put an image, and drops the whole prompt if it is not told.
async fn image_address(
    ids: Result<Path<(u128, u64)>, PathRejection>,
    headers: HeaderMap,
    body: Result<Json<ImageName>, JsonRejection>,
) -> ApiResult<JsonValue> {
    let Path((trace, span)) = ids?;
    let Json(ImageName { image_name }) = body?;
    let sent = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let scheme = sent("x-forwarded-proto").unwrap_or("http");
    let host = sent(header::HOST.as_str()).unwrap_or("localhost");
    let name: String = url::form_urlencoded::byte_serialize(image_name.as_bytes()).collect();
    Ok(Json(
        json!({ "url": format!("{scheme}://{host}/v2/traces/{trace}/spans/{span}/images/{name}") }),
    ))
}

/// The image becomes a log record of its span, where settling finds it by its name.
async fn image(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    path: Result<Path<(u128, u64, String)>, PathRejection>,
    body: Result<Json<ImageData>, JsonRejection>,
) -> ApiResult<JsonValue> {
    let Path((trace, span, name)) = path?;
    let Json(ImageData { image_data }) = body?;
    let log = LogRecord {
        trace_id: TraceId::from_bytes(&trace.to_be_bytes())
            .ok_or_else(|| Code::Invalid.because("the trace id is zero"))?,
        span_id: SpanId::from_bytes(&span.to_be_bytes()),
        event_name: "traceloop.image".into(),
        attributes: Attributes::new(vec![("image_name".into(), Value::String(name))]),
        body: Value::Bytes(image_data),
        ..LogRecord::default()
    };
    app.store.check_capacity().await?;
    app.store
        .accept(
            &caller,
            Records {
                logs: vec![log],
                ..Records::default()
            },
        )
        .await?;
    Ok(Json(json!({})))
}
