//! The `genai-prices` list.

use genai_prices::{Calculator, PriceCalculation, PriceRequest, UsageKey};
use rust_decimal::Decimal;
use tellwhy_model::{Call, CostBasis, Money, Time, Usage};

use super::names::{Listing, listings};
use super::{PriceError, Quote, version_of};

/// A test holds this to the version in `Cargo.lock`.
const BUNDLED_VERSION: &str = "genai-prices 0.2.1";

const PRICED_TIERS: &[&str] = &["batch", "flex", "priority", "fast"];
/// The year 2100.
const LATEST_PRICES: Time = Time(4_102_444_800_000_000_000);

#[derive(Debug, Default)]
pub(super) struct PriceList {
    /// A list newer than the bundled one, with its version.
    loaded: Option<(Calculator, String)>,
}

impl PriceList {
    pub(super) fn parse(json: &str) -> Result<Self, PriceError> {
        let calculator = Calculator::from_json(json)
            .map_err(|error| PriceError(format!("this is not a genai-prices list: {error}")))?;
        if calculator.providers().next().is_none() {
            return Err(PriceError("this price list is empty".into()));
        }
        Ok(Self { loaded: Some((calculator, version_of("genai-prices", json))) })
    }

    pub(super) fn version(&self) -> &str {
        self.loaded.as_ref().map_or(BUNDLED_VERSION, |(_, version)| version)
    }

    fn calculator(&self) -> &Calculator {
        self.loaded.as_ref().map_or_else(|| Calculator::bundled(), |(calculator, _)| calculator)
    }

    /// The price at the call's tier. The error has the standard price, where the list lacks a tier that costs differently.
    pub(super) fn quote(&self, call: &Call, usage: Usage, at: Time) -> Option<Result<Quote, Quote>> {
        let standard = self.quote_at(call, None, usage, at)?;
        let Some(tier) = call.tier.as_deref().filter(|_| standard.total > Money::ZERO) else {
            return Some(Ok(standard));
        };
        let tiered = self.quote_at(call, Some(tier), usage, at)?;
        if tiered.total != standard.total {
            return Some(Ok(tiered));
        }
        // The list has a tier's prices only from the day that they were checked. Before that, it had the same ratio.
        let [then_standard, then_tiered] =
            [None, Some(tier)].map(|tier| Some(self.quote_at(call, tier, usage, LATEST_PRICES)?.total));
        // Anthropic's priority tier is capacity that was paid for ahead, and its tokens are counted at the standard price.
        let costs_differently =
            PRICED_TIERS.contains(&tier) && !(tier == "priority" && standard.provider.as_deref() == Some("anthropic"));
        Some(
            match then_standard
                .zip(then_tiered)
                .filter(|(standard, tiered)| standard != tiered && *standard > Money::ZERO)
            {
                Some((then_standard, then_tiered)) => {
                    Ok(standard.scaled(Decimal::from(then_tiered.0) / Decimal::from(then_standard.0)))
                }
                None if costs_differently => Err(standard),
                None => Ok(standard),
            },
        )
    }

    fn quote_at(&self, call: &Call, tier: Option<&str>, usage: Usage, at: Time) -> Option<Quote> {
        let host = call
            .host
            .as_ref()
            .and_then(|host| self.calculator().find_provider(None, Some(&format!("https://{host}/"))).ok()?);
        let listings = listings(call, host.map(|provider| provider.id()));
        let (listing, price) =
            listings.iter().find_map(|listing| Some((listing, self.calculate(listing, usage, tier, at)?)))?;

        // Many models are listed with no prices, and come to zero.
        let probe = Usage { input: 1000, output: 1000, ..Usage::default() };
        let is_free = listing.1.ends_with(":free");
        if price.total_price == 0.0
            && !is_free
            && (usage != Usage::default() || self.calculate(listing, probe, tier, at)?.total_price == 0.0)
        {
            return None;
        }
        let input = Money::from_dollars(price.input_price)?;
        let cached_only = Usage { input: usage.cache_read, cache_read: usage.cache_read, ..Usage::default() };
        let cached = (usage.cache_read > 0).then(|| self.calculate(listing, cached_only, tier, at)).flatten();
        Some(Quote {
            total: Money::from_dollars(price.total_price)?,
            input,
            cached_input: cached
                .and_then(|price| Money::from_dollars(price.input_price))
                .unwrap_or_default()
                .min(input),
            output: Money::from_dollars(price.output_price)?,
            provider: Some(price.provider_id),
            basis: CostBasis::PriceList,
            version: self.version().to_owned(),
        })
    }

    fn calculate(
        &self,
        (provider, model): &Listing,
        usage: Usage,
        tier: Option<&str>,
        at: Time,
    ) -> Option<PriceCalculation> {
        let counts = counts(usage);
        let mut request = PriceRequest::new(model, &counts).with_timestamp(at.system_time());
        request.provider_id = provider.as_deref();
        request
            .price_context
            .extend(tier.map(|tier| (if tier == "batch" { "processing" } else { "service_tier" }, tier)));
        self.calculator().calculate(&request).ok()
    }
}

fn counts(usage: Usage) -> genai_prices::Usage {
    // The list prices cached audio apart, and refuses counts that leave its share open. Text is cached first.
    let uncached = usage.input.saturating_sub(usage.cache_read + usage.cache_write);
    let cached_audio = usage.input_audio.saturating_sub(uncached).min(usage.cache_read);
    let mut counts = genai_prices::Usage::new();
    for (key, count, needed) in [
        (UsageKey::INPUT_TOKENS, usage.input, true),
        (UsageKey::OUTPUT_TOKENS, usage.output, true),
        (UsageKey::CACHE_READ_TOKENS, usage.cache_read, false),
        (UsageKey::CACHE_WRITE_TOKENS, usage.cache_write, false),
        (UsageKey::CACHE_WRITE_1H_TOKENS, usage.cache_write_1h, false),
        (UsageKey::OUTPUT_REASONING_TOKENS, usage.reasoning, false),
        (UsageKey::INPUT_AUDIO_TOKENS, usage.input_audio, false),
        (UsageKey::OUTPUT_AUDIO_TOKENS, usage.output_audio, false),
        (UsageKey::CACHE_AUDIO_READ_TOKENS, cached_audio, usage.input_audio > 0 && usage.cache_read > 0),
    ] {
        if count > 0 || needed {
            counts.insert(key, count as f64);
        }
    }
    counts
}
