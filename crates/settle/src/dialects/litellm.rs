//! LiteLLM. It writes `gen_ai.*` on `litellm_request`, or on the application's own span, where each
//! call overwrites the last. A child, `raw_gen_ai_request`, has the provider's request and response
//! as Python wrote them.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{self, Message, field, parse_repr};

/// The fields that are the response's, in an exchange that has the request's too.
#[rustfmt::skip]
const OF_RESPONSE: &[&str] = &[
    "object", "created", "created_at", "completed_at", "choices", "candidates", "content", "output", "data", "usage", "usageMetadata",
    "role", "status", "stop_reason", "stop_sequence", "stop_details", "system_fingerprint", "modelVersion", "container",
    "stringified_raw_response",
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if raw.record.name == "raw_gen_ai_request" {
        raw_exchange(raw, parsed);
    } else if raw.has_prefix("litellm.") || raw.get("metadata.usage_object").is_some() {
        request(raw, parsed);
    }
}

fn request(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().starts_with("litellm") {
        fill(&mut parsed.kind, || Some(SpanKind::Chain));
    }
    parsed.is_no_call = raw
        .name(&["litellm.cache_hit"])
        .is_some_and(|hit| hit.eq_ignore_ascii_case("true"));
    // A provider's id never ends in a UUID. LiteLLM makes one up where the provider's would not fit
    // OpenAI's format.
    parsed.has_invented_id = raw
        .name(&["gen_ai.response.id"])
        .is_some_and(|id| id.len() >= 36 && id.matches('-').count() >= 4);
    parsed.dimension(
        Dimension::UserId,
        raw.name(&["llm.user", "metadata.user_api_key_end_user_id"])
            .filter(|user| user != "None"),
    );
    if let Some(metadata) = repr(raw, "metadata.requester_metadata") {
        parsed.dimensions_in(&metadata);
    }
    if let Some(usage) = repr(raw, "metadata.usage_object")
        .filter(|usage| field(usage, &["prompt_tokens"]).is_some())
    {
        // OpenAI always gives the details. Without them, LiteLLM counted the stream itself.
        let is_openai_stream = raw
            .name(&["llm.is_streaming"])
            .is_some_and(|is| is.eq_ignore_ascii_case("true"))
            && raw
                .name(&["gen_ai.system"])
                .is_some_and(|system| system == "openai");
        parsed.counts.are_estimates =
            is_openai_stream && usage.get("prompt_tokens_details") == Some(&Json::Null);
        parsed.counts.offer_usage_object(&usage);
    }

    fill(&mut parsed.call.reported_cost, || {
        tellwhy_model::Money::from_dollars(content::number(field(
            &raw.json(&["hidden_params"])?,
            &["response_cost"],
        )?)?)
    });
}

fn repr(raw: &RawSpan, key: &str) -> Option<Json> {
    let value = raw.get(key)?;
    value.as_str().map_or_else(
        || Some(value.to_json()),
        |text| tellwhy_model::json::parse(text).or_else(|| parse_repr(text)),
    )
}

fn raw_exchange(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let Some(Json::Object(by_provider)) = raw.tree("llm.") else {
        return;
    };
    let Some((provider, mut exchange)) = by_provider
        .into_iter()
        .find(|(_, exchange)| exchange.get("usage").is_some())
    else {
        return;
    };
    for value in exchange
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
    {
        if let Some(parsed) = value
            .as_str()
            .filter(|text| tellwhy_model::json::looks_structured(text))
            .and_then(parse_repr)
        {
            *value = parsed;
        }
    }
    if !exchange["usage"].is_object() {
        return;
    }
    fill(&mut parsed.kind, || {
        Some(if exchange["object"] == "list" {
            SpanKind::Embedding
        } else {
            SpanKind::Llm
        })
    });
    fill(&mut parsed.call.provider, || {
        Some(content::short(provider)).filter(|provider| provider != "None")
    });
    parsed.response(&exchange);
    let mut request = exchange.clone();
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|name, _| !OF_RESPONSE.contains(&name.as_str()));
    }
    parsed.parameters_in(&request);
    fill_list(&mut parsed.tools, || {
        field(&exchange, &["tools"]).map(content::Part::tool_schemas)
    });
    // The request's fields and the response's are in one object, and `role` is the response's.
    exchange
        .as_object_mut()
        .map(|fields| fields.shift_remove("role"));
    fill_list(&mut parsed.input, || {
        Some(Message::in_payload(&exchange, "user"))
    });
    fill_list(&mut parsed.output, || {
        Some(Message::in_payload(&exchange, "assistant"))
    });
}
