//! Pipecat. A call has `gen_ai.*` for its model and counts, and its messages in the provider's own
//! form.

use tellwhy_model::{Dimension, Meter, SpanKind};

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::{Count, Message, Part};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().starts_with("pipecat") {
        return;
    }
    parsed.dimension(Dimension::SessionId, raw.name(&["conversation.id"]));
    let operation = raw
        .name(&["gen_ai.operation.name"])
        .unwrap_or_else(|| raw.record.name.clone());
    parsed.kind = Some(match operation.as_str() {
        "chat" | "llm" | "llm_response" => {
            call(raw, parsed);
            SpanKind::Llm
        }
        "stt" => {
            parsed.output_text = raw.text(&["transcript"]);
            parsed.counts(
                raw,
                &[(
                    Count::Meter(Meter::AudioMilliseconds),
                    "metrics.audio_seconds",
                )],
            );
            SpanKind::Other
        }
        "tts" => {
            parsed.input_text = raw.text(&["text"]);
            parsed.counts(
                raw,
                &[(Count::Meter(Meter::Characters), "metrics.character_count")],
            );
            SpanKind::Other
        }
        "execute_tool" | "llm_tool_call" => {
            parsed.actor = raw.name(&["tool.function_name"]);
            parsed.input_text = raw.text(&["tool.arguments"]);
            SpanKind::Tool
        }
        _ => {
            parsed.output_text = raw.text(&["tool.result"]);
            SpanKind::Chain
        }
    });
}

fn call(raw: &RawSpan, parsed: &mut ParsedSpan) {
    parsed.input = raw
        .text(&["input"])
        .map(|input| Message::from_payload(&input, "user"))
        .unwrap_or_default();
    if let Some(system) = raw
        .text(&["system"])
        .filter(|_| parsed.input.iter().all(|message| message.role != "system"))
    {
        parsed.input.insert(0, Message::text("system", system));
    }
    parsed.output.extend(
        raw.text(&["output", "text_output"])
            .map(|answer| Message::text("assistant", answer)),
    );
    parsed.tools = raw
        .json(&["tools"])
        .map(|tools| Part::tool_schemas(&tools))
        .unwrap_or_default();
    parsed.call.ttft_ms = raw
        .number(&["metrics.ttfb"])
        .map(|seconds| seconds * 1000.0);
    fill(&mut parsed.call.provider, || {
        raw.name(&["gen_ai.provider.name", "gen_ai.system"])
    });
    fill(&mut parsed.call.request_model, || {
        raw.name(&["gen_ai.request.model"])
    });
    parsed.parameters_under(raw, "param.");
    parsed.parameters_under(raw, "extra.");
    parsed.counts(raw, &[(Count::Total, "tokens.total")]);

    // It passes each provider's counts on as they are, under the standard keys.
    parsed.counts.cache_outside = parsed.provider_is(&["anthropic", "bedrock"]);
    parsed.counts.reasoning_outside = parsed.provider_is(&["gcp", "google"])
        && raw.get("gen_ai.usage.reasoning_tokens").is_some();
}
