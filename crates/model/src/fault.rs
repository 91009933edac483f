//! Parsers word their errors for programmers. These say the same to someone who wrote a file or a
//! request.

use std::fmt::Display;
use std::ops::Range;

use crate::did_you_mean;

/// One of serde's errors, in plain words. Any other stays as it is.
pub fn plain_fault(fault: impl Display) -> String {
    let fault = fault.to_string();
    let fault = fault
        .rsplit_once(" at line ")
        .map_or(&*fault, |(fault, _)| fault);
    let Some((at, kind)) = KINDS
        .iter()
        .find_map(|kind| Some((fault.find(kind)?, *kind)))
    else {
        return fault.to_owned();
    };
    let (place, rest) = (&fault[..at], &fault[at + kind.len()..]);
    let (given, expected) = rest.rsplit_once(", expected ").unwrap_or((rest, ""));
    let choices: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let advice = || did_you_mean(given.trim_matches('`'), &choices);
    let words = match kind {
        "missing field " => format!("{given} is missing"),
        "duplicate field " => format!("{given} is given twice"),
        "unknown field " => format!("there is no {given}; {}", advice()),
        "unknown variant " => format!("{given} is not a choice; {}", advice()),
        _ => format!("it needs {}, not {}", wanted(expected), value(given)),
    };
    format!("{place}{words}")
}

const KINDS: [&str; 6] = [
    "invalid type: ",
    "invalid value: ",
    "missing field ",
    "duplicate field ",
    "unknown field ",
    "unknown variant ",
];

fn wanted(expected: &str) -> &str {
    match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number from 0 up",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "string" => "text in quotation marks",
        "a sequence" | "a set" => "a list",
        "string or map" | "variant identifier" => "the name of a choice",
        _ if expected == "a map" || expected.starts_with("struct ") => "names with their values",
        _ if expected.starts_with("enum ") => "the name of a choice",
        _ => expected,
    }
}

fn value(given: &str) -> &str {
    let typed = ["string ", "integer ", "floating point ", "boolean "];
    match given {
        "sequence" => "a list",
        "map" => "names with their values",
        "unit value" => "null",
        _ => typed
            .iter()
            .find_map(|kind| given.strip_prefix(kind))
            .unwrap_or(given),
    }
}

/// An error in a TOML file, with the line that it is on. `place` and `message` are the parser's.
pub fn toml_fault(text: &str, place: Option<Range<usize>>, message: &str) -> String {
    let plain = plain_fault(message);
    let is_syntax = plain == message
        && [
            "expected",
            "invalid",
            "unclosed",
            "unexpected",
            "missing",
            "must be quoted",
            "no value",
        ]
        .iter()
        .any(|word| message.contains(word));
    let words = match is_syntax {
        true => {
            "write it as `name = value` or `[section]`, with text in quotation marks and a point before a fraction"
        }
        false => &plain,
    };
    match place.and_then(|place| text.get(..place.start)) {
        Some(before) => format!("line {}: {words}", before.matches('\n').count() + 1),
        None => words.to_owned(),
    }
}
