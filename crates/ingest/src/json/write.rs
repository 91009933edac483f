//! Records as OTLP JSON. `opentelemetry-proto` can write it too, but makes a null of a float that
//! is not finite.

use serde_json::{Value as Json, json};
use tellwhy_model::{Attributes, LogRecord, Origin, SpanRecord, Value};

pub fn spans(spans: &[SpanRecord]) -> Json {
    let groups = spans.chunk_by(|a, b| a.origin == b.origin);
    let each = groups.map(|group| {
        grouped(
            &group[0].origin,
            ["scopeSpans", "spans"],
            group.iter().map(span).collect(),
        )
    });
    json!({ "resourceSpans": each.collect::<Json>() })
}

pub fn logs(logs: &[LogRecord]) -> Json {
    let groups = logs.chunk_by(|a, b| a.origin == b.origin);
    let each = groups.map(|group| {
        grouped(
            &group[0].origin,
            ["scopeLogs", "logRecords"],
            group.iter().map(log).collect(),
        )
    });
    json!({ "resourceLogs": each.collect::<Json>() })
}

/// Leaves out the fields that have their default value, as OTLP does.
fn object<const N: usize>(fields: [(&str, Json); N]) -> Json {
    let is_default = |value: &Json| {
        value.is_null() || value == "" || value == 0 || value.as_array().is_some_and(Vec::is_empty)
    };
    fields
        .into_iter()
        .filter(|(_, value)| !is_default(value))
        .collect()
}

fn grouped(origin: &Origin, [scopes, items]: [&str; 2], records: Json) -> Json {
    let scope = object([
        ("name", json!(origin.scope_name)),
        ("version", json!(origin.scope_version)),
        ("attributes", attributes(&origin.scope_attributes)),
    ]);
    let scoped = object([
        ("scope", scope),
        (items, records),
        ("schemaUrl", json!(origin.scope_schema_url)),
    ]);
    object([
        (
            "resource",
            object([("attributes", attributes(&origin.resource))]),
        ),
        (scopes, Json::Array(vec![scoped])),
        ("schemaUrl", json!(origin.resource_schema_url)),
    ])
}

fn span(span: &SpanRecord) -> Json {
    let events = span.events.iter().map(|event| {
        object([
            ("timeUnixNano", event.time.to_string().into()),
            ("name", json!(event.name)),
            ("attributes", attributes(&event.attributes)),
            ("droppedAttributesCount", json!(event.dropped_attributes)),
        ])
    });
    let links = span.links.iter().map(|link| {
        object([
            ("traceId", json!(link.trace_id)),
            ("spanId", json!(link.span_id)),
            ("traceState", json!(link.trace_state)),
            ("flags", json!(link.flags)),
            ("attributes", attributes(&link.attributes)),
            ("droppedAttributesCount", json!(link.dropped_attributes)),
        ])
    });
    object([
        ("traceId", json!(span.trace_id)),
        ("spanId", json!(span.span_id)),
        ("parentSpanId", json!(span.parent_span_id)),
        ("traceState", json!(span.trace_state)),
        ("flags", json!(span.flags)),
        ("name", json!(span.name)),
        ("kind", json!(span.kind)),
        ("startTimeUnixNano", span.start.to_string().into()),
        ("endTimeUnixNano", span.end.to_string().into()),
        ("attributes", attributes(&span.attributes)),
        ("events", events.collect()),
        ("links", links.collect()),
        (
            "status",
            object([
                ("code", json!(span.status_code)),
                ("message", json!(span.status_message)),
            ]),
        ),
        ("droppedAttributesCount", json!(span.dropped_attributes)),
        ("droppedEventsCount", json!(span.dropped_events)),
        ("droppedLinksCount", json!(span.dropped_links)),
    ])
}

fn log(log: &LogRecord) -> Json {
    object([
        ("traceId", json!(log.trace_id)),
        ("spanId", json!(log.span_id)),
        ("timeUnixNano", log.time.to_string().into()),
        ("observedTimeUnixNano", log.observed_time.to_string().into()),
        ("eventName", json!(log.event_name)),
        ("severityNumber", json!(log.severity_number)),
        ("severityText", json!(log.severity_text)),
        ("flags", json!(log.flags)),
        ("body", any_value(&log.body)),
        ("attributes", attributes(&log.attributes)),
        ("droppedAttributesCount", json!(log.dropped_attributes)),
    ])
}

fn attributes(attributes: &Attributes) -> Json {
    attributes
        .iter()
        .map(|(key, value)| entry(key, value))
        .collect()
}

fn entry(key: &str, value: &Value) -> Json {
    [("key", key.into()), ("value", any_value(value))]
        .into_iter()
        .collect()
}

fn any_value(value: &Value) -> Json {
    let values = |values: Json| Json::from_iter([("values", values)]);
    let field = match value {
        Value::Null => return json!({}),
        Value::Bool(flag) => ("boolValue", json!(flag)),
        Value::Int(number) => ("intValue", number.to_string().into()),
        Value::Float(number) => ("doubleValue", tellwhy_model::json::float(number.get())),
        Value::String(text) => ("stringValue", json!(text)),
        Value::Bytes(base64) => ("bytesValue", json!(base64)),
        Value::Array(items) => ("arrayValue", values(items.iter().map(any_value).collect())),
        Value::Map(entries) => (
            "kvlistValue",
            values(
                entries
                    .iter()
                    .map(|(key, value)| entry(key, value))
                    .collect(),
            ),
        ),
    };
    Json::from_iter([field])
}
