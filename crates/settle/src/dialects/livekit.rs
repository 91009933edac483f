//! LiveKit Agents: `lk.*`. Newer versions put what was said under `lk.pii.*`, and add `gen_ai.*`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{self, Message, Part, items, named};

/// These name a model, and the call is on a span above or below them.
const NO_CALLS: &[&str] = &[
    "llm_request_run",
    "llm_fallback_adapter",
    "tts_node",
    "tts_request",
    "tts_request_run",
];

fn is_livekit(raw: &RawSpan) -> bool {
    raw.scope().starts_with("livekit") || raw.has_prefix("lk.")
}

fn said(raw: &RawSpan, name: &str) -> Option<String> {
    raw.text(&[&format!("lk.{name}"), &format!("lk.pii.{name}")])
}

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !is_livekit(raw) {
        return;
    }
    let name = raw.record.name.as_str();
    if let Some(tool) = raw.name(&["lk.function_tool.name"]) {
        parsed.kind = Some(SpanKind::Tool);
        parsed.actor = Some(tool);
        parsed.input_text = said(raw, "function_tool.arguments");
        parsed.output_text = said(raw, "function_tool.output");
        parsed.error |= raw
            .name(&["lk.function_tool.is_error"])
            .is_some_and(|is_error| is_error == "true");
        return;
    }
    let has_counts =
        raw.has_prefix("gen_ai.usage.") || raw.get("lk.realtime_model_metrics").is_some();
    parsed.is_no_call = NO_CALLS.contains(&name) || (name == "llm_node" && !has_counts);
    fill(&mut parsed.kind, || match name {
        _ if parsed.is_no_call => Some(SpanKind::Chain),
        "llm_request" | "realtime_metrics" => Some(SpanKind::Llm),
        "judge_evaluation" => Some(SpanKind::Evaluator),
        _ if has_counts => Some(SpanKind::Llm),
        _ => name.ends_with("agent_turn").then_some(SpanKind::Agent),
    });
    fill(&mut parsed.actor, || raw.name(&["lk.agent_label"]));
    parsed.input_text = ["user_input", "user_transcript", "input_text"]
        .into_iter()
        .find_map(|name| said(raw, name));
    parsed.output_text = said(raw, "response.text");
}

/// Runs after `gen_ai`, and adds what only LiveKit's own keys have.
pub(super) fn complete(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !is_livekit(raw) {
        return;
    }
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["gen_ai.conversation.id", "lk.room_name"]),
    );
    let json =
        |name| content::opened(&said(raw, name).map(Json::String).unwrap_or_default()).into_owned();
    fill_list(&mut parsed.input, || {
        Some(
            items(&json("chat_ctx")["items"])
                .iter()
                .filter_map(message)
                .collect(),
        )
    });
    fill_list(&mut parsed.output, || {
        let calls: Vec<_> = items(&json("response.function_calls"))
            .iter()
            .map(Part::tool_call)
            .collect();
        let words =
            said(raw, "response.text").map(|text| Part::of(tellwhy_model::BlockKind::Text, text));
        (!calls.is_empty()).then(|| {
            vec![Message::of(
                "assistant",
                words.into_iter().chain(calls).collect(),
            )]
        })
    });

    let Some(mut metrics) = raw.json(&["lk.llm_metrics", "lk.realtime_model_metrics"]) else {
        return;
    };
    let call = &mut parsed.call;
    fill(&mut call.response_id, || named(&metrics, &["request_id"]));
    fill(&mut call.request_model, || {
        named(&metrics["metadata"], &["model_name"])
    });
    fill(&mut call.ttft_ms, || {
        content::number(&metrics["ttft"]).map(|seconds| seconds * 1000.0)
    });
    // It is a provider's name, or its host.
    match named(&metrics["metadata"], &["model_provider"]) {
        Some(host) if host.contains('.') => fill(&mut call.host, || Some(host)),
        provider => fill(&mut call.provider, || provider),
    }
    if let Some(fields) = metrics.as_object_mut() {
        fields.retain(|name, _| name.contains("token"));
        parsed.counts.offer_usage_object(&metrics);
    }
}

fn message(item: &Json) -> Option<Message> {
    let is_said = matches!(
        item["type"].as_str()?,
        "message" | "function_call" | "function_call_output"
    );
    is_said.then(|| Message::read(item, "user"))
}
