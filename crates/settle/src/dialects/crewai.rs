//! CrewAI's own spans, and what OpenInference, OpenLLMetry and OpenLIT make of a crew.

use std::collections::HashMap;

use tellwhy_model::SpanKind;

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::Document;

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().contains("crewai") {
        return;
    }
    // Its own `gen_ai.agent.name` is a hash.
    let is_agent = raw
        .name(&["gen_ai.operation.name", "openinference.span.kind"])
        .is_some_and(|kind| kind.to_lowercase().contains("agent"));
    parsed.actor = raw
        .name(&["crewai.agent.role", "graph.node.id"])
        .filter(|_| is_agent);
    if let Some(knowledge) = raw.text(&["crewai.knowledge.retrieved_knowledge"]) {
        parsed.kind = Some(SpanKind::Retriever);
        parsed.input_text = raw.text(&["crewai.knowledge.query"]);
        parsed.documents = vec![Document {
            content: Some(knowledge),
            ..Document::default()
        }];
    }
    fill(&mut parsed.output_text, || {
        raw.text(&["crewai.crew.result"])
    });
    // OpenLIT's counts are those of all a crew's runs so far, and its provider's spans have each
    // call.
    parsed.is_no_call = raw.scope().starts_with("openlit");
}

/// OpenLLMetry gives an agent's span the counts of all its tasks so far.
pub(super) fn relate(spans: &[RawSpan], parsed_spans: &mut [ParsedSpan]) {
    let mut latest = HashMap::new();
    let of_openllmetry = |raw: &RawSpan| {
        raw.scope()
            .starts_with("opentelemetry.instrumentation.crewai")
    };
    for (raw, parsed) in spans
        .iter()
        .zip(parsed_spans)
        .filter(|(raw, _)| of_openllmetry(raw))
    {
        if let Some((agent, usage)) = raw.name(&["gen_ai.agent.id"]).zip(parsed.counts.usage()) {
            parsed.counts.earlier = latest.insert(agent, usage).unwrap_or_default();
        }
    }
}
