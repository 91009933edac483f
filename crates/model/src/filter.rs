//! The syntax of a filter, `field=value`. The store knows which fields there are.

use std::str::FromStr;

use jiff::Span;
use jiff::tz::TimeZone;

use crate::Time;
use crate::macros::named_enum;

named_enum! {
    /// The longer signs come first, so that `>=` is not read as `>`.
    Comparison {
        NotEqual = "!=",
        AtMost = "<=",
        AtLeast = ">=",
        Equal = "=",
        Less = "<",
        Greater = ">",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub field: String,
    pub comparison: Comparison,
    pub value: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FilterError(pub String);

impl FromStr for Condition {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let parts = text.find(['=', '!', '<', '>']).filter(|at| *at > 0).and_then(|at| {
            let (field, rest) = text.split_at(at);
            let rest = if rest.starts_with("==") { &rest[1..] } else { rest };
            let mut comparisons = Comparison::ALL.iter().copied();
            comparisons.find_map(|comparison| Some((field, comparison, rest.strip_prefix(comparison.name())?)))
        });
        let Some((field, comparison, value)) = parts else {
            return Err(FilterError(format!("`{text}` is not a filter: write field=value, or use !=, <, <=, > or >=")));
        };
        Ok(Self { field: field.trim().to_owned(), comparison, value: value.trim().to_owned() })
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.field, self.comparison, self.value)
    }
}

impl Condition {
    pub fn equal(field: &str, value: impl ToString) -> Self {
        Self { field: field.to_owned(), comparison: Comparison::Equal, value: value.to_string() }
    }

    pub fn number(&self) -> Result<f64, FilterError> {
        let number = self.value.trim_start_matches('$').parse::<f64>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| self.needs("a number"))
    }

    pub fn boolean(&self) -> Result<bool, FilterError> {
        match self.value.to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(self.needs("true or false")),
        }
    }

    /// An age such as `7d`, or a date or time, which is in UTC unless it has an offset.
    pub fn time(&self, now: Time) -> Result<Time, FilterError> {
        let as_age = || {
            let age = self.value.to_lowercase().replace("now", "0s").parse::<Span>().ok()?.abs();
            let moment = now.timestamp().to_zoned_datetime(TimeZone::UTC).checked_sub(age).ok()?;
            Some(Time::from_timestamp(moment.timestamp()))
        };
        Time::parse_utc(&self.value).or_else(as_age).ok_or_else(|| {
            self.needs(
                "an age such as 30m, 24h or 7d, or a date with the year first, such as 2026-05-31 or 2026-05-31T14:00Z",
            )
        })
    }

    fn needs(&self, what: &str) -> FilterError {
        FilterError(format!("`{}` needs {what}, not `{}`", self.field, self.value))
    }
}
