//! What is wrong with a span as it was sent, whatever its dialect. The words hold none of its
//! values.

use tellwhy_model::SpanRecord;

/// Below this, equal lengths are common by chance.
const LEAST_LIMIT: usize = 100;

pub(crate) fn of(record: &SpanRecord) -> Vec<String> {
    let mut problems = Vec::new();
    if record.start == 0 {
        problems.push("it has no start time".to_owned());
    } else if record.end < record.start {
        problems.push("it ends before it starts".to_owned());
    }
    if record
        .attributes
        .get(SpanRecord::MALFORMED_PARENT)
        .is_some()
    {
        problems.push(
            "its parent id is not 8 bytes (16 hex digits), so it stands at the top".to_owned(),
        );
    }
    if record.dropped_attributes > 0 {
        problems.push(format!(
            "the SDK dropped {} attributes; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
            record.dropped_attributes
        ));
    }
    if record.dropped_events > 0 {
        problems.push(format!(
            "the SDK dropped {} events; raise OTEL_SPAN_EVENT_COUNT_LIMIT",
            record.dropped_events
        ));
    }
    let strings: Vec<_> = record
        .attributes
        .iter()
        .filter_map(|(key, value)| Some((key, value.as_str()?)))
        .collect();
    let limit = apparent_limit(&strings);
    let cut = strings.iter().filter(|(_, text)| {
        is_open_json(text)
            || limit.is_some_and(|limit| text.len() >= limit && text.chars().count() == limit)
    });
    problems.extend(cut.map(|(key, _)| cut_short(key)));
    problems
}

pub(crate) fn cut_short(key: &str) -> String {
    format!("`{key}` was cut short; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT")
}

/// A regular expression for the problems that mean that some of a call's prompt may be missing.
pub const CUT_PROMPT: &str =
    "^`[^`]*(input|prompt|system|request)[^`]*` was cut short|^the SDK dropped";

/// Prose may begin with an object, so this is only for text in which none has ended.
fn is_open_json(text: &str) -> bool {
    (text.starts_with("{\"") || text.starts_with("[{\""))
        && !text.trim_end().ends_with(['}', ']'])
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof())
}

/// The longest length, if it is a round number and two different values have it.
fn apparent_limit(strings: &[(&str, &str)]) -> Option<usize> {
    let long: Vec<_> = strings
        .iter()
        .filter(|(_, text)| text.len() >= LEAST_LIMIT)
        .map(|(_, text)| (text.chars().count(), text))
        .collect();
    let (limit, longest) = long.iter().max()?;
    let is_round = limit % 100 == 0 || limit % 128 == 0 || (limit + 1).is_power_of_two();
    (is_round
        && long
            .iter()
            .any(|(length, text)| length == limit && text != longest))
    .then_some(*limit)
}
