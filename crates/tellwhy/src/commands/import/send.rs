//! Records to the server, as OTLP requests of a modest size.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use axum::http::{Method, StatusCode};
use bytes::Bytes;
use prost::Message;
use serde_json::{Value as Json, json};
use tellwhy_ingest::encode;
use tellwhy_interop::{ForeignScore, Scored};
use tellwhy_model::{LogRecord, Origin, Records, SpanId, SpanRecord, TraceId};

use crate::client::{Call, Client};
use crate::terminal::amounts::counted;

/// As bytes of memory. Encoded, a chunk is smaller, and within the least limit that a server can
/// have.
const CHUNK_BYTES: usize = 1 << 20;
/// How often a server that is behind is asked again, a second apart.
const ATTEMPTS: usize = 300;
/// gRPC's code, by which a 503 for overload is told from one for a full disk.
const RESOURCE_EXHAUSTED: i32 = 8;

pub(super) struct Chunk {
    pub signal: &'static str,
    request: Bytes,
    pub records: u64,
}

/// Small requests are put together, and large ones are divided.
pub(super) struct Chunks {
    spans: Gathered<SpanRecord>,
    logs: Gathered<LogRecord>,
}

impl Chunks {
    pub(super) fn new() -> Self {
        Self {
            spans: Gathered::new("traces", encode::spans),
            logs: Gathered::new("logs", encode::logs),
        }
    }

    /// Gives those that are full.
    pub(super) fn add(&mut self, Records { spans, logs }: Records) -> impl Iterator<Item = Chunk> {
        let of_spans = spans
            .into_iter()
            .filter_map(|span| self.spans.add(span.weight(), span.origin.clone(), span));
        of_spans.chain(
            logs.into_iter()
                .filter_map(|log| self.logs.add(log.weight(), log.origin.clone(), log)),
        )
    }

    pub(super) fn rest(&mut self) -> impl Iterator<Item = Chunk> + use<> {
        self.spans.take().into_iter().chain(self.logs.take())
    }

    pub(super) fn of(records: Records) -> Vec<Chunk> {
        let mut chunks = Self::new();
        let mut all: Vec<_> = chunks.add(records).collect();
        all.extend(chunks.rest());
        all
    }
}

/// The records of the next chunk of one signal.
struct Gathered<R> {
    signal: &'static str,
    encode: fn(&[R]) -> Vec<u8>,
    records: Vec<R>,
    last_origin: Arc<Origin>,
    bytes: usize,
}

impl<R> Gathered<R> {
    fn new(signal: &'static str, encode: fn(&[R]) -> Vec<u8>) -> Self {
        Self {
            signal,
            encode,
            records: Vec::new(),
            last_origin: Arc::default(),
            bytes: 0,
        }
    }

    fn add(&mut self, weight: usize, origin: Arc<Origin>, record: R) -> Option<Chunk> {
        let full = (self.bytes + weight + origin.weight() > CHUNK_BYTES)
            .then(|| self.take())
            .flatten();
        let is_new_origin = self.records.is_empty() || origin != self.last_origin;
        self.bytes += weight + if is_new_origin { origin.weight() } else { 0 };
        self.last_origin = origin;
        self.records.push(record);
        full
    }

    fn take(&mut self) -> Option<Chunk> {
        self.bytes = 0;
        let records =
            Some(std::mem::take(&mut self.records)).filter(|records| !records.is_empty())?;
        Some(Chunk {
            signal: self.signal,
            request: (self.encode)(&records).into(),
            records: records.len() as u64,
        })
    }
}

/// Gives the reason if this chunk alone was refused.
pub(super) async fn send(client: &Client, chunk: &Chunk) -> Result<Option<String>> {
    let mut attempts = 0;
    loop {
        let (status, reply) = client.export(chunk.signal, chunk.request.clone()).await?;
        let refusal = tonic_types::Status::decode(&reply[..]).ok();
        let is_overloaded = refusal
            .as_ref()
            .is_some_and(|refusal| refusal.code == RESOURCE_EXHAUSTED);
        let reason = || {
            refusal.map_or_else(
                || format!("the server answered {status}"),
                |refusal| refusal.message,
            )
        };
        attempts += 1;
        match status {
            StatusCode::OK => return Ok(None),
            StatusCode::PAYLOAD_TOO_LARGE => {
                return Ok(Some(format!(
                    "{}: {}",
                    counted(chunk.records, "record"),
                    reason()
                )));
            }
            StatusCode::SERVICE_UNAVAILABLE if is_overloaded && attempts < ATTEMPTS => {
                tokio::time::sleep(Duration::from_secs(1)).await
            }
            _ => bail!(
                "{}. Importing the same files again adds nothing twice",
                reason()
            ),
        }
    }
}

/// The records of those scores whose spans are stored.
pub(super) async fn with_traces(client: &Client, scores: Vec<ForeignScore>) -> Result<Records> {
    let span_of = |score: &ForeignScore| {
        if let Scored::Span(span) = score.scored {
            Some(span)
        } else {
            None
        }
    };
    let mut traces = HashMap::new();
    for some in scores.chunks(20_000) {
        let ids: Vec<_> = some
            .iter()
            .filter_map(span_of)
            .map(|span| format!("'{span}'"))
            .collect();
        let sql = format!(
            "SELECT span_id, trace_id FROM spans WHERE span_id IN ({})",
            ids.join(",")
        );
        let found: Json = serde_json::from_slice(
            &client
                .ask(Call::send(Method::POST, &["sql"], &json!({ "sql": sql }))?)
                .await?,
        )?;
        let rows = found["rows"].as_array().into_iter().flatten();
        traces.extend(rows.filter_map(|row| {
            Some((
                row["span_id"].as_str()?.parse::<SpanId>().ok()?,
                row["trace_id"].as_str()?.parse::<TraceId>().ok()?,
            ))
        }));
    }
    let placed = scores.into_iter().filter_map(|score| {
        let span = span_of(&score)?;
        ForeignScore {
            scored: Scored::Trace(*traces.get(&span)?, Some(span)),
            ..score
        }
        .into_log()
        .ok()
    });
    Ok(Records {
        logs: placed.collect(),
        spans: Vec::new(),
    })
}
