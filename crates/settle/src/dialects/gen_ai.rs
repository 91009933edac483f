//! OpenTelemetry's `gen_ai.*` attributes. They are not yet stable, so every published spelling is
//! read.

use tellwhy_model::{Dimension, SpanKind};

use super::parameters::tier_in;
use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Document, Message, Part};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.has_prefix("gen_ai.") {
        return;
    }
    fill(&mut parsed.kind, || kind(raw));
    call(raw, parsed);
    for prefix in [
        "gen_ai.request.",
        "gen_ai.openai.request.",
        "openai.request.",
    ] {
        parsed.parameters_under(raw, prefix);
    }
    parsed.retrieval_parameters_under(raw, "gen_ai.retrieval.");
    parsed.setting(
        "retrieval.data_source",
        &raw.json(&["gen_ai.data_source.id"]).unwrap_or_default(),
    );
    for (name, keys) in [
        ("output_type", &["gen_ai.output.type"][..]),
        ("dimensions", &["gen_ai.embeddings.dimension.count"]),
        ("top_k", &["db.vector.query.top_k", "db.query.top_k"]),
    ] {
        parsed.setting(name, &raw.json(keys).unwrap_or_default());
    }
    parsed.counts_under(raw, "gen_ai.usage.");
    if let Some(usage) = raw.json(&["gen_ai.usage.raw"]) {
        parsed.counts.offer_usage_object(&usage);
        fill(&mut parsed.call.tier, || tier_in(&usage));
    }
    parsed.cost(
        raw,
        &[
            "gen_ai.usage.cost",
            "gen_ai.usage.total_cost",
            "gen_ai.cost.total_cost",
            "gen_ai.cost.total",
        ],
    );
    parsed.dimension(Dimension::Template, raw.name(&["gen_ai.prompt.name"]));
    parsed.dimension(
        Dimension::TemplateVersion,
        raw.name(&["gen_ai.prompt.version"]),
    );
    content(raw, parsed);
}

fn kind(raw: &RawSpan) -> Option<SpanKind> {
    let Some(operation) = raw.name(&["gen_ai.operation.name"]) else {
        let named = |key, kind| raw.get(key).map(|_| kind);
        return named("gen_ai.tool.name", SpanKind::Tool)
            .or_else(|| named("gen_ai.evaluation.name", SpanKind::Evaluator));
    };
    Some(match operation.to_lowercase().as_str() {
        "chat" | "text_completion" | "generate_content" | "completion" | "responses"
        | "chat.completions" | "acompletion" => SpanKind::Llm,
        "embeddings" | "embedding" | "embed" | "aembedding" => SpanKind::Embedding,
        "retrieval" | "vector_db_retrieve" | "vectordb" => SpanKind::Retriever,
        "rerank" => SpanKind::Reranker,
        "execute_tool" => SpanKind::Tool,
        "invoke_agent" | "create_agent" => SpanKind::Agent,
        "invoke_workflow" | "agent_step" | "execute_task" => SpanKind::Chain,
        // An operation that we do not know is a call if it has counts.
        _ if raw.has_prefix("gen_ai.usage.") => return None,
        _ => SpanKind::Chain,
    })
}

fn call(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let call = &mut parsed.call;
    fill(&mut call.provider, || {
        raw.name(&["gen_ai.provider.name", "gen_ai.system"])
    });
    fill(&mut call.request_model, || {
        raw.name(&["gen_ai.request.model"])
    });
    fill(&mut call.response_model, || {
        raw.name(&["gen_ai.response.model"])
    });
    fill(&mut call.response_id, || raw.name(&["gen_ai.response.id"]));
    fill(&mut call.finish_reason, || {
        let reasons = raw.json(&[
            "gen_ai.response.finish_reasons",
            "gen_ai.response.finish_reason",
            "gen_ai.response.stop_reason",
        ])?;
        crate::content::name(crate::content::items(&reasons).first()?)
    });
    fill(&mut call.tier, || {
        raw.name(&[
            "openai.response.service_tier",
            "gen_ai.openai.response.service_tier",
            "gen_ai.response.service_tier",
        ])
    });
    fill(&mut call.ttft_ms, || {
        let keys = [
            "gen_ai.response.time_to_first_chunk",
            "gen_ai.response.time_to_first_token",
            "gen_ai.client.operation.time_to_first_chunk",
            "gen_ai.server.time_to_first_token",
        ];
        raw.number(&keys)
            .map(|seconds| (seconds * 1e9).round() / 1e6)
    });
}

fn content(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill_list(&mut parsed.input, || {
        Some(Message::list(
            &raw.json(&["gen_ai.input.messages"])?,
            "user",
        ))
    });
    fill_list(&mut parsed.output, || {
        Some(Message::list(
            &raw.json(&["gen_ai.output.messages"])?,
            "assistant",
        ))
    });
    if !parsed.input.iter().any(|message| message.role == "system")
        && let Some(instructions) = raw.json(&["gen_ai.system_instructions"])
    {
        parsed
            .input
            .insert(0, Message::of("system", Part::list(&instructions)));
    }
    fill_list(&mut parsed.tools, || {
        Some(Part::tool_schemas(&raw.json(&[
            "gen_ai.tool.definitions",
            "gen_ai.request.tools",
        ])?))
    });
    fill_list(&mut parsed.documents, || {
        Some(Document::list(&raw.json(&["gen_ai.retrieval.documents"])?))
    });
    fill(&mut parsed.input_text, || {
        raw.text(&[
            "gen_ai.tool.call.arguments",
            "gen_ai.retrieval.query.text",
            "gen_ai.prompt",
        ])
    });
    fill(&mut parsed.output_text, || {
        raw.text(&[
            "gen_ai.tool.call.result",
            "gen_ai.completion",
            "gen_ai.evaluation.explanation",
        ])
    });
    match parsed.kind() {
        SpanKind::Tool => fill(&mut parsed.actor, || raw.name(&["gen_ai.tool.name"])),
        SpanKind::Agent => fill(&mut parsed.actor, || raw.name(&["gen_ai.agent.name"])),
        _ => {}
    }
}
