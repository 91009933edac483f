//! Google's Agent Development Kit: `gen_ai.*`, and in its older form Gemini's request and response.

use tellwhy_model::{Dimension, SpanKind};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{Message, field};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("gcp.vertex.agent.") {
        return;
    }
    reading.dimension(Dimension::SessionId, sent.name(&["gcp.vertex.agent.session_id"]));
    // It stands for tools that ran together, each of which has a span of its own.
    if sent.name(&["gen_ai.tool.name"]).is_some_and(|name| name == "(merged tools)") {
        return fill(&mut reading.kind, || Some(SpanKind::Chain));
    }
    let text = |key| sent.text(&[key]).filter(|text| text != "{}");
    fill(&mut reading.input_text, || text("gcp.vertex.agent.tool_call_args"));
    fill(&mut reading.output_text, || text("gcp.vertex.agent.tool_response"));
    if let Some(request) =
        sent.json(&["gcp.vertex.agent.llm_request"]).filter(|request| field(request, &["model", "contents"]).is_some())
    {
        fill(&mut reading.kind, || Some(SpanKind::Llm));
        reading.request(&request);
        fill_list(&mut reading.input, || Some(Message::in_payload(&request, "user")));
    }
    if let Some(response) = sent.json(&["gcp.vertex.agent.llm_response"]) {
        reading.response(&response);
        fill_list(&mut reading.output, || Some(Message::in_payload(&response, "assistant")));
    }
}
