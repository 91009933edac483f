//! JSON as libraries really write it.

use std::borrow::Cow;

use serde_json::Value as Json;

/// A string as it is, and anything else as JSON.
pub fn into_text(value: Json) -> String {
    match value {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

/// JSON has no NaN or infinity, so they are spelt as OTLP JSON spells them.
pub fn float(number: f64) -> Json {
    match serde_json::Number::from_f64(number) {
        Some(number) => Json::Number(number),
        None if number.is_nan() => "NaN".into(),
        None if number > 0.0 => "Infinity".into(),
        None => "-Infinity".into(),
    }
}

pub fn looks_structured(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Parses an object or array, also with the faults that [`mend`] puts right.
pub fn parse(text: &str) -> Option<Json> {
    if !looks_structured(text) {
        return None;
    }
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&mend(text)))
        .ok()
}

/// Parses as much as there is of an object or array that an SDK's length limit cut short.
pub fn parse_truncated(text: &str) -> Option<Json> {
    let bytes = text.as_bytes();
    let mut closers = Vec::new();
    let mut last_whole_value = None;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'{' => closers.push('}'),
            b'[' => closers.push(']'),
            b'}' | b']' => {
                closers.pop()?;
                last_whole_value = Some((at + 1, closers.len()));
            }
            b',' => last_whole_value = Some((at, closers.len())),
            b'"' => match string_end(bytes, at) {
                Some(end) => at = end - 1,
                None => break,
            },
            _ => {}
        }
        at += 1;
    }
    let close = |head: &str, quote: &str, depth: usize| {
        parse(&format!(
            "{head}{quote}{}",
            closers.get(..depth)?.iter().rev().collect::<String>()
        ))
    };
    let before_last_escape = text.rfind('\\').map_or(text, |escape| &text[..escape]);
    close(text, "\"", closers.len())
        .or_else(|| close(text, "", closers.len()))
        .or_else(|| {
            close(before_last_escape, "\"", closers.len())
                .filter(|_| text.len() - before_last_escape.len() < 6)
        })
        .or_else(|| last_whole_value.and_then(|(end, depth)| close(&text[..end], "", depth)))
}

/// The position just after the string literal whose opening quote is at `start`.
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Puts right two faults of Python's and JavaScript's encoders: a bare `NaN` or `Infinity` is
/// quoted, and half of a surrogate pair becomes the replacement character.
pub fn mend(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut mended = String::new();
    let mut copied = 0;
    let mut at = 0;
    let mut in_string = false;
    let mut replace = |start: usize, length: usize, with: &str| {
        mended.push_str(&text[copied..start]);
        mended.push_str(with);
        copied = start + length;
    };
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        at += match byte {
            b'"' => {
                in_string = !in_string;
                1
            }
            b'\\' if in_string => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
                (Some(0xD800..=0xDFFF), _) => {
                    replace(at, 6, "\\ufffd");
                    6
                }
                _ => 2,
            },
            b'N' | b'I' | b'-' if !in_string => {
                match ["NaN", "Infinity", "-Infinity"]
                    .into_iter()
                    .find(|word| rest.starts_with(word.as_bytes()))
                {
                    Some(word) => {
                        replace(at, word.len(), &format!("\"{word}\""));
                        word.len()
                    }
                    None => 1,
                }
            }
            _ => 1,
        };
    }
    if copied == 0 {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(mended + &text[copied..])
    }
}

fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = str::from_utf8(bytes.strip_prefix(b"\\u")?.get(..4)?).ok()?;
    u16::from_str_radix(digits, 16).ok()
}

/// The inside of the string literal for `text`. With `ascii`, other characters are escaped too, as
/// Python does.
pub fn escape(text: &str, ascii: bool) -> String {
    let literal = serde_json::to_string(text).unwrap_or_default();
    let inside = literal
        .get(1..literal.len().saturating_sub(1))
        .unwrap_or_default();
    if !ascii || inside.is_ascii() {
        return inside.to_owned();
    }
    let mut escaped = String::with_capacity(inside.len() * 2);
    for character in inside.chars() {
        if character.is_ascii() {
            escaped.push(character);
        } else {
            escaped.extend(
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            );
        }
    }
    escaped
}
