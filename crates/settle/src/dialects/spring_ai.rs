//! Spring AI. A call has `gen_ai.*`, with every value in a string, and the framework's own spans
//! have `spring.ai.*`.

use std::collections::HashMap;

use tellwhy_model::{Dimension, SpanKind};

use super::{ParsedSpan, RawSpan};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if raw.scope().starts_with("org.springframework") && raw.has_prefix("gen_ai.usage.") {
        parsed.call.provider = raw.name(&["gen_ai.system"]);
        // It passes the provider's input count on as it is, and has no cache counts before 2.0.
        parsed.counts.cache_outside = parsed.provider_is(&["anthropic", "bedrock"]);
    }
    let Some(kind) = raw.name(&["spring.ai.kind"]) else {
        return;
    };
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["spring.ai.chat.client.conversation.id"]),
    );
    parsed.kind = Some(match kind.as_str() {
        "tool_call" => {
            parsed.actor = raw.name(&["spring.ai.tool.definition.name"]);
            parsed.input_text = raw.text(&["spring.ai.tool.call.arguments"]);
            parsed.output_text = raw.text(&["spring.ai.tool.call.result"]);
            SpanKind::Tool
        }
        "vector_store"
            if raw
                .name(&["db.operation.name"])
                .is_some_and(|operation| operation == "query") =>
        {
            parsed.input_text = raw.text(&["db.vector.query.content"]);
            parsed.retrieval_parameters_under(raw, "db.vector.query.");
            SpanKind::Retriever
        }
        _ => SpanKind::Chain,
    });
}

/// Where a model of version 1 runs the tools itself, each call after a tool has the counts of all
/// the calls so far. Nothing marks them but the tool's span between them, whose operation is
/// `framework` only in that version.
pub(super) fn relate(spans: &[RawSpan], parsed_spans: &mut [ParsedSpan]) {
    // For each parent: what its latest call reported, and whether a tool has run since.
    let mut latest = HashMap::new();
    for (raw, parsed) in spans
        .iter()
        .zip(parsed_spans)
        .filter(|(raw, _)| raw.scope().starts_with("org.springframework"))
    {
        let parent = raw.record.parent_span_id;
        if parsed.kind() == SpanKind::Tool
            && raw
                .name(&["gen_ai.operation.name"])
                .is_some_and(|name| name == "framework")
        {
            latest
                .entry(parent)
                .and_modify(|(_, has_tool_run)| *has_tool_run = true);
        }
        let Some(usage) = parsed
            .counts
            .usage()
            .filter(|_| parsed.kind() == SpanKind::Llm)
        else {
            continue;
        };
        if let Some((earlier, true)) = latest.insert(parent, (usage, false))
            && usage.input >= 2 * earlier.input
            && usage.output >= earlier.output
            && !parsed.provider_is(&["bedrock"])
        {
            parsed.counts.earlier = earlier;
        }
    }
}
