//! Arize's OpenInference: `llm.*`, `retrieval.*`, `input.value`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind, json};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Document, Message, Part, field, items, text};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    fill(&mut reading.kind, || kind(&sent.name(&["openinference.span.kind"])?));
    fill(&mut reading.input_text, || sent.text(&["input.value", "reranker.query"]));
    fill(&mut reading.output_text, || sent.text(&["output.value"]));
    fill(&mut reading.actor, || sent.name(&["tool.name", "agent.name"]));
    fill_list(&mut reading.documents, || {
        let documents = sent.tree("retrieval.documents.").or_else(|| sent.tree("reranker.output_documents."));
        Some(Document::list(&documents.or_else(|| sent.json(&["retrieval.documents"]))?))
    });
    if let Some(metadata) = sent.json(&["metadata"]) {
        reading.dimensions_in(&metadata);
    }
    if sent.has_prefix("llm.") || sent.has_prefix("embedding.") || sent.has_prefix("reranker.") {
        call(sent, reading);
        messages(sent, reading);
    }
}

fn kind(name: &str) -> Option<SpanKind> {
    SpanKind::named(name).or_else(|| name.eq_ignore_ascii_case("prompt").then_some(SpanKind::Chain))
}

fn call(sent: &Sent, reading: &mut Reading) {
    fill(&mut reading.call.provider, || sent.name(&["llm.provider", "llm.system"]));
    fill(&mut reading.call.request_model, || sent.name(&["llm.request.model_name"]));
    fill(&mut reading.call.response_model, || sent.name(&["llm.response.model_name"]));
    fill(&mut reading.call.finish_reason, || sent.name(&["llm.finish_reason"]));
    fill(&mut reading.call.ttft_ms, || sent.milliseconds_to(&["First Token Stream Event", "first_token"]));
    reading.counts_under(sent, "llm.token_count.");
    reading.setting("retrieval.rerank_top_k", &sent.json(&["reranker.top_k"]).unwrap_or_default());
    reading.cost(sent, &["llm.cost.total"]);
    if let (None, Some(input), output) =
        (reading.call.reported_cost, sent.number(&["llm.cost.prompt"]), sent.number(&["llm.cost.completion"]))
    {
        reading.call.reported_cost = tellwhy_model::Money::from_dollars(input + output.unwrap_or(0.0));
    }
    reading.dimension(Dimension::TemplateVersion, sent.name(&["llm.prompt_template.version"]));

    fill_list(&mut reading.tools, || {
        Some(Part::tool_schemas(&sent.tree("llm.tools.").or_else(|| sent.json(&["llm.tools"]))?))
    });
    if let Some(parameters) = sent.json(&["llm.invocation_parameters", "embedding.invocation_parameters"]) {
        reading.request(&parameters);
    } else if reading.kind().is_model_call()
        && let Some(request) =
            reading.input_text.as_deref().and_then(json::parse).filter(|body| body.get("model").is_some())
    {
        reading.parameters_in(&request);
    }
    // The response id is only in the provider's response. An answer that is JSON must not be taken for that.
    if reading.kind().is_model_call()
        && let Some(response) = reading.output_text.as_deref().and_then(json::parse)
    {
        let response = response.get(0).unwrap_or(&response);
        if let Some(message) = response.pointer("/generations/0/0/message/kwargs") {
            langchain_response(message, response, reading);
        } else if field(response, &["usage", "choices", "usage_metadata", "stop_reason", "object"]).is_some() {
            reading.response(response);
        }
    }
    // It is the response's model where there was a response.
    let model = sent.name(&["llm.model_name", "embedding.model_name", "reranker.model_name"]);
    match reading.call.request_model {
        None => reading.call.request_model = model,
        Some(_) => fill(&mut reading.call.response_model, || model),
    }
}

fn langchain_response(message: &Json, result: &Json, reading: &mut Reading) {
    for metadata in [field(message, &["response_metadata"]), field(result, &["llm_output"])].into_iter().flatten() {
        reading.response(metadata);
    }
    if let Some(usage) = field(message, &["usage_metadata"]) {
        reading.counts.offer_usage_object(usage);
    }
}

fn messages(sent: &Sent, reading: &mut Reading) {
    let listed = |key: &str, role| {
        let messages = sent.tree(&format!("{key}.")).or_else(|| sent.json(&[key]))?;
        Some(Message::list(&messages, role))
    };
    fill_list(&mut reading.input, || listed("llm.input_messages", "user"));
    fill_list(&mut reading.output, || listed("llm.output_messages", "assistant"));
    let texts = |list: Json, path: &str, role: &str| {
        let each =
            items(&list).iter().filter_map(|item| item.pointer(path).or(Some(item).filter(|item| item.is_string())));
        each.map(|item| Message::text(role, text(item))).collect()
    };
    fill_list(&mut reading.input, || {
        Some(texts(sent.tree("llm.prompts.").or_else(|| sent.json(&["llm.prompts"]))?, "/prompt/text", "user"))
    });
    fill_list(&mut reading.output, || Some(texts(sent.tree("llm.choices.")?, "/completion/text", "assistant")));
    fill_list(&mut reading.input, || Some(texts(sent.tree("embedding.embeddings.")?, "/embedding/text", "user")));
}
