//! OpenLIT. It writes `gen_ai.*`, and means some of it differently.

use tellwhy_model::SpanKind;

use super::reading::fill;
use super::{Reading, Sent};
use crate::content::{Count, short};

/// Runs after `gen_ai`, and corrects it.
pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    let is_openlit =
        sent.scope().starts_with("openlit") || sent.name(&["telemetry.sdk.name"]).is_some_and(|name| name == "openlit");
    if !is_openlit {
        return;
    }
    // A call that fails early has nothing but its name.
    if let Some(model) = sent.record.name.strip_prefix("chat ") {
        fill(&mut reading.kind, || Some(SpanKind::Llm));
        fill(&mut reading.call.request_model, || Some(short(model.to_owned())));
    }
    let is_guessed = sent.get("attempt_cost").is_none();
    (reading.call.cost_is_guessed, reading.call.misprices_cache) = (is_guessed, is_guessed);
    let provider = reading.call.provider.as_deref().unwrap_or_default().to_lowercase();
    let counts = &mut reading.counts;
    // Its own total shows whether it has passed Anthropic's input count on as it came.
    let total = sent.number(&["gen_ai.client.token.usage"]).map(|total| total as u64);
    let is_as_it_came = total
        .is_none_or(|total| total == counts.get(Count::Input).unwrap_or(0) + counts.get(Count::Output).unwrap_or(0));
    counts.cache_outside |= (provider == "anthropic" || provider.contains("bedrock")) && is_as_it_came;

    match sent.name(&["gen_ai.request.stream", "gen_ai.request.is_stream"]).as_deref() {
        // It gives the whole duration as the time to the first token.
        Some("false") => reading.call.ttft_ms = None,
        // With OpenAI's usage comes a count of cached tokens. Without it, OpenLIT has guessed from the length.
        Some("true") if provider == "openai" && sent.get("openai.api.type").is_some() => {
            counts.are_estimates = sent.record.attributes.get("gen_ai.usage.cache_read.input_tokens").is_none();
        }
        _ => {}
    }
}
