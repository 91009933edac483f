//! Single JSON fields, in each spelling that exporters use.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::Deserialize;
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::batch::Fault;

/// A field that is read later and on its own. Missing and `null` are the same.
pub(super) type Raw<'a> = Option<&'a RawValue>;

pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str, what: &str) -> Result<T, Fault> {
    if !text.trim_start().starts_with('{') {
        return Err(format!("{what} must be a JSON object"));
    }
    serde_json::from_str(text).map_err(|error| match error.classify() {
        // serde's own message would quote the value.
        Category::Data => format!(
            "{what} has a field of the wrong type, or one twice, near column {}",
            error.column()
        ),
        _ => error.to_string(),
    })
}

pub(super) fn object<'a, T: Deserialize<'a> + Default>(
    raw: Raw<'a>,
    what: &str,
) -> Result<T, Fault> {
    raw.map_or_else(|| Ok(T::default()), |raw| parse(raw.get(), what))
}

pub(super) fn list<'a>(raw: Raw<'a>, what: &str) -> Result<Vec<&'a RawValue>, Fault> {
    raw.map_or(Ok(Vec::new()), |raw| {
        serde_json::from_str(raw.get()).map_err(|_| format!("{what} must be a list"))
    })
}

/// A string, or anything else as it was written.
pub(super) fn string(raw: Raw) -> String {
    raw.map(|raw| serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().to_owned()))
        .unwrap_or_default()
}

/// A number, in quotes or not.
pub(super) fn digits(raw: &RawValue) -> &str {
    raw.get().trim_matches('"').trim()
}

/// What is no time is 0, as a missing one is: the record is worth more than its clock.
pub(super) fn time(raw: Raw) -> u64 {
    let text = raw.map(digits).unwrap_or_default();
    text.parse()
        .ok()
        .or_else(|| text.parse::<f64>().ok().map(|time| time as u64))
        .unwrap_or(0)
}

pub(super) fn count(raw: Raw) -> u32 {
    raw.and_then(|raw| digits(raw).parse().ok()).unwrap_or(0)
}

/// An enum by its number, or by its name with or without the prefix. An unknown name is the
/// default, as in protobuf.
pub(super) fn enumeration(raw: Raw, names: &[&str]) -> i32 {
    let Some(text) = raw.map(digits) else {
        return 0;
    };
    let word = text.rsplit('_').next().unwrap_or(text);
    text.parse().unwrap_or_else(|_| {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(word))
            .unwrap_or(0) as i32
    })
}

/// An id in hex, as OTLP asks, or in base64, as protobuf's own JSON has it. No valid id can be read
/// both ways.
pub(super) fn id(raw: Raw) -> Vec<u8> {
    let text = string(raw);
    // What is neither keeps a length that no id has.
    hex::decode(&text)
        .ok()
        .filter(|id| id.len() % 8 == 0)
        .or_else(|| base64(&text))
        .unwrap_or(vec![1])
}

pub(super) fn base64(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD_NO_PAD
        .decode(
            text.trim_end_matches('=')
                .replace('-', "+")
                .replace('_', "/"),
        )
        .ok()
}
