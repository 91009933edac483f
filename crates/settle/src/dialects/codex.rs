//! OpenAI's Codex. Its log records have the prompts and the counts, and its spans are those of
//! every function.

use tellwhy_model::{Dimension, SpanKind};

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::Count;

const COUNTS: &[(Count, &str)] = &[
    (Count::Input, "input_token_count"),
    (Count::Output, "output_token_count"),
    (Count::CacheRead, "cached_token_count"),
    (Count::CacheWrite, "cache_write_token_count"),
    (Count::Reasoning, "reasoning_token_count"),
    // Whatever its name says.
    (Count::Total, "tool_token_count"),
];
/// How far above a call's span its model is looked for.
const MAX_STEPS_UP: usize = 4;

fn is_codex(raw: &RawSpan) -> bool {
    raw.scope().starts_with("codex") || raw.record.name.starts_with("codex.")
}

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !is_codex(raw) {
        return;
    }
    let thread = raw
        .name(&["thread.id"])
        .filter(|_| raw.get("turn.id").is_some());
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["conversation.id"]).or(thread),
    );
    parsed.counts(raw, COUNTS);
    if raw.get("input_token_count").is_some() || raw.has_prefix("gen_ai.usage.") {
        parsed.kind = Some(SpanKind::Llm);
        parsed.call.request_model = raw.name(&["model"]);
        parsed.call.ttft_ms = raw.number(&["ttft_ms"]);
        parsed.counts_under(raw, "codex.usage.");
        parsed.setting(
            "reasoning_effort",
            &raw.json(&["reasoning_effort", "model_reasoning_effort"])
                .unwrap_or_default(),
        );
        parsed.requested_tier = raw.name(&["service_tier"]);
    } else if raw.record.name == "codex.tool_result" || raw.get("codex.tool.phase").is_some() {
        parsed.kind = Some(SpanKind::Tool);
        parsed.actor = raw.name(&["tool_name"]);
        parsed.input_text = raw.text(&["arguments"]);
        parsed.output_text = raw.text(&["output"]);
        parsed.error |= raw
            .name(&["success"])
            .is_some_and(|success| success == "false");
    }
    fill(&mut parsed.input_text, || {
        raw.in_event("codex.user_prompt", "prompt")
            .filter(|text| text != "[REDACTED]")
    });
    fill(&mut parsed.output_text, || {
        raw.in_event("codex.agent_response", "response")
    });
    if matches!(
        raw.record.name.as_str(),
        "codex.conversation" | "session_task.turn"
    ) {
        parsed.kind = Some(SpanKind::Agent);
        parsed.actor = Some("codex".into());
    }
}

/// The span that has a call's counts names no model. One above it does.
pub(super) fn relate(spans: &[RawSpan], parsed_spans: &mut [ParsedSpan]) {
    if !spans.iter().any(is_codex) {
        return;
    }
    let places = super::places(spans);
    for (raw, parsed) in spans
        .iter()
        .zip(parsed_spans)
        .filter(|(raw, parsed)| is_codex(raw) && parsed.kind() == SpanKind::Llm)
    {
        let upwards = std::iter::successors(Some(raw), |raw| {
            Some(&spans[*places.get(&raw.record.parent_span_id?)?])
        });
        fill(&mut parsed.call.request_model, || {
            upwards
                .take(MAX_STEPS_UP)
                .find_map(|raw| raw.name(&["model"]))
        });
    }
}
