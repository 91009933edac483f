//! The shapes that dialects share. Libraries pass on the providers' own JSON, so one lenient reader
//! serves them all.

mod counts;
mod documents;
mod flattened;
mod messages;
mod parts;
mod usage_keys;

use serde_json::Value as Json;

pub(crate) use counts::{Count, Counts};
pub(crate) use documents::Document;
pub(crate) use flattened::unflatten;
pub use messages::Message;
pub use parts::Part;
pub(crate) use tellwhy_model::parse_repr;

pub(crate) use tellwhy_model::{MAX_NAME_BYTES, shortened as short};

/// The first of the fields that is there and not null.
pub(crate) fn field<'a>(object: &'a Json, names: &[&str]) -> Option<&'a Json> {
    let object = object.as_object()?;
    names
        .iter()
        .find_map(|name| object.get(*name).filter(|value| !value.is_null()))
}

/// A string, number or boolean as a name.
pub(crate) fn name(value: &Json) -> Option<String> {
    let name = match value {
        Json::String(text) => text.trim().to_owned(),
        Json::Number(_) | Json::Bool(_) => value.to_string(),
        _ => return None,
    };
    (!name.is_empty()).then(|| short(name))
}

pub(crate) fn named(object: &Json, names: &[&str]) -> Option<String> {
    names.iter().find_map(|key| name(object.get(*key)?))
}

pub(crate) fn number(value: &Json) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number: &f64| number.is_finite())
}

pub(crate) fn whole(object: &Json, names: &[&str]) -> Option<u64> {
    number(field(object, names)?)
        .filter(|number| (0.0..1e15).contains(number))
        .map(|number| number as u64)
}

/// A string as it is, and anything else as JSON.
pub(crate) fn text(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The items of a list, or else the one value.
pub(crate) fn items(value: &Json) -> &[Json] {
    match value {
        Json::Array(items) => items,
        Json::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// Looks through a string that holds JSON.
pub(crate) fn opened(value: &Json) -> std::borrow::Cow<'_, Json> {
    value
        .as_str()
        .and_then(tellwhy_model::json::parse)
        .map_or(std::borrow::Cow::Borrowed(value), std::borrow::Cow::Owned)
}
