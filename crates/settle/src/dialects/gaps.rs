//! Counts that a library is known to leave out. A bill that rests on them says which way it may be
//! wrong.

use tellwhy_model::SpanKind;

use super::{ParsedSpan, RawSpan};

/// The beginnings of scopes whose spans, in some or all versions, have no count of cached tokens.
const WITHOUT_CACHE_COUNTS: &[&str] = &[
    "opentelemetry.instrumentation.openai_v2",
    "opentelemetry.util.genai",
    "@opentelemetry/instrumentation-openai",
    "io.opentelemetry.openai",
    "openinference.instrumentation.openai_agents",
    "opentelemetry.instrumentation.crewai",
    "org.springframework",
    "genkit-tracer",
];

/// Those that give Anthropic's cache writes without their lifetime, though an hour costs more than
/// five minutes.
const WITHOUT_CACHE_LIFETIMES: &[&str] = &[
    "opentelemetry.instrumentation.anthropic",
    "gen_ai",
    "openlit",
    "openinference.instrumentation.langchain",
    "strands",
    "pipecat",
    "livekit",
    "crewai",
    "agent_framework",
    "org.springframework",
    "@mastra",
];

/// Runs after the dialects that read counts.
pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if parsed.kind() == SpanKind::Embedding {
        return;
    }
    if parsed.error && parsed.counts.is_empty() {
        parsed.call.incomplete = was_given_up_on(raw, parsed);
        return;
    }
    let is_among = |scopes: &[&str]| scopes.iter().any(|scope| raw.scope().starts_with(scope));
    // Genkit's Gemini plugin has the count whenever there is one.
    let says_none_by_silence =
        raw.scope() == "genkit-tracer" && parsed.provider_is(&["google", "vertex", "anthropic"]);
    if is_among(WITHOUT_CACHE_COUNTS) && !parsed.counts.tells_of_cache() && !says_none_by_silence {
        // Where the input count leaves the cache out too, those tokens are not billed at all.
        match parsed.counts.cache_outside {
            true => parsed.call.incomplete = true,
            false => parsed.call.lacks_cache_counts = true,
        }
    }
    let lacks_lifetime = is_among(WITHOUT_CACHE_LIFETIMES) && parsed.counts.lacks_cache_lifetime();
    let lacks_writes = raw.scope() == "opentelemetry.instrumentation.langchain"
        && super::open_llmetry::is_from_2025(raw);
    parsed.call.incomplete |= parsed.is_claude() && (lacks_lifetime || lacks_writes);
}

/// A provider bills a call that it has begun, though the client stopped waiting for it.
fn was_given_up_on(raw: &RawSpan, parsed: &ParsedSpan) -> bool {
    let causes = [raw.name(&["error.type"]), parsed.error_message.clone()];
    let cause = causes
        .into_iter()
        .flatten()
        .collect::<String>()
        .to_lowercase();
    ["timeout", "timed out", "deadline", "cancel", "abort"]
        .iter()
        .any(|word| cause.contains(word))
}
