//! How well prompts are cached.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, Source, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CacheReport {
    /// Of the input tokens of all chat calls, the share that was read from a cache.
    pub hit_rate: Option<f64>,
    /// The sum of the groups'.
    pub saving_usd: Money,
    /// Calls whose prompts should begin alike. Those with the most input come first.
    pub groups: Vec<CacheGroup>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CacheGroup {
    pub service: Option<String>,
    pub feature: Option<String>,
    pub template: Option<String>,
    pub model: Option<String>,
    pub calls: u64,
    pub calls_with_a_hit: u64,
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub hit_rate: f64,
    pub cost_usd: Option<Money>,
    /// How many of the latest calls the rest is worked out from. It is 0 after the 50 largest groups.
    pub sampled_calls: u64,
    pub breaker: Option<PrefixBreaker>,
    /// The most that caching every shared prefix would have saved, with the breaker mended. It is scaled from the sample.
    pub saving_usd: Money,
    /// The part of it that needs no change to the prompt: prefixes that were shared, and still not read from the cache.
    pub unused_usd: Money,
}

/// The block at which prompts stop being alike, though steady text follows.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PrefixBreaker {
    /// Its place in the prompt, from 1.
    pub position: usize,
    pub source: Source,
    /// Of the sampled calls, the share that it breaks.
    pub share_of_calls: f64,
    /// The steady tokens behind what varies, in one call.
    pub stranded_tokens: u64,
    /// Two traces in which it differs, and the text around the difference in each.
    pub example_trace_ids: Vec<TraceId>,
    pub excerpts: Vec<String>,
}
