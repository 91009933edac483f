//! What one request gave: its records, and a count of those that could not be taken.

use std::sync::Arc;

use tellwhy_model::{LogRecord, Origin, Records, SpanId, SpanRecord, TraceId, Value};

use crate::Signal;
use crate::limits::MAX_ORIGIN_BYTES;

/// Why one record could not be taken. It never quotes the record, which may hold a secret.
pub(crate) type Fault = String;

#[derive(Debug, Default)]
pub struct Batch {
    pub records: Records,
    pub rejected_spans: Rejected,
    pub rejected_logs: Rejected,
    /// Whether the request has a list of spans or logs at all, even an empty one.
    pub(crate) is_otlp: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rejected {
    pub count: u64,
    /// The first few different reasons.
    reasons: Vec<Fault>,
}

impl Rejected {
    const MAX_REASONS: usize = 5;

    fn add(&mut self, count: usize, reason: Fault) {
        self.count += count as u64;
        if count > 0 && self.reasons.len() < Self::MAX_REASONS && !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    pub fn message(&self) -> String {
        self.reasons.join("; ")
    }
}

impl Batch {
    pub fn rejected(&self, signal: Signal) -> &Rejected {
        match signal {
            Signal::Traces => &self.rejected_spans,
            Signal::Logs => &self.rejected_logs,
        }
    }

    pub(crate) fn add_span(
        &mut self,
        origin: &Result<Arc<Origin>, Fault>,
        span: Result<SpanRecord, Fault>,
    ) {
        match origin
            .clone()
            .and_then(|origin| Ok(SpanRecord { origin, ..span? }))
        {
            Ok(span) => self.records.spans.push(span),
            Err(fault) => self.rejected_spans.add(1, fault),
        }
    }

    pub(crate) fn add_log(
        &mut self,
        origin: &Result<Arc<Origin>, Fault>,
        log: Result<LogRecord, Fault>,
    ) {
        match origin
            .clone()
            .and_then(|origin| Ok(LogRecord { origin, ..log? }))
        {
            Ok(log) if log.trace_id != TraceId::default() => self.records.logs.push(log),
            Ok(log) => match crate::untraced::trace_of(&log) {
                Some(trace_id) => self.records.logs.push(LogRecord {
                    trace_id,
                    span_id: None,
                    ..log
                }),
                None => self.rejected_logs.add(1, crate::untraced::LEFT_OUT.into()),
            },
            Err(fault) => self.rejected_logs.add(1, fault),
        }
    }

    /// To a route for spans, logs are an unknown field; and the other way round.
    pub(crate) fn keep_only(&mut self, signal: Signal) {
        match signal {
            Signal::Traces => self.records.logs.clear(),
            Signal::Logs => self.records.spans.clear(),
        }
    }
}

pub(crate) fn within_limit(origin: Origin) -> Result<Origin, Fault> {
    if origin.weight() > MAX_ORIGIN_BYTES {
        return Err(format!(
            "the resource and scope are over the limit of {} KiB",
            MAX_ORIGIN_BYTES / 1024
        ));
    }
    Ok(origin)
}

pub(crate) fn trace_id(bytes: &[u8]) -> Result<TraceId, Fault> {
    TraceId::from_bytes(bytes)
        .ok_or_else(|| "a trace id must be 16 bytes (32 hex digits), not all zero".into())
}

pub(crate) fn span_id(bytes: &[u8]) -> Result<SpanId, Fault> {
    SpanId::from_bytes(bytes)
        .ok_or_else(|| "a span id must be 8 bytes (16 hex digits), not all zero".into())
}

/// Some exporters write zeros for "no parent". A span whose parent id is no id is kept, and says
/// so.
pub(crate) fn with_parent(mut span: SpanRecord, parent: &[u8]) -> SpanRecord {
    const SHOWN_BYTES: usize = 16;
    span.parent_span_id = SpanId::from_bytes(parent);
    if span.parent_span_id.is_none() && parent.iter().any(|byte| *byte != 0) {
        let sent = Value::String(hex::encode(&parent[..parent.len().min(SHOWN_BYTES)]));
        span.attributes
            .edit(|entries| entries.push((SpanRecord::MALFORMED_PARENT.into(), sent)));
    }
    span
}
