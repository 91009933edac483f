//! Claude Code. Its spans and its log records have the same names for things, with no prefix.

use tellwhy_model::{Dimension, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Count, Counts, Message};

const COUNTS: &[(Count, &str)] = &[
    (Count::Input, "input_tokens"),
    (Count::Output, "output_tokens"),
    (Count::CacheRead, "cache_read_tokens"),
    (Count::CacheWrite, "cache_creation_tokens"),
    (Count::CacheWrite1h, "cache_creation_1h_tokens"),
    (Count::CacheWrite5m, "cache_creation_5m_tokens"),
];

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    let Some(step) = sent.record.name.strip_prefix("claude_code.") else { return };
    // What it writes for content that it was not asked to record.
    let recorded = |text: Option<String>| text.filter(|text| text != "<REDACTED>");
    let text = |keys: &[&str]| recorded(sent.text(keys));
    let in_event = |event, key| recorded(sent.in_event(event, key));
    reading.dimension(Dimension::SessionId, sent.name(&["session.id"]));
    reading.error |= step == "api_error" || sent.name(&["success"]).is_some_and(|success| success == "false");
    reading.error_message = text(&["error"]).filter(|_| reading.error);
    reading.kind = Some(match step {
        "interaction" => {
            reading.actor = Some("claude_code".into());
            reading.input_text = text(&["user_prompt"]).or_else(|| in_event("claude_code.user_prompt", "prompt"));
            reading.output_text = in_event("claude_code.assistant_response", "response");
            SpanKind::Agent
        }
        "llm_request" | "api_request" | "api_error" => {
            call(sent, reading);
            let answer =
                text(&["response.model_output"]).or_else(|| in_event("claude_code.assistant_response", "response"));
            fill_list(&mut reading.output, || Some(vec![Message::text("assistant", answer?)]));
            fill_list(&mut reading.input, || Some(vec![Message::text("user", text(&["new_context"])?)]));
            SpanKind::Llm
        }
        "tool" | "tool_result" => {
            reading.actor = sent.name(&["tool_name"]);
            reading.input_text = text(&["tool_input", "tool_parameters", "full_command", "file_path"]);
            reading.output_text = in_event("tool.output", "output").or_else(|| text(&["new_context"]));
            SpanKind::Tool
        }
        _ => SpanKind::Chain,
    });
}

fn call(sent: &Sent, reading: &mut Reading) {
    let call = &mut reading.call;
    call.provider = Some("anthropic".into());
    call.request_model = sent.name(&["gen_ai.request.model", "model"]);
    // A span's `gen_ai.response.id` may be the message's id, which its log record lacks.
    call.response_id = sent.name(&["request_id"]);
    call.ttft_ms = sent.number(&["ttft_ms"]);
    fill(&mut call.tier, || sent.name(&["speed"]).filter(|speed| speed == "fast"));
    reading.setting("reasoning_effort", &sent.json(&["effort"]).unwrap_or_default());
    reading.guessed_cost(sent, "cost_usd");
    reading.counts = Counts::default();
    reading.counts(sent, COUNTS);
    reading.counts.cache_outside = sent.get("input_tokens").is_some();
    if sent.name(&["cache_ttl"]).is_some_and(|lifetime| lifetime == "1h") {
        reading.counts(sent, &[(Count::CacheWrite1h, "cache_creation_tokens")]);
    }
}
