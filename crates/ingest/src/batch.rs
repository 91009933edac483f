//! What one request gave: its records, and a count of those that could not be taken.

use std::sync::Arc;

use tellwhy_model::{LogRecord, Origin, Records, SpanId, SpanRecord, TraceId};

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

    pub(crate) fn add_span(&mut self, origin: &Result<Arc<Origin>, Fault>, span: Result<SpanRecord, Fault>) {
        match origin.clone().and_then(|origin| Ok(SpanRecord { origin, ..span? })) {
            Ok(span) => self.records.spans.push(span),
            Err(fault) => self.rejected_spans.add(1, fault),
        }
    }

    pub(crate) fn add_log(&mut self, origin: &Result<Arc<Origin>, Fault>, log: Result<LogRecord, Fault>) {
        match origin.clone().and_then(|origin| Ok(LogRecord { origin, ..log? })) {
            Ok(log) => self.records.logs.push(log),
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
        return Err(format!("the resource and scope are over the limit of {} KiB", MAX_ORIGIN_BYTES / 1024));
    }
    Ok(origin)
}

pub(crate) fn trace_id(bytes: &[u8]) -> Result<TraceId, Fault> {
    TraceId::from_bytes(bytes).ok_or_else(|| "a trace id must be 16 bytes (32 hex digits), not all zero".into())
}

pub(crate) fn span_id(bytes: &[u8]) -> Result<SpanId, Fault> {
    SpanId::from_bytes(bytes).ok_or_else(|| "a span id must be 8 bytes (16 hex digits), not all zero".into())
}

/// Some exporters write zeros for "no parent".
pub(crate) fn parent_span_id(bytes: &[u8]) -> Result<Option<SpanId>, Fault> {
    if bytes.iter().all(|byte| *byte == 0) {
        return Ok(None);
    }
    span_id(bytes).map(Some).map_err(|_| "a parent span id must be empty or 8 bytes (16 hex digits)".into())
}

pub(crate) fn log_trace_id(bytes: &[u8]) -> Result<TraceId, Fault> {
    trace_id(bytes)
        .map_err(|_| "a log record is kept only as part of a trace, and this one has no valid trace id".into())
}
