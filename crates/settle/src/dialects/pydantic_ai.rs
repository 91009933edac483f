//! Pydantic AI: `gen_ai.*`, and a few names of its own.

use tellwhy_model::SpanKind;

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Message, items};

/// Runs after `gen_ai`, which gives the span's kind.
pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    parsed.guessed_cost(raw, "operation.cost");
    if !raw.scope().starts_with("pydantic")
        && !raw.has_prefix("logfire.")
        && !raw.has_prefix("gen_ai.aggregated_usage.")
    {
        return;
    }
    if raw.get("agent_name").is_some() && raw.get("gen_ai.request.model").is_none() {
        fill(&mut parsed.kind, || Some(SpanKind::Agent));
    }
    match parsed.kind() {
        SpanKind::Agent => {
            parsed.counts_under(raw, "gen_ai.aggregated_usage.");
            fill(&mut parsed.call.request_model, || raw.name(&["model_name"]));
            fill(&mut parsed.actor, || raw.name(&["agent_name"]));
            fill(&mut parsed.output_text, || raw.text(&["final_result"]));
        }
        SpanKind::Tool => {
            fill(&mut parsed.input_text, || raw.text(&["tool_arguments"]));
            fill(&mut parsed.output_text, || raw.text(&["tool_response"]));
        }
        SpanKind::Embedding => fill_list(&mut parsed.input, || {
            Some(Message::list(&raw.json(&["inputs"])?, "user"))
        }),
        // In its first format, all the messages are in one attribute.
        _ => {
            let events = raw.json(&["events"]).unwrap_or_default();
            let said = |is_choice: bool, role| {
                let those = items(&events)
                    .iter()
                    .filter(|event| (event["event.name"] == "gen_ai.choice") == is_choice);
                Some(those.map(|event| Message::read(event, role)).collect())
            };
            fill_list(&mut parsed.input, || said(false, "user"));
            fill_list(&mut parsed.output, || said(true, "assistant"));
        }
    }
}
