//! One span or log record.

use serde::Deserialize;
use serde_json::value::RawValue;
use tellwhy_model::{Event, Link, LogRecord, SpanId, SpanRecord, TraceId};

use super::scalar::{Raw, count, enumeration, id, list, object, parse, string, time};
use super::value::{attributes, value};
use crate::batch::{self, Fault};

const SPAN_KINDS: &[&str] = &[
    "UNSPECIFIED",
    "INTERNAL",
    "SERVER",
    "CLIENT",
    "PRODUCER",
    "CONSUMER",
];
const STATUS_CODES: &[&str] = &["UNSET", "OK", "ERROR"];
#[rustfmt::skip]
const SEVERITIES: &[&str] = &[
    "UNSPECIFIED", "TRACE", "TRACE2", "TRACE3", "TRACE4", "DEBUG", "DEBUG2", "DEBUG3", "DEBUG4", "INFO", "INFO2", "INFO3",
    "INFO4", "WARN", "WARN2", "WARN3", "WARN4", "ERROR", "ERROR2", "ERROR3", "ERROR4", "FATAL", "FATAL2", "FATAL3", "FATAL4",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonSpan<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Raw<'a>,
    #[serde(borrow, alias = "span_id")]
    span_id: Raw<'a>,
    #[serde(borrow, alias = "parent_span_id")]
    parent_span_id: Raw<'a>,
    #[serde(borrow, alias = "trace_state")]
    trace_state: Raw<'a>,
    #[serde(borrow)]
    flags: Raw<'a>,
    #[serde(borrow)]
    name: Raw<'a>,
    #[serde(borrow)]
    kind: Raw<'a>,
    #[serde(borrow, alias = "start_time_unix_nano")]
    start_time_unix_nano: Raw<'a>,
    #[serde(borrow, alias = "end_time_unix_nano")]
    end_time_unix_nano: Raw<'a>,
    #[serde(borrow)]
    attributes: Raw<'a>,
    #[serde(borrow)]
    events: Raw<'a>,
    #[serde(borrow)]
    links: Raw<'a>,
    #[serde(borrow)]
    status: Raw<'a>,
    #[serde(borrow, alias = "dropped_attributes_count")]
    dropped_attributes_count: Raw<'a>,
    #[serde(borrow, alias = "dropped_events_count")]
    dropped_events_count: Raw<'a>,
    #[serde(borrow, alias = "dropped_links_count")]
    dropped_links_count: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonStatus<'a> {
    #[serde(borrow)]
    code: Raw<'a>,
    #[serde(borrow)]
    message: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonEvent<'a> {
    #[serde(borrow, alias = "time_unix_nano")]
    time_unix_nano: Raw<'a>,
    #[serde(borrow)]
    name: Raw<'a>,
    #[serde(borrow)]
    attributes: Raw<'a>,
    #[serde(borrow, alias = "dropped_attributes_count")]
    dropped_attributes_count: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonLink<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Raw<'a>,
    #[serde(borrow, alias = "span_id")]
    span_id: Raw<'a>,
    #[serde(borrow, alias = "trace_state")]
    trace_state: Raw<'a>,
    #[serde(borrow)]
    flags: Raw<'a>,
    #[serde(borrow)]
    attributes: Raw<'a>,
    #[serde(borrow, alias = "dropped_attributes_count")]
    dropped_attributes_count: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonLog<'a> {
    #[serde(borrow, alias = "trace_id")]
    trace_id: Raw<'a>,
    #[serde(borrow, alias = "span_id")]
    span_id: Raw<'a>,
    #[serde(borrow, alias = "time_unix_nano")]
    time_unix_nano: Raw<'a>,
    #[serde(borrow, alias = "observed_time_unix_nano")]
    observed_time_unix_nano: Raw<'a>,
    #[serde(borrow, alias = "event_name")]
    event_name: Raw<'a>,
    #[serde(borrow, alias = "severity_number")]
    severity_number: Raw<'a>,
    #[serde(borrow, alias = "severity_text")]
    severity_text: Raw<'a>,
    #[serde(borrow)]
    flags: Raw<'a>,
    #[serde(borrow)]
    body: Raw<'a>,
    #[serde(borrow)]
    attributes: Raw<'a>,
    #[serde(borrow, alias = "dropped_attributes_count")]
    dropped_attributes_count: Raw<'a>,
}

pub(super) fn span(raw: &RawValue) -> Result<SpanRecord, Fault> {
    let span: JsonSpan = parse(raw.get(), "a span")?;
    let status: JsonStatus = object(span.status, "a status")?;
    let record = SpanRecord {
        trace_id: batch::trace_id(&id(span.trace_id))?,
        span_id: batch::span_id(&id(span.span_id))?,

        start: time(span.start_time_unix_nano),
        end: time(span.end_time_unix_nano),
        name: string(span.name),
        kind: enumeration(span.kind, SPAN_KINDS),
        status_code: enumeration(status.code, STATUS_CODES),
        status_message: string(status.message),
        trace_state: string(span.trace_state),
        flags: count(span.flags),
        attributes: attributes(span.attributes)?,
        events: list(span.events, "events")?
            .into_iter()
            .map(event)
            .collect::<Result<_, _>>()?,
        links: list(span.links, "links")?
            .into_iter()
            .map(link)
            .collect::<Result<_, _>>()?,
        dropped_attributes: count(span.dropped_attributes_count),
        dropped_events: count(span.dropped_events_count),
        dropped_links: count(span.dropped_links_count),
        ..SpanRecord::default()
    };
    Ok(batch::with_parent(record, &id(span.parent_span_id)))
}

fn event(raw: &RawValue) -> Result<Event, Fault> {
    let event: JsonEvent = parse(raw.get(), "an event")?;
    Ok(Event {
        time: time(event.time_unix_nano),
        name: string(event.name),
        attributes: attributes(event.attributes)?,
        dropped_attributes: count(event.dropped_attributes_count),
    })
}

fn link(raw: &RawValue) -> Result<Link, Fault> {
    let link: JsonLink = parse(raw.get(), "a link")?;
    Ok(Link {
        trace_id: TraceId::from_bytes(&id(link.trace_id)),
        span_id: SpanId::from_bytes(&id(link.span_id)),
        trace_state: string(link.trace_state),
        flags: count(link.flags),
        attributes: attributes(link.attributes)?,
        dropped_attributes: count(link.dropped_attributes_count),
    })
}

pub(super) fn log(raw: &RawValue) -> Result<LogRecord, Fault> {
    let log: JsonLog = parse(raw.get(), "a log record")?;
    Ok(LogRecord {
        trace_id: TraceId::from_bytes(&id(log.trace_id)).unwrap_or_default(),
        span_id: SpanId::from_bytes(&id(log.span_id)),
        time: time(log.time_unix_nano),
        observed_time: time(log.observed_time_unix_nano),
        event_name: string(log.event_name),
        severity_number: enumeration(log.severity_number, SEVERITIES),
        severity_text: string(log.severity_text),
        flags: count(log.flags),
        body: value(log.body, 0)?,
        attributes: attributes(log.attributes)?,
        dropped_attributes: count(log.dropped_attributes_count),
        ..LogRecord::default()
    })
}
