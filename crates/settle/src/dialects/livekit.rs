//! LiveKit Agents: `lk.*`. Newer versions put what was said under `lk.pii.*`, and add `gen_ai.*`.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{self, Message, Part, items, named};

/// These name a model, and the call is on a span above or below them.
const NO_CALLS: &[&str] = &["llm_request_run", "llm_fallback_adapter", "tts_node", "tts_request", "tts_request_run"];

fn is_livekit(sent: &Sent) -> bool {
    sent.scope().starts_with("livekit") || sent.has_prefix("lk.")
}

fn said(sent: &Sent, name: &str) -> Option<String> {
    sent.text(&[&format!("lk.{name}"), &format!("lk.pii.{name}")])
}

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !is_livekit(sent) {
        return;
    }
    let name = sent.record.name.as_str();
    if let Some(tool) = sent.name(&["lk.function_tool.name"]) {
        reading.kind = Some(SpanKind::Tool);
        reading.actor = Some(tool);
        reading.input_text = said(sent, "function_tool.arguments");
        reading.output_text = said(sent, "function_tool.output");
        reading.error |= sent.name(&["lk.function_tool.is_error"]).is_some_and(|is_error| is_error == "true");
        return;
    }
    let has_counts = sent.has_prefix("gen_ai.usage.") || sent.get("lk.realtime_model_metrics").is_some();
    reading.is_no_call = NO_CALLS.contains(&name) || (name == "llm_node" && !has_counts);
    fill(&mut reading.kind, || match name {
        _ if reading.is_no_call => Some(SpanKind::Chain),
        "llm_request" | "realtime_metrics" => Some(SpanKind::Llm),
        "judge_evaluation" => Some(SpanKind::Evaluator),
        _ if has_counts => Some(SpanKind::Llm),
        _ => name.ends_with("agent_turn").then_some(SpanKind::Agent),
    });
    fill(&mut reading.actor, || sent.name(&["lk.agent_label"]));
    reading.input_text = ["user_input", "user_transcript", "input_text"].into_iter().find_map(|name| said(sent, name));
    reading.output_text = said(sent, "response.text");
}

/// Runs after `gen_ai`, and adds what only LiveKit's own keys have.
pub(super) fn complete(sent: &Sent, reading: &mut Reading) {
    if !is_livekit(sent) {
        return;
    }
    reading.dimension(Dimension::SessionId, sent.name(&["gen_ai.conversation.id", "lk.room_name"]));
    let json = |name| content::opened(&said(sent, name).map(Json::String).unwrap_or_default()).into_owned();
    fill_list(&mut reading.input, || Some(items(&json("chat_ctx")["items"]).iter().filter_map(message).collect()));
    fill_list(&mut reading.output, || {
        let calls: Vec<_> = items(&json("response.function_calls")).iter().map(Part::tool_call).collect();
        let words = said(sent, "response.text").map(|text| Part::of(tellwhy_model::BlockKind::Text, text));
        (!calls.is_empty()).then(|| vec![Message::of("assistant", words.into_iter().chain(calls).collect())])
    });

    let Some(mut metrics) = sent.json(&["lk.llm_metrics", "lk.realtime_model_metrics"]) else { return };
    let call = &mut reading.call;
    fill(&mut call.response_id, || named(&metrics, &["request_id"]));
    fill(&mut call.request_model, || named(&metrics["metadata"], &["model_name"]));
    fill(&mut call.ttft_ms, || content::number(&metrics["ttft"]).map(|seconds| seconds * 1000.0));
    // It is a provider's name, or its host.
    match named(&metrics["metadata"], &["model_provider"]) {
        Some(host) if host.contains('.') => fill(&mut call.host, || Some(host)),
        provider => fill(&mut call.provider, || provider),
    }
    if let Some(fields) = metrics.as_object_mut() {
        fields.retain(|name, _| name.contains("token"));
        reading.counts.offer_usage_object(&metrics);
    }
}

fn message(item: &Json) -> Option<Message> {
    let is_said = matches!(item["type"].as_str()?, "message" | "function_call" | "function_call_output");
    is_said.then(|| Message::read(item, "user"))
}
