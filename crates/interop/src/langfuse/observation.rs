//! Traces and observations, as the spans that Langfuse's current SDKs would have sent for them.

use serde_json::Value as Json;
use tellwhy_model::{
    Attributes, EXPERIMENT_ID, Fragment, LogRecord, Origin, Records, SpanRecord, Value, json,
};

use super::{span_of_trace, trace_id};
use crate::attributes::{Entries, flatten, imported, times, value};
use crate::row::number;
use crate::{Fault, Row};

/// Each field's names, and its attribute.
const OF_BOTH: [(&str, &str); 6] = [
    ("userid", "user.id"),
    ("sessionid", "session.id"),
    ("release", "langfuse.release"),
    ("version", "langfuse.version"),
    ("environment", "langfuse.environment"),
    ("tracename", "langfuse.trace.name"),
];
const OF_OBSERVATIONS: [(&str, &str); 5] = [
    ("level", "langfuse.observation.level"),
    ("statusmessage", "langfuse.observation.status_message"),
    ("model providedmodelname", "langfuse.observation.model.name"),
    ("promptname", "langfuse.observation.prompt.name"),
    ("promptversion", "langfuse.observation.prompt.version"),
];

fn add_texts(row: Row, fields: &[(&str, &str)], entries: &mut Entries) {
    entries.extend(
        fields
            .iter()
            .filter_map(|(names, key)| Some(((*key).to_owned(), Value::String(row.text(names)?)))),
    );
}

/// `of` is `trace` or `observation`.
fn shared(row: Row, of: &str) -> Entries {
    let mut entries = Vec::new();
    add_texts(row, &OF_BOTH, &mut entries);
    add_texts(row, &[("id", &format!("langfuse.{of}.id"))], &mut entries);
    for side in ["input", "output"] {
        // Some exports write text as JSON, with its quotation marks.
        let text = row
            .text(side)
            .map(|text| serde_json::from_str(&text).unwrap_or(text));
        entries.extend(
            text.filter(|text| text != "null")
                .map(|text| (format!("langfuse.{of}.{side}"), Value::String(text))),
        );
    }
    // With a key for each field, an update adds to those that there are.
    match row.json("metadata") {
        Some(Json::Object(fields)) => {
            let given = fields.iter().filter(|(_, field)| !field.is_null());
            entries.extend(given.map(|(name, field)| {
                (
                    format!("langfuse.{of}.metadata.{name}"),
                    Value::String(json::into_text(field.clone())),
                )
            }));
        }
        other => {
            entries.extend(other.map(|whole| (format!("langfuse.{of}.metadata"), value(&whole))))
        }
    }
    let tags = row
        .json("tags tracetags")
        .filter(|tags| tags.as_array().is_some_and(|tags| !tags.is_empty()));
    entries.extend(tags.map(|tags| ("langfuse.trace.tags".into(), value(&tags))));
    entries
}

/// With a key for each number, they outlast the span's text.
fn add_numbers(key: &str, numbers: &Json, entries: &mut Entries) {
    let mut each = Vec::new();
    flatten(key, numbers, &mut each);
    entries.extend(
        each.into_iter()
            .filter_map(|(key, given)| Some((key, value(&number(&given.to_json())?.into())))),
    );
}

fn add_usage(row: Row, entries: &mut Entries) {
    let has_numbers = |details: &Json| {
        Row(details)
            .fields()
            .any(|(_, count)| count.is_object() || number(count).is_some_and(|count| count != 0.0))
    };
    let older = row.json("usage").unwrap_or_default();
    let older = Row(&older);
    let of_older = |names: [&str; 3], rows: &[Row]| -> Json {
        let each = ["input", "output", "total"].into_iter().zip(names);
        let each = each.filter_map(|(ours, theirs)| {
            Some((ours, rows.iter().find_map(|row| row.number(theirs))?))
        });
        // Where Langfuse knew no count or no price, it says 0.
        let each: Vec<_> = each.collect();
        each.iter()
            .copied()
            .filter(|_| each.iter().any(|(_, count)| *count != 0.0))
            .collect()
    };
    let are_tokens = older.text("unit").is_none_or(|unit| unit == "TOKENS");
    let counts = || {
        of_older(
            [
                "input prompttokens",
                "output completiontokens",
                "total totaltokens",
            ],
            &[older][..usize::from(are_tokens)],
        )
    };
    let costs = || {
        of_older(
            [
                "inputcost calculatedinputcost",
                "outputcost calculatedoutputcost",
                "totalcost calculatedtotalcost",
            ],
            &[older, row],
        )
    };
    add_numbers(
        "langfuse.observation.usage_details",
        &row.json("usagedetails")
            .filter(has_numbers)
            .unwrap_or_else(counts),
        entries,
    );
    add_numbers(
        "langfuse.observation.cost_details",
        &row.json("costdetails")
            .filter(has_numbers)
            .unwrap_or_else(costs),
        entries,
    );
}

