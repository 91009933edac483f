//! The Vercel AI SDK up to version 6: `ai.*`. Version 7 writes `gen_ai.*`, and only its context is read here.

use tellwhy_model::{BlockKind, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Count, Message, Part, field, items, text};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("ai.") {
        return;
    }
    for metadata in
        ["ai.telemetry.metadata.", "ai.settings.context."].into_iter().filter_map(|prefix| sent.tree(prefix))
    {
        reading.dimensions_in(&metadata);
    }
    fill(&mut reading.kind, || kind(sent));
    if reading.kind() == SpanKind::Tool {
        fill(&mut reading.actor, || sent.name(&["ai.toolCall.name"]));
        fill(&mut reading.input_text, || sent.text(&["ai.toolCall.args", "ai.toolCall.input"]));
        fill(&mut reading.output_text, || sent.text(&["ai.toolCall.result", "ai.toolCall.output"]));
    } else {
        call(sent, reading);
        messages(sent, reading);
    }
}

/// `ai.generateText` is the whole run, and each `ai.generateText.doGenerate` below it is one attempt.
fn kind(sent: &Sent) -> Option<SpanKind> {
    let operation = sent
        .name(&["ai.operationId"])
        .or_else(|| Some(sent.record.name.clone()).filter(|name| name.starts_with("ai.")))?;
    Some(match operation.rsplit('.').next()? {
        "doGenerate" | "doStream" => SpanKind::Llm,
        "doEmbed" | "embed" | "embedMany" => SpanKind::Embedding,
        "doRerank" => SpanKind::Reranker,
        "toolCall" => SpanKind::Tool,
        _ => SpanKind::Chain,
    })
}

fn call(sent: &Sent, reading: &mut Reading) {
    let call = &mut reading.call;
    // After the provider comes the API that was used, as in `openai.chat`.
    fill(&mut call.provider, || Some(sent.name(&["ai.model.provider"])?.split('.').next()?.to_owned()));
    fill(&mut call.request_model, || sent.name(&["ai.model.id"]));
    fill(&mut call.response_model, || sent.name(&["ai.response.model"]));
    fill(&mut call.response_id, || sent.name(&["ai.response.id"]));
    fill(&mut call.finish_reason, || sent.name(&["ai.response.finishReason"]));
    fill(&mut call.ttft_ms, || sent.number(&["ai.response.msToFirstChunk", "ai.stream.msToFirstChunk"]));
    reading.counts_under(sent, "ai.usage.");
    if reading.kind() != SpanKind::Llm {
        return;
    }
    reading.parameters_under(sent, "ai.settings.");
    reading.setting("tool_choice", &sent.json(&["ai.prompt.toolChoice"]).unwrap_or_default());
    let metadata = sent.json(&["ai.response.providerMetadata"]).unwrap_or_default();
    for of_provider in metadata.as_object().into_iter().flat_map(|providers| providers.values()) {
        reading.response(of_provider);
        for (count, name) in [
            (Count::CacheWrite, "cacheCreationInputTokens"),
            (Count::CacheRead, "cacheReadInputTokens"),
            (Count::CacheRead, "cachedPromptTokens"),
        ] {
            field(of_provider, &[name]).map(|tokens| reading.counts.offer(count, tokens));
        }
    }
}

fn messages(sent: &Sent, reading: &mut Reading) {
    fill_list(&mut reading.input, || Some(Message::list(&sent.json(&["ai.prompt.messages"])?, "user")));
    fill_list(&mut reading.input, || Some(Message::in_payload(&sent.json(&["ai.prompt"])?, "user")));
    fill_list(&mut reading.input, || {
        // Each value is a string in JSON.
        let unquoted = |value: String| serde_json::from_str(&value).unwrap_or(value);
        let values = sent.json(&["ai.values", "ai.value"])?;
        Some(items(&values).iter().map(|value| Message::text("user", unquoted(text(value)))).collect())
    });
    fill_list(&mut reading.tools, || Some(Part::tool_schemas(&sent.json(&["ai.prompt.tools"])?)));
    fill_list(&mut reading.output, || {
        let reasoning = sent.text(&["ai.response.reasoning"]).map(|text| Part::of(BlockKind::Reasoning, text));
        let answer = sent
            .text(&["ai.response.text", "ai.response.object", "ai.result.text"])
            .map(|text| Part::of(BlockKind::Text, text));
        let calls = sent.json(&["ai.response.toolCalls"]).unwrap_or_default();
        let parts: Vec<_> =
            reasoning.into_iter().chain(answer).chain(items(&calls).iter().map(Part::tool_call)).collect();
        (!parts.is_empty()).then(|| vec![Message::of("assistant", parts)])
    });
}
