//! Mastra's exporter: `gen_ai.*` on the one span that has a call's counts, and `mastra.*` on all.

use tellwhy_model::{Dimension, SpanKind, Time};

use super::reading::fill;
use super::{Reading, Sent};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    let Some(step) = sent.name(&["mastra.span.type"]) else { return };
    reading.dimension(Dimension::SessionId, sent.name(&["mastra.metadata.threadId", "threadId"]));
    reading.dimension(Dimension::UserId, sent.name(&["mastra.metadata.resourceId", "resourceId"]));
    if let Some(metadata) = sent.tree("mastra.metadata.") {
        reading.dimensions_in(&metadata);
    }
    let is_call =
        sent.has_prefix("gen_ai.usage.") || sent.name(&["gen_ai.operation.name"]).is_some_and(|name| name == "chat");
    reading.kind = Some(match step.as_str() {
        "agent_run" => SpanKind::Agent,
        "rag_embedding" => SpanKind::Embedding,
        _ if step.ends_with("tool_call") => SpanKind::Tool,
        _ if is_call && (step.starts_with("model_") || step.starts_with("llm_")) => SpanKind::Llm,
        _ => SpanKind::Chain,
    });
    match reading.kind() {
        SpanKind::Agent => reading.actor = sent.name(&["gen_ai.agent.name", "gen_ai.agent.id", "agent.id"]),
        SpanKind::Tool => reading.actor = sent.name(&["gen_ai.tool.name"]),
        _ => {}
    }
    // Older exporters put the counts of a whole tool loop on this one span.
    reading.call.is_sum = step.ends_with("_generation");
    // After the provider comes the API that was used, as in `openai.responses`.
    let provider = sent.name(&["gen_ai.provider.name", "gen_ai.system"]);
    let is_with_api =
        |name: &&str| [".chat", ".responses", ".messages", ".generative-ai"].iter().any(|api| name.ends_with(api));
    reading.call.provider =
        provider.as_deref().filter(is_with_api).and_then(|name| name.split('.').next()).map(str::to_owned);
    fill(&mut reading.call.ttft_ms, || {
        let first = Time::parse_utc(&sent.name(&["mastra.completion_start_time"])?)?;
        Some(first.milliseconds_since(Time::from_otlp(sent.record.start)))
    });
    reading.input_text = sent.text(&[&format!("mastra.{step}.input"), "gen_ai.tool.input", "gen_ai.prompt", "input"]);
    let output = sent.json(&[&format!("mastra.{step}.output"), "gen_ai.tool.output", "gen_ai.completion", "output"]);
    reading.output_text = output.map(|output| {
        let answer = output.get("text").filter(|_| reading.kind() != SpanKind::Tool);
        crate::content::text(answer.unwrap_or(&output))
    });
}
