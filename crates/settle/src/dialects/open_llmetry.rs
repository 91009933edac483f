//! Traceloop's OpenLLMetry. Today it writes `gen_ai.*`; this reads what it adds, and the flattened
//! keys of 2025.

use std::collections::HashMap;

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Document, Message, Part, field, named, opened};

/// The prefixes of the events in which vector stores give their hits.
const HIT_EVENTS: &[&str] = &[
    "db.query.result",
    "db.pinecone.query.result",
    "db.search.result",
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill(&mut parsed.kind, || kind(raw));
    fill_list(&mut parsed.input, || {
        Some(Message::list(
            &raw.tree("gen_ai.prompt.").filter(Json::is_array)?,
            "user",
        ))
    });
    fill_list(&mut parsed.output, || {
        Some(Message::list(
            &raw.tree("gen_ai.completion.").filter(Json::is_array)?,
            "assistant",
        ))
    });
    if raw.has_prefix("llm.") {
        fill_list(&mut parsed.tools, || {
            Some(Part::tool_schemas(&with_open_schemas(
                raw.tree("llm.request.functions.")?,
            )))
        });
        fill(&mut parsed.call.finish_reason, || {
            raw.name(&["llm.response.finish_reason", "llm.response.stop_reason"])
        });
        parsed.counts_under(raw, "llm.usage.");
        parsed.parameters_under(raw, "llm.request.");
        for (name, key) in [
            ("frequency_penalty", "llm.frequency_penalty"),
            ("presence_penalty", "llm.presence_penalty"),
            ("sampling_top_k", "llm.top_k"),
            ("stop", "llm.chat.stop_sequences"),
        ] {
            parsed.setting(name, &raw.json(&[key]).unwrap_or_default());
        }
    }
    fill(&mut parsed.call.ttft_ms, || {
        raw.milliseconds_to(&[
            "llm.content.completion.chunk",
            "gen_ai.content.completion.chunk",
        ])
    });

    fill_list(&mut parsed.documents, || Some(hits(raw)));
    parsed.setting(
        "top_k",
        &raw.json(&["pinecone.query.top_k", "db.chroma.query.n_results"])
            .unwrap_or_default(),
    );
    if !raw.has_prefix("traceloop.") {
        return;
    }
    fill(&mut parsed.input_text, || {
        raw.text(&["traceloop.entity.input"])
    });
    fill(&mut parsed.output_text, || {
        raw.text(&["traceloop.entity.output"])
    });
    if matches!(parsed.kind(), SpanKind::Tool | SpanKind::Agent) {
        fill(&mut parsed.actor, || raw.name(&["traceloop.entity.name"]));
    }
    if let Some(properties) = raw.tree("traceloop.association.properties.") {
        parsed.dimensions_in(&properties);
        // What LangChain says of the call.
        if parsed.kind() == SpanKind::Llm {
            fill(&mut parsed.call.provider, || {
                named(&properties, &["ls_provider"])
            });
            parsed.setting("max_tokens", &properties["ls_max_tokens"]);
        }
    }
    parsed.dimension(Dimension::Template, raw.name(&["traceloop.prompt.key"]));
    parsed.dimension(
        Dimension::TemplateVersion,
        raw.name(&["traceloop.prompt.version"]),
    );
}

/// Runs after `gen_ai`, since it needs the counts and the messages.
pub(super) fn complete(raw: &RawSpan, parsed: &mut ParsedSpan) {
    // Up to 0.40 it counts an OpenAI stream itself, even one that has its usage.
    parsed.counts.are_estimates |= raw
        .scope()
        .starts_with("opentelemetry.instrumentation.openai.")
        && is_from_2025(raw)
        && raw
            .name(&["llm.is_streaming"])
            .is_some_and(|is| is == "true");

    // It uploads each image, and leaves the address in the prompt.
    let uploads = raw
        .events
        .iter()
        .filter(|event| event.name == "traceloop.image");
    let uploads: HashMap<_, _> = uploads
        .filter_map(|event| Some((event.attributes.get("image_name")?.as_str()?, event.body?)))
        .collect();
    for part in parsed
        .input
        .iter_mut()
        .flat_map(|message| &mut message.parts)
        .filter(|part| part.kind.is_media())
    {
        if let Some(image) = part
            .text
            .rsplit_once("/images/")
            .and_then(|(_, name)| uploads.get(name))
        {
            part.text = image.to_text().into_owned();
        }
    }
}

/// Up to 0.40.
pub(super) fn is_from_2025(raw: &RawSpan) -> bool {
    let minor = raw
        .record
        .origin
        .scope_version
        .strip_prefix("0.")
        .and_then(|rest| rest.split('.').next());
    minor
        .and_then(|minor| minor.parse::<u32>().ok())
        .is_some_and(|minor| minor <= 40)
}

fn kind(raw: &RawSpan) -> Option<SpanKind> {
    let is_vector_store = raw
        .name(&["db.system", "db.system.name"])
        .is_some_and(|system| {
            [
                "chroma", "chromadb", "pinecone", "qdrant", "weaviate", "milvus", "lancedb",
                "marqo",
            ]
            .contains(&system.to_lowercase().as_str())
        });
    if is_vector_store
        && ["query", "search"]
            .iter()
            .any(|verb| raw.record.name.ends_with(verb))
    {
        return Some(SpanKind::Retriever);
    }
    let by_operation = raw
        .name(&["gen_ai.operation.name"])
        .filter(|operation| operation == "vector_db_retrieve")
        .map(|_| SpanKind::Retriever);
    by_operation.or(
        match raw
            .name(&["llm.request.type", "traceloop.span.kind"])?
            .as_str()
        {
            "chat" | "completion" => Some(SpanKind::Llm),
            "embedding" => Some(SpanKind::Embedding),
            "rerank" => Some(SpanKind::Reranker),
            "workflow" | "task" => Some(SpanKind::Chain),
            other => SpanKind::named(other),
        },
    )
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

fn hits(raw: &RawSpan) -> Vec<Document> {
    let events = raw
        .events
        .iter()
        .filter(|event| HIT_EVENTS.contains(&&*event.name));
    let each = events.filter_map(|event| {
        let fields = event.attributes.iter().map(|(key, value)| {
            (
                key.rsplit('.').next().unwrap_or(key).to_owned(),
                value.to_json(),
            )
        });
        let hit: Json = fields.collect();
        Document::read(field(&hit, &["entity"]).unwrap_or(&hit))
    });
    each.collect()
}
