//! Mastra's exporter: `gen_ai.*` on the one span that has a call's counts, and `mastra.*` on all.

use tellwhy_model::{Dimension, SpanKind, Time};

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let Some(step) = raw.name(&["mastra.span.type"]) else {
        return;
    };
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["mastra.metadata.threadId", "threadId"]),
    );
    parsed.dimension(
        Dimension::UserId,
        raw.name(&["mastra.metadata.resourceId", "resourceId"]),
    );
    if let Some(metadata) = raw.tree("mastra.metadata.") {
        parsed.dimensions_in(&metadata);
    }
    let is_call = raw.has_prefix("gen_ai.usage.")
        || raw
            .name(&["gen_ai.operation.name"])
            .is_some_and(|name| name == "chat");
    parsed.kind = Some(match step.as_str() {
        "agent_run" => SpanKind::Agent,
        "rag_embedding" => SpanKind::Embedding,
        _ if step.ends_with("tool_call") => SpanKind::Tool,
        _ if is_call && (step.starts_with("model_") || step.starts_with("llm_")) => SpanKind::Llm,
        _ => SpanKind::Chain,
    });
    match parsed.kind() {
        SpanKind::Agent => {
            parsed.actor = raw.name(&["gen_ai.agent.name", "gen_ai.agent.id", "agent.id"])
        }
        SpanKind::Tool => parsed.actor = raw.name(&["gen_ai.tool.name"]),
        _ => {}
    }
    // Older exporters put the counts of a whole tool loop on this one span.
    parsed.call.is_sum = step.ends_with("_generation");
    // After the provider comes the API that was used, as in `openai.responses`.
    let provider = raw.name(&["gen_ai.provider.name", "gen_ai.system"]);
    let is_with_api = |name: &&str| {
        [".chat", ".responses", ".messages", ".generative-ai"]
            .iter()
            .any(|api| name.ends_with(api))
    };
    parsed.call.provider = provider
        .as_deref()
        .filter(is_with_api)
        .and_then(|name| name.split('.').next())
        .map(str::to_owned);
    fill(&mut parsed.call.ttft_ms, || {
        let first = Time::parse_utc(&raw.name(&["mastra.completion_start_time"])?)?;
        Some(first.milliseconds_since(Time::from_otlp(raw.record.start)))
    });
    parsed.input_text = raw.text(&[
        &format!("mastra.{step}.input"),
        "gen_ai.tool.input",
        "gen_ai.prompt",
        "input",
    ]);
    let output = raw.json(&[
        &format!("mastra.{step}.output"),
        "gen_ai.tool.output",
        "gen_ai.completion",
        "output",
    ]);
    parsed.output_text = output.map(|output| {
        let answer = output
            .get("text")
            .filter(|_| parsed.kind() != SpanKind::Tool);
        crate::content::text(answer.unwrap_or(&output))
    });
}
