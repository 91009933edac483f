//! OTLP over HTTP. A reply, and an error too, is in the encoding of its request.

use axum::extract::Request;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use prost::Message;
use serde_json::json;
use tellwhy_ingest::{Compression, Encoding, Rejected, Signal};

use super::intake;
use crate::App;
use crate::error::{ApiError, Code};

const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";

pub(super) async fn export(app: App, signal: Signal, request: Request) -> Response {
    let encoding = encoding(request.headers());
    let reply_in = encoding.clone().unwrap_or(Encoding::Json);
    let taken = async {
        let encoding = encoding?;
        let compression = compression(request.headers())?;
        let limit = app.intake.max_bytes;
        let decode = move |body: &[u8]| match compression.filter(|_| !body.is_empty()) {
            Some(compression) => {
                tellwhy_ingest::decode(signal, encoding, &compression.decompress(body, limit)?)
            }
            None => tellwhy_ingest::decode(signal, encoding, body),
        };
        intake::take(&app, signal, request, 0, decode).await
    };
    match taken.await {
        Ok(rejected) => success(signal, reply_in, &rejected),
        Err(error) => failure(reply_in, &error),
    }
}

fn header_of(headers: &HeaderMap, name: header::HeaderName) -> String {
    let value = headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    value
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
}

fn encoding(headers: &HeaderMap) -> Result<Encoding, ApiError> {
    match header_of(headers, header::CONTENT_TYPE).as_str() {
        PROTOBUF | "application/protobuf" => Ok(Encoding::Protobuf),
        JSON => Ok(Encoding::Json),
        _ => Err(Code::UnsupportedMedia
            .because(format_args!("set Content-Type to {PROTOBUF} or {JSON}"))),
    }
}

fn compression(headers: &HeaderMap) -> Result<Option<Compression>, ApiError> {
    match header_of(headers, header::CONTENT_ENCODING).as_str() {
        "" | "identity" | "none" => Ok(None),
        name => Compression::named(name).map(Some).ok_or_else(|| {
            Code::UnsupportedMedia.because(
                "set Content-Encoding to gzip, zstd or deflate, or send the body uncompressed",
            )
        }),
    }
}

fn success(signal: Signal, encoding: Encoding, rejected: &Rejected) -> Response {
    let count = if signal == Signal::Traces {
        "rejectedSpans"
    } else {
        "rejectedLogRecords"
    };
    match encoding {
        Encoding::Protobuf => ([(header::CONTENT_TYPE, PROTOBUF)], intake::protobuf_reply(rejected)).into_response(),
        Encoding::Json if rejected.count == 0 => axum::Json(json!({})).into_response(),
        Encoding::Json => axum::Json(
            json!({ "partialSuccess": { count: rejected.count.to_string(), "errorMessage": rejected.message() } }),
        )
        .into_response(),
    }
}

pub(super) fn refusal(headers: &HeaderMap, error: &ApiError) -> Response {
    failure(encoding(headers).unwrap_or(Encoding::Json), error)
}

/// A success that rejects nothing and says something, as OTLP allows.
pub(super) fn warning(headers: &HeaderMap, message: &str) -> Response {
    match encoding(headers) {
        Ok(Encoding::Protobuf) => (
            [(header::CONTENT_TYPE, PROTOBUF)],
            intake::partial_success(0, message.into()),
        )
            .into_response(),
        _ => axum::Json(json!({ "partialSuccess": { "errorMessage": message } })).into_response(),
    }
}

/// The body is a `google.rpc.Status`.
fn failure(encoding: Encoding, error: &ApiError) -> Response {
    let status = tonic_types::Status {
        code: error.grpc_code(),
        message: error.error.clone(),
        details: Vec::new(),
    };
    match encoding {
        Encoding::Protobuf => {
            error.with_body(([(header::CONTENT_TYPE, PROTOBUF)], status.encode_to_vec()))
        }
        Encoding::Json => error.with_body(axum::Json(
            json!({ "code": status.code, "message": status.message }),
        )),
    }
}