pub(super) fn trace_attributes(row: Row) -> Entries {
    shared(row, "trace")
}

pub(super) fn observation_attributes(row: Row, kind: Option<String>) -> Entries {
    let mut entries = shared(row, "observation");
    add_texts(row, &OF_OBSERVATIONS, &mut entries);
    add_usage(row, &mut entries);
    // The 2.x client writes a fraction as text.
    let parameters = row
        .json("modelparameters")
        .filter(|given| Row(given).fields().next().is_some())
        .map(|given| {
            let typed = |given: &Json| {
                given
                    .as_str()
                    .and_then(|text| text.parse::<serde_json::Number>().ok())
                    .map_or(given.clone(), Json::Number)
            };
            Row(&given)
                .fields()
                .map(|(name, given)| (name.clone(), typed(given)))
                .collect::<Json>()
                .to_string()
        });
    let others = [
        ("type", kind.map(|kind| kind.to_lowercase())),
        ("model.parameters", parameters),
        (
            "completion_start_time",
            row.moment("completionstarttime")
                .map(|time| time.timestamp().to_string()),
        ),
    ];
    entries.extend(others.into_iter().filter_map(|(key, text)| {
        Some((format!("langfuse.observation.{key}"), Value::String(text?)))
    }));
    entries
}

/// Langfuse keeps a span's resource in its metadata, and marks its experiments and judges by their environment.
fn origin(row: Row) -> std::sync::Arc<Origin> {
    let metadata = row.json("metadata").unwrap_or_default();
    let mut resource = Vec::new();
    flatten(
        "",
        &Row(&metadata)
            .json("resourceattributes")
            .unwrap_or_default(),
        &mut resource,
    );
    let flattened = Row(&metadata).fields().filter_map(|(key, given)| {
        Some((
            key.strip_prefix("resourceAttributes.")?.to_owned(),
            value(given),
        ))
    });
    resource.extend(flattened);
    let is_trial = |name: &String| name == "sdk-experiment" || name.starts_with("langfuse-");
    resource.extend(
        row.text("environment")
            .filter(is_trial)
            .map(|name| (EXPERIMENT_ID.into(), Value::String(name))),
    );
    imported("langfuse", resource)
}

pub(crate) fn trace(row: Row) -> Result<LogRecord, Fault> {
    row.needs("timestamp")?;
    Ok(root(&row.needs("id")?, row.time("timestamp")?, row))
}

fn root(id: &str, start: Option<u64>, row: Row) -> LogRecord {
    let mut attributes = trace_attributes(row);
    attributes.push(("langfuse.trace.id".into(), id.into()));
    // A later export of the same trace wins.
    let changed = row.time("updatedat").ok().flatten();
    let fragment = Fragment {
        trace_id: trace_id(id),
        span_id: Fragment::ROOT,
        time: changed.or(start).unwrap_or_default(),
        name: row.text("name"),
        start,
        attributes,
        origin: origin(row),
        ..Fragment::default()
    };
    fragment.into_log()
}

pub(crate) fn observation(row: Row) -> Result<Records, Fault> {
    let id = row.needs("id")?;
    let trace = row.text("traceid").unwrap_or_else(|| id.clone());
    let (start, end) = times(row)?;
    let span_id = span_of_trace(&id, Some(&trace));
    let mut records = Records::default();
    if span_id == Fragment::ROOT {
        records.logs.push(root(&trace, Some(start), row));
        return Ok(records);
    }
    records.spans.push(SpanRecord {
        trace_id: trace_id(&trace),
        span_id,
        parent_span_id: row
            .text("parentobservationid")
            .map(|parent| span_of_trace(&parent, Some(&trace))),
        name: row.text("name").unwrap_or_default(),
        start,
        end,
        attributes: Attributes::new(observation_attributes(row, row.text("type"))),
        origin: origin(row),
        ..SpanRecord::default()
    });
    Ok(records)
}
