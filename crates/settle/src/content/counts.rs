//! Token counts as they were sent, and what they come to.

use serde_json::Value as Json;
use tellwhy_model::Usage;

use super::number;

/// No call has this many tokens, and sums of fewer cannot overflow.
const MAX_TOKENS: f64 = 1e11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    Input,
    Output,
    Total,
    CacheRead,
    CacheWrite,
    CacheWrite1h,
    Reasoning,
    InputAudio,
    OutputAudio,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub input: Option<u64>,
    pub output: Option<u64>,
    total: Option<u64>,
    cache_read: Option<u64>,
    cache_write: Option<u64>,
    cache_write_1h: Option<u64>,
    reasoning: Option<u64>,
    input_audio: Option<u64>,
    output_audio: Option<u64>,
    /// The dialect knows that the input count leaves the cache out, whatever the numbers look like.
    pub cache_outside: bool,
    /// Likewise for the output count and reasoning.
    pub reasoning_outside: bool,
    /// The library counted them itself, since the provider gave none.
    pub are_estimates: bool,
}

impl Counts {
    /// The first value of each count is kept, but a zero gives way. False if the value is not a count.
    pub(crate) fn offer(&mut self, count: Count, value: &Json) -> bool {
        let slot = match count {
            Count::Input => &mut self.input,
            Count::Output => &mut self.output,
            Count::Total => &mut self.total,
            Count::CacheRead => &mut self.cache_read,
            Count::CacheWrite => &mut self.cache_write,
            Count::CacheWrite1h => &mut self.cache_write_1h,
            Count::Reasoning => &mut self.reasoning,
            Count::InputAudio => &mut self.input_audio,
            Count::OutputAudio => &mut self.output_audio,
        };
        let tokens =
            number(value).filter(|tokens| (0.0..MAX_TOKENS).contains(tokens)).map(|tokens| tokens.round() as u64);
        *slot = slot.filter(|kept| *kept > 0).or(tokens).or(*slot);
        tokens.is_some() || value.is_null()
    }

    /// Reads a provider's own `usage` object. Its finer counts fill what the attributes lack.
    pub(crate) fn offer_usage_object(&mut self, usage: &Json) {
        use Count::*;
        let had_input = self.input.is_some();
        #[rustfmt::skip]
        let paths: [(Count, &[&str]); 9] = [
            (Input, &["/prompt_tokens", "/input_tokens", "/promptTokenCount", "/prompt_token_count", "/inputTokens", "/promptTokens"]),
            (Output, &["/completion_tokens", "/output_tokens", "/candidatesTokenCount", "/candidates_token_count", "/outputTokens", "/completionTokens"]),
            (Total, &["/total_tokens", "/totalTokenCount", "/total_token_count", "/totalTokens"]),
            (CacheRead, &["/prompt_tokens_details/cached_tokens", "/input_tokens_details/cached_tokens", "/cache_read_input_tokens", "/input_token_details/cache_read", "/cachedContentTokenCount", "/cached_content_token_count", "/prompt_cache_hit_tokens", "/cacheReadInputTokens"]),
            (CacheWrite, &["/cache_creation_input_tokens", "/input_token_details/cache_creation", "/input_tokens_details/cache_write_tokens", "/prompt_tokens_details/cache_write_tokens", "/cacheWriteInputTokens"]),
            (CacheWrite1h, &["/cache_creation/ephemeral_1h_input_tokens", "/input_token_details/ephemeral_1h_input_tokens", "/prompt_tokens_details/cache_creation_token_details/ephemeral_1h_input_tokens"]),
            (Reasoning, &["/completion_tokens_details/reasoning_tokens", "/output_tokens_details/reasoning_tokens", "/output_token_details/reasoning", "/output_tokens_details/thinking_tokens", "/thoughtsTokenCount", "/thoughts_token_count"]),
            (InputAudio, &["/prompt_tokens_details/audio_tokens"]),
            (OutputAudio, &["/completion_tokens_details/audio_tokens"]),
        ];
        let had_output = self.output.is_some();
        for (count, paths) in paths {
            // A total belongs with the counts that it was sent with.
            if let Some(value) =
                paths.iter().find_map(|path| usage.pointer(path)).filter(|_| count != Total || !had_input)
            {
                self.offer(count, value);
            }
        }
        let sent = |names: &[&str]| super::whole(usage, names);
        // Anthropic's input leaves the cache out, and Google's output leaves the thoughts out.
        let is_anthropic = sent(&["cache_read_input_tokens", "cache_creation_input_tokens"]).is_some()
            && sent(&["prompt_tokens"]).is_none();
        self.cache_outside |= is_anthropic && self.input == sent(&["input_tokens"]);
        let visible = sent(&["candidatesTokenCount", "candidates_token_count"]);
        self.reasoning_outside |= visible.is_some() && (!had_output || self.output == visible);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.usage().is_none()
    }

    /// The counts with the cache inside the input and reasoning inside the output. Libraries differ on both, so where the
    /// dialect does not know, the numbers tell: a part cannot be larger than its whole, and the total must add up.
    pub(crate) fn usage(&self) -> Option<Usage> {
        self.input.or(self.output).or(self.total).or(self.cache_read)?;
        let count = |count: Option<u64>| count.unwrap_or(0);
        let (cache_read, cache_write) =
            (count(self.cache_read), count(self.cache_write).max(count(self.cache_write_1h)));
        let (cached, reasoning) = (cache_read + cache_write, count(self.reasoning));
        let input = self.input.unwrap_or_else(|| count(self.total).saturating_sub(count(self.output)));
        let output = self.output.unwrap_or_else(|| count(self.total).saturating_sub(input));

        let unexplained = count(self.total).saturating_sub(input + output);
        let explains = |part: u64| part > 0 && (unexplained == part || unexplained == cached + reasoning);
        let reasoning_outside = self.reasoning_outside || reasoning > output || explains(reasoning);
        let cache_outside = self.cache_outside
            || cached > input
            || (explains(cached) && !(reasoning_outside && unexplained == reasoning));
        let input = if cache_outside { input + cached } else { input };
        let output = if reasoning_outside { output + reasoning } else { output };
        Some(Usage {
            input,
            output,
            cache_read,
            cache_write,
            cache_write_1h: count(self.cache_write_1h),
            reasoning,
            input_audio: count(self.input_audio).min(input),
            output_audio: count(self.output_audio).min(output),
        })
    }
}
