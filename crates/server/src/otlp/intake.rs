//! From the body of a request to the inbox, within a budget of memory.

use crate::forward::{self};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

use axum::body::BodyDataStream;
use axum::extract::Request;
use futures::StreamExt;
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceResponse,
};
use prost::Message;
use tellwhy_ingest::limits::too_many_bytes;
use tellwhy_ingest::{Batch, DecodeError, Rejected, Signal};
use tellwhy_model::Records;
use tellwhy_store::{Caller, ProjectSettings};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::access::caller_of;
use crate::error::{ApiError, Code};
use crate::langfuse::runs;
use crate::{App, Settings};

/// How many requests of the largest size may be held at once, as they came.
const FULL_REQUESTS: usize = 4;
/// How many are unpacked and decoded at once. That is work for a core, and takes several times
/// their size.
const DECODED_AT_ONCE: usize = 4;
/// A sender that is silent this long gives its memory back, and so does one that trickles.
const SILENCE: Duration = Duration::from_secs(30);
const WHOLE_BODY: Duration = Duration::from_secs(120);
/// A refused request is still read, up to a point, since most clients see the reply only once they
/// have sent it all.
const DRAIN: Duration = Duration::from_secs(5);

pub(crate) struct Intake {
    pub max_bytes: usize,
    kibibytes: Arc<Semaphore>,
    decoding: Semaphore,
}

/// A body, and its share of the budget.
pub(crate) struct Held {
    pub bytes: Vec<u8>,
    shares: Vec<OwnedSemaphorePermit>,
}

impl Intake {
    pub(crate) fn new(settings: &Settings) -> Self {
        let max_bytes = settings.max_request_bytes;
        Self {
            max_bytes,
            kibibytes: Arc::new(Semaphore::new(max_bytes.div_ceil(1024) * FULL_REQUESTS)),
            decoding: Semaphore::new(DECODED_AT_ONCE),
        }
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        (self.max_bytes.div_ceil(1024) * FULL_REQUESTS - self.kibibytes.available_permits()) as u64
            * 1024
    }

    /// For a route that is not OTLP's, and has its own limit.
    pub(crate) async fn hold(
        &self,
        body: axum::body::Body,
        limit: usize,
    ) -> Result<Held, ApiError> {
        let limit = limit.min(self.max_bytes);
        let mut chunks = body.into_data_stream();
        self.read(&mut chunks, limit).await.map_err(|refusal| {
            drain(chunks);
            match refusal.code {
                Code::TooLarge => Code::TooLarge.because(format_args!(
                    "the body is over the limit of {} MiB; send less at a time",
                    limit >> 20
                )),
                _ => refusal,
            }
        })
    }

    async fn read(&self, chunks: &mut BodyDataStream, limit: usize) -> Result<Held, ApiError> {
        let mut held = Held {
            bytes: Vec::new(),
            shares: Vec::new(),
        };
        let mut reserved = 0;
        let deadline = Instant::now() + WHOLE_BODY;
        let stalled = |_| Code::Unavailable.because("the body came too slowly; send it again");
        while let Some(chunk) =
            tokio::time::timeout_at(deadline.min(Instant::now() + SILENCE), chunks.next())
                .await
                .map_err(stalled)?
        {
            let chunk = chunk.map_err(|error| {
                Code::Invalid.because(format_args!("the body could not be read: {error}"))
            })?;
            let size = held.bytes.len() + chunk.len();
            if size > limit {
                return Err(too_many_bytes(self.max_bytes).into());
            }
            if let Some(more) = size
                .div_ceil(1024)
                .checked_sub(reserved)
                .filter(|more| *more > 0)
            {
                let share = self.kibibytes.clone().try_acquire_many_owned(more as u32);
                held.shares.push(share.map_err(|_| {
                    Code::Overloaded
                        .because("too many large requests are under way; send this again later")
                })?);
                reserved += more;
            }
            held.bytes.extend_from_slice(&chunk);
        }
        Ok(held)
    }
}

/// `framing` is how many bytes the transport adds to a request.
pub(super) async fn take(
    app: &App,
    signal: Signal,
    request: Request,
    framing: usize,
    decode: impl FnOnce(&[u8]) -> Result<Batch, DecodeError> + Send + 'static,
) -> Result<Rejected, ApiError> {
    let via = app
        .forwarder
        .via(request.headers())
        .filter(|_| app.settings.forwards);
    let caller = caller_of(request.extensions())?;
    let body = request.into_body();
    let limit = app.intake.max_bytes + framing;
    let declared = axum::body::HttpBody::size_hint(&body).lower();
    let mut chunks = body.into_data_stream();
    let held = match app.store.check_capacity().await {
        Err(overloaded) => Err(overloaded.into()),
        Ok(()) if declared > limit as u64 => Err(too_many_bytes(app.intake.max_bytes).into()),
        Ok(()) => app.intake.read(&mut chunks, limit).await,
    };
    let taken = match held {
        Ok(held) => accept(app, &caller, signal, held, via, decode).await,
        Err(refusal) => {
            drain(chunks);
            Err(refusal)
        }
    };
    taken.inspect_err(|_| app.metrics.refused_requests.add(1))
}

pub(super) fn drain(mut chunks: BodyDataStream) {
    tokio::spawn(tokio::time::timeout(DRAIN, async move {
        while let Some(Ok(_)) = chunks.next().await {}
    }));
}

async fn accept(
    app: &App,
    caller: &Caller,
    signal: Signal,
    held: Held,
    via: Option<String>,
    decode: impl FnOnce(&[u8]) -> Result<Batch, DecodeError> + Send + 'static,
) -> Result<Rejected, ApiError> {
    app.metrics.request_bytes.add(held.bytes.len() as u64);
    let turn = app.intake.decoding.acquire().await;
    let Held {
        bytes,
        shares: _shares,
    } = held;
    let mut batch = tokio::task::spawn_blocking(move || decode(&bytes)).await??;
    let rejected = batch.rejected(signal).clone();
    let spans = batch.records.spans.len();
    let logs = batch.records.logs.len();
    let forwarder = app.forwarder.clone();
    let project = caller.project;
    tellwhy_interop::phoenix::add_annotations_of_spans(&mut batch.records);
    runs::mark_spans(&mut batch.records, project);
    let once_redacted = move |records: &Records, settings: &ProjectSettings| {
        forwarder.keep_only(project, settings);
        let to_forward = via
            .filter(|_| !settings.forward.is_empty())
            .map(|via| (records.clone(), via));
        (to_forward, runs::in_spans(records, settings.capture))
    };
    let (prepared, (to_forward, runs)) = app
        .store
        .prepare(caller, batch.records, once_redacted)
        .await?;
    drop(turn);
    app.store.append(prepared).await?;
    runs::link_all(app, caller, runs).await?;
    if let Some((records, via)) = to_forward {
        forward::send(app, caller, records, &via);
    }
    app.metrics.spans.add(spans as u64);
    app.metrics.logs.add(logs as u64);
    app.metrics.rejected_records.add(rejected.count);
    Ok(rejected)
}

pub(super) fn protobuf_reply(rejected: &Rejected) -> Vec<u8> {
    if rejected.count == 0 {
        Vec::new()
    } else {
        partial_success(rejected.count, rejected.message())
    }
}

/// The replies for logs and metrics have the same bytes as that for spans.
pub(super) fn partial_success(rejected: u64, error_message: String) -> Vec<u8> {
    let partial = ExportTracePartialSuccess {
        rejected_spans: rejected as i64,
        error_message,
    };
    ExportTraceServiceResponse {
        partial_success: Some(partial),
    }
    .encode_to_vec()
}
