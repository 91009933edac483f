//! The syntax of a filter: `field=value`, `field in (a, b)`, or `(one=a or other>1)`. The store
//! knows which fields there are.

use std::str::FromStr;

use jiff::Span;

use crate::macros::named_enum;
use crate::{Calendar, Time, Zone};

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

impl Comparison {
    /// `order` is that of a field's value against the condition's.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::NotEqual => order.is_ne(),
            Self::AtMost => order.is_le(),
            Self::AtLeast => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::Greater => order.is_gt(),
        }
    }
}

const SIGNS: [char; 4] = ['=', '!', '<', '>'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// If there are any, it holds when one of them does, and its own field and value are empty.
    pub alternatives: Vec<Condition>,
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
        let alternatives: Vec<Self> = if let Some(inner) = in_brackets(text) {
            split_outside_quotes(inner, " or ")
                .into_iter()
                .map(Self::of_alternative)
                .collect::<Result<_, _>>()?
        } else if let Some((field, list)) = field_and_list(text) {
            let values = split_outside_quotes(list, ",").into_iter().map(unquoted);
            values
                .map(|value| Ok(Self::equal(field, value?)))
                .collect::<Result<_, _>>()?
        } else {
            return Self::of_comparison(text);
        };
        Ok(Self {
            alternatives,
            ..Self::equal("", "")
        })
    }
}

/// The version in `score.NAME[VERSION]` may hold signs of its own.
fn first_sign(text: &str) -> Option<usize> {
    let first = text.find(SIGNS)?;
    let is_in_version = text[..first].contains('[') && !text[..first].contains(']');
    let closing = text[first..].rfind(']').filter(|_| is_in_version);
    let after = closing.and_then(|at| Some(first + at + text[first + at..].find(SIGNS)?));
    after.or(Some(first))
}

fn in_brackets(text: &str) -> Option<&str> {
    text.trim().strip_prefix('(')?.strip_suffix(')')
}

fn field_and_list(text: &str) -> Option<(&str, &str)> {
    let at = text.to_ascii_lowercase().find(" in ")?;
    let field = text[..at].trim();
    let list = in_brackets(&text[at + " in ".len()..])?;
    (!field.is_empty() && !field.contains(SIGNS)).then_some((field, list))
}

