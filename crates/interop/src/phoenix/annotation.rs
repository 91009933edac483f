//! Annotations, as scores.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tellwhy_model::{LogRecord, Records, SpanRecord, TraceId};

use crate::{Fault, ForeignScore, Row, Scored};

const MAX_LABEL_BYTES: usize = 200;

fn score(row: Row, scored: Scored, time: u64) -> Result<ForeignScore, Fault> {
    let name = row.needs("annotationname name")?;
    let result = if row.has("result") {
        row.row("result")
    } else {
        row
    };
    let value = result.number("score result.score");
    let mut label = result.text("label result.label");
    let reason = result.text("explanation result.explanation");
    let long_label = label.take_if(|label| label.len() > MAX_LABEL_BYTES);
    let reason = long_label
        .into_iter()
        .chain(reason)
        .reduce(|label, reason| format!("{label}\n\n{reason}"));
    let about = match &scored {
        Scored::Span(span) | Scored::Trace(_, Some(span)) => span.to_string(),
        _ => String::new(),
    };
    Ok(ForeignScore {
        // This is what Phoenix tells two annotations apart by.
        id: Some(format!(
            "{about}\0{name}\0{}",
            row.text("identifier").unwrap_or_default()
        )),
        label: label.or_else(|| (value.is_none() && reason.is_some()).then(|| "note".into())),
        source: row
            .text("annotatorkind")
            .map_or("span".into(), |kind| kind.to_lowercase()),
        author: None,
        metadata: row.text("metadata"),
        scored,
        name,
        value,
        reason,
        time,
    })
}

/// `trace` is that of its span, where that is known.
pub fn annotation(row: Row, trace: Option<TraceId>) -> Result<ForeignScore, Fault> {
    let scored = match (
        row.id("traceid context.traceid", 32)?.or(trace),
        row.id("spanid context.spanid", 16)?,
    ) {
        (Some(trace), span) => Scored::Trace(trace, span),
        (None, Some(span)) => Scored::Span(span),
        (None, None) => Scored::Session(
            row.text("sessionid")
                .ok_or("it has no `span_id`, `trace_id` or `session_id`")?,
        ),
    };
    score(
        row,
        scored,
        row.time("updatedat createdat")?.unwrap_or_default(),
    )
}

/// Adds a score's record for each of OpenInference's `[trace.|session.]annotations.N.annotation.*`, and `evaluations` likewise.
pub fn add_annotations_of_spans(records: &mut Records) {
    records
        .logs
        .extend(records.spans.iter().flat_map(in_attributes));
}

fn in_attributes(span: &SpanRecord) -> Vec<LogRecord> {
    const LISTS: [&str; 6] = [
        "annotations.",
        "evaluations.",
        "trace.annotations.",
        "trace.evaluations.",
        "session.annotations.",
        "session.evaluations.",
    ];
    let mut given = BTreeMap::<_, Json>::new();
    for list in LISTS {
        for (key, value) in span.attributes.under(list) {
            if let [place, _, field] = key.splitn(3, '.').collect::<Vec<_>>()[..] {
                given.entry((list, place)).or_default()[field] = value.to_json();
            }
        }
    }
    let each = given.into_iter().filter_map(|((list, _), fields)| {
        // A span that only carries them links to the one that they are about.
        let (trace, about) = match &span.links[..] {
            [only] => only.trace_id.zip(only.span_id)?,
            _ => (span.trace_id, span.span_id),
        };
        let scored = match list.split('.').next() {
            Some("trace") => Scored::Trace(trace, None),
            Some("session") => {
                Scored::Session(span.attributes.get("session.id")?.to_text().into_owned())
            }
            _ => Scored::Trace(trace, Some(about)),
        };
        let log = score(Row(&fields), scored, span.end)
            .ok()?
            .into_log()
            .ok()?;
        Some(LogRecord {
            origin: span.origin.clone(),
            ..log
        })
    });
    each.collect()
}
