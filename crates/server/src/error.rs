//! Each error has one of a few codes, and this file maps those to HTTP and gRPC.

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use tellwhy_ingest::DecodeError;
use tellwhy_model::plain_fault;
use tonic_types::{ErrorDetails, StatusExt};
use utoipa::ToSchema;

const RETRY_AFTER: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    NeedsConfirmation,
    Conflict,
    TooLarge,
    TooManyAttempts,
    UnsupportedMedia,
    Overloaded,
    Unavailable,
    Internal,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{error}")]
pub struct ErrorBody {
    pub code: Code,
    /// The cause, and what to do.
    pub error: String,
}

pub(crate) type ApiError = ErrorBody;
pub(crate) type ApiResult<T> = Result<Json<T>, ApiError>;

impl Code {
    pub(crate) fn because(self, cause: impl ToString) -> ApiError {
        ErrorBody {
            code: self,
            error: cause.to_string(),
        }
    }

    fn statuses(self) -> (StatusCode, tonic::Code) {
        match self {
            Self::Invalid => (StatusCode::BAD_REQUEST, tonic::Code::InvalidArgument),
            Self::Unauthenticated => (StatusCode::UNAUTHORIZED, tonic::Code::Unauthenticated),
            Self::Forbidden => (StatusCode::FORBIDDEN, tonic::Code::PermissionDenied),
            Self::NotFound => (StatusCode::NOT_FOUND, tonic::Code::NotFound),
            Self::NeedsConfirmation => (StatusCode::CONFLICT, tonic::Code::FailedPrecondition),
            Self::Conflict => (StatusCode::CONFLICT, tonic::Code::Aborted),
            // With no `RetryInfo`, an OTLP client does not try this again.
            Self::TooLarge => (
                StatusCode::PAYLOAD_TOO_LARGE,
                tonic::Code::ResourceExhausted,
            ),
            Self::TooManyAttempts => (
                StatusCode::TOO_MANY_REQUESTS,
                tonic::Code::ResourceExhausted,
            ),
            Self::UnsupportedMedia => (
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                tonic::Code::Unimplemented,
            ),
            // OTLP allows 429 for overload too, but OpenTelemetry's Python exporter up to 1.44
            // drops what gets one.
            Self::Overloaded | Self::Unavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, tonic::Code::Unavailable)
            }
            Self::Internal => (StatusCode::INTERNAL_SERVER_ERROR, tonic::Code::Internal),
        }
    }

    fn is_worth_retrying(self) -> bool {
        matches!(self, Self::Overloaded | Self::Unavailable)
    }
}

impl ApiError {
    pub(crate) fn into_grpc(self) -> tonic::Status {
        let (_, code) = self.code.statuses();
        match self.code.is_worth_retrying() {
            true => tonic::Status::with_error_details(
                code,
                self.error,
                ErrorDetails::with_retry_info(Some(RETRY_AFTER)),
            ),
            false => tonic::Status::new(code, self.error),
        }
    }

    /// For the body of an HTTP reply, where it tells overload from a fault of the disk.
    pub(crate) fn grpc_code(&self) -> i32 {
        if self.code == Code::Overloaded {
            tonic::Code::ResourceExhausted
        } else {
            self.code.statuses().1
        }
        .into()
    }

    pub(crate) fn with_body(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.code.statuses().0, body).into_response();
        if self.code.is_worth_retrying() {
            response.headers_mut().insert(
                header::RETRY_AFTER,
                HeaderValue::from(RETRY_AFTER.as_secs()),
            );
        }
        if self.code == Code::Unauthenticated {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        self.with_body(Json(&self))
    }
}

impl From<tellwhy_store::Error> for ApiError {
    fn from(error: tellwhy_store::Error) -> Self {
        use tellwhy_store::Error::*;
        let code = match error {
            Invalid(_) => Code::Invalid,
            NotFound(_) => Code::NotFound,
            Forbidden(_) => Code::Forbidden,
            Unconfirmed(_) => Code::NeedsConfirmation,
            Conflict(_) => Code::Conflict,
            TooManyAttempts(_) => Code::TooManyAttempts,
            Overloaded(_) => Code::Overloaded,
            Storage(_) => Code::Unavailable,
            Damaged(_) => Code::Internal,
        };
        code.because(error)
    }
}

impl From<DecodeError> for ApiError {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Malformed(cause) => Code::Invalid.because(cause),
            DecodeError::TooLarge(cause) => Code::TooLarge.because(cause),
        }
    }
}

impl From<JsonRejection> for ApiError {
    fn from(rejection: JsonRejection) -> Self {
        let cause = std::error::Error::source(&rejection).and_then(|cause| cause.source());
        let cause = cause.map(ToString::to_string).unwrap_or_default();
        match rejection {
            JsonRejection::JsonDataError(_) => {
                Code::Invalid.because(format_args!("in the request, {}", plain_fault(cause)))
            }
            JsonRejection::JsonSyntaxError(_) => {
                let place = cause.rfind(" at line ").map_or("", |at| &cause[at..]);
                Code::Invalid.because(format_args!(
                    "the request is not JSON{place}; /api/v1/openapi.json says what to send"
                ))
            }
            JsonRejection::MissingJsonContentType(_) => Code::UnsupportedMedia
                .because("send JSON, with the header `Content-Type: application/json`"),
            _ if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => Code::TooLarge
                .because("the request is over the limit of its size; send less at a time"),
            _ => Code::Invalid.because("the request broke off; send it again"),
        }
    }
}

impl From<PathRejection> for ApiError {
    fn from(_: PathRejection) -> Self {
        Code::Invalid.because("the id in the address is not text in UTF-8; check its % escapes")
    }
}

impl From<tokio::task::JoinError> for ApiError {
    fn from(error: tokio::task::JoinError) -> Self {
        Code::Internal.because(error)
    }
}

pub(crate) fn no_such_route(method: &Method, uri: &Uri) -> ApiError {
    let advice = "send OTLP to /v1/traces and /v1/logs; /api/v1/openapi.json describes the API";
    Code::NotFound.because(format_args!(
        "there is no {method} {}; {advice}",
        uri.path()
    ))
}
