//! Some of a span's fields, from a sender that creates a span and then updates it.
//!
//! A fragment travels and is stored as a log record. Settling joins a span's fragments, so they may come in any order.

use std::sync::Arc;

use crate::{Attributes, LogRecord, Origin, SpanId, TraceId, Value};

const IS_UPDATE: &str = "tellwhy.fragment.is_update";
const START: &str = "tellwhy.fragment.start";
const END: &str = "tellwhy.fragment.end";

#[derive(Clone, Debug, Default)]
pub struct Fragment {
    pub trace_id: TraceId,
    pub span_id: SpanId,
    /// An update wins over a creation, and then the later one wins.
    pub is_update: bool,
    pub time: u64,
    pub name: Option<String>,
    pub parent: Option<SpanId>,
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub attributes: Vec<(String, Value)>,
    pub origin: Arc<Origin>,
}

impl Fragment {
    /// The span that stands for the trace itself, where a sender describes that apart from its spans.
    pub const ROOT: SpanId = SpanId(*b"\xffthetrac");
    pub const NAME: &str = "tellwhy.fragment.name";
    pub const PARENT: &str = "tellwhy.fragment.parent";

    pub fn into_log(mut self) -> LogRecord {
        // Redaction could take a long run of digits for a card's number.
        let offset = |time: u64| Value::from((i128::from(time) - i128::from(self.time)) as f64);
        let own = [
            (IS_UPDATE, Some(Value::Bool(self.is_update))),
            (
                Self::NAME,
                self.name.map(|name| Value::String(crate::shortened(name))),
            ),
            (
                Self::PARENT,
                self.parent.map(|id| Value::String(format!("0x{id}"))),
            ),
            (START, self.start.map(offset)),
            (END, self.end.map(offset)),
        ];
        self.attributes.extend(
            own.into_iter()
                .filter_map(|(key, value)| Some((key.to_owned(), value?))),
        );
        LogRecord {
            trace_id: self.trace_id,
            span_id: Some(self.span_id),
            time: self.time,
            attributes: Attributes::new(self.attributes),
            origin: self.origin,
            ..LogRecord::default()
        }
    }

    pub fn of_log(log: &LogRecord) -> Option<Self> {
        let is_update = *log.attributes.get(IS_UPDATE)? == Value::Bool(true);
        let text = |key| log.attributes.get(key)?.as_str();
        let time = |key| {
            u64::try_from(
                i128::from(log.time)
                    .saturating_add(log.attributes.get(key)?.to_json().as_f64()? as i128),
            )
            .ok()
        };
        let attributes = log
            .attributes
            .iter()
            .filter(|(key, _)| !key.starts_with("tellwhy.fragment."));
        Some(Self {
            trace_id: log.trace_id,
            span_id: log.span_id?,
            is_update,
            time: log.time,
            name: text(Self::NAME).map(str::to_owned),
            parent: text(Self::PARENT).and_then(|id| id.trim_start_matches("0x").parse().ok()),
            start: time(START),
            end: time(END),
            attributes: attributes
                .map(|(key, value)| (key.to_owned(), value.clone()))
                .collect(),
            origin: log.origin.clone(),
        })
    }
}

impl LogRecord {
    pub fn is_fragment(&self) -> bool {
        self.span_id.is_some() && self.attributes.get(IS_UPDATE).is_some()
    }
}
