//! Sends what was taken in on to other OTLP back ends. Each has a queue of its own, and ingest waits for none.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use parking_lot::Mutex;
use tellwhy_ingest::{Signal, encode};
use tellwhy_model::Records;
use tellwhy_store::{ForwardTarget, ProjectId, ProjectSettings};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::App;
use crate::models::{Failure, asked_pause};

/// Names the servers that a request has passed, so that it does not go round for ever.
const VIA: &str = "x-tellwhy-via";
const QUEUE_KIB: usize = 32 << 10;
/// What a waiting request takes besides its bytes.
const TASK_KIB: usize = 4;
const SENT_AT_ONCE: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const GIVE_UP: Duration = Duration::from_secs(300);
const WARN_EVERY: Duration = Duration::from_secs(60);

pub(crate) struct Forwarder {
    id: String,
    queues: Mutex<HashMap<(ProjectId, ForwardTarget), Arc<Queue>>>,
    pub deliveries: TaskTracker,
}

struct Queue {
    name: String,
    target: ForwardTarget,
    room: Arc<Semaphore>,
    turns: Semaphore,
    /// Cancelled when the target is no longer in the settings.
    closed: CancellationToken,
    warned: Mutex<Option<Instant>>,
}

/// One request, ready for each of its targets.
pub(crate) struct Parcel {
    targets: Vec<(String, ForwardTarget)>,
    signal: Signal,
    body: Bytes,
    records: u64,
    via: String,
}

impl Parcel {
    pub(crate) fn of(records: &Records, settings: &ProjectSettings, via: String) -> Option<Self> {
        let signal = if records.spans.is_empty() { Signal::Logs } else { Signal::Traces };
        let wanted = settings.forward.clone().into_iter().filter(|(_, target)| signal == Signal::Traces || target.logs);
        let targets: Vec<_> = wanted.collect();
        (!targets.is_empty() && !records.is_empty()).then(|| {
            let body =
                if signal == Signal::Traces { encode::spans(&records.spans) } else { encode::logs(&records.logs) };
            Self { targets, signal, body: body.into(), records: (records.spans.len() + records.logs.len()) as u64, via }
        })
    }
}

impl Forwarder {
    pub(crate) fn new() -> Self {
        Self { id: format!("{:016x}", fastrand::u64(..)), queues: Mutex::default(), deliveries: TaskTracker::new() }
    }

    /// What to send on as [`VIA`]. `None` for a request that has been here.
    pub(crate) fn via(&self, headers: &HeaderMap) -> Option<String> {
        let before = headers.get(VIA).and_then(|via| via.to_str().ok()).unwrap_or_default();
        (!before.contains(&self.id)).then(|| format!("{} {before}", self.id).trim_end().to_owned())
    }

    /// Drops what waits for the targets that a project no longer has.
    pub(crate) fn keep_only(&self, project: ProjectId, settings: &ProjectSettings) {
        let is_kept = |target: &ForwardTarget| settings.forward.values().any(|kept| kept == target);
        let mut queues = self.queues.lock();
        queues
            .extract_if(|(of, target), _| *of == project && !is_kept(target))
            .for_each(|(_, queue)| queue.closed.cancel());
    }

    pub(crate) fn queued_bytes(&self) -> u64 {
        self.queues.lock().values().map(|queue| (QUEUE_KIB - queue.room.available_permits()) as u64 * 1024).sum()
    }
}

pub(crate) fn send(app: &App, project: ProjectId, parcel: Parcel) {
    let parcel = Arc::new(parcel);
    for (name, target) in &parcel.targets {
        let new = || Arc::new(Queue::new(name, target));
        let queue = app.forwarder.queues.lock().entry((project, target.clone())).or_insert_with(new).clone();
        let size = (parcel.body.len() / 1024 + TASK_KIB).min(QUEUE_KIB);
        let Ok(place) = queue.room.clone().try_acquire_many_owned(size as u32) else {
            queue.lose(app, &parcel, "its queue is full");
            continue;
        };
        let (own, parcel) = (app.clone(), parcel.clone());
        app.forwarder.deliveries.spawn(async move {
            match queue.closed.run_until_cancelled(queue.deliver(&own, &parcel)).await {
                Some(Ok(())) => own.metrics.forwarded.add(parcel.records),
                Some(Err(cause)) => queue.lose(&own, &parcel, &cause),
                None => queue.lose(&own, &parcel, "its settings were changed"),
            }
            drop(place);
        });
    }
}

impl Queue {
    fn new(name: &str, target: &ForwardTarget) -> Self {
        let (room, turns) = (Arc::new(Semaphore::new(QUEUE_KIB)), Semaphore::new(SENT_AT_ONCE));
        Self {
            name: name.to_owned(),
            target: target.clone(),
            room,
            turns,
            closed: CancellationToken::new(),
            warned: Mutex::default(),
        }
    }

    async fn deliver(&self, app: &App, parcel: &Parcel) -> Result<(), String> {
        let (deadline, mut pause) = (Instant::now() + GIVE_UP, FIRST_PAUSE);
        let (_turn, mut cause) = (self.turns.acquire().await, "it is too slow".to_owned());
        while Instant::now() < deadline {
            let asked = match self.post(app, parcel).await {
                Ok(reply) if reply.status().is_success() => return Ok(()),
                Ok(reply) => {
                    cause = format!("it answered {}", reply.status());
                    if !reply.status().is_server_error() && reply.status() != StatusCode::TOO_MANY_REQUESTS {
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

    async fn post(&self, app: &App, parcel: &Parcel) -> Result<reqwest::Response, Failure> {
        let base = self.target.url.trim_end_matches('/').trim_end_matches("/v1/traces");
        let url = format!("{base}/v1/{}", if parcel.signal == Signal::Traces { "traces" } else { "logs" });
        let request = app
            .http
            .client()?
            .post(url)
            .header(header::CONTENT_TYPE, "application/x-protobuf")
            .header(VIA, &parcel.via);
        let headers = self.target.header_pairs().into_iter().flatten();
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        Ok(request.timeout(TIMEOUT).body(parcel.body.clone()).send().await?)
    }

    fn lose(&self, app: &App, parcel: &Parcel, cause: &str) {
        app.metrics.not_forwarded.add(parcel.records);
        let mut warned = self.warned.lock();
        if warned.is_none_or(|last| last.elapsed() > WARN_EVERY) {
            *warned = Some(Instant::now());
            tracing::warn!("some records were not forwarded to {}: {cause}", self.name.escape_debug());
        }
    }
}
