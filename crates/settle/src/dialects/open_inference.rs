//! Arize's OpenInference: `llm.*`, `retrieval.*`, `input.value`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind, json};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Document, Message, Part, field, items, text};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill(&mut parsed.kind, || {
        kind(&raw.name(&["openinference.span.kind"])?)
    });
    fill(&mut parsed.input_text, || {
        raw.text(&["input.value", "reranker.query"])
    });
    fill(&mut parsed.output_text, || raw.text(&["output.value"]));
    fill(&mut parsed.actor, || raw.name(&["tool.name", "agent.name"]));
    fill_list(&mut parsed.documents, || {
        let documents = raw
            .tree("retrieval.documents.")
            .or_else(|| raw.tree("reranker.output_documents."));
        Some(Document::list(
            &documents.or_else(|| raw.json(&["retrieval.documents"]))?,
        ))
    });
    if let Some(metadata) = raw.json(&["metadata"]) {
        parsed.dimensions_in(&metadata);
    }
    if raw.has_prefix("llm.") || raw.has_prefix("embedding.") || raw.has_prefix("reranker.") {
        call(raw, parsed);
        messages(raw, parsed);
    }
}

fn kind(name: &str) -> Option<SpanKind> {
    SpanKind::named(name).or_else(|| {
        name.eq_ignore_ascii_case("prompt")
            .then_some(SpanKind::Chain)
    })
}

fn call(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill(&mut parsed.call.provider, || {
        raw.name(&["llm.provider", "llm.system"])
    });
    fill(&mut parsed.call.request_model, || {
        raw.name(&["llm.request.model_name"])
    });
    fill(&mut parsed.call.response_model, || {
        raw.name(&["llm.response.model_name"])
    });
    fill(&mut parsed.call.finish_reason, || {
        raw.name(&["llm.finish_reason"])
    });
    fill(&mut parsed.call.ttft_ms, || {
        raw.milliseconds_to(&["First Token Stream Event", "first_token"])
    });
    parsed.counts_under(raw, "llm.token_count.");
    parsed.setting(
        "retrieval.rerank_top_k",
        &raw.json(&["reranker.top_k"]).unwrap_or_default(),
    );
    parsed.cost(raw, &["llm.cost.total"]);
    if let (None, Some(input), output) = (
        parsed.call.reported_cost,
        raw.number(&["llm.cost.prompt"]),
        raw.number(&["llm.cost.completion"]),
    ) {
        parsed.call.reported_cost =
            tellwhy_model::Money::from_dollars(input + output.unwrap_or(0.0));
    }
    parsed.dimension(
        Dimension::TemplateVersion,
        raw.name(&["llm.prompt_template.version"]),
    );

    fill_list(&mut parsed.tools, || {
        Some(Part::tool_schemas(
            &raw.tree("llm.tools.")
                .or_else(|| raw.json(&["llm.tools"]))?,
        ))
    });
    if let Some(parameters) = raw.json(&[
        "llm.invocation_parameters",
        "embedding.invocation_parameters",
    ]) {
        parsed.request(&parameters);
    } else if parsed.kind().is_model_call()
        && let Some(request) = parsed
            .input_text
            .as_deref()
            .and_then(json::parse)
            .filter(|body| body.get("model").is_some())
    {
        parsed.parameters_in(&request);
    }
    // The response id is only in the provider's response. An answer that is JSON must not be taken
    // for that.
    if parsed.kind().is_model_call()
        && let Some(response) = parsed.output_text.as_deref().and_then(json::parse)
    {
        let response = response.get(0).unwrap_or(&response);
        if let Some(message) = response.pointer("/generations/0/0/message/kwargs") {
            langchain_response(message, response, parsed);
        } else if field(
            response,
            &[
                "usage",
                "choices",
                "usage_metadata",
                "stop_reason",
                "object",
            ],
        )
        .is_some()
        {
            parsed.response(response);
        }
    }
    // It is the response's model where there was a response.
    let model = raw.name(&[
        "llm.model_name",
        "embedding.model_name",
        "reranker.model_name",
    ]);
    match parsed.call.request_model {
        None => parsed.call.request_model = model,
        Some(_) => fill(&mut parsed.call.response_model, || model),
    }
}

fn langchain_response(message: &Json, result: &Json, parsed: &mut ParsedSpan) {
    for metadata in [
        field(message, &["response_metadata"]),
        field(result, &["llm_output"]),
    ]
    .into_iter()
    .flatten()
    {
        parsed.response(metadata);
    }
    if let Some(usage) = field(message, &["usage_metadata"]) {
        parsed.counts.offer_usage_object(usage);
    }
}

fn messages(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let listed = |key: &str, role| {
        let messages = raw.tree(&format!("{key}.")).or_else(|| raw.json(&[key]))?;
        Some(Message::list(&messages, role))
    };
    fill_list(&mut parsed.input, || listed("llm.input_messages", "user"));
    fill_list(&mut parsed.output, || {
        listed("llm.output_messages", "assistant")
    });
    let texts = |list: Json, path: &str, role: &str| {
        let each = items(&list).iter().filter_map(|item| {
            item.pointer(path)
                .or(Some(item).filter(|item| item.is_string()))
        });
        each.map(|item| Message::text(role, text(item))).collect()
    };
    fill_list(&mut parsed.input, || {
        Some(texts(
            raw.tree("llm.prompts.")
                .or_else(|| raw.json(&["llm.prompts"]))?,
            "/prompt/text",
            "user",
        ))
    });
    fill_list(&mut parsed.output, || {
        Some(texts(
            raw.tree("llm.choices.")?,
            "/completion/text",
            "assistant",
        ))
    });
    fill_list(&mut parsed.input, || {
        Some(texts(
            raw.tree("embedding.embeddings.")?,
            "/embedding/text",
            "user",
        ))
    });
}
