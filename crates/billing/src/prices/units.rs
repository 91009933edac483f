//! A call's counts, in the units of the `genai-prices` list.

use genai_prices::UsageKey;
use tellwhy_model::{Meter, Usage};

/// Each count is divided by `calls`.
pub(super) fn counts(usage: Usage, calls: f64) -> genai_prices::Usage {
    let mut counts = genai_prices::Usage::new();
    let mut put = |key: &str, count: f64| _ = counts.insert(key.to_owned(), count / calls);
    put("input_tokens", usage.input as f64);
    put("output_tokens", usage.output as f64);
    let finer = [
        (UsageKey::CACHE_READ_TOKENS, usage.cache_read),
        (UsageKey::CACHE_WRITE_TOKENS, usage.cache_write),
        (UsageKey::CACHE_WRITE_1H_TOKENS, usage.cache_write_1h),
        (UsageKey::OUTPUT_REASONING_TOKENS, usage.reasoning),
        (UsageKey::INPUT_AUDIO_TOKENS, usage.input_audio),
        (UsageKey::OUTPUT_AUDIO_TOKENS, usage.output_audio),
    ];
    for (key, count) in finer.into_iter().filter(|(_, count)| *count > 0) {
        put(key.as_str(), count as f64);
    }
    for (meter, count) in usage.meters.used() {
        match meter {
            Meter::AudioMilliseconds => {
                put("audio_seconds", f64::from(count) / 1000.0);
                put("input_audio_seconds", f64::from(count) / 1000.0);
            }
            _ => put(meter.name(), count.into()),
        }
    }

    // The list prices cached media apart, and refuses counts that leave such a share open. Text is
    // cached first.
    let meter = |meter| u64::from(usage.meters[meter]);
    let media = [
        ("audio", usage.input_audio, meter(Meter::CachedAudio)),
        ("image", meter(Meter::InputImage), meter(Meter::CachedImage)),
        ("video", meter(Meter::InputVideo), 0),
    ];
    let mut uncached = usage
        .input
        .saturating_sub(usage.cache_read + usage.cache_write);
    for (medium, tokens, reported) in media.into_iter().filter(|(_, tokens, _)| *tokens > 0) {
        let cached = reported
            .max(tokens.saturating_sub(uncached))
            .min(tokens)
            .min(usage.cache_read);
        uncached = uncached.saturating_sub(tokens - cached);
        put(&format!("cache_{medium}_read_tokens"), cached as f64);
        put(&format!("cache_{medium}_write_tokens"), 0.0);
    }
    counts
}
