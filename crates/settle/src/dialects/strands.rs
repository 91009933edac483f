//! Strands Agents. By default each message is a span event, whose content is a list of Bedrock's
//! blocks.

use serde_json::Value as Json;
use tellwhy_model::SpanKind;

use super::parsed::fill_list;
use super::{ParsedSpan, RawSpan};
use crate::content::{self, Count, Message, Part, opened};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().starts_with("strands") {
        return;
    }
    parsed.call.ttft_ms = raw.number(&["gen_ai.server.time_to_first_token"]);
    parsed.error |= raw
        .name(&["gen_ai.tool.status"])
        .is_some_and(|status| status == "error");
    // An agent's counts are those of all its runs so far.
    parsed.is_no_call = raw.record.name.starts_with("invoke_");
    let [input, output] =
        ["input", "output"].map(|side| raw.number(&[&format!("gen_ai.usage.{side}_tokens")]));
    let total = raw.number(&["gen_ai.usage.total_tokens"]);
    parsed.counts.cache_outside = input
        .zip(output)
        .zip(total)
        .is_some_and(|((input, output), total)| input + output < total);
    parsed.counts(raw, &[(Count::Total, "gen_ai.usage.total_tokens")]);

    let blocks = |text: String| Part::list(&opened(&Json::String(text)));
    if raw.record.name.starts_with("execute_tool") {
        parsed.kind = Some(SpanKind::Tool);
        parsed.input_text = raw.in_event("gen_ai.tool.message", "content");
        let result = raw
            .in_event("gen_ai.choice", "message")
            .map(|text| Part::tool_result_of(&opened(&text.into()), None));
        parsed.output_text = result.map(|parts| {
            parts
                .into_iter()
                .map(|part| part.text)
                .collect::<Vec<_>>()
                .join("\n")
        });
        // Or else the events would be read as a chat.
        parsed.input.extend(
            parsed
                .input_text
                .clone()
                .map(|text| Message::text("user", text)),
        );
        parsed.output.extend(
            parsed
                .output_text
                .clone()
                .map(|text| Message::text("assistant", text)),
        );
        return;
    }
    fill_list(&mut parsed.input, || {
        let each = raw.events.iter().filter_map(|event| {
            let role = event
                .name
                .strip_prefix("gen_ai.")?
                .strip_suffix(".message")?;
            let role = ["system", "user", "assistant", "tool"]
                .into_iter()
                .find(|known| *known == role)?;
            Some(Message::of(
                role,
                blocks(event.attributes.get("content")?.to_text().into_owned()),
            ))
        });
        Some(each.collect())
    });
    fill_list(&mut parsed.output, || {
        let finish_reason = raw
            .in_event("gen_ai.choice", "finish_reason")
            .map(content::short);
        Some(vec![Message {
            finish_reason,
            ..Message::of(
                "assistant",
                blocks(raw.in_event("gen_ai.choice", "message")?),
            )
        }])
    });
}
