//! Replaces the secrets in one string. If it was JSON, it still is.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Redactor;
use super::detectors::{IDENTIFIERS, IP, regex};
use super::escapes::Unescaped;

type Replacement = (Range<usize>, String);

/// `None` if there is nothing to replace.
pub(super) fn redact(
    redactor: &Redactor,
    written: &str,
    may_hold_addresses: bool,
) -> Option<String> {
    if written.is_empty() {
        return None;
    }
    let unescaped = Unescaped::of(written);
    let text = unescaped.text.as_ref();
    let found = redactor
        .detectors
        .find(text)
        .into_iter()
        .filter(|(_, kind)| may_hold_addresses || *kind != IP);
    let mut replacements: Vec<Replacement> = found
        .map(|(range, kind)| (range, format!("[{kind}]")))
        .collect();
    if replacements.is_empty() {
        return None;
    }
    replacements.sort_by_key(|(range, _)| range.start);
    replacements.splice(..0, pseudonyms(redactor, text, &replacements));
    // The sort is stable: of two that begin together, the more particular comes first.
    replacements.sort_by_key(|(range, _)| range.start);

    let mut redacted = String::with_capacity(written.len());
    let mut quotes = unescaped.quotes();
    let mut done = 0;
    let is_json = tellwhy_model::json::looks_structured(text);
    for (range, placeholder) in replacements {
        if range.start < done {
            // What is left of a secret that overlaps the last one goes with it, unless that was
            // part of a URL.
            done = if text[done..].starts_with('@') {
                done
            } else {
                done.max(range.end)
            };
            continue;
        }
        let number =
            json_number_around(text, &range, is_json).filter(|number| number.start >= done);
        let range = number.clone().unwrap_or(range);
        let start = unescaped.place(range.start);
        let quote = if number.is_some() {
            quotes.mark_at(start)
        } else {
            String::new()
        };
        redacted.extend([
            &written[unescaped.place(done)..start],
            &quote,
            &placeholder,
            &quote,
        ]);
        done = range.end;
    }
    Some(redacted + &written[unescaped.place(done)..])
}

/// Libraries pass on ids as fields of JSON. One that holds a secret is replaced whole, as an
/// attribute would be.
fn pseudonyms(redactor: &Redactor, text: &str, secrets: &[Replacement]) -> Vec<Replacement> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(
            r#"["'](?i-u:{IDENTIFIERS})["']: *(?:"([^"]+)"|'([^'"]+)')"#
        ))
    });
    let ids = FIELD
        .captures_iter(text)
        .filter_map(|groups| groups.get(1).or(groups.get(2)));
    let has_secret = |id: &regex::Match| {
        secrets
            .get(secrets.partition_point(|(range, _)| range.start < id.start()))
            .is_some_and(|(range, _)| range.start < id.end())
    };
    ids.filter(has_secret)
        .map(|id| (id.range(), redactor.hasher.pseudonym(id.as_str().trim())))
        .collect()
}

/// The whole number that the range is in, if that stands as a value of JSON does. Its placeholder
/// needs quotation marks.
fn json_number_around(text: &str, range: &Range<usize>, is_json: bool) -> Option<Range<usize>> {
    const LONGEST: usize = 40;
    let in_number = |byte: &u8| byte.is_ascii_digit() || b".-+eE".contains(byte);
    let bytes = text.as_bytes();
    let start = range.start
        - bytes[..range.start]
            .iter()
            .rev()
            .take(LONGEST)
            .take_while(|byte| in_number(byte))
            .count();
    let end = range.end
        + bytes[range.end..]
            .iter()
            .take(LONGEST)
            .take_while(|byte| in_number(byte))
            .count();
    let before = text[..start].trim_end();
    let after = text[end..].trim_start();
    let is_field = before
        .strip_suffix(':')
        .is_some_and(|key| key.trim_end().ends_with('"'));
    let is_item = before.ends_with('[') || (before.ends_with(',') && is_json);
    ((is_field || is_item)
        && after.starts_with([',', '}', ']'])
        && text[start..end].parse::<f64>().is_ok())
    .then_some(start..end)
}
