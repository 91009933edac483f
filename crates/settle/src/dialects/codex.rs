//! OpenAI's Codex. Its log records have the prompts and the counts, and its spans are those of every function.

use tellwhy_model::{Dimension, SpanKind};

use super::reading::fill;
use super::{Reading, Sent};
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

fn is_codex(sent: &Sent) -> bool {
    sent.scope().starts_with("codex") || sent.record.name.starts_with("codex.")
}

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !is_codex(sent) {
        return;
    }
    let thread = sent.name(&["thread.id"]).filter(|_| sent.get("turn.id").is_some());
    reading.dimension(Dimension::SessionId, sent.name(&["conversation.id"]).or(thread));
    reading.counts(sent, COUNTS);
    if sent.get("input_token_count").is_some() || sent.has_prefix("gen_ai.usage.") {
        reading.kind = Some(SpanKind::Llm);
        reading.call.request_model = sent.name(&["model"]);
        reading.call.ttft_ms = sent.number(&["ttft_ms"]);
        reading.counts_under(sent, "codex.usage.");
        reading.setting(
            "reasoning_effort",
            &sent.json(&["reasoning_effort", "model_reasoning_effort"]).unwrap_or_default(),
        );
        reading.requested_tier = sent.name(&["service_tier"]);
    } else if sent.record.name == "codex.tool_result" || sent.get("codex.tool.phase").is_some() {
        reading.kind = Some(SpanKind::Tool);
        reading.actor = sent.name(&["tool_name"]);
        reading.input_text = sent.text(&["arguments"]);
        reading.output_text = sent.text(&["output"]);
        reading.error |= sent.name(&["success"]).is_some_and(|success| success == "false");
    }
    fill(&mut reading.input_text, || sent.in_event("codex.user_prompt", "prompt").filter(|text| text != "[REDACTED]"));
    fill(&mut reading.output_text, || sent.in_event("codex.agent_response", "response"));
    if matches!(sent.record.name.as_str(), "codex.conversation" | "session_task.turn") {
        reading.kind = Some(SpanKind::Agent);
        reading.actor = Some("codex".into());
    }
}

/// The span that has a call's counts names no model. One above it does.
pub(super) fn relate(spans: &[Sent], readings: &mut [Reading]) {
    if !spans.iter().any(is_codex) {
        return;
    }
    let places = super::places(spans);
    for (sent, reading) in
        spans.iter().zip(readings).filter(|(sent, reading)| is_codex(sent) && reading.kind() == SpanKind::Llm)
    {
        let upwards =
            std::iter::successors(Some(sent), |sent| Some(&spans[*places.get(&sent.record.parent_span_id?)?]));
        fill(&mut reading.call.request_model, || upwards.take(MAX_STEPS_UP).find_map(|sent| sent.name(&["model"])));
    }
}
