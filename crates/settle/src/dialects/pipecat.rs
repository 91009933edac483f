//! Pipecat. A call has `gen_ai.*` for its model and counts, and its messages in the provider's own form.

use tellwhy_model::{Dimension, Meter, SpanKind};

use super::reading::fill;
use super::{Reading, Sent};
use crate::content::{Count, Message, Part};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.scope().starts_with("pipecat") {
        return;
    }
    reading.dimension(Dimension::SessionId, sent.name(&["conversation.id"]));
    let operation = sent.name(&["gen_ai.operation.name"]).unwrap_or_else(|| sent.record.name.clone());
    reading.kind = Some(match operation.as_str() {
        "chat" | "llm" | "llm_response" => {
            call(sent, reading);
            SpanKind::Llm
        }
        "stt" => {
            reading.output_text = sent.text(&["transcript"]);
            reading.counts(sent, &[(Count::Meter(Meter::AudioMilliseconds), "metrics.audio_seconds")]);
            SpanKind::Other
        }
        "tts" => {
            reading.input_text = sent.text(&["text"]);
            reading.counts(sent, &[(Count::Meter(Meter::Characters), "metrics.character_count")]);
            SpanKind::Other
        }
        "execute_tool" | "llm_tool_call" => {
            reading.actor = sent.name(&["tool.function_name"]);
            reading.input_text = sent.text(&["tool.arguments"]);
            SpanKind::Tool
        }
        _ => {
            reading.output_text = sent.text(&["tool.result"]);
            SpanKind::Chain
        }
    });
}

fn call(sent: &Sent, reading: &mut Reading) {
    reading.input = sent.text(&["input"]).map(|input| Message::from_payload(&input, "user")).unwrap_or_default();
    if let Some(system) =
        sent.text(&["system"]).filter(|_| reading.input.iter().all(|message| message.role != "system"))
    {
        reading.input.insert(0, Message::text("system", system));
    }
    reading.output.extend(sent.text(&["output", "text_output"]).map(|answer| Message::text("assistant", answer)));
    reading.tools = sent.json(&["tools"]).map(|tools| Part::tool_schemas(&tools)).unwrap_or_default();
    reading.call.ttft_ms = sent.number(&["metrics.ttfb"]).map(|seconds| seconds * 1000.0);
    fill(&mut reading.call.provider, || sent.name(&["gen_ai.provider.name", "gen_ai.system"]));
    fill(&mut reading.call.request_model, || sent.name(&["gen_ai.request.model"]));
    reading.parameters_under(sent, "param.");
    reading.parameters_under(sent, "extra.");
    reading.counts(sent, &[(Count::Total, "tokens.total")]);

    // It passes each provider's counts on as they are, under the standard keys.
    reading.counts.cache_outside = reading.provider_is(&["anthropic", "bedrock"]);
    reading.counts.reasoning_outside =
        reading.provider_is(&["gcp", "google"]) && sent.get("gen_ai.usage.reasoning_tokens").is_some();
}
