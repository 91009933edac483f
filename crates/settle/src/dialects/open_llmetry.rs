//! Traceloop's OpenLLMetry. Today it writes `gen_ai.*`; this reads what it adds, and the flattened keys of 2025.

use std::collections::HashMap;

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Document, Message, Part, field, named, opened};

/// The prefixes of the events in which vector stores give their hits.
const HIT_EVENTS: &[&str] = &["db.query.result", "db.pinecone.query.result", "db.search.result"];

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    fill(&mut reading.kind, || kind(sent));
    fill_list(&mut reading.input, || Some(Message::list(&sent.tree("gen_ai.prompt.").filter(Json::is_array)?, "user")));
    fill_list(&mut reading.output, || {
        Some(Message::list(&sent.tree("gen_ai.completion.").filter(Json::is_array)?, "assistant"))
    });
    if sent.has_prefix("llm.") {
        fill_list(&mut reading.tools, || {
            Some(Part::tool_schemas(&with_open_schemas(sent.tree("llm.request.functions.")?)))
        });
        fill(&mut reading.call.finish_reason, || {
            sent.name(&["llm.response.finish_reason", "llm.response.stop_reason"])
        });
        reading.counts_under(sent, "llm.usage.");
        reading.parameters_under(sent, "llm.request.");
        for (name, key) in [
            ("frequency_penalty", "llm.frequency_penalty"),
            ("presence_penalty", "llm.presence_penalty"),
            ("sampling_top_k", "llm.top_k"),
            ("stop", "llm.chat.stop_sequences"),
        ] {
            reading.setting(name, &sent.json(&[key]).unwrap_or_default());
        }
    }
    fill(&mut reading.call.ttft_ms, || {
        sent.milliseconds_to(&["llm.content.completion.chunk", "gen_ai.content.completion.chunk"])
    });

    fill_list(&mut reading.documents, || Some(hits(sent)));
    reading.setting("top_k", &sent.json(&["pinecone.query.top_k", "db.chroma.query.n_results"]).unwrap_or_default());
    if !sent.has_prefix("traceloop.") {
        return;
    }
    fill(&mut reading.input_text, || sent.text(&["traceloop.entity.input"]));
    fill(&mut reading.output_text, || sent.text(&["traceloop.entity.output"]));
    if matches!(reading.kind(), SpanKind::Tool | SpanKind::Agent) {
        fill(&mut reading.actor, || sent.name(&["traceloop.entity.name"]));
    }
    if let Some(properties) = sent.tree("traceloop.association.properties.") {
        reading.dimensions_in(&properties);
        // What LangChain says of the call.
        if reading.kind() == SpanKind::Llm {
            fill(&mut reading.call.provider, || named(&properties, &["ls_provider"]));
            reading.setting("max_tokens", &properties["ls_max_tokens"]);
        }
    }
    reading.dimension(Dimension::Template, sent.name(&["traceloop.prompt.key"]));
    reading.dimension(Dimension::TemplateVersion, sent.name(&["traceloop.prompt.version"]));
}

/// Runs after `gen_ai`, since it needs the counts and the messages.
pub(super) fn complete(sent: &Sent, reading: &mut Reading) {
    // Up to 0.40 it counts an OpenAI stream itself, even one that has its usage.
    reading.counts.are_estimates |= sent.scope().starts_with("opentelemetry.instrumentation.openai.")
        && is_from_2025(sent)
        && sent.name(&["llm.is_streaming"]).is_some_and(|is| is == "true");

    // It uploads each image, and leaves the address in the prompt.
    let uploads = sent.events.iter().filter(|event| event.name == "traceloop.image");
    let uploads: HashMap<_, _> =
        uploads.filter_map(|event| Some((event.attributes.get("image_name")?.as_str()?, event.body?))).collect();
    for part in reading.input.iter_mut().flat_map(|message| &mut message.parts).filter(|part| part.kind.is_media()) {
        if let Some(image) = part.text.rsplit_once("/images/").and_then(|(_, name)| uploads.get(name)) {
            part.text = image.to_text().into_owned();
        }
    }
}

/// Up to 0.40.
pub(super) fn is_from_2025(sent: &Sent) -> bool {
    let minor = sent.record.origin.scope_version.strip_prefix("0.").and_then(|rest| rest.split('.').next());
    minor.and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor <= 40)
}

fn kind(sent: &Sent) -> Option<SpanKind> {
    let is_vector_store = sent.name(&["db.system", "db.system.name"]).is_some_and(|system| {
        ["chroma", "chromadb", "pinecone", "qdrant", "weaviate", "milvus", "lancedb", "marqo"]
            .contains(&system.to_lowercase().as_str())
    });
    if is_vector_store && ["query", "search"].iter().any(|verb| sent.record.name.ends_with(verb)) {
        return Some(SpanKind::Retriever);
    }
    let by_operation = sent
        .name(&["gen_ai.operation.name"])
        .filter(|operation| operation == "vector_db_retrieve")
        .map(|_| SpanKind::Retriever);
    by_operation.or(match sent.name(&["llm.request.type", "traceloop.span.kind"])?.as_str() {
        "chat" | "completion" => Some(SpanKind::Llm),
        "embedding" => Some(SpanKind::Embedding),
        "rerank" => Some(SpanKind::Reranker),
        "workflow" | "task" => Some(SpanKind::Chain),
        other => SpanKind::named(other),
    })
}

/// A function's parameters are JSON in a string.
fn with_open_schemas(mut functions: Json) -> Json {
    let values = functions
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(Json::as_object_mut)
        .flat_map(|function| function.values_mut());
    values.for_each(|value| *value = opened(value).into_owned());
    functions
}

fn hits(sent: &Sent) -> Vec<Document> {
    let events = sent.events.iter().filter(|event| HIT_EVENTS.contains(&&*event.name));
    let each = events.filter_map(|event| {
        let fields = event
            .attributes
            .iter()
            .map(|(key, value)| (key.rsplit('.').next().unwrap_or(key).to_owned(), value.to_json()));
        let hit: Json = fields.collect();
        Document::read(field(&hit, &["entity"]).unwrap_or(&hit))
    });
    each.collect()
}
