//! OTLP over gRPC. An export is one message each way, so it shares the intake and the decoder with
//! HTTP: a generated service would refuse a whole request for one bad span, and could not be held
//! to a budget of memory.

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use http_body_util::{BodyExt, Full};
use tellwhy_ingest::{Batch, Compression, DecodeError, Encoding, Signal};

use super::intake;
use crate::App;
use crate::error::Code;

/// A flag for compression, and the length.
const FRAME_HEADER: usize = 5;

pub(super) async fn export(app: App, signal: Signal, request: Request) -> Response {
    let limit = app.intake.max_bytes;
    let name = request
        .headers()
        .get("grpc-encoding")
        .map_or("identity", |name| name.to_str().unwrap_or_default());
    let taken =
        match Compression::named(name) {
            None if name != "identity" => Err(Code::UnsupportedMedia
                .because("compress with gzip, zstd or deflate, or not at all")),
            compression => {
                let decode = move |body: &[u8]| {
                    decode(
                        signal,
                        body,
                        compression.unwrap_or(Compression::Gzip),
                        limit,
                    )
                };
                intake::take(&app, signal, request, FRAME_HEADER, decode).await
            }
        };
    let mut response = match taken {
        Ok(rejected) => success(&intake::protobuf_reply(&rejected)),
        Err(error) => error.into_grpc().into_http(),
    };
    response.headers_mut().insert(
        "grpc-accept-encoding",
        HeaderValue::from_static("identity,gzip,zstd,deflate"),
    );
    response
}

fn decode(
    signal: Signal,
    body: &[u8],
    compression: Compression,
    limit: usize,
) -> Result<Batch, DecodeError> {
    let frame = body.split_first_chunk::<FRAME_HEADER>();
    match frame
        .filter(|([_, length @ ..], message)| u32::from_be_bytes(*length) as usize == message.len())
    {
        Some(([0, ..], message)) => tellwhy_ingest::decode(signal, Encoding::Protobuf, message),
        Some(([1, ..], message)) => tellwhy_ingest::decode(
            signal,
            Encoding::Protobuf,
            &compression.decompress(message, limit)?,
        ),
        _ => Err(DecodeError::Malformed(
            "the body is not one gRPC message".into(),
        )),
    }
}

fn success(message: &[u8]) -> Response {
    let frame = Bytes::from([&[0][..], &(message.len() as u32).to_be_bytes(), message].concat());
    let trailers = HeaderMap::from_iter([(
        header::HeaderName::from_static("grpc-status"),
        HeaderValue::from(0),
    )]);
    // A stream has no known length, so no `content-length` ends the response before its trailers.
    let body = Full::new(frame).with_trailers(async { Some(Ok(trailers)) });
    let mut response = Response::new(Body::new(http_body_util::StreamBody::new(
        http_body_util::BodyStream::new(body),
    )));
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/grpc"),
    );
    response
}
