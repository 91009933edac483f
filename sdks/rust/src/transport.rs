//! The HTTP client under OpenTelemetry's exporter, which itself hides what the server rejected, and
//! retries briefly.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use prost::Message;

use crate::export::warn_once;

const ATTEMPT: Duration = Duration::from_secs(10);
/// Outlasts a restart of the server.
const BATCH: Duration = Duration::from_secs(300);
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// Less than the wait at exit, so that this has an attempt.
const MAX_BACKOFF: Duration = Duration::from_secs(2);
const RETRYABLE_STATUSES: [u16; 4] = [429, 502, 503, 504];

/// One signal's client. Its clones share their state.
#[derive(Clone, Debug)]
pub(crate) struct Transport {
    client: reqwest::blocking::Client,
    batch_timeout: Duration,
    rejected: Arc<AtomicUsize>,
    is_closed: Arc<AtomicBool>,
}

/// OTLP's reply, which has the same fields for spans and for logs.
#[derive(Message)]
struct ExportResponse {
    #[prost(message, optional, tag = "1")]
    partial_success: Option<PartialSuccess>,
}

#[derive(Message)]
struct PartialSuccess {
    #[prost(int64, tag = "1")]
    rejected: i64,
    #[prost(string, tag = "2")]
    error_message: String,
}

impl Transport {
    /// `timeout` is for a batch with all its retries.
    pub(crate) fn new(timeout: Option<Duration>) -> Result<Self, HttpError> {
        // A blocking client cannot be made on a thread of an async runtime.
        let build = move || {
            reqwest::blocking::Client::builder()
                .timeout(timeout.unwrap_or(ATTEMPT))
                .build()
        };
        let client = std::thread::spawn(build)
            .join()
            .map_err(|_| "the HTTP client could not be made")??;
        Ok(Self {
            client,
            batch_timeout: timeout.unwrap_or(BATCH),
            rejected: Arc::default(),
            is_closed: Arc::default(),
        })
    }

    /// How many records the server has rejected since the last call.
    pub(crate) fn take_rejected(&self) -> usize {
        self.rejected.swap(0, Relaxed)
    }

    /// Ends the retries.
    pub(crate) fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    fn note_rejections(&self, reply: &[u8]) {
        // Some back ends answer in JSON or plain text.
        let Some(partial) = ExportResponse::decode(reply)
            .ok()
            .and_then(|reply| reply.partial_success)
        else {
            return;
        };
        let rejected = usize::try_from(partial.rejected).unwrap_or(0);
        let message = partial.error_message;
        self.rejected.store(rejected, Relaxed);
        if rejected > 0 {
            warn_once(&format!(
                "the server rejected some records, which `stats()` counts as dropped: {message}"
            ));
        } else if !message.is_empty() {
            warn_once(&format!("the server warns: {message}"));
        }
    }
}

#[async_trait::async_trait]
impl HttpClient for Transport {
    /// It blocks, on the batch processor's own thread.
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let started = Instant::now();
        let mut backoff = FIRST_BACKOFF;
        loop {
            let result = self.client.send_bytes(request.clone()).await;
            let (least_wait, reason) = match &result {
                Ok(reply) if RETRYABLE_STATUSES.contains(&reply.status().as_u16()) => (
                    retry_after(reply).unwrap_or_default(),
                    reply.status().to_string(),
                ),
                Ok(reply) => {
                    if reply.status().is_success() {
                        self.note_rejections(reply.body());
                    }
                    return result;
                }
                // The error would show the URL, which may hold a password.
                Err(error) if is_network_error(error) => {
                    (Duration::ZERO, "the server did not answer".to_owned())
                }
                Err(_) => return result,
            };
            let wait = least_wait.max(backoff);
            if wait >= self.batch_timeout.saturating_sub(started.elapsed())
                || self.is_closed.load(Relaxed)
            {
                return result;
            }
            warn_once(&format!("an export failed, and will be retried: {reason}"));
            std::thread::sleep(wait);
            backoff = MAX_BACKOFF.min(backoff * 2);
        }
    }
}

fn is_network_error(error: &HttpError) -> bool {
    error
        .downcast_ref::<reqwest::Error>()
        .is_some_and(|error| error.is_request() || error.is_timeout())
}

fn retry_after(reply: &Response<Bytes>) -> Option<Duration> {
    let value = reply.headers().get("retry-after")?.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .ok(),
    }
}
