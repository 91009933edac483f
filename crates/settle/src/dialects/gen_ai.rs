//! OpenTelemetry's `gen_ai.*` attributes. They are not yet stable, so every published spelling is read.

use tellwhy_model::{Dimension, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Count, Document, Message, Part};

pub(super) const USAGE: &[(Count, &[&str])] = &[
    (Count::Input, &["input_tokens", "prompt_tokens"]),
    (Count::Output, &["output_tokens", "completion_tokens"]),
    (Count::Total, &["total_tokens"]),
    (
        Count::CacheRead,
        &[
            "cache_read.input_tokens",
            "cache_read_input_tokens",
            "cache_read_tokens",
            "cached_tokens",
            "cached_input_tokens",
            "input_tokens.cached",
            "input_cached_tokens",
            "details.cache_read_input_tokens",
            "details.cache_read_tokens",
            "prompt_tokens_details.cached_tokens",
            "input_tokens_details.cached_tokens",
        ],
    ),
    (
        Count::CacheWrite,
        &[
            "cache_write.input_tokens",
            "cache_creation.input_tokens",
            "cache_creation_input_tokens",
            "cache_write_input_tokens",
            "cache_write_tokens",
            "cache_creation_tokens",
            "input_tokens.cache_write",
            "details.cache_creation_input_tokens",
            "details.cache_write_tokens",
        ],
    ),
    (
        Count::CacheWrite1h,
        &[
            "cache_write.ephemeral_1h_input_tokens",
            "cache_creation.ephemeral_1h_input_tokens",
            "cache_write_1h_tokens",
            "details.ephemeral_1h_input_tokens",
        ],
    ),
    (
        Count::Reasoning,
        &[
            "reasoning.output_tokens",
            "reasoning_tokens",
            "reasoning_output_tokens",
            "output_tokens.reasoning",
            "details.reasoning_tokens",
            "details.thoughts_tokens",
            "details.thinking_tokens",
            "thoughts_tokens",
            "completion_tokens_details.reasoning_tokens",
            "output_tokens_details.reasoning_tokens",
            "experimental.reasoning_tokens",
        ],
    ),
    (Count::InputAudio, &["audio.input_tokens", "input_audio_tokens", "details.input_audio_tokens"]),
    (Count::OutputAudio, &["audio.output_tokens", "output_audio_tokens", "details.output_audio_tokens"]),
];

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("gen_ai.") {
        return;
    }
    fill(&mut reading.kind, || kind(sent));
    call(sent, reading);
    reading.sampling_under(sent, "gen_ai.request.");
    reading.counts(sent, "gen_ai.usage.", USAGE);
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
    // What was asked for counts only when the response does not say what was given.
    fill(&mut call.tier, || {
        sent.name(&[
            "openai.response.service_tier",
            "gen_ai.openai.response.service_tier",
            "gen_ai.response.service_tier",
            "openai.request.service_tier",
            "gen_ai.openai.request.service_tier",
            "gen_ai.request.service_tier",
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
