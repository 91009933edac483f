//! A span from Phoenix's API, or a row of its data frame.

use serde_json::{Map, Value as Json};
use tellwhy_model::{Attributes, SpanRecord, Value, json, parse_repr};

use crate::attributes::{Entries, event, flatten, imported, status_code, times};
use crate::row::{grouped, number};
use crate::{Fault, Row};

const KIND: &str = "openinference.span.kind";
/// The columns that hold a list or an object. CSV has those as Python prints them.
const STRUCTURED: [&str; 12] = [
    "messages",
    "documents",
    "tools",
    "embeddings",
    "prompts",
    "choices",
    "metadata",
    "tags",
    "annotations",
    "evaluations",
    "variables",
    "service",
];
const NUMBERS: [&str; 3] = ["llm.token_count", "llm.cost", "reranker.top_k"];

fn structure(cell: &Json) -> Option<Json> {
    let text = cell.as_str().filter(|text| json::looks_structured(text))?;
    json::parse(text).or_else(|| parse_repr(text))
}

fn attributes(row: Row) -> Result<Entries, Fault> {
    let mut given: Map<_, _> = row
        .row("attributes")
        .fields()
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    for (column, cell) in row.fields().filter(|(_, cell)| *cell != "") {
        let key = match column.split_once('.') {
            Some(("attributes", key)) => key.to_owned(),
            Some((other, key)) if other.eq_ignore_ascii_case("attributes") => key.to_lowercase(),
            _ => continue,
        };
        let is_printed = cell.as_str().is_some_and(json::looks_structured)
            && STRUCTURED.iter().any(|ending| key.ends_with(ending));
        let typed = match NUMBERS.iter().any(|beginning| key.starts_with(beginning)) {
            true => {
                let count = cell.as_str().filter(|_| key.contains("token_count")).and_then(grouped);
                let typed = count.map(Json::from).or_else(|| number(cell).map(Json::from)).or_else(|| structure(cell));
                if typed.is_none() && cell.is_string() {
                    return Err(format!("its `{column}` is not a plain number; export it again, and do not save it from a spreadsheet"));
                }
                typed
            }
            false if is_printed => Some(structure(cell).ok_or("one of its lists is cut short, or is as NumPy prints it; export the data frame as JSON lines or Parquet")?),
            false => None,
        };
        given.insert(key, typed.unwrap_or_else(|| cell.clone()));
    }
    let mut metadata = given
        .shift_remove("metadata")
        .map(|whole| structure(&whole).unwrap_or(whole))
        .unwrap_or_default();
    let mut entries = Vec::new();
    for (key, value) in given {
        match key
            .strip_prefix("metadata.")
            .filter(|_| metadata.is_object() || metadata.is_null())
        {
            Some(name) => metadata[name] = value,
            None => flatten(&key, &value, &mut entries),
        }
    }
    if let Some(fields) = metadata.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        // Parquet gives a whole number a fraction, if some rows lack it.
        fields
            .values_mut()
            .filter(|field| field.is_number())
            .for_each(|field| *field = crate::attributes::value(field).to_json());
    }
    entries.extend(
        (!metadata.is_null())
            .then(|| ("metadata".into(), Value::String(json::into_text(metadata)))),
    );
    Ok(entries)
}

pub(crate) fn span(row: Row, project: Option<&str>) -> Result<SpanRecord, Fault> {
    let (start, end) = times(row)?;
    let kind = row
        .text("spankind")
        .filter(|kind| kind != "UNKNOWN")
        .map(|kind| (KIND.to_owned(), Value::String(kind)));
    let attributes = Attributes::new(kind.into_iter().chain(attributes(row)?).collect());
    let own = |key| {
        attributes
            .get(key)
            .map(|value| value.to_text().into_owned())
    };
    let metadata = own("metadata")
        .and_then(|text| json::parse(&text))
        .unwrap_or_default();
    let resource = [
        (
            "service.name",
            own("service.name")
                .or(project.map(str::to_owned))
                .or(own("openinference.project.name")),
        ),
        (
            "service.version",
            own("service.version")
                .or(own("release"))
                .or(Row(&metadata).text("release service.version appversion version")),
        ),
        (
            "deployment.environment.name",
            own("deployment.environment.name").or(Row(&metadata).text("environment")),
        ),
    ];
    let events = row
        .get("events")
        .map(|events| structure(events).unwrap_or_else(|| events.clone()))
        .unwrap_or_default();
    let (ids, names) = if row.has("context") {
        (row.row("context"), ["traceid", "spanid"])
    } else {
        (row, ["context.traceid", "context.spanid"])
    };
    Ok(SpanRecord {
        trace_id: ids.needs_id(names[0], 32)?,
        span_id: ids.needs_id(names[1], 16)?,
        parent_span_id: row.id("parentid", 16)?,
        name: row.text("name").unwrap_or_default(),
        start,
        end,
        status_code: status_code(row.text("statuscode")),
        status_message: row.text("statusmessage").unwrap_or_default(),
        events: events
            .as_array()
            .into_iter()
            .flatten()
            .map(Row)
            .map(event)
            .collect::<Result<_, _>>()?,
        origin: imported(
            "phoenix",
            resource
                .into_iter()
                .filter_map(|(key, text)| Some((key.to_owned(), Value::String(text?))))
                .collect(),
        ),
        attributes,
        ..SpanRecord::default()
    })
}
