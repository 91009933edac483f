//! One object, whose fields may be spelt and typed in any of the ways that exports have them.

use std::str::FromStr;

use serde_json::{Map, Value as Json};
use tellwhy_model::{Time, json};

use crate::Fault;

/// A field is asked for by its names in lower case and without `_`, with spaces between them. Null and empty text are nothing.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a Json);

pub(crate) fn is_spelt(key: &str, name: &str) -> bool {
    let letters = key.chars().filter(|letter| !"_ -".contains(*letter));
    letters
        .map(|letter| letter.to_ascii_lowercase())
        .eq(name.chars())
}

impl<'a> Row<'a> {
    pub fn fields(self) -> impl Iterator<Item = (&'a String, &'a Json)> {
        self.0.as_object().into_iter().flat_map(Map::iter)
    }

    /// Even if it is null.
    pub fn has(self, names: &str) -> bool {
        names
            .split(' ')
            .any(|name| self.fields().any(|(key, _)| is_spelt(key, name)))
    }

    pub fn get(self, names: &str) -> Option<&'a Json> {
        names.split(' ').find_map(|name| {
            let mut values = self
                .fields()
                .filter(|(key, _)| is_spelt(key, name))
                .map(|(_, value)| value);
            values.find(|value| !value.is_null() && *value != "")
        })
    }

    pub fn row(self, names: &str) -> Self {
        Self(self.get(names).unwrap_or(&Json::Null))
    }

    pub fn rows(self, names: &str) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.get(names).and_then(Json::as_array);
        list.into_iter()
            .flatten()
            .filter(|item| item.is_object())
            .map(Self)
    }

    pub fn text(self, names: &str) -> Option<String> {
        self.get(names).cloned().map(json::into_text)
    }

    pub(crate) fn needs(self, names: &str) -> Result<String, Fault> {
        self.text(names)
            .ok_or_else(|| format!("it has no `{}`", first(names)))
    }

    /// An object or a list may be written as text.
    pub fn json(self, names: &str) -> Option<Json> {
        let value = self.get(names)?;
        Some(
            value
                .as_str()
                .and_then(json::parse)
                .unwrap_or_else(|| value.clone()),
        )
    }

    pub fn number(self, names: &str) -> Option<f64> {
        number(self.get(names)?)
    }

    /// In nanoseconds since 1970.
    pub fn time(self, names: &str) -> Result<Option<u64>, Fault> {
        let fault = || {
            format!(
                "its `{}` is not a time such as 2026-03-01T09:30:00Z; export it again, and do not save it from a spreadsheet",
                first(names)
            )
        };
        self.get(names)
            .map(|value| time(value).ok_or_else(fault))
            .transpose()
    }

    pub fn moment(self, names: &str) -> Option<Time> {
        self.time(names).ok()?.map(Time::from_otlp)
    }

    /// An OpenTelemetry id, of this many digits. Some tools put `0x` before it, or leave out its first zeros.
    pub(crate) fn id<T: FromStr>(self, names: &str, digits: usize) -> Result<Option<T>, Fault> {
        let parse = |text: String| {
            let padded = format!(
                "{:0>digits$}",
                text.trim().trim_start_matches("0x").replace('-', "")
            );
            padded.parse().map_err(|_| format!("its `{}` is not an id of {digits} hex digits; export it again, and do not save it from a spreadsheet", first(names)))
        };
        self.text(names).map(parse).transpose()
    }

    pub(crate) fn needs_id<T: FromStr>(self, names: &str, digits: usize) -> Result<T, Fault> {
        self.id(names, digits)?
            .ok_or_else(|| format!("it has no `{}`", first(names)))
    }
}

/// As a message names it.
fn first(names: &str) -> String {
    let name = names.split(' ').next().unwrap_or_default();
    let ending = ["id", "time"]
        .into_iter()
        .find(|ending| name.len() > ending.len() && name.ends_with(ending));
    ending.map_or(name.to_owned(), |ending| {
        format!("{}_{ending}", &name[..name.len() - ending.len()])
    })
}

/// A count as a spreadsheet may write it: `1,200`, `1.200` or `1 200`.
pub(crate) fn grouped(text: &str) -> Option<u64> {
    let groups: Vec<_> = text
        .trim()
        .split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}'])
        .collect();
    let (first, rest) = groups.split_first()?;
    let is_grouped =
        first.len() <= 3 && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3);
    groups.concat().parse().ok().filter(|_| is_grouped)
}

/// `1,200` is none, since it may be either of two.
pub(crate) fn number(value: &Json) -> Option<f64> {
    match value {
        Json::Bool(flag) => Some(f64::from(*flag)),
        Json::String(text) if text.contains(',') && grouped(text).is_some() => None,
        Json::String(text) => text.trim().replace(',', ".").parse().ok(),
        other => other.as_f64(),
    }
    .filter(|number: &f64| number.is_finite())
}

fn time(value: &Json) -> Option<u64> {
    let text = json::into_text(value.clone());
    let text = text.trim().trim_matches('"');
    // Its size tells its unit, for any date from 1973 on.
    let scale = |count: f64| {
        [1, 1000, 1_000_000, 1_000_000_000]
            .into_iter()
            .find(|scale| count * *scale as f64 >= 1e17)
    };
    match (text.parse::<u64>(), text.parse::<f64>()) {
        (Ok(count), _) => count.checked_mul(scale(count as f64)?),
        (_, Ok(count)) => Some((count * scale(count)? as f64) as u64),
        _ => u64::try_from(Time::parse_utc(text)?.0).ok(),
    }
}
