//! The Vercel AI SDK up to version 6: `ai.*`. Version 7 writes `gen_ai.*`, and only its context is
//! read here.

use tellwhy_model::{BlockKind, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Count, Message, Part, field, items, text};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.has_prefix("ai.") {
        return;
    }
    for metadata in ["ai.telemetry.metadata.", "ai.settings.context."]
        .into_iter()
        .filter_map(|prefix| raw.tree(prefix))
    {
        parsed.dimensions_in(&metadata);
    }
    fill(&mut parsed.kind, || kind(raw));
    if parsed.kind() == SpanKind::Tool {
        fill(&mut parsed.actor, || raw.name(&["ai.toolCall.name"]));
        fill(&mut parsed.input_text, || {
            raw.text(&["ai.toolCall.args", "ai.toolCall.input"])
        });
        fill(&mut parsed.output_text, || {
            raw.text(&["ai.toolCall.result", "ai.toolCall.output"])
        });
    } else {
        call(raw, parsed);
        messages(raw, parsed);
    }
}

/// `ai.generateText` is the whole run, and each `ai.generateText.doGenerate` below it is one
/// attempt.
fn kind(raw: &RawSpan) -> Option<SpanKind> {
    let operation = raw
        .name(&["ai.operationId"])
        .or_else(|| Some(raw.record.name.clone()).filter(|name| name.starts_with("ai.")))?;
    Some(match operation.rsplit('.').next()? {
        "doGenerate" | "doStream" => SpanKind::Llm,
        "doEmbed" | "embed" | "embedMany" => SpanKind::Embedding,
        "doRerank" => SpanKind::Reranker,
        "toolCall" => SpanKind::Tool,
        _ => SpanKind::Chain,
    })
}

fn call(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let call = &mut parsed.call;
    // After the provider comes the API that was used, as in `openai.chat`.
    fill(&mut call.provider, || {
        Some(
            raw.name(&["ai.model.provider"])?
                .split('.')
                .next()?
                .to_owned(),
        )
    });
    fill(&mut call.request_model, || raw.name(&["ai.model.id"]));
    fill(&mut call.response_model, || {
        raw.name(&["ai.response.model"])
    });
    fill(&mut call.response_id, || raw.name(&["ai.response.id"]));
    fill(&mut call.finish_reason, || {
        raw.name(&["ai.response.finishReason"])
    });
    fill(&mut call.ttft_ms, || {
        raw.number(&["ai.response.msToFirstChunk", "ai.stream.msToFirstChunk"])
    });
    parsed.counts_under(raw, "ai.usage.");
    if parsed.kind() != SpanKind::Llm {
        return;
    }
    parsed.parameters_under(raw, "ai.settings.");
    parsed.setting(
        "tool_choice",
        &raw.json(&["ai.prompt.toolChoice"]).unwrap_or_default(),
    );
    let metadata = raw
        .json(&["ai.response.providerMetadata"])
        .unwrap_or_default();
    for of_provider in metadata
        .as_object()
        .into_iter()
        .flat_map(|providers| providers.values())
    {
        parsed.response(of_provider);
        for (count, name) in [
            (Count::CacheWrite, "cacheCreationInputTokens"),
            (Count::CacheRead, "cacheReadInputTokens"),
            (Count::CacheRead, "cachedPromptTokens"),
        ] {
            field(of_provider, &[name]).map(|tokens| parsed.counts.offer(count, tokens));
        }
    }
}

fn messages(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill_list(&mut parsed.input, || {
        Some(Message::list(&raw.json(&["ai.prompt.messages"])?, "user"))
    });
    fill_list(&mut parsed.input, || {
        Some(Message::in_payload(&raw.json(&["ai.prompt"])?, "user"))
    });
    fill_list(&mut parsed.input, || {
        // Each value is a string in JSON.
        let unquoted = |value: String| serde_json::from_str(&value).unwrap_or(value);
        let values = raw.json(&["ai.values", "ai.value"])?;
        Some(
            items(&values)
                .iter()
                .map(|value| Message::text("user", unquoted(text(value))))
                .collect(),
        )
    });
    fill_list(&mut parsed.tools, || {
        Some(Part::tool_schemas(&raw.json(&["ai.prompt.tools"])?))
    });
    fill_list(&mut parsed.output, || {
        let reasoning = raw
            .text(&["ai.response.reasoning"])
            .map(|text| Part::of(BlockKind::Reasoning, text));
        let answer = raw
            .text(&["ai.response.text", "ai.response.object", "ai.result.text"])
            .map(|text| Part::of(BlockKind::Text, text));
        let calls = raw.json(&["ai.response.toolCalls"]).unwrap_or_default();
        let parts: Vec<_> = reasoning
            .into_iter()
            .chain(answer)
            .chain(items(&calls).iter().map(Part::tool_call))
            .collect();
        (!parts.is_empty()).then(|| vec![Message::of("assistant", parts)])
    });
}
