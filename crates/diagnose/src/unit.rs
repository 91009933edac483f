//! A metric's figures, in JSON and in words.

use serde::{Deserialize, Serialize};
use tellwhy_model::Money;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Score,
    Share,
    Milliseconds,
    Dollars,
    Tokens,
}

/// Dollars are a decimal string, as everywhere.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Amount {
    Number(f64),
    Dollars(Money),
}

impl Amount {
    pub fn get(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Dollars(money) => money.dollars(),
        }
    }
}

impl Unit {
    pub fn amount(self, number: f64) -> Amount {
        let number = if number.is_nan() {
            0.0
        } else {
            number.clamp(-1e300, 1e300)
        };
        if self == Self::Dollars {
            Amount::Dollars(Money::about(number))
        } else {
            Amount::Number(number)
        }
    }

    pub fn show(self, number: f64) -> String {
        let size = number.abs();
        let digits = match self {
            Self::Score if size > 0.0 && size < 0.01 => format!("{size:.3}"),
            Self::Score => format!("{size:.2}"),
            Self::Share => format!("{:.1}%", size * 100.0),
            Self::Milliseconds if size < 1000.0 => format!("{size:.0} ms"),
            Self::Milliseconds => format!("{:.2} s", size / 1000.0),
            Self::Dollars => format!(
                "${size:.*}",
                if size > 0.0 {
                    (2.0 - size.log10().floor()).clamp(2.0, 9.0) as usize
                } else {
                    2
                }
            ),
            Self::Tokens => format!("{size:.0}"),
        };
        if number < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) {
            format!("−{digits}")
        } else {
            digits
        }
    }

    pub fn show_change(self, number: f64) -> String {
        format!(
            "{}{}",
            if number < 0.0 { "" } else { "+" },
            self.show(number)
        )
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!(
        "{:.*}%",
        usize::from(share > 0.0 && share < 0.01),
        share * 100.0
    )
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

pub fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1.min(text.len())));
    first.to_uppercase() + rest
}
