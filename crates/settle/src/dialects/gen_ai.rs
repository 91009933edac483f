//! OpenTelemetry's `gen_ai.*` attributes. They are not yet stable, so every published spelling is read.

use tellwhy_model::{Dimension, SpanKind};

use super::parameters::tier_in;
use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Document, Message, Part};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("gen_ai.") {
        return;
    }
    fill(&mut reading.kind, || kind(sent));
    call(sent, reading);
    for prefix in ["gen_ai.request.", "gen_ai.openai.request.", "openai.request."] {
        reading.parameters_under(sent, prefix);
    }
    reading.retrieval_parameters_under(sent, "gen_ai.retrieval.");
    reading.setting("retrieval.data_source", &sent.json(&["gen_ai.data_source.id"]).unwrap_or_default());
    for (name, keys) in [
        ("output_type", &["gen_ai.output.type"][..]),
        ("dimensions", &["gen_ai.embeddings.dimension.count"]),
        ("top_k", &["db.vector.query.top_k", "db.query.top_k"]),
    ] {
        reading.setting(name, &sent.json(keys).unwrap_or_default());
    }
    reading.counts_under(sent, "gen_ai.usage.");
    if let Some(usage) = sent.json(&["gen_ai.usage.raw"]) {
        reading.counts.offer_usage_object(&usage);
        fill(&mut reading.call.tier, || tier_in(&usage));
    }
    reading
        .cost(sent, &["gen_ai.usage.cost", "gen_ai.usage.total_cost", "gen_ai.cost.total_cost", "gen_ai.cost.total"]);
    reading.dimension(Dimension::Template, sent.name(&["gen_ai.prompt.name"]));
    reading.dimension(Dimension::TemplateVersion, sent.name(&["gen_ai.prompt.version"]));
    content(sent, reading);
}

fn kind(sent: &Sent) -> Option<SpanKind> {
    let Some(operation) = sent.name(&["gen_ai.operation.name"]) else {
        let named = |key, kind| sent.get(key).map(|_| kind);
        return named("gen_ai.tool.name", SpanKind::Tool)
            .or_else(|| named("gen_ai.evaluation.name", SpanKind::Evaluator));
    };
    Some(match operation.to_lowercase().as_str() {
        "chat" | "text_completion" | "generate_content" | "completion" | "responses" | "chat.completions"
        | "acompletion" => SpanKind::Llm,
        "embeddings" | "embedding" | "embed" | "aembedding" => SpanKind::Embedding,
        "retrieval" | "vector_db_retrieve" | "vectordb" => SpanKind::Retriever,
        "rerank" => SpanKind::Reranker,
        "execute_tool" => SpanKind::Tool,
        "invoke_agent" | "create_agent" => SpanKind::Agent,
        "invoke_workflow" | "agent_step" | "execute_task" => SpanKind::Chain,
        // An operation that we do not know is a call if it has counts.
        _ if sent.has_prefix("gen_ai.usage.") => return None,
        _ => SpanKind::Chain,
    })
}

fn call(sent: &Sent, reading: &mut Reading) {
    let call = &mut reading.call;
    fill(&mut call.provider, || sent.name(&["gen_ai.provider.name", "gen_ai.system"]));
    fill(&mut call.request_model, || sent.name(&["gen_ai.request.model"]));
    fill(&mut call.response_model, || sent.name(&["gen_ai.response.model"]));
    fill(&mut call.response_id, || sent.name(&["gen_ai.response.id"]));
    fill(&mut call.finish_reason, || {
        let reasons = sent.json(&[
            "gen_ai.response.finish_reasons",
            "gen_ai.response.finish_reason",
            "gen_ai.response.stop_reason",
        ])?;
        crate::content::name(crate::content::items(&reasons).first()?)
    });
    fill(&mut call.tier, || {
        sent.name(&[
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
        sent.number(&keys).map(|seconds| (seconds * 1e9).round() / 1e6)
    });
}

fn content(sent: &Sent, reading: &mut Reading) {
    fill_list(&mut reading.input, || Some(Message::list(&sent.json(&["gen_ai.input.messages"])?, "user")));
    fill_list(&mut reading.output, || Some(Message::list(&sent.json(&["gen_ai.output.messages"])?, "assistant")));
    if !reading.input.iter().any(|message| message.role == "system")
        && let Some(instructions) = sent.json(&["gen_ai.system_instructions"])
    {
        reading.input.insert(0, Message::of("system", Part::list(&instructions)));
    }
    fill_list(&mut reading.tools, || {
        Some(Part::tool_schemas(&sent.json(&["gen_ai.tool.definitions", "gen_ai.request.tools"])?))
    });
    fill_list(&mut reading.documents, || Some(Document::list(&sent.json(&["gen_ai.retrieval.documents"])?)));
    fill(&mut reading.input_text, || {
        sent.text(&["gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text", "gen_ai.prompt"])
    });
    fill(&mut reading.output_text, || {
        sent.text(&["gen_ai.tool.call.result", "gen_ai.completion", "gen_ai.evaluation.explanation"])
    });
    match reading.kind() {
        SpanKind::Tool => fill(&mut reading.actor, || sent.name(&["gen_ai.tool.name"])),
        SpanKind::Agent => fill(&mut reading.actor, || sent.name(&["gen_ai.agent.name"])),
        _ => {}
    }
}
