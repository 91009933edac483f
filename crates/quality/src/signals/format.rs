//! Whether the answer is there, whole, and in the shape that was asked for.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, Setting};

use super::{Answer, Attempt, Reading, share};

const CUT_OFF: &[&str] = &[
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    "incomplete",
];

pub(super) fn extract(reading: &mut Reading, attempts: &[Attempt]) {
    let configured = configured(reading);
    for attempt in attempts {
        let Attempt {
            index, span, hints, ..
        } = *attempt;
        if let Some(is_cut_off) = is_cut_off(attempt) {
            reading.add(index, "cut_off", is_cut_off);
        }
        if !span.error && (hints.has_output || !span.output.is_empty()) {
            reading.add(
                index,
                "empty_answer",
                span.output
                    .iter()
                    .all(|block| block.kind == tellwhy_model::BlockKind::Reasoning),
            );
        }
        let schema = attempt
            .format
            .and_then(schema_in)
            .or(configured.filter(|_| attempt.is_answering));
        if let Some(answer) = attempt.answers.first() {
            shape(reading, attempt, answer, schema);
        }
    }
    for (index, valid) in reading
        .hints
        .iter()
        .enumerate()
        .filter_map(|(index, hints)| Some((index, hints.valid?)))
    {
        reading.add(index, "validation_passed", valid);
    }
}

fn is_cut_off(attempt: &Attempt) -> Option<bool> {
    let call = attempt.span.call.as_ref()?;
    if let Some(reason) = &call.finish_reason {
        return Some(CUT_OFF.contains(&reason.to_lowercase().trim_start_matches("finishreason.")));
    }
    let Setting::Plain(limit) = attempt.span.settings.get("max_tokens")? else {
        return None;
    };
    Some(call.usage?.output >= limit.parse().ok().filter(|limit| *limit > 0)?)
}

fn configured<'a>(reading: &Reading<'a>) -> Option<&'a Json> {
    let ids =
        reading
            .trace
            .spans
            .iter()
            .filter_map(|span| match span.settings.get("schema_id")? {
                Setting::Plain(id) => Some(id.as_str()),
                Setting::Text(_) => None,
            });
    let dimensions = [Dimension::Template, Dimension::Feature]
        .into_iter()
        .filter_map(|name| Some(reading.dimensions.get(&name)?.as_str()));
    ids.chain(dimensions)
        .chain(["default"])
        .find_map(|name| reading.signals.settings.schemas.get(name))
}

/// The schema within a response format, which may be the schema itself.
fn schema_in(format: &Json) -> Option<&Json> {
    let format = format.get("json_schema").unwrap_or(format);
    let is_schema = ["properties", "items", "anyOf", "$ref"]
        .iter()
        .any(|keyword| format.get(keyword).is_some());
    if is_schema {
        Some(format)
    } else {
        format.get("schema").filter(|schema| schema.is_object())
    }
}

fn shape(reading: &mut Reading, attempt: &Attempt, answer: &Answer, schema: Option<&Json>) {
    let kind = attempt
        .format
        .and_then(|format| format["type"].as_str().or(format.as_str()));
    let was_asked = schema.is_some() || kind.is_some_and(|kind| kind.contains("json"));
    let begins_as_json = answer
        .text
        .trim_start_matches('[')
        .trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'));
    // A model may say a few words before it calls a tool.
    let calls_tool = attempt
        .span
        .output
        .iter()
        .any(|block| block.kind == tellwhy_model::BlockKind::ToolCall);
    if calls_tool || !(was_asked || begins_as_json) {
        return;
    }
    let scalar = || {
        serde_json::from_str(&answer.text)
            .ok()
            .filter(|_| schema.is_some())
    };
    let json: Option<Json> = answer.json.clone().or_else(scalar);
    reading.add(attempt.index, "json_valid", json.is_some());

    let verdict = match (&json, schema) {
        _ if !was_asked => None,
        (None, _) => Some(Some("not_json")),
        (Some(_), None) => Some(None),
        (Some(json), Some(schema)) => reading
            .signals
            .schemas
            .accepts(schema, json)
            .map(|is_valid| (!is_valid).then_some("against_schema")),
    };
    if let Some(fault) = verdict {
        reading.add_with(attempt.index, "schema_valid", fault.is_none(), fault);
    }

    let by_schema = schema
        .and_then(|schema| schema["required"].as_array())
        .into_iter()
        .flatten()
        .filter_map(Json::as_str);
    let required: std::collections::BTreeSet<_> = by_schema
        .chain(
            reading
                .signals
                .settings
                .required_fields
                .iter()
                .map(String::as_str),
        )
        .collect();
    if !required.is_empty() {
        let is_filled = |name: &&&str| {
            json.as_ref()
                .and_then(|json| json.get(**name))
                .is_some_and(|value| *value != "")
        };
        reading.add(
            attempt.index,
            "required_fields",
            share(required.iter().filter(is_filled).count(), required.len()),
        );
    }
}
