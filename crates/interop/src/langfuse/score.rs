//! A score, as a client sends it or an export has it.

use serde_json::Value as Json;

use super::{span_of_trace, trace_id};
use crate::{Fault, ForeignScore, Row, Scored};

const MAX_NAME_BYTES: usize = 200;

/// A label is kept in the clear, and a client sends a user's own words as one unless it is told their type.
fn is_category(words: &str, row: Row) -> bool {
    let is_brief = words.len() <= 40 && words.split_whitespace().count() <= 4;
    is_brief || (row.get("configid").is_some() && words.len() <= MAX_NAME_BYTES)
}

fn scored(row: Row) -> Result<Scored, Fault> {
    let subject = row.row("subject");
    let id = |kind: &str, names| {
        subject
            .text("id")
            .filter(|_| subject.text("kind").as_deref() == Some(kind))
            .or(row.text(names))
    };
    let trace = id("trace", "traceid").or(subject.text("traceid"));
    let span =
        id("observation", "observationid").map(|span| span_of_trace(&span, trace.as_deref()));
    let of_trace = trace.map(|trace| Scored::Trace(trace_id(&trace), span));
    let others = [
        span.map(Scored::Span),
        id("session", "sessionid").map(Scored::Session),
        id("experiment", "datasetrunid").map(Scored::Experiment),
    ];
    of_trace
        .or(others.into_iter().flatten().next())
        .ok_or_else(|| "it needs a `traceId`, a `sessionId` or a `datasetRunId`".into())
}

/// `sent` stands in for a time that it lacks.
pub fn score(row: Row, sent: Option<u64>) -> Result<ForeignScore, Fault> {
    let name = row.needs("name")?;
    let is_text = row.get("value").is_some_and(Json::is_string)
        && (sent.is_some() || row.number("value").is_none());
    let kind = row.text("datatype").map_or(
        if is_text { "categorical" } else { "numeric" }.into(),
        |kind| kind.to_lowercase(),
    );
    let words = || {
        row.needs("longstringvalue stringvalue value")
            .map_err(|_| "it has no `value`")
    };
    let mut reason = row.text("comment");
    let (value, label) = match kind.as_str() {
        "numeric" | "boolean" => {
            let flag = || {
                row.text("value")?
                    .to_lowercase()
                    .parse::<bool>()
                    .ok()
                    .map(f64::from)
            };
            let value = row
                .number("value")
                .or_else(flag)
                .filter(|value| value.abs() < 1e14);
            (
                Some(value.ok_or("its `value` is not a finite number under 1e14")?),
                None,
            )
        }
        "categorical" if is_category(&words()?, row) => (None, Some(words()?)),
        "categorical" | "text" | "correction" => {
            reason = Some(
                [words()?]
                    .into_iter()
                    .chain(reason)
                    .collect::<Vec<_>>()
                    .join("\n\n"),
            );
            (None, Some(kind.replace("categorical", "text")))
        }
        _ => {
            return Err(
                "its `dataType` is NUMERIC, BOOLEAN, CATEGORICAL, TEXT or CORRECTION".into(),
            );
        }
    };
    if name.len() > MAX_NAME_BYTES {
        return Err(format!("its `name` is over {MAX_NAME_BYTES} bytes"));
    }
    let source = match row
        .text("source")
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        "annotation" => "human",
        "eval" => "llm",
        _ => "api",
    };
    Ok(ForeignScore {
        scored: scored(row)?,
        id: row.text("id"),
        name,
        value,
        label,
        reason,
        source: source.into(),
        // Exports differ in whether and how they name an author, and one score must not become two.
        author: None,
        metadata: row.text("metadata"),
        time: row
            .time("timestamp createdat")?
            .or(sent)
            .ok_or("it has no `timestamp`")?,
    })
}
