//! Strands Agents. By default each message is a span event, whose content is a list of Bedrock's blocks.

use serde_json::Value as Json;
use tellwhy_model::SpanKind;

use super::reading::fill_list;
use super::{Reading, Sent};
use crate::content::{self, Count, Message, Part, opened};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.scope().starts_with("strands") {
        return;
    }
    reading.call.ttft_ms = sent.number(&["gen_ai.server.time_to_first_token"]);
    reading.error |= sent.name(&["gen_ai.tool.status"]).is_some_and(|status| status == "error");
    // An agent's counts are those of all its runs so far.
    reading.is_no_call = sent.record.name.starts_with("invoke_");
    let [input, output] = ["input", "output"].map(|side| sent.number(&[&format!("gen_ai.usage.{side}_tokens")]));
    let total = sent.number(&["gen_ai.usage.total_tokens"]);
    reading.counts.cache_outside =
        input.zip(output).zip(total).is_some_and(|((input, output), total)| input + output < total);
    reading.counts(sent, &[(Count::Total, "gen_ai.usage.total_tokens")]);

    let blocks = |text: String| Part::list(&opened(&Json::String(text)));
    if sent.record.name.starts_with("execute_tool") {
        reading.kind = Some(SpanKind::Tool);
        reading.input_text = sent.in_event("gen_ai.tool.message", "content");
        let result =
            sent.in_event("gen_ai.choice", "message").map(|text| Part::tool_result_of(&opened(&text.into()), None));
        reading.output_text =
            result.map(|parts| parts.into_iter().map(|part| part.text).collect::<Vec<_>>().join("\n"));
        // Or else the events would be read as a chat.
        reading.input.extend(reading.input_text.clone().map(|text| Message::text("user", text)));
        reading.output.extend(reading.output_text.clone().map(|text| Message::text("assistant", text)));
        return;
    }
    fill_list(&mut reading.input, || {
        let each = sent.events.iter().filter_map(|event| {
            let role = event.name.strip_prefix("gen_ai.")?.strip_suffix(".message")?;
            let role = ["system", "user", "assistant", "tool"].into_iter().find(|known| *known == role)?;
            Some(Message::of(role, blocks(event.attributes.get("content")?.to_text().into_owned())))
        });
        Some(each.collect())
    });
    fill_list(&mut reading.output, || {
        let finish_reason = sent.in_event("gen_ai.choice", "finish_reason").map(content::short);
        Some(vec![Message {
            finish_reason,
            ..Message::of("assistant", blocks(sent.in_event("gen_ai.choice", "message")?))
        }])
    });
}
