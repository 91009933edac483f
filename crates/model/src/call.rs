//! What a span says of a call to a provider, and what is billed for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;
use crate::{Money, Source, Usage, is_default};

/// One span's report. Several spans may report one call; only one of them gets the [`Charge`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    /// The host that was called, which tells a router from the provider whose client library was used.
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub region: Option<String>,
    /// `batch`, `flex`, `priority` and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub tier: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub request_model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub response_model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub response_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub finish_reason: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub retry_count: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub ttft_ms: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    /// Counts from a tokenizer, where the span has text but lacks a count.
    #[serde(skip_serializing_if = "is_default")]
    pub estimate: Option<Usage>,
    #[serde(skip_serializing_if = "is_default")]
    pub reported_cost: Option<Money>,
    /// What else the price depends on, under the price list's names, such as `search_type`.
    #[serde(skip_serializing_if = "is_default")]
    pub price_context: BTreeMap<String, String>,
    /// The call used something that `usage` does not count.
    #[serde(skip_serializing_if = "is_default")]
    pub incomplete: bool,
    /// Its library never says how much of the input was read from a cache.
    #[serde(skip_serializing_if = "is_default")]
    pub lacks_cache_counts: bool,
    /// `usage` may add up several calls.
    #[serde(skip_serializing_if = "is_default")]
    pub is_sum: bool,
    /// `reported_cost` is from its library's own price list, and not what was paid.
    #[serde(skip_serializing_if = "is_default")]
    pub cost_is_guessed: bool,
    /// Its library gets `reported_cost` wrong when a cache was used.
    #[serde(skip_serializing_if = "is_default")]
    pub misprices_cache: bool,
}

impl Call {
    pub fn model(&self) -> Option<&str> {
        self.response_model
            .as_deref()
            .or(self.request_model.as_deref())
    }
}

named_enum! {
    /// Where a cost came from.
    #[derive(Default)]
    CostBasis {
        PriceList = "price_list",
        PriceFile = "price_file",
        /// The application's own figure.
        Reported = "reported",
        /// The provider refused the request.
        Refused = "refused",
        /// Another span's counts include this call.
        Included = "included",
        #[default]
        Unpriced = "unpriced",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Charge {
    /// False for a paid tool, and for an agent's sum of calls that are counted on their own spans.
    pub model_call: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "is_default")]
    pub estimated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<Money>,
    pub basis: CostBasis,
    /// The cost leaves out something that the call used, so it may be more.
    #[serde(skip_serializing_if = "is_default")]
    pub incomplete: bool,
    /// The cost takes no input to be cached, so it may be less.
    #[serde(skip_serializing_if = "is_default")]
    pub upper_bound: bool,
    /// What the prompt cache took off the cost. Writing to it may add more.
    #[serde(skip_serializing_if = "is_default")]
    pub cache_saving: Option<Money>,
    /// The part of the cost that is for reading from it.
    #[serde(skip_serializing_if = "is_default")]
    pub cache_read_cost: Money,
    #[serde(skip_serializing_if = "is_default")]
    pub retry_count: Option<u64>,
    /// The attempt failed, or its answer was thrown away for a retry.
    #[serde(skip_serializing_if = "is_default")]
    pub wasted: bool,
    /// The version of the prices that gave the cost.
    #[serde(skip_serializing_if = "is_default")]
    pub prices: Option<String>,
    /// A hash of what chose the price, beside the counts: the provider, the host, the tier, the time and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Option<u32>,
    /// Tokens and cost by block source. They add up to the call's.
    pub shares: Vec<Share>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Share {
    pub source: Source,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<Money>,
}
