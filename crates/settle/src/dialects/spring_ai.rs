//! Spring AI. A call has `gen_ai.*`, with every value in a string, and the framework's own spans have `spring.ai.*`.

use std::collections::HashMap;

use tellwhy_model::{Dimension, SpanKind};

use super::{Reading, Sent};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if sent.scope().starts_with("org.springframework") && sent.has_prefix("gen_ai.usage.") {
        reading.call.provider = sent.name(&["gen_ai.system"]);
        // It passes the provider's input count on as it is, and has no cache counts before 2.0.
        reading.counts.cache_outside = reading.provider_is(&["anthropic", "bedrock"]);
    }
    let Some(kind) = sent.name(&["spring.ai.kind"]) else { return };
    reading.dimension(Dimension::SessionId, sent.name(&["spring.ai.chat.client.conversation.id"]));
    reading.kind = Some(match kind.as_str() {
        "tool_call" => {
            reading.actor = sent.name(&["spring.ai.tool.definition.name"]);
            reading.input_text = sent.text(&["spring.ai.tool.call.arguments"]);
            reading.output_text = sent.text(&["spring.ai.tool.call.result"]);
            SpanKind::Tool
        }
        "vector_store" if sent.name(&["db.operation.name"]).is_some_and(|operation| operation == "query") => {
            reading.input_text = sent.text(&["db.vector.query.content"]);
            reading.retrieval_parameters_under(sent, "db.vector.query.");
            SpanKind::Retriever
        }
        _ => SpanKind::Chain,
    });
}

/// Where a model of version 1 runs the tools itself, each call after a tool has the counts of all the calls so far.
/// Nothing marks them but the tool's span between them, whose operation is `framework` only in that version.
pub(super) fn relate(spans: &[Sent], readings: &mut [Reading]) {
    // For each parent: what its latest call reported, and whether a tool has run since.
    let mut latest = HashMap::new();
    for (sent, reading) in
        spans.iter().zip(readings).filter(|(sent, _)| sent.scope().starts_with("org.springframework"))
    {
        let parent = sent.record.parent_span_id;
        if reading.kind() == SpanKind::Tool
            && sent.name(&["gen_ai.operation.name"]).is_some_and(|name| name == "framework")
        {
            latest.entry(parent).and_modify(|(_, has_tool_run)| *has_tool_run = true);
        }
        let Some(usage) = reading.counts.usage().filter(|_| reading.kind() == SpanKind::Llm) else { continue };
        if let Some((earlier, true)) = latest.insert(parent, (usage, false))
            && usage.input >= 2 * earlier.input
            && usage.output >= earlier.output
            && !reading.provider_is(&["bedrock"])
        {
            reading.counts.earlier = earlier;
        }
    }
}
