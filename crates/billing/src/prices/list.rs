//! The `genai-prices` list.

use genai_prices::{Calculator, PriceCalculation, PriceRequest};
use rust_decimal::Decimal;
use tellwhy_model::{Call, CostBasis, Meter, Money, Time, Usage};

use super::names::{Listing, listings};
use super::{PriceError, Quote, units, version_of};

/// A test holds this to the version in `Cargo.lock`.
const BUNDLED_VERSION: &str = "genai-prices 0.2.1";

const PRICED_TIERS: &[&str] = &["batch", "flex", "priority", "fast"];
/// The year 2100.
pub(super) const LATEST_PRICES: Time = Time(4_102_444_800_000_000_000);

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
        Ok(Self {
            loaded: Some((calculator, version_of("genai-prices", json))),
        })
    }

    pub(super) fn version(&self) -> &str {
        self.loaded
            .as_ref()
            .map_or(BUNDLED_VERSION, |(_, version)| version)
    }

    fn calculator(&self) -> &Calculator {
        self.loaded
            .as_ref()
            .map_or_else(|| Calculator::bundled(), |(calculator, _)| calculator)
    }

    pub(super) fn knows_provider(&self, id: &str) -> bool {
        self.calculator()
            .find_provider(Some(id), None)
            .is_ok_and(|found| found.is_some())
    }

    /// The price of `calls` equal calls that used this much together, at their tier. The error has
    /// the standard price, where the list lacks a tier that costs differently.
    pub(super) fn quote(
        &self,
        call: &Call,
        usage: Usage,
        calls: u64,
        at: Time,
    ) -> Option<Result<Quote, Quote>> {
        let quote_at = |tier, at| {
            self.quote_at(
                &Query {
                    call,
                    calls: calls as f64,
                    tier,
                    at,
                },
                usage,
            )
        };
        let standard = quote_at(None, at)?;
        let Some(tier) = call
            .tier
            .as_deref()
            .filter(|_| standard.total > Money::ZERO)
        else {
            return Some(Ok(standard));
        };
        let tiered = quote_at(Some(tier), at)?;
        if tiered.total != standard.total {
            return Some(Ok(tiered));
        }
        // The list has a tier's prices only from the day that they were checked. Before that, it
        // had the same ratio.
        let [then_standard, then_tiered] =
            [None, Some(tier)].map(|tier| Some(quote_at(tier, LATEST_PRICES)?.total));
        // Anthropic's priority tier is capacity that was paid for ahead, and its tokens are counted
        // at the standard price.
        let costs_differently = PRICED_TIERS.contains(&tier)
            && !(tier == "priority" && standard.provider.as_deref() == Some("anthropic"));
        Some(
            match then_standard
                .zip(then_tiered)
                .filter(|(standard, tiered)| standard != tiered && *standard > Money::ZERO)
            {
                Some((then_standard, then_tiered)) => {
                    Ok(standard
                        .scaled(Decimal::from(then_tiered.0) / Decimal::from(then_standard.0)))
                }
                None if costs_differently => Err(standard),
                None => Ok(standard),
            },
        )
    }

    fn quote_at(&self, query: &Query, usage: Usage) -> Option<Quote> {
        let url = query
            .call
            .host
            .as_ref()
            .map(|host| format!("https://{host}/"));
        let of_host = url.and_then(|url| self.calculator().find_provider(None, Some(&url)).ok()?);
        let listings = listings(query.call, of_host.map(|provider| provider.id()), |id| {
            self.knows_provider(id)
        });
        let (listing, price) = listings
            .iter()
            .find_map(|listing| Some((listing, self.calculate(listing, query, usage)?)))?;
        let price_of = |usage| self.calculate(listing, query, usage);

        // Many models are listed with no prices, and come to zero.
        let probe = Usage {
            input: 1000,
            output: 1000,
            ..Usage::default()
        };
        let is_free = listing.1.ends_with(":free");
        if price.total_price == 0.0
            && !is_free
            && (usage != Usage::default() || price_of(probe)?.total_price == 0.0)
        {
            return None;
        }
        // So does a search, with a model for which the list has no price of one.
        let has_no_price = |meter: &Meter| {
            let mut without = usage;
            without.meters[*meter] = 0;
            without != usage
                && price_of(without).is_some_and(|less| less.total_price == price.total_price)
        };
        let money = |dollars: f64| Money::from_dollars(dollars * query.calls);
        let input = money(price.input_price)?;
        let cached_only = Usage {
            input: usage.cache_read,
            cache_read: usage.cache_read,
            ..Usage::default()
        };
        let cached = (usage.cache_read > 0)
            .then(|| price_of(cached_only))
            .flatten();
        Some(Quote {
            total: money(price.total_price)?,
            input,
            cached_input: cached
                .and_then(|price| money(price.input_price))
                .unwrap_or_default()
                .min(input),
            output: money(price.output_price)?,
            incomplete: [Meter::WebSearches, Meter::FileSearches]
                .iter()
                .any(has_no_price),
            provider: Some(price.provider_id),
            basis: CostBasis::PriceList,
            version: self.version().to_owned(),
        })
    }

    /// The price of one of the query's calls.
    fn calculate(
        &self,
        (provider, model): &Listing,
        query: &Query,
        usage: Usage,
    ) -> Option<PriceCalculation> {
        let counts = units::counts(usage, query.calls);
        let mut request = PriceRequest::new(model, &counts).with_timestamp(query.at.system_time());
        request.provider_id = provider.as_deref();
        let tier = query.tier.map(|tier| {
            (
                if tier == "batch" {
                    "processing"
                } else {
                    "service_tier"
                },
                tier,
            )
        });
        let context = query
            .call
            .price_context
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        request.price_context.extend(context.chain(tier));
        self.calculator().calculate(&request).ok()
    }
}

struct Query<'a> {
    call: &'a Call,
    calls: f64,
    tier: Option<&'a str>,
    at: Time,
}
