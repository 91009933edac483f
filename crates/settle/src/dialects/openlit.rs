//! OpenLIT. It writes `gen_ai.*`, and means some of it differently.

use tellwhy_model::SpanKind;

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::{Count, short};

/// Runs after `gen_ai`, and corrects it.
pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let is_openlit = raw.scope().starts_with("openlit")
        || raw
            .name(&["telemetry.sdk.name"])
            .is_some_and(|name| name == "openlit");
    if !is_openlit {
        return;
    }
    // A call that fails early has nothing but its name.
    if let Some(model) = raw.record.name.strip_prefix("chat ") {
        fill(&mut parsed.kind, || Some(SpanKind::Llm));
        fill(&mut parsed.call.request_model, || {
            Some(short(model.to_owned()))
        });
    }
    let is_guessed = raw.get("attempt_cost").is_none();
    parsed.call.cost_is_guessed = is_guessed;
    parsed.call.misprices_cache = is_guessed;
    let provider = parsed
        .call
        .provider
        .as_deref()
        .unwrap_or_default()
        .to_lowercase();
    let counts = &mut parsed.counts;
    // Its own total shows whether it has passed Anthropic's input count on as it came.
    let total = raw
        .number(&["gen_ai.client.token.usage"])
        .map(|total| total as u64);
    let is_as_it_came = total.is_none_or(|total| {
        total == counts.get(Count::Input).unwrap_or(0) + counts.get(Count::Output).unwrap_or(0)
    });
    counts.cache_outside |=
        (provider == "anthropic" || provider.contains("bedrock")) && is_as_it_came;

    match raw
        .name(&["gen_ai.request.stream", "gen_ai.request.is_stream"])
        .as_deref()
    {
        // It gives the whole duration as the time to the first token.
        Some("false") => parsed.call.ttft_ms = None,
        // With OpenAI's usage comes a count of cached tokens. Without it, OpenLIT has guessed from
        // the length.
        Some("true") if provider == "openai" && raw.get("openai.api.type").is_some() => {
            counts.are_estimates = raw
                .record
                .attributes
                .get("gen_ai.usage.cache_read.input_tokens")
                .is_none();
        }
        _ => {}
    }
}
