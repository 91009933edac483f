//! Puts the spans of one trace together, one after the other in time.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use tellwhy_model::{Attributes, Origin, SpanId, SpanRecord, Time, TraceId, Value};

pub struct Spans {
    pub records: Vec<SpanRecord>,
    trace_id: TraceId,
    origin: Arc<Origin>,
    start: u64,
    now: u64,
}

/// A null is left out, and a list or an object becomes a string of JSON.
fn attributes(object: Json) -> Attributes {
    let entries = object
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| {
            let value = match value {
                Json::Null => return None,
                Json::Bool(flag) => Value::Bool(*flag),
                Json::Number(number) => number
                    .as_i64()
                    .map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::Int),
                other => Value::String(tellwhy_model::json::into_text(other.clone())),
            };
            Some((key.clone(), value))
        });
    Attributes::new(entries.collect())
}

pub fn origin(service: &str, release: &str) -> Arc<Origin> {
    let resource = attributes(
        json!({ "service.name": service, "service.version": release, "deployment.environment.name": "demo" }),
    );
    Arc::new(Origin {
        resource,
        scope_name: "tellwhy.demo".into(),
        ..Origin::default()
    })
}

fn span_id(number: usize) -> SpanId {
    SpanId((number as u64).to_be_bytes())
}

impl Spans {
    pub fn new(trace_id: TraceId, origin: Arc<Origin>, start: Time) -> Self {
        Self {
            records: Vec::new(),
            trace_id,
            origin,
            start: start.0 as u64,
            now: start.0 as u64,
        }
    }

    /// A child of the root.
    pub fn add(&mut self, name: &str, milliseconds: f64, about: Json) -> &mut SpanRecord {
        let start = self.now;
        let number = self.records.len();
        self.now += (milliseconds * 1e6) as u64;
        self.records.push(SpanRecord {
            trace_id: self.trace_id,
            span_id: span_id(number + 2),
            parent_span_id: Some(span_id(1)),
            name: name.to_owned(),
            start,
            end: self.now,
            attributes: attributes(about),
            origin: self.origin.clone(),
            ..SpanRecord::default()
        });
        &mut self.records[number]
    }

    /// It spans all that has been added.
    pub fn add_root(&mut self, about: Json) -> &mut SpanRecord {
        let start = self.start;
        let root = self.add("request.lifecycle", 2.0, about);
        root.span_id = span_id(1);
        root.parent_span_id = None;
        root.start = start;
        root
    }
}

pub(crate) fn fail(span: &mut SpanRecord, message: &str) {
    span.status_code = SpanRecord::STATUS_ERROR;
    span.status_message = message.to_owned();
}
