//! JSON as a span's attributes.

use std::sync::Arc;

use serde_json::Value as Json;
use tellwhy_model::{Attributes, Event, IMPORTED_FROM, Origin, SpanRecord, Value};

use crate::{Fault, Row};

pub(crate) type Entries = Vec<(String, Value)>;

/// A data frame writes every number with a fraction.
pub(crate) fn value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => match (number.as_i64(), number.as_f64().unwrap_or_default()) {
            (Some(whole), _) => Value::Int(whole),
            (_, whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => Value::Int(whole as i64),
            (_, float) => float.into(),
        },
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::Array(items.iter().map(value).collect()),
        Json::Object(_) => Value::String(json.to_string()),
    }
}

/// A key for each value inside objects and lists of objects, as OpenTelemetry has them.
pub(crate) fn flatten(key: &str, json: &Json, entries: &mut Entries) {
    let below = |name: &str| {
        if key.is_empty() {
            name.to_owned()
        } else {
            format!("{key}.{name}")
        }
    };
    match json {
        Json::Null => {}
        Json::Object(fields) => fields
            .iter()
            .for_each(|(name, field)| flatten(&below(name), field, entries)),
        Json::Array(items) if items.iter().any(Json::is_object) => items
            .iter()
            .enumerate()
            .for_each(|(place, item)| flatten(&below(&place.to_string()), item, entries)),
        other => entries.push((key.to_owned(), value(other))),
    }
}

pub(crate) fn flat(row: Row) -> Entries {
    let mut entries = Vec::new();
    flatten("", row.0, &mut entries);
    entries
}

/// `tool` is the one whose history it is.
pub(crate) fn imported(tool: &str, mut resource: Entries) -> Arc<Origin> {
    resource.push((IMPORTED_FROM.into(), tool.into()));
    Arc::new(Origin {
        resource: Attributes::new(resource),
        ..Origin::default()
    })
}

/// `OK`, `ERROR` or another word, in any case.
pub(crate) fn status_code(word: Option<String>) -> i32 {
    match word
        .unwrap_or_default()
        .to_lowercase()
        .trim_start_matches("statuscode.")
    {
        "ok" => 1,
        "error" => SpanRecord::STATUS_ERROR,
        _ => 0,
    }
}

pub(crate) fn span_kind(word: Option<String>) -> i32 {
    let word = word.unwrap_or_default().to_lowercase();
    let kinds = ["internal", "server", "client", "producer", "consumer"];
    kinds
        .iter()
        .position(|kind| word.ends_with(kind))
        .map_or(0, |place| place as i32 + 1)
}

pub(crate) fn event(row: Row) -> Result<Event, Fault> {
    Ok(Event {
        time: row.time("timestamp")?.unwrap_or_default(),
        name: row.text("name").unwrap_or_default(),
        attributes: Attributes::new(flat(row.row("attributes"))),
        dropped_attributes: 0,
    })
}

/// A span that never ended ends as it starts.
pub(crate) fn times(row: Row) -> Result<(u64, u64), Fault> {
    row.needs("starttime")?;
    let start = row.time("starttime")?.unwrap_or_default();
    Ok((start, row.time("endtime")?.unwrap_or(start)))
}
