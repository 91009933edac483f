//! One target's queue, and the requests to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::header;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use parking_lot::Mutex;
use prost::Message;
use tellwhy_ingest::{Signal, encode};
use tellwhy_model::{LogRecord, SpanRecord};
use tellwhy_store::ForwardTarget;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::VIA;
use crate::App;
use crate::models::{Failure, asked_pause};

const QUEUE_KIB: usize = 32 << 10;
/// What a waiting parcel takes besides its bytes.
const TASK_KIB: usize = 4;
/// Well within the Collector's 20 MiB, and what other back ends and their proxies take.
const MAX_BODY_BYTES: usize = 3 << 20;
const MAX_REPLY_BYTES: usize = 1 << 20;
/// OTLP forbids sending a request again after any other.
const RETRYABLE: [u16; 4] = [429, 502, 503, 504];
const SENT_AT_ONCE: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const GIVE_UP: Duration = Duration::from_secs(300);
const WARN_EVERY: Duration = Duration::from_secs(60);

/// Records of one signal, as requests that are ready for any target.
pub(super) struct Parcel {
    signal: Signal,
    requests: Vec<Request>,
    via: String,
}

struct Request {
    body: Bytes,
    records: u64,
}

impl Parcel {
    pub(super) fn of_spans(spans: &[SpanRecord], via: &str) -> Option<Self> {
        (!spans.is_empty()).then(|| Self {
            signal: Signal::Traces,
            requests: requests(spans, encode::spans),
            via: via.to_owned(),
        })
    }

    pub(super) fn of_logs(logs: &[LogRecord], via: &str) -> Option<Self> {
        (!logs.is_empty()).then(|| Self {
            signal: Signal::Logs,
            requests: requests(logs, encode::logs),
            via: via.to_owned(),
        })
    }

    pub(super) fn is_for(&self, target: &ForwardTarget) -> bool {
        self.signal == Signal::Traces || target.logs
    }
}

/// A record that is too large by itself goes alone, so that its refusal costs no other.
fn requests<T>(records: &[T], encode: fn(&[T]) -> Vec<u8>) -> Vec<Request> {
    let body = encode(records);
    if body.len() <= MAX_BODY_BYTES || records.len() == 1 {
        return vec![Request {
            body: body.into(),
            records: records.len() as u64,
        }];
    }
    let parts = body.len() / MAX_BODY_BYTES + 1;
    drop(body);
    records
        .chunks(records.len().div_ceil(parts))
        .flat_map(|part| requests(part, encode))
        .collect()
}

pub(super) struct Queue {
    name: String,
    target: ForwardTarget,
    room: Arc<Semaphore>,
    turns: Semaphore,
    /// Cancelled when the target is no longer in the settings.
    closed: CancellationToken,
    warned: Mutex<Option<Instant>>,
}

impl Queue {
    pub(super) fn new(name: &str, target: &ForwardTarget) -> Self {
        Self {
            name: name.to_owned(),
            target: target.clone(),
            room: Arc::new(Semaphore::new(QUEUE_KIB)),
            turns: Semaphore::new(SENT_AT_ONCE),
            closed: CancellationToken::new(),
            warned: Mutex::default(),
        }
    }

    pub(super) fn close(&self) {
        self.closed.cancel();
    }

    pub(super) fn bytes(&self) -> u64 {
        (QUEUE_KIB - self.room.available_permits()) as u64 * 1024
    }

