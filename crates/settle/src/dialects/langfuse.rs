//! Langfuse's SDKs: `langfuse.observation.*`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, Money, SpanKind, Time, json};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Counts, Message, Part, field, named, number};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    dimensions(sent, reading);
    if !sent.has_prefix("langfuse.") {
        return;
    }
    fill(&mut reading.kind, || match sent.name(&["langfuse.observation.type"])?.to_lowercase().as_str() {
        "generation" => Some(SpanKind::Llm),
        other => SpanKind::named(other),
    });
    fill(&mut reading.input_text, || sent.text(&["langfuse.observation.input", "langfuse.trace.input"]));
    fill(&mut reading.output_text, || sent.text(&["langfuse.observation.output", "langfuse.trace.output"]));
    reading.error |= sent.name(&["langfuse.observation.level"]).is_some_and(|level| level == "ERROR");
    if reading.error {
        fill(&mut reading.error_message, || sent.text(&["langfuse.observation.status_message"]));
    }
    let metadata = metadata(sent, "langfuse.observation.metadata");
    reading.dimensions_in(&metadata);
    reading.dimensions_in(&self::metadata(sent, "langfuse.trace.metadata"));
    call(sent, &metadata, reading);

    match (reading.kind(), reading.input_text.as_deref().and_then(json::parse)) {
        (SpanKind::Llm, Some(input)) => request(input, reading),
        (SpanKind::Embedding, Some(texts @ Json::Array(_))) => {
            fill_list(&mut reading.input, || Some(Message::list(&texts, "user")))
        }
        _ => {}
    }
}

fn dimensions(sent: &Sent, reading: &mut Reading) {
    let unless = |standard: &str, key: &str| sent.name_anywhere(&[key]).filter(|_| sent.anywhere(standard).is_none());
    reading.dimension(Dimension::Release, unless("service.version", "langfuse.release"));
    reading.dimension(Dimension::Environment, unless("deployment.environment.name", "langfuse.environment"));
    reading.dimension(Dimension::UserId, sent.name(&["langfuse.user.id"]));
    reading.dimension(Dimension::SessionId, sent.name(&["langfuse.session.id"]));
    reading.dimension(Dimension::Template, sent.name(&["langfuse.observation.prompt.name"]));
    reading.dimension(Dimension::TemplateVersion, sent.name(&["langfuse.observation.prompt.version"]));
}

/// One object, or a key for each field with its value in JSON.
fn metadata(sent: &Sent, key: &str) -> Json {
    let mut metadata = sent.tree(&format!("{key}.")).or_else(|| sent.json(&[key])).unwrap_or_default();
    for value in metadata.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()) {
        if let Some(unquoted) = value.as_str().and_then(|text| serde_json::from_str::<String>(text).ok()) {
            *value = unquoted.into();
        }
    }
    metadata
}

fn call(sent: &Sent, metadata: &Json, reading: &mut Reading) {
    let call = &mut reading.call;
    fill(&mut call.provider, || named(metadata, &["ls_provider"]));
    fill(&mut call.request_model, || named(metadata, &["ls_model_name"]));
    fill(&mut call.response_model, || sent.name(&["langfuse.observation.model.name", "langfuse.observation.model"]));
    fill(&mut call.finish_reason, || named(metadata, &["finish_reason"]));
    fill(&mut call.ttft_ms, || {
        let first = Time::parse_utc(sent.name(&["langfuse.observation.completion_start_time"])?.trim_matches('"'))?;
        Some(first.milliseconds_since(Time::from_otlp(sent.record.start)))
    });
    fill(&mut call.reported_cost, || cost(&sent.json(&["langfuse.observation.cost_details"])?));
    if let Some(parameters) = sent.json(&["langfuse.observation.model.parameters"]) {
        reading.parameters_in(&parameters);
    }
    match sent.json(&["langfuse.observation.usage_details"]) {
        Some(usage) if field(&usage, &["input", "output", "total"]).is_some() => {
            let mut counts = Counts::of_object(&usage);
            counts.add_parts_to_wholes();
            reading.counts.fill_from(counts);
            // LangChain names the tier only in the names of the counts.
            let names = usage.as_object().into_iter().flat_map(|counts| counts.keys());
            let tier = names.flat_map(|name| name.split('_')).find(|word| ["priority", "flex"].contains(word));
            fill(&mut reading.call.tier, || tier.map(str::to_owned));
        }
        Some(usage) => reading.counts.offer_usage_object(&usage),
        None => {}
    }
}

fn cost(details: &Json) -> Option<Money> {
    let parts = || details.as_object()?.values().filter_map(number).reduce(|sum, part| sum + part);
    Money::from_dollars(field(details, &["total"]).and_then(number).or_else(parts)?)
}

/// The LangChain handler lists each tool's schema after the messages, as if a tool had said it.
fn request(input: Json, reading: &mut Reading) {
    let Json::Array(listed) = input else {
        // An input may be any object of the application's, whose fields are no parameters.
        let is_request = field(&input, &["messages", "contents", "model", "tools"]).is_some();
        return if is_request { reading.request(&input) } else { reading.sampling_in(&input) };
    };
    let is_schema = |item: &Json| {
        item["role"] == "tool"
            && item.get("tool_call_id").is_none()
            && field(&item["content"], &["function", "input_schema", "parameters"]).is_some()
    };
    let (schemas, messages): (Vec<_>, Vec<_>) = listed.into_iter().partition(is_schema);
    fill_list(&mut reading.tools, || {
        Some(schemas.iter().flat_map(|schema| Part::tool_schemas(&schema["content"])).collect())
    });
    fill_list(&mut reading.input, || Some(Message::in_payload(&messages.into(), "user")));
}
