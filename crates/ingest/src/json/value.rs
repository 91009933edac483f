//! Attributes and their values. A value that is not of the type that it claims is kept as it came.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::value::RawValue;
use tellwhy_model::{Attributes, Float, Value};

use super::scalar::{Raw, base64, digits, list, parse, string};
use crate::batch::Fault;
use crate::limits::{MAX_NESTING, too_deep};

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    key: Raw<'a>,
    #[serde(borrow)]
    value: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnyValue<'a> {
    #[serde(borrow, alias = "string_value")]
    string_value: Raw<'a>,
    #[serde(borrow, alias = "bool_value")]
    bool_value: Raw<'a>,
    #[serde(borrow, alias = "int_value")]
    int_value: Raw<'a>,
    #[serde(borrow, alias = "double_value")]
    double_value: Raw<'a>,
    #[serde(borrow, alias = "array_value")]
    array_value: Raw<'a>,
    #[serde(borrow, alias = "kvlist_value")]
    kvlist_value: Raw<'a>,
    #[serde(borrow, alias = "bytes_value")]
    bytes_value: Raw<'a>,
}

#[derive(Deserialize)]
struct Values<'a> {
    #[serde(borrow)]
    values: Raw<'a>,
}

pub(super) fn attributes(raw: Raw) -> Result<Attributes, Fault> {
    entries(raw, 0).map(Attributes::new)
}

fn entries(raw: Raw, depth: usize) -> Result<Vec<(String, Value)>, Fault> {
    let entry = |raw: &RawValue| {
        let entry: Entry = parse(raw.get(), "an attribute")?;
        Ok((string(entry.key), value(entry.value, depth)?))
    };
    list(raw, "attributes")?
        .into_iter()
        .filter(|raw| raw.get() != "null")
        .map(entry)
        .collect()
}

pub(super) fn value(raw: Raw, depth: usize) -> Result<Value, Fault> {
    if depth > MAX_NESTING {
        return Err(too_deep());
    }
    let Some(raw) = raw else {
        return Ok(Value::Null);
    };
    let Ok(any) = parse::<AnyValue>(raw.get(), "a value") else {
        return Ok(bare(raw));
    };
    Ok(if any.string_value.is_some() {
        Value::String(string(any.string_value))
    } else if let Some(flag) = any.bool_value {
        digits(flag)
            .parse()
            .map_or_else(|_| bare(flag), Value::Bool)
    } else if let Some(number) = any.int_value {
        digits(number)
            .parse()
            .map_or_else(|_| bare(number), Value::Int)
    } else if let Some(number) = any.double_value {
        digits(number)
            .parse()
            .map_or_else(|_| bare(number), |number| Value::Float(Float::new(number)))
    } else if let Some(array) = any.array_value {
        let items = list(values(array)?, "an array's values")?;
        Value::Array(
            items
                .into_iter()
                .map(|item| value(Some(item), depth + 1))
                .collect::<Result<_, _>>()?,
        )
    } else if let Some(map) = any.kvlist_value {
        Value::Map(entries(values(map)?, depth + 1)?)
    } else if let Some(bytes) = any.bytes_value {
        base64(&string(Some(bytes))).map_or_else(
            || bare(bytes),
            |bytes| Value::Bytes(BASE64_STANDARD.encode(bytes)),
        )
    } else {
        Value::Null
    })
}

fn values(raw: &RawValue) -> Result<Raw<'_>, Fault> {
    if raw.get().starts_with('[') {
        Ok(Some(raw))
    } else {
        Ok(parse::<Values>(raw.get(), "an array or map")?.values)
    }
}

/// A JSON value that has no OTLP wrapper, or the wrong one.
fn bare(raw: &RawValue) -> Value {
    let text = raw.get();
    if text == "null" {
        Value::Null
    } else if let Ok(flag) = text.parse() {
        Value::Bool(flag)
    } else if let Ok(number) = text.parse() {
        Value::Int(number)
    } else if let Ok(number) = text.parse() {
        Value::Float(Float::new(number))
    } else {
        Value::String(string(Some(raw)))
    }
}
