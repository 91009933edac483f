//! A trace as Jaeger's API gives it, and its page downloads it.

use std::sync::Arc;

use tellwhy_model::{Attributes, Event, Link, SpanRecord};

use crate::attributes::{Entries, imported, span_kind, status_code, value};
use crate::{Fault, Row};

fn tags(row: Row, name: &str) -> Entries {
    let each = row
        .rows(name)
        .filter_map(|tag| Some((tag.text("key")?, value(tag.0.get("value")?))));
    each.collect()
}

/// Takes out the tags in which Jaeger keeps a field of OpenTelemetry's.
fn take(tags: &mut Entries, keys: &[&str]) -> Option<String> {
    let taken: Vec<_> = tags
        .extract_if(.., |(key, _)| keys.contains(&key.as_str()))
        .collect();
    taken.first().map(|(_, value)| value.to_text().into_owned())
}

pub(crate) fn span(span: Row, trace: Row) -> Result<SpanRecord, Fault> {
    let of_trace = span
        .text("processid")
        .and_then(|id| trace.row("processes").0.get(id));
    let process = of_trace.map_or(span.row("process"), Row);
    let mut resource = tags(process, "tags");
    resource.extend(
        process
            .text("servicename")
            .map(|name| ("service.name".into(), name.as_str().into())),
    );
    let mut origin = Arc::unwrap_or_clone(imported("jaeger", resource));
    let mut own = tags(span, "tags");
    origin.scope_name =
        take(&mut own, &["otel.scope.name", "otel.library.name"]).unwrap_or_default();
    origin.scope_version =
        take(&mut own, &["otel.scope.version", "otel.library.version"]).unwrap_or_default();

    let trace_id = span.needs_id("traceid", 32)?;
    let mut parent_span_id = span.id("parentspanid", 16).unwrap_or_default();
    let mut links = Vec::new();
    for reference in span.rows("references") {
        let link = Link {
            trace_id: reference.id("traceid", 32)?,
            span_id: reference.id("spanid", 16)?,
            ..Link::default()
        };
        match reference.text("reftype").as_deref() {
            Some("CHILD_OF") if parent_span_id.is_none() && link.trace_id == Some(trace_id) => {
                parent_span_id = link.span_id
            }
            _ => links.push(link),
        }
    }
    let event = |log: Row| {
        let mut fields = tags(log, "fields");
        Ok(Event {
            time: log.time("timestamp")?.unwrap_or_default(),
            name: take(&mut fields, &["event"])
                .or_else(|| take(&mut fields, &["message"]))
                .unwrap_or_default(),
            attributes: Attributes::new(fields),
            dropped_attributes: 0,
        })
    };
    span.needs("starttime")?;
    let start = span.time("starttime")?.unwrap_or_default();
    let error = take(&mut own, &["error"])
        .filter(|is| is == "true")
        .map(|_| "error".to_owned());
    Ok(SpanRecord {
        trace_id,
        span_id: span.needs_id("spanid", 16)?,
        parent_span_id,
        name: span.text("operationname").unwrap_or_default(),
        start,
        end: start.saturating_add((span.number("duration").unwrap_or(0.0) * 1000.0) as u64),
        kind: span_kind(take(&mut own, &["span.kind"])),
        status_code: status_code(error.or(take(&mut own, &["otel.status_code"]))),
        status_message: take(&mut own, &["otel.status_description"]).unwrap_or_default(),
        attributes: Attributes::new(own),
        events: span.rows("logs").map(event).collect::<Result<_, Fault>>()?,
        links,
        origin: Arc::new(origin),
        ..SpanRecord::default()
    })
}
