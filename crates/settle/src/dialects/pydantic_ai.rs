//! Pydantic AI: `gen_ai.*`, and a few names of its own.

use tellwhy_model::SpanKind;

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Message, items};

/// Runs after `gen_ai`, which gives the span's kind.
pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    reading.guessed_cost(sent, "operation.cost");
    if !sent.scope().starts_with("pydantic")
        && !sent.has_prefix("logfire.")
        && !sent.has_prefix("gen_ai.aggregated_usage.")
    {
        return;
    }
    if sent.get("agent_name").is_some() && sent.get("gen_ai.request.model").is_none() {
        fill(&mut reading.kind, || Some(SpanKind::Agent));
    }
    match reading.kind() {
        SpanKind::Agent => {
            reading.counts_under(sent, "gen_ai.aggregated_usage.");
            fill(&mut reading.call.request_model, || sent.name(&["model_name"]));
            fill(&mut reading.actor, || sent.name(&["agent_name"]));
            fill(&mut reading.output_text, || sent.text(&["final_result"]));
        }
        SpanKind::Tool => {
            fill(&mut reading.input_text, || sent.text(&["tool_arguments"]));
            fill(&mut reading.output_text, || sent.text(&["tool_response"]));
        }
        SpanKind::Embedding => fill_list(&mut reading.input, || Some(Message::list(&sent.json(&["inputs"])?, "user"))),
        // In its first format, all the messages are in one attribute.
        _ => {
            let events = sent.json(&["events"]).unwrap_or_default();
            let said = |is_choice: bool, role| {
                let those = items(&events).iter().filter(|event| (event["event.name"] == "gen_ai.choice") == is_choice);
                Some(those.map(|event| Message::read(event, role)).collect())
            };
            fill_list(&mut reading.input, || said(false, "user"));
            fill_list(&mut reading.output, || said(true, "assistant"));
        }
    }
}
