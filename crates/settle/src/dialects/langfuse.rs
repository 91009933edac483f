//! Langfuse's SDKs: `langfuse.observation.*`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, Money, SpanKind, Time, json};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Counts, Message, Part, field, named, number};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    dimensions(raw, parsed);
    if !raw.has_prefix("langfuse.") {
        return;
    }
    fill(&mut parsed.kind, || {
        match raw
            .name(&["langfuse.observation.type"])?
            .to_lowercase()
            .as_str()
        {
            "generation" => Some(SpanKind::Llm),
            other => SpanKind::named(other),
        }
    });
    fill(&mut parsed.input_text, || {
        raw.text(&["langfuse.observation.input", "langfuse.trace.input"])
    });
    fill(&mut parsed.output_text, || {
        raw.text(&["langfuse.observation.output", "langfuse.trace.output"])
    });
    parsed.error |= raw
        .name(&["langfuse.observation.level"])
        .is_some_and(|level| level == "ERROR");
    if parsed.error {
        fill(&mut parsed.error_message, || {
            raw.text(&["langfuse.observation.status_message"])
        });
    }
    let metadata = metadata(raw, "langfuse.observation.metadata");
    parsed.dimensions_in(&metadata);
    parsed.dimensions_in(&self::metadata(raw, "langfuse.trace.metadata"));
    call(raw, &metadata, parsed);
    // Dify gives a model's answer with its facts around it.
    let output = parsed
        .output_text
        .as_deref()
        .filter(|_| parsed.kind() == SpanKind::Llm)
        .and_then(json::parse);
    if let Some(output) =
        output.filter(|output| output["text"].is_string() && output.get("finish_reason").is_some())
    {
        fill_list(&mut parsed.output, || {
            Some(vec![Message::read(&output, "assistant")])
        });
    }

    match (
        parsed.kind(),
        parsed.input_text.as_deref().and_then(json::parse),
    ) {
        (SpanKind::Llm, Some(input)) => request(input, parsed),
        (SpanKind::Embedding, Some(texts @ Json::Array(_))) => {
            fill_list(&mut parsed.input, || Some(Message::list(&texts, "user")))
        }
        _ => {}
    }
}

fn dimensions(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let unless = |standard: &str, key: &str| {
        raw.name_anywhere(&[key])
            .filter(|_| raw.anywhere(standard).is_none())
    };
    parsed.dimension(
        Dimension::Release,
        unless("service.version", "langfuse.release"),
    );
    parsed.dimension(
        Dimension::Environment,
        unless("deployment.environment.name", "langfuse.environment"),
    );
    parsed.dimension(Dimension::UserId, raw.name(&["langfuse.user.id"]));
    parsed.dimension(Dimension::SessionId, raw.name(&["langfuse.session.id"]));
    parsed.dimension(
        Dimension::Template,
        raw.name(&["langfuse.observation.prompt.name"]),
    );
    parsed.dimension(
        Dimension::TemplateVersion,
        raw.name(&["langfuse.observation.prompt.version"]),
    );
}

/// One object, or a key for each field with its value in JSON.
fn metadata(raw: &RawSpan, key: &str) -> Json {
    let mut metadata = raw
        .tree(&format!("{key}."))
        .or_else(|| raw.json(&[key]))
        .unwrap_or_default();
    for value in metadata
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
    {
        if let Some(unquoted) = value
            .as_str()
            .and_then(|text| serde_json::from_str::<String>(text).ok())
        {
            *value = unquoted.into();
        }
    }
    metadata
}

fn call(raw: &RawSpan, metadata: &Json, parsed: &mut ParsedSpan) {
    let call = &mut parsed.call;
    fill(&mut call.provider, || named(metadata, &["ls_provider"]));
    fill(&mut call.request_model, || {
        named(metadata, &["ls_model_name"])
    });
    fill(&mut call.response_model, || {
        raw.name(&[
            "langfuse.observation.model.name",
            "langfuse.observation.model",
        ])
    });
    fill(&mut call.finish_reason, || {
        named(metadata, &["finish_reason"])
    });
    fill(&mut call.ttft_ms, || {
        let first = Time::parse_utc(
            raw.name(&["langfuse.observation.completion_start_time"])?
                .trim_matches('"'),
        )?;
        Some(first.milliseconds_since(Time::from_otlp(raw.record.start)))
    });
    fill(&mut call.reported_cost, || {
        cost(&details(raw, "langfuse.observation.cost_details")?)
    });
    if let Some(parameters) = raw.json(&["langfuse.observation.model.parameters"]) {
        parsed.parameters_in(&parameters);
    }
    match details(raw, "langfuse.observation.usage_details") {
        Some(usage) if field(&usage, &["input", "output", "total"]).is_some() => {
            let mut counts = Counts::of_object(&usage);
            counts.add_parts_to_wholes();
            parsed.counts.fill_from(counts);
            // LangChain names the tier only in the names of the counts.
            let names = usage
                .as_object()
                .into_iter()
                .flat_map(|counts| counts.keys());
            let tier = names
                .flat_map(|name| name.split('_'))
                .find(|word| ["priority", "flex"].contains(word));
            fill(&mut parsed.call.tier, || tier.map(str::to_owned));
        }
        Some(usage) => parsed.counts.offer_usage_object(&usage),
        None => {}
    }
}

/// One object, or a key for each number.
fn details(raw: &RawSpan, key: &str) -> Option<Json> {
    raw.json(&[key]).or_else(|| raw.tree(&format!("{key}.")))
}

fn cost(details: &Json) -> Option<Money> {
    let parts = || {
        details
            .as_object()?
            .values()
            .filter_map(number)
            .reduce(|sum, part| sum + part)
    };
    Money::from_dollars(field(details, &["total"]).and_then(number).or_else(parts)?)
}

/// The LangChain handler lists each tool's schema after the messages, as if a tool had said it.
fn request(input: Json, parsed: &mut ParsedSpan) {
    let Json::Array(listed) = input else {
        // An input may be any object of the application's, whose fields are no parameters.
        let is_request = field(&input, &["messages", "contents", "model", "tools"]).is_some();
        return if is_request {
            parsed.request(&input)
        } else {
            parsed.sampling_in(&input)
        };
    };
    let is_schema = |item: &Json| {
        item["role"] == "tool"
            && item.get("tool_call_id").is_none()
            && field(
                &item["content"],
                &["function", "input_schema", "parameters"],
            )
            .is_some()
    };
    let (schemas, messages): (Vec<_>, Vec<_>) = listed.into_iter().partition(is_schema);
    fill_list(&mut parsed.tools, || {
        Some(
            schemas
                .iter()
                .flat_map(|schema| Part::tool_schemas(&schema["content"]))
                .collect(),
        )
    });
    fill_list(&mut parsed.input, || {
        Some(Message::in_payload(&messages.into(), "user"))
    });
}
