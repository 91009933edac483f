//! What a call costs: by the user's price file if it has the model, and else by the `genai-prices`
//! list.

mod file;
mod hosting;
mod list;
mod names;
mod units;

use rust_decimal::Decimal;
use tellwhy_model::{Call, CostBasis, Money, Time, Usage};

use file::PriceFile;
pub use file::price_file_entry;
use list::PriceList;

use self::list::LATEST_PRICES;
pub(crate) use names::family;

/// Where the current price list is published.
pub const PRICE_LIST_URL: &str = genai_prices::REMOTE_DATA_URL;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PriceError(String);

#[derive(Clone, Debug, Default)]
pub struct Quote {
    pub total: Money,
    /// Includes `cached_input`.
    pub input: Money,
    pub cached_input: Money,
    pub output: Money,
    /// It leaves out something that the call used, and that has no price here.
    pub incomplete: bool,
    pub provider: Option<String>,
    pub basis: CostBasis,
    pub version: String,
}

impl Quote {
    fn scaled(self, factor: Decimal) -> Self {
        let scaled = |amount: Money| {
            let exact = Decimal::from_i128_with_scale(amount.0, Money::SCALE).checked_mul(factor);
            exact
                .and_then(|exact| exact.to_string().parse().ok())
                .unwrap_or(amount)
        };
        Self {
            total: scaled(self.total),
            input: scaled(self.input),
            cached_input: scaled(self.cached_input),
            output: scaled(self.output),
            ..self
        }
    }
}

/// The default is the list that the binary was built with, and no price file.
#[derive(Debug, Default)]
pub struct Prices {
    list: PriceList,
    file: PriceFile,
}

impl Prices {
    /// `list` is a newer `genai-prices` list, in its JSON; `file` is the user's price file, in
    /// TOML.
    pub fn new(list: Option<&str>, file: Option<&str>) -> Result<Self, PriceError> {
        Ok(Self {
            list: list.map(PriceList::parse).transpose()?.unwrap_or_default(),
            file: file.map(PriceFile::parse).transpose()?.unwrap_or_default(),
        })
    }

    pub fn list_version(&self) -> &str {
        self.list.version()
    }

    /// Refuses an entry of the price file that would price nothing, or only a part of each call.
    pub fn check(&self) -> Result<(), PriceError> {
        let probe = Usage {
            input: 1000,
            output: 1000,
            ..Usage::default()
        };
        let is_listed = |model: &str| {
            self.list
                .quote(&alias(model, &Call::default()), probe, 1, LATEST_PRICES)
                .is_some()
        };
        self.file
            .check_use(is_listed, |provider| self.list.knows_provider(provider))
    }

    pub(crate) fn knows_provider(&self, reported: &str) -> bool {
        self.list.knows_provider(&names::provider_id(reported))
    }

    /// The user has a price of their own for it, or runs the model.
    pub(crate) fn is_not_at_list_price(&self, call: &Call, quote: Option<&Quote>) -> bool {
        let provider = call.provider.as_deref().map(names::provider_id);
        quote.map_or_else(
            || hosting::may_be_self_hosted(call, provider.as_deref()),
            |quote| quote.version != self.list.version(),
        )
    }

    /// `None` if the price is not known.
    pub fn quote(&self, call: &Call, usage: Usage, at: Time) -> Option<Quote> {
        self.quote_calls(call, usage, 1, at)
    }

    /// For counts that add up several calls, each of which may be short though their sum is past a
    /// long-context limit.
    pub(crate) fn quote_sum(
        &self,
        call: &Call,
        usage: Usage,
        calls: Option<u64>,
        at: Time,
    ) -> Option<Quote> {
        /// No model's price rises for a shorter prompt.
        const SHORT_PROMPT: u64 = 32_000;
        if let Some(calls) = calls {
            return self.quote_calls(call, usage, calls, at);
        }
        let as_one = self.quote(call, usage, at)?;
        let as_short = self.quote_calls(
            call,
            usage,
            usage.input.div_ceil(SHORT_PROMPT).next_power_of_two(),
            at,
        )?;
        Some(if as_short.total < as_one.total {
            Quote {
                incomplete: true,
                ..as_short
            }
        } else {
            as_one
        })
    }

    fn quote_calls(&self, call: &Call, usage: Usage, calls: u64, at: Time) -> Option<Quote> {
        let quote = match self.file.model(call, at) {
            Some(entry) => match &entry.same_as {
                Some(model) => self.list.quote(&alias(model, call), usage, calls, at)?,
                None => return self.file.quote(entry, usage, calls),
            },
            None => self.list.quote(call, usage, calls, at)?,
        };
        self.file.discounted(quote, call, at)
    }

    pub(crate) fn quote_tool(&self, name: &str, at: Time) -> Option<Quote> {
        self.file.quote_tool(name, at)
    }
}

/// Names a text by its hash, so that a cost can be traced to the prices that gave it.
fn version_of(kind: &str, text: &str) -> String {
    let [a, b, c, d, ..] = tellwhy_model::sha256(text.as_bytes());
    format!("{kind} {:08x}", u32::from_be_bytes([a, b, c, d]))
}

/// The call as if it had gone to the maker of a listed model.
fn alias(model: &str, call: &Call) -> Call {
    Call {
        response_model: Some(model.to_owned()),
        request_model: None,
        provider: None,
        host: None,
        ..call.clone()
    }
}