/// `separator` is in lower case, and matches any.
fn split_outside_quotes<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let lower = text.to_ascii_lowercase();
    let mut parts = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    for (at, letter) in text.char_indices() {
        if letter == '"' && !is_escaped {
            is_quoted = !is_quoted;
        } else if !is_quoted && at >= start && lower[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    parts.push(&text[start..]);
    parts
}

/// Within brackets, a value may be written as a JSON string.
fn unquoted(value: &str) -> Result<String, FilterError> {
    let value = value.trim();
    if !value.starts_with('"') {
        return Ok(value.to_owned());
    }
    serde_json::from_str(value).map_err(|_| {
        FilterError(format!(
            "`{value}` begins with a quotation mark, and must end with one"
        ))
    })
}

impl Condition {
    fn of_alternative(text: &str) -> Result<Self, FilterError> {
        let condition = Self::of_comparison(text)?;
        Ok(Self {
            value: unquoted(&condition.value)?,
            ..condition
        })
    }

    /// Its alternatives, or else itself.
    pub fn comparisons(&self) -> &[Self] {
        if self.alternatives.is_empty() {
            std::slice::from_ref(self)
        } else {
            &self.alternatives
        }
    }

    pub fn comparisons_mut(&mut self) -> &mut [Self] {
        if self.alternatives.is_empty() {
            std::slice::from_mut(self)
        } else {
            &mut self.alternatives
        }
    }

    fn of_comparison(text: &str) -> Result<Self, FilterError> {
        let parts = first_sign(text).filter(|at| *at > 0).and_then(|at| {
            let (field, rest) = text.split_at(at);
            let rest = if rest.starts_with("==") {
                &rest[1..]
            } else {
                rest
            };
            let mut comparisons = Comparison::ALL.iter().copied();
            comparisons.find_map(|comparison| {
                Some((field, comparison, rest.strip_prefix(comparison.name())?))
            })
        });
        let Some((field, comparison, value)) = parts else {
            return Err(FilterError(format!(
                "`{text}` is not a filter: write field=value, or use !=, <, <=, > or >="
            )));
        };
        Ok(Self {
            comparison,
            ..Self::equal(field.trim(), value.trim())
        })
    }
}

/// What a value looks like, if not like one value.
pub enum Slip {
    /// It goes on with these other conditions.
    Conditions(Vec<Condition>),
    /// It lists these values.
    List(Vec<String>),
    Wildcard,
}

impl Condition {
    /// The value without the quotation marks around it, if it has any.
    pub fn unquoted_value(&self) -> Option<String> {
        let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
        let inner = pairs
            .into_iter()
            .find_map(|(open, close)| self.value.strip_prefix(open)?.strip_suffix(close))?;
        Some(serde_json::from_str(&self.value).unwrap_or_else(|_| inner.to_owned()))
    }

    pub fn slip(&self) -> Option<Slip> {
        let value = &self.value;
        let marks = value.replace("\\\"", "").matches(['"', '“', '”']).count();
        if self.unquoted_value().is_some() && marks <= 2 {
            return None;
        }
        // `a = 1` is one condition, as `a=1` is.
        let tight = SIGNS.iter().fold(value.clone(), |text, sign| {
            text.replace(&format!(" {sign}"), &sign.to_string())
        });
        let words = tight.split([' ', ',', ';', '&', '|']).skip(1);
        let conditions: Vec<_> = words
            .filter_map(|word| Self::of_comparison(word).ok())
            .collect();
        let values = split_outside_quotes(value.trim_matches(['(', ')', '[', ']']), " or ");
        let values = values
            .into_iter()
            .flat_map(|values| values.split([',', '|']));
        let values: Vec<_> = values.map(|value| value.trim().to_owned()).collect();
        match () {
            _ if !conditions.is_empty() => Some(Slip::Conditions(conditions)),
            _ if values.len() > 1 => Some(Slip::List(values)),
            _ => (value.len() > 1 && value.ends_with('*')).then_some(Slip::Wildcard),
        }
    }

    /// How to write what it looks like.
    pub fn advice(&self, slip: &Slip) -> String {
        let field = &self.field;
        match slip {
            Slip::Conditions(_) if self.value.to_lowercase().contains(" or ") => {
                format!("for either condition, put brackets around both: ({self})")
            }
            Slip::Conditions(_) => {
                "that looks like several conditions, so give each as a filter of its own".into()
            }
            Slip::List(_) if self.comparison == Comparison::NotEqual => {
                "to leave out several, give each as a filter of its own".into()
            }
            Slip::List(values) => format!(
                "for any of several, write {field} in ({})",
                values.join(", ")
            ),
            Slip::Wildcard => {
                format!("a filter has no wildcards, so list the values: {field} in (a, b)")
            }
        }
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.alternatives.is_empty() {
            return write!(formatter, "{}{}{}", self.field, self.comparison, self.value);
        }
        let written = |one: &Self| {
            let is_plain = one
                .value
                .chars()
                .all(|letter| letter.is_alphanumeric() || "._-:/".contains(letter));
            let value = if is_plain {
                one.value.clone()
            } else {
                serde_json::Value::from(one.value.as_str()).to_string()
            };
            format!("{}{}{value}", one.field, one.comparison)
        };
        write!(
            formatter,
            "({})",
            self.alternatives
                .iter()
                .map(written)
                .collect::<Vec<_>>()
                .join(" or ")
        )
    }
}

impl Condition {
    pub fn equal(field: &str, value: impl ToString) -> Self {
        Self {
            field: field.to_owned(),
            comparison: Comparison::Equal,
            value: value.to_string(),
            alternatives: Vec::new(),
        }
    }

    pub fn number(&self) -> Result<f64, FilterError> {
        let number = self
            .value
            .trim_start_matches('$')
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite());
        number.ok_or_else(|| self.needs("a number"))
    }

    pub fn boolean(&self) -> Result<bool, FilterError> {
        match self.value.to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(self.needs("true or false")),
        }
    }

    /// A day, a week or a month, if the field is one: its first moment, and that of the next.
    pub fn period(&self, now: Time, zone: &Zone) -> Option<Result<[Time; 2], FilterError>> {
        let bounds = Calendar::named(&self.field)?.bounds(&self.value, now, zone);
        if self.comparison != Comparison::Equal {
            return Some(Err(FilterError(format!(
                "`{}` takes only `=`; for a range use `since` and `until`",
                self.field
            ))));
        }
        Some(bounds.ok_or_else(|| {
            self.needs("`this`, `last`, or one such as 2026-05-31, 2026-W22 or 2026-05")
        }))
    }

    /// An age such as `7d`, or a date or time, which is in the zone unless it has an offset.
    pub fn time(&self, now: Time, zone: &Zone) -> Result<Time, FilterError> {
        let as_age = || {
            let age: Span = self
                .value
                .to_lowercase()
                .replace("now", "0s")
                .parse()
                .ok()?;
            zone.before(now, age.abs())
        };
        zone.parse(&self.value).or_else(as_age).ok_or_else(|| {
            self.needs(
                "an age such as 30m, 24h or 7d, or a date with the year first, such as 2026-05-31 or 2026-05-31T14:00Z",
            )
        })
    }

    fn needs(&self, what: &str) -> FilterError {
        FilterError(format!(
            "`{}` needs {what}, not `{}`",
            self.field, self.value
        ))
    }
}
