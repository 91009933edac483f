//! The form in which text is compared. Text is always *stored* exactly.
//!
//! The canonical form is Unicode NFC, with each JSON object rewritten compactly with sorted keys,
//! each run of whitespace made one space, and none at either end.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value as Json;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// How far JSON inside a string inside JSON is followed.
const MAX_LAYERS: u8 = 4;

pub fn canonical(text: &str) -> Cow<'_, str> {
    canonical_at(text, 0)
}

fn canonical_at(text: &str, layer: u8) -> Cow<'_, str> {
    let text = text.trim();
    let sorted = if layer < MAX_LAYERS {
        sort_json(text, layer)
    } else {
        None
    };
    let mut text = sorted.map_or(Cow::Borrowed(text), Cow::Owned);
    let ascii = text.is_ascii();
    if !ascii && !is_nfc(&text) {
        text = Cow::Owned(text.nfc().collect());
    }
    if !ascii || has_odd_whitespace(text.as_bytes()) {
        text = Cow::Owned(text.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    text
}

fn has_odd_whitespace(ascii: &[u8]) -> bool {
    // Without an early exit the loop is vectorised.
    let controls = ascii
        .iter()
        .fold(false, |found, byte| found | (b'\t'..=b'\r').contains(byte));
    controls || memchr::memmem::find(ascii, b"  ").is_some()
}

/// Rewrites the text if it is a JSON array, and otherwise each JSON object, or array of objects,
/// inside it.
fn sort_json(text: &str, layer: u8) -> Option<String> {
    let mut sorted = String::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(found) = memchr::memchr2(b'{', b'[', &text.as_bytes()[at..]) {
        let start = at + found;
        let opens = if text[start..].starts_with('{') {
            '"'
        } else {
            '{'
        };
        if start > 0 && !text[start + 1..].trim_start().starts_with(opens) {
            at = start + 1;
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Json>();
        match values.next() {
            Some(Ok(value)) => {
                sorted.push_str(&text[copied..start]);
                write_sorted(&value, layer, &mut sorted);
                at = start + values.byte_offset();
                copied = at;
            }
            // Going on from the fault, not from the next bracket, keeps the work linear.
            Some(Err(fault)) => {
                at = start + offset_of(&fault, &text[start..]).saturating_sub(1).max(1)
            }
            None => break,
        }
    }
    (copied > 0).then(|| sorted + &text[copied..])
}

fn offset_of(fault: &serde_json::Error, text: &str) -> usize {
    let earlier_lines = text
        .split_inclusive('\n')
        .take(fault.line().saturating_sub(1));
    (earlier_lines.map(str::len).sum::<usize>() + fault.column()).min(text.len())
}

fn write_sorted(value: &Json, layer: u8, out: &mut String) {
    match value {
        Json::Object(object) => {
            let mut entries: Vec<_> = object.iter().collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            out.push('{');
            for (index, (key, value)) in entries.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_string(key, layer, out);
                out.push(':');
                write_sorted(value, layer, out);
            }
            out.push('}');
        }
        Json::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write_sorted(item, layer, out);
            }
            out.push(']');
        }
        Json::String(text) => write_string(text, layer, out),
        // Python writes 1.0 where JavaScript writes 1.
        Json::Number(number) if number.is_f64() => {
            _ = write!(out, "{}", number.as_f64().unwrap_or_default())
        }
        other => _ = write!(out, "{other}"),
    }
}

fn write_string(text: &str, layer: u8, out: &mut String) {
    out.push_str(&serde_json::to_string(&canonical_at(text, layer + 1)).unwrap_or_default());
}
