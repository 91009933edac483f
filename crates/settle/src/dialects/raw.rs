//! One span as it was sent, with its events and the log records that name it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value as Json;
use tellwhy_model::{Attributes, LogRecord, Records, SpanId, SpanRecord, Value, json};

use crate::content;

/// Events whose attributes stand in for the span's own.
const DETAIL_EVENTS: &[&str] = &[
    "gen_ai.client.inference.operation.details",
    "gen_ai.content.prompt",
    "gen_ai.content.completion",
    "claude_code.api_request",
    "claude_code.tool_result",
    "codex.tool_result",
];

/// A span event or a log record: libraries use either for the same things.
pub(crate) struct Happening<'a> {
    pub name: Cow<'a, str>,
    pub time: u64,
    pub attributes: &'a Attributes,
    pub body: Option<&'a Value>,
}

pub(crate) struct RawSpan<'a> {
    pub record: &'a SpanRecord,
    pub events: Vec<Happening<'a>>,
    /// The span's attributes, then those of its detail events.
    layers: Vec<&'a Attributes>,
    /// Keys whose JSON was not whole.
    pub(super) cut_short: RefCell<Vec<String>>,
}

impl<'a> RawSpan<'a> {
    /// Each span with its log records.
    pub(crate) fn all(records: &'a Records) -> Vec<Self> {
        let mut logs = HashMap::<Option<SpanId>, Vec<&LogRecord>>::new();
        for (log, span) in records
            .logs
            .iter()
            .zip(crate::logged_calls::spans_of_logs(records))
        {
            logs.entry(span).or_default().push(log);
        }
        records
            .spans
            .iter()
            .map(|span| {
                Self::new(
                    span,
                    logs.get(&Some(span.span_id)).map_or(&[], Vec::as_slice),
                )
            })
            .collect()
    }

    fn new(record: &'a SpanRecord, logs: &[&'a LogRecord]) -> Self {
        let events = record.events.iter().map(|event| Happening {
            name: event.name.as_str().into(),
            time: event.time,
            attributes: &event.attributes,
            body: None,
        });
        let logs = logs.iter().map(|log| Happening {
            name: log.name(),
            time: log.best_time(),
            attributes: &log.attributes,
            body: Some(&log.body),
        });
        let events: Vec<_> = events.chain(logs).collect();
        let details = events
            .iter()
            .filter(|event| DETAIL_EVENTS.contains(&&*event.name))
            .map(|event| event.attributes);
        let layers = std::iter::once(&record.attributes)
            .chain(details.take(8))
            .collect();
        Self {
            record,
            events,
            layers,
            cut_short: RefCell::default(),
        }
    }

    pub(super) fn scope(&self) -> &str {
        &self.record.origin.scope_name
    }

    pub(super) fn has_prefix(&self, prefix: &str) -> bool {
        self.layers
            .iter()
            .any(|layer| layer.under(prefix).next().is_some())
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a Value> {
        self.layers
            .iter()
            .find_map(|layer| layer.get(key))
            .filter(|value| **value != Value::Null)
    }

    /// The attributes whose keys begin with `prefix`, each with the rest of its key.
    pub(super) fn under<'b>(
        &'b self,
        prefix: &'b str,
    ) -> impl Iterator<Item = (&'a str, &'a Value)> + 'b {
        self.layers
            .iter()
            .flat_map(move |layer| layer.under(prefix))
    }

    /// An attribute of the first of its events, of this name, that has it.
    pub(super) fn in_event(&self, event: &str, key: &str) -> Option<String> {
        let named = self
            .events
            .iter()
            .filter(|happening| happening.name == event);
        named
            .filter_map(|event| event.attributes.get(key))
            .map(|value| value.to_text().into_owned())
            .next()
    }

    /// From the span, or else from its resource.
    pub(super) fn anywhere(&self, key: &str) -> Option<&'a Value> {
        self.get(key)
            .or_else(|| self.record.origin.resource.get(key))
    }

    /// A name, an id or a version, under the first of the keys that has one.
    pub(super) fn name(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| name_of(self.get(key)?))
    }

    pub(super) fn name_anywhere(&self, keys: &[&str]) -> Option<String> {
        self.name(keys).or_else(|| {
            keys.iter()
                .find_map(|key| name_of(self.record.origin.resource.get(key)?))
        })
    }

    pub(super) fn number(&self, keys: &[&str]) -> Option<f64> {
        keys.iter()
            .find_map(|key| content::number(&self.get(key)?.to_json()))
    }

    pub(super) fn text(&self, keys: &[&str]) -> Option<String> {
        keys.iter()
            .find_map(|key| Some(self.get(key)?.to_text()).filter(|text| !text.is_empty()))
            .map(Cow::into_owned)
    }

    /// JSON, sent as a string or structured. A string that is not JSON is given as a string.
    pub(super) fn json(&self, keys: &[&str]) -> Option<Json> {
        keys.iter()
            .find_map(|key| Some(self.json_of(key, self.get(key)?)))
    }

    pub(super) fn json_of(&self, key: &str, value: &Value) -> Json {
        let Some(text) = value.as_str().filter(|text| json::looks_structured(text)) else {
            return value.to_json();
        };
        let salvaged = || {
            json::parse_truncated(text)
                .inspect(|_| self.cut_short.borrow_mut().push(key.to_owned()))
        };
        json::parse(text)
            .or_else(salvaged)
            .unwrap_or_else(|| text.into())
    }

    /// What was flattened into keys that begin with `prefix`.
    pub(super) fn tree(&self, prefix: &str) -> Option<Json> {
        self.layers
            .iter()
            .find_map(|layer| content::unflatten(layer, prefix))
    }

    /// The time from the start of the span to the first event of one of the names.
    pub(super) fn milliseconds_to(&self, names: &[&str]) -> Option<f64> {
        let first = self
            .events
            .iter()
            .filter(|event| names.contains(&&*event.name))
            .map(|event| event.time)
            .min()?;
        Some(first.checked_sub(self.record.start)? as f64 / 1e6)
    }
}

fn name_of(value: &Value) -> Option<String> {
    match value {
        Value::Array(items) => name_of(items.first()?),
        Value::Map(_) => None,
        scalar => content::name(&scalar.to_json()),
    }
}
