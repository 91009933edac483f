//! CrewAI's own spans, and what OpenInference, OpenLLMetry and OpenLIT make of a crew.

use std::collections::HashMap;

use tellwhy_model::SpanKind;

use super::reading::fill;
use super::{Reading, Sent};
use crate::content::Document;

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.scope().contains("crewai") {
        return;
    }
    // Its own `gen_ai.agent.name` is a hash.
    let is_agent = sent
        .name(&["gen_ai.operation.name", "openinference.span.kind"])
        .is_some_and(|kind| kind.to_lowercase().contains("agent"));
    reading.actor = sent.name(&["crewai.agent.role", "graph.node.id"]).filter(|_| is_agent);
    if let Some(knowledge) = sent.text(&["crewai.knowledge.retrieved_knowledge"]) {
        reading.kind = Some(SpanKind::Retriever);
        reading.input_text = sent.text(&["crewai.knowledge.query"]);
        reading.documents = vec![Document { content: Some(knowledge), ..Document::default() }];
    }
    fill(&mut reading.output_text, || sent.text(&["crewai.crew.result"]));
    // OpenLIT's counts are those of all a crew's runs so far, and its provider's spans have each call.
    reading.is_no_call = sent.scope().starts_with("openlit");
}

/// OpenLLMetry gives an agent's span the counts of all its tasks so far.
pub(super) fn relate(spans: &[Sent], readings: &mut [Reading]) {
    let mut latest = HashMap::new();
    let of_openllmetry = |sent: &Sent| sent.scope().starts_with("opentelemetry.instrumentation.crewai");
    for (sent, reading) in spans.iter().zip(readings).filter(|(sent, _)| of_openllmetry(sent)) {
        if let Some((agent, usage)) = sent.name(&["gen_ai.agent.id"]).zip(reading.counts.usage()) {
            reading.counts.earlier = latest.insert(agent, usage).unwrap_or_default();
        }
    }
}
