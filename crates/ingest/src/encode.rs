//! Records back to OTLP protobuf requests.

use base64::prelude::{BASE64_STANDARD, Engine};
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{
    AnyValue, ArrayValue, InstrumentationScope, KeyValue, KeyValueList, any_value,
};
use opentelemetry_proto::tonic::logs::v1 as logs;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1 as trace;
use prost::Message;
use tellwhy_model::{Attributes, LogRecord, Origin, SpanId, SpanRecord, Value};

pub fn spans(spans: &[SpanRecord]) -> Vec<u8> {
    let groups = spans.chunk_by(|a, b| a.origin == b.origin).map(|group| {
        let origin = &group[0].origin;
        let scope_spans = vec![trace::ScopeSpans {
            scope: Some(scope(origin)),
            spans: group.iter().map(span).collect(),
            schema_url: origin.scope_schema_url.clone(),
        }];
        trace::ResourceSpans {
            resource: Some(resource(origin)),
            scope_spans,
            schema_url: origin.resource_schema_url.clone(),
        }
    });
    ExportTraceServiceRequest {
        resource_spans: groups.collect(),
    }
    .encode_to_vec()
}

pub fn logs(logs: &[LogRecord]) -> Vec<u8> {
    let groups = logs.chunk_by(|a, b| a.origin == b.origin).map(|group| {
        let origin = &group[0].origin;
        let scope_logs = vec![logs::ScopeLogs {
            scope: Some(scope(origin)),
            log_records: group.iter().map(log).collect(),
            schema_url: origin.scope_schema_url.clone(),
        }];
        logs::ResourceLogs {
            resource: Some(resource(origin)),
            scope_logs,
            schema_url: origin.resource_schema_url.clone(),
        }
    });
    ExportLogsServiceRequest {
        resource_logs: groups.collect(),
    }
    .encode_to_vec()
}

fn resource(origin: &Origin) -> Resource {
    Resource {
        attributes: attributes(&origin.resource),
        ..Resource::default()
    }
}

fn scope(origin: &Origin) -> InstrumentationScope {
    InstrumentationScope {
        name: origin.scope_name.clone(),
        version: origin.scope_version.clone(),
        attributes: attributes(&origin.scope_attributes),
        dropped_attributes_count: 0,
    }
}

fn span(span: &SpanRecord) -> trace::Span {
    let events = span.events.iter().map(|event| trace::span::Event {
        time_unix_nano: event.time,
        name: event.name.clone(),
        attributes: attributes(&event.attributes),
        dropped_attributes_count: event.dropped_attributes,
    });
    let links = span.links.iter().map(|link| trace::span::Link {
        trace_id: link.trace_id.map(|id| id.0.to_vec()).unwrap_or_default(),
        span_id: span_id(link.span_id),
        trace_state: link.trace_state.clone(),
        flags: link.flags,
        attributes: attributes(&link.attributes),
        dropped_attributes_count: link.dropped_attributes,
    });
    trace::Span {
        trace_id: span.trace_id.0.to_vec(),
        span_id: span.span_id.0.to_vec(),
        parent_span_id: span_id(span.parent_span_id),
        trace_state: span.trace_state.clone(),
        flags: span.flags,
        name: span.name.clone(),
        kind: span.kind,
        start_time_unix_nano: span.start,
        end_time_unix_nano: span.end,
        attributes: attributes(&span.attributes),
        events: events.collect(),
        links: links.collect(),
        status: Some(trace::Status {
            code: span.status_code,
            message: span.status_message.clone(),
        }),
        dropped_attributes_count: span.dropped_attributes,
        dropped_events_count: span.dropped_events,
        dropped_links_count: span.dropped_links,
    }
}

fn log(log: &LogRecord) -> logs::LogRecord {
    logs::LogRecord {
        trace_id: log.trace_id.0.to_vec(),
        span_id: span_id(log.span_id),
        time_unix_nano: log.time,
        observed_time_unix_nano: log.observed_time,
        event_name: log.event_name.clone(),
        severity_number: log.severity_number,
        severity_text: log.severity_text.clone(),
        flags: log.flags,
        body: Some(any_value(&log.body)),
        attributes: attributes(&log.attributes),
        dropped_attributes_count: log.dropped_attributes,
    }
}

fn span_id(id: Option<SpanId>) -> Vec<u8> {
    id.map(|id| id.0.to_vec()).unwrap_or_default()
}

fn attributes(attributes: &Attributes) -> Vec<KeyValue> {
    attributes
        .iter()
        .map(|(key, value)| entry(key, value))
        .collect()
}

fn entry(key: &str, value: &Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(any_value(value)),
        ..KeyValue::default()
    }
}

fn any_value(value: &Value) -> AnyValue {
    use any_value::Value as Any;
    let value = match value {
        Value::Null => return AnyValue::default(),
        Value::Bool(flag) => Any::BoolValue(*flag),
        Value::Int(number) => Any::IntValue(*number),
        Value::Float(number) => Any::DoubleValue(number.get()),
        Value::String(text) => Any::StringValue(text.clone()),
        Value::Bytes(base64) => Any::BytesValue(BASE64_STANDARD.decode(base64).unwrap_or_default()),
        Value::Array(items) => Any::ArrayValue(ArrayValue {
            values: items.iter().map(any_value).collect(),
        }),
        Value::Map(entries) => Any::KvlistValue(KeyValueList {
            values: entries
                .iter()
                .map(|(key, value)| entry(key, value))
                .collect(),
        }),
    };
    AnyValue { value: Some(value) }
}