    /// A parcel is taken while there is any room, however large it is.
    pub(super) fn send(self: Arc<Self>, app: &App, parcel: Arc<Parcel>) {
        let bytes: usize = parcel
            .requests
            .iter()
            .map(|request| request.body.len())
            .sum();
        let size = (bytes / 1024 + TASK_KIB)
            .min(self.room.available_permits())
            .max(1);
        let Ok(place) = self.room.clone().try_acquire_many_owned(size as u32) else {
            return self.lose(
                app,
                parcel.requests.iter().map(|request| request.records).sum(),
                "its queue is full",
            );
        };
        let own = app.clone();
        app.forwarder.deliveries.spawn(async move {
            let deadline = Instant::now() + GIVE_UP;
            for request in &parcel.requests {
                let delivered = self
                    .closed
                    .run_until_cancelled(self.deliver(&own, &parcel, request, deadline))
                    .await;
                let (lost, cause) =
                    match delivered.unwrap_or_else(|| Err("its settings were changed".into())) {
                        // Its own words are not logged, since they may quote a record.
                        Ok(rejected) => (
                            rejected.min(request.records),
                            "it rejected some of them".into(),
                        ),
                        Err(cause) => (request.records, cause),
                    };
                own.metrics.forwarded.add(request.records - lost);
                self.lose(&own, lost, &cause);
            }
            drop(place);
        });
    }

    /// Gives how many records the target rejected.
    async fn deliver(
        &self,
        app: &App,
        parcel: &Parcel,
        request: &Request,
        deadline: Instant,
    ) -> Result<u64, String> {
        let _turn = self.turns.acquire().await;
        let mut pause = FIRST_PAUSE;
        let mut cause = "it is too slow".to_owned();
        while Instant::now() < deadline {
            let asked = match self.post(app, parcel, request).await {
                Ok(reply) if reply.status().is_success() => {
                    return Ok(rejected_in(reply).await.unwrap_or(0));
                }
                Ok(reply) => {
                    cause = format!("it answered {}", reply.status());
                    if !RETRYABLE.contains(&reply.status().as_u16()) {
                        break;
                    }
                    asked_pause(reply.headers())
                }
                Err(failure) => {
                    cause = failure.cause;
                    None
                }
            };
            tokio::time::sleep(asked.unwrap_or(pause).clamp(FIRST_PAUSE, GIVE_UP)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        Err(cause)
    }

    async fn post(
        &self,
        app: &App,
        parcel: &Parcel,
        request: &Request,
    ) -> Result<reqwest::Response, Failure> {
        let base = self
            .target
            .url
            .trim_end_matches('/')
            .trim_end_matches("/v1/traces");
        let url = format!(
            "{base}/v1/{}",
            if parcel.signal == Signal::Traces {
                "traces"
            } else {
                "logs"
            }
        );
        let post = app
            .http
            .client()?
            .post(url)
            .header(header::CONTENT_TYPE, "application/x-protobuf")
            .header(VIA, &parcel.via);
        let headers = self.target.header_pairs().into_iter().flatten();
        let post = headers.fold(post, |post, (name, value)| post.header(name, value));
        Ok(post
            .timeout(TIMEOUT)
            .body(request.body.clone())
            .send()
            .await?)
    }

    fn lose(&self, app: &App, records: u64, cause: &str) {
        app.metrics.not_forwarded.add(records);
        let mut warned = self.warned.lock();
        if records > 0 && warned.is_none_or(|last| last.elapsed() > WARN_EVERY) {
            *warned = Some(Instant::now());
            tracing::warn!(
                "some records were not forwarded to {}: {cause}",
                self.name.escape_debug()
            );
        }
    }
}

/// The reply for logs has the same bytes as that for spans. Some back ends answer in JSON whatever
/// they were sent.
async fn rejected_in(mut reply: reqwest::Response) -> Option<u64> {
    let mut body = Vec::new();
    while body.len() < MAX_REPLY_BYTES
        && let Some(chunk) = reply.chunk().await.ok()?
    {
        body.extend(chunk);
    }
    if let Ok(json) = serde_json::from_slice::<serde_json::Value>(&body) {
        let partial = &json["partialSuccess"];
        let count = partial
            .get("rejectedSpans")
            .or(partial.get("rejectedLogRecords"))?;
        return count.as_u64().or_else(|| count.as_str()?.parse().ok());
    }
    ExportTraceServiceResponse::decode(&body[..])
        .ok()?
        .partial_success?
        .rejected_spans
        .try_into()
        .ok()
}
