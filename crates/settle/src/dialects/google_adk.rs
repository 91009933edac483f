//! Google's Agent Development Kit: `gen_ai.*`, and in its older form Gemini's request and response.

use tellwhy_model::{Dimension, SpanKind};

use super::parsed::{fill, fill_list};
use super::{ParsedSpan, RawSpan};
use crate::content::{Message, field};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.has_prefix("gcp.vertex.agent.") {
        return;
    }
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["gcp.vertex.agent.session_id"]),
    );
    // It stands for tools that ran together, each of which has a span of its own.
    if raw
        .name(&["gen_ai.tool.name"])
        .is_some_and(|name| name == "(merged tools)")
    {
        return fill(&mut parsed.kind, || Some(SpanKind::Chain));
    }
    let text = |key| raw.text(&[key]).filter(|text| text != "{}");
    fill(&mut parsed.input_text, || {
        text("gcp.vertex.agent.tool_call_args")
    });
    fill(&mut parsed.output_text, || {
        text("gcp.vertex.agent.tool_response")
    });
    if let Some(request) = raw
        .json(&["gcp.vertex.agent.llm_request"])
        .filter(|request| field(request, &["model", "contents"]).is_some())
    {
        fill(&mut parsed.kind, || Some(SpanKind::Llm));
        parsed.request(&request);
        fill_list(&mut parsed.input, || {
            Some(Message::in_payload(&request, "user"))
        });
    }
    if let Some(response) = raw.json(&["gcp.vertex.agent.llm_response"]) {
        parsed.response(&response);
        fill_list(&mut parsed.output, || {
            Some(Message::in_payload(&response, "assistant"))
        });
    }
}
