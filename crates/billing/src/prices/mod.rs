//! What a call costs: by the user's price file if it has the model, and else by the `genai-prices` list.

mod file;
mod list;
mod names;

use rust_decimal::Decimal;
use tellwhy_model::{Call, CostBasis, Money, Time, Usage};

use file::PriceFile;
pub use file::price_file_entry;
use list::PriceList;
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
    pub provider: Option<String>,
    pub basis: CostBasis,
    pub version: String,
}

impl Quote {
    fn scaled(self, factor: Decimal) -> Self {
        let scaled = |amount: Money| {
            let exact = Decimal::from_i128_with_scale(amount.0, Money::SCALE).checked_mul(factor);
            exact.and_then(|exact| exact.to_string().parse().ok()).unwrap_or(amount)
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
    /// `list` is a newer `genai-prices` list, in its JSON; `file` is the user's price file, in TOML.
    pub fn new(list: Option<&str>, file: Option<&str>) -> Result<Self, PriceError> {
        Ok(Self {
            list: list.map(PriceList::parse).transpose()?.unwrap_or_default(),
            file: file.map(PriceFile::parse).transpose()?.unwrap_or_default(),
        })
    }

    pub fn list_version(&self) -> &str {
        self.list.version()
    }

    /// `None` if the price is not known.
    pub fn quote(&self, call: &Call, usage: Usage, at: Time) -> Option<Quote> {
        let quote = match self.file.model(call, at) {
            Some(entry) => match &entry.same_as {
                Some(model) => {
                    let alias = Call {
                        response_model: Some(model.clone()),
                        request_model: None,
                        provider: None,
                        host: None,
                        ..call.clone()
                    };
                    self.list.quote(&alias, usage, at)?
                }
                None => return self.file.quote(entry, usage),
            },
            None => self.list.quote(call, usage, at)?,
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
