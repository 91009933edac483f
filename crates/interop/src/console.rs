//! A span as OpenTelemetry's Python SDK prints it: `span.to_json()`, and the console exporter.

use tellwhy_model::{Attributes, Link, SpanRecord};

use crate::attributes::{event, flat, imported, span_kind, status_code, times};
use crate::{Fault, Row};

pub(crate) fn span(row: Row) -> Result<SpanRecord, Fault> {
    let (start, end) = times(row)?;
    let link = |link: Row| {
        Ok(Link {
            trace_id: link.row("context").id("traceid", 32)?,
            span_id: link.row("context").id("spanid", 16)?,
            attributes: Attributes::new(flat(link.row("attributes"))),
            ..Link::default()
        })
    };
    let resource = row.row("resource");
    Ok(SpanRecord {
        trace_id: row.row("context").needs_id("traceid", 32)?,
        span_id: row.row("context").needs_id("spanid", 16)?,
        parent_span_id: row.id("parentid", 16)?,
        name: row.text("name").unwrap_or_default(),
        start,
        end,
        kind: span_kind(row.text("kind")),
        status_code: status_code(row.row("status").text("statuscode")),
        status_message: row.row("status").text("description").unwrap_or_default(),
        attributes: Attributes::new(flat(row.row("attributes"))),
        events: row.rows("events").map(event).collect::<Result<_, _>>()?,
        links: row.rows("links").map(link).collect::<Result<_, Fault>>()?,
        origin: imported(
            "console",
            flat(if resource.has("attributes") {
                resource.row("attributes")
            } else {
                resource
            }),
        ),
        ..SpanRecord::default()
    })
}
