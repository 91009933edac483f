//! Prices, against figures worked out by hand from the providers' own pages.

#![allow(clippy::unwrap_used)]

mod price_file;
mod price_list;

use tellwhy_billing::Prices;
use tellwhy_model::{Call, Time, Usage};

/// A million tokens in and out would cross the long-context tiers, so this is a tenth of each.
const TENTH: Usage = Usage {
    input: 100_000,
    output: 100_000,
    cache_read: 0,
    cache_write: 0,
    cache_write_1h: 0,
    reasoning: 0,
    input_audio: 0,
    output_audio: 0,
    meters: tellwhy_model::Meters::NONE,
};

fn call(provider: &str, model: &str) -> Call {
    Call {
        provider: Some(provider.to_owned()).filter(|name| !name.is_empty()),
        request_model: Some(model.to_owned()),
        ..Call::default()
    }
}

fn cost_on(day: &str, prices: &Prices, call: &Call, usage: Usage) -> String {
    prices
        .quote(call, usage, Time::parse_utc(day).unwrap())
        .map_or("unpriced".into(), |quote| quote.total.to_string())
}

fn cost(prices: &Prices, call: &Call, usage: Usage) -> String {
    cost_on("2026-03-02", prices, call, usage)
}
