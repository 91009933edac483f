//! Claude Code. Its spans and its log records have the same names for things, with no prefix.

use tellwhy_model::{Dimension, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Count, Counts, Message};

const COUNTS: &[(Count, &str)] = &[
    (Count::Input, "input_tokens"),
    (Count::Output, "output_tokens"),
    (Count::CacheRead, "cache_read_tokens"),
    (Count::CacheWrite, "cache_creation_tokens"),
    (Count::CacheWrite1h, "cache_creation_1h_tokens"),
    (Count::CacheWrite5m, "cache_creation_5m_tokens"),
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let Some(step) = raw.record.name.strip_prefix("claude_code.") else {
        return;
    };
    // What it writes for content that it was not asked to record.
    let recorded = |text: Option<String>| text.filter(|text| text != "<REDACTED>");
    let text = |keys: &[&str]| recorded(raw.text(keys));
    let in_event = |event, key| recorded(raw.in_event(event, key));
    parsed.dimension(Dimension::SessionId, raw.name(&["session.id"]));
    parsed.error |= step == "api_error"
        || raw
            .name(&["success"])
            .is_some_and(|success| success == "false");
    parsed.error_message = text(&["error"]).filter(|_| parsed.error);
    parsed.kind = Some(match step {
        "interaction" => {
            parsed.actor = Some("claude_code".into());
            parsed.input_text =
                text(&["user_prompt"]).or_else(|| in_event("claude_code.user_prompt", "prompt"));
            parsed.output_text = in_event("claude_code.assistant_response", "response");
            SpanKind::Agent
        }
        "llm_request" | "api_request" | "api_error" => {
            call(raw, parsed);
            let answer = text(&["response.model_output"])
                .or_else(|| in_event("claude_code.assistant_response", "response"));
            fill_list(&mut parsed.output, || {
                Some(vec![Message::text("assistant", answer?)])
            });
            fill_list(&mut parsed.input, || {
                Some(vec![Message::text("user", text(&["new_context"])?)])
            });
            SpanKind::Llm
        }
        "tool" | "tool_result" => {
            parsed.actor = raw.name(&["tool_name"]);
            parsed.input_text =
                text(&["tool_input", "tool_parameters", "full_command", "file_path"]);
            parsed.output_text =
                in_event("tool.output", "output").or_else(|| text(&["new_context"]));
            SpanKind::Tool
        }
        _ => SpanKind::Chain,
    });
}

fn call(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let call = &mut parsed.call;
    call.provider = Some("anthropic".into());
    call.request_model = raw.name(&["gen_ai.request.model", "model"]);
    // A span's `gen_ai.response.id` may be the message's id, which its log record lacks.
    call.response_id = raw.name(&["request_id"]);
    call.ttft_ms = raw.number(&["ttft_ms"]);
    fill(&mut call.tier, || {
        raw.name(&["speed"]).filter(|speed| speed == "fast")
    });
    parsed.setting(
        "reasoning_effort",
        &raw.json(&["effort"]).unwrap_or_default(),
    );
    parsed.guessed_cost(raw, "cost_usd");
    parsed.counts = Counts::default();
    parsed.counts(raw, COUNTS);
    parsed.counts.cache_outside = raw.get("input_tokens").is_some();
    if raw
        .name(&["cache_ttl"])
        .is_some_and(|lifetime| lifetime == "1h")
    {
        parsed.counts(raw, &[(Count::CacheWrite1h, "cache_creation_tokens")]);
    }
}
