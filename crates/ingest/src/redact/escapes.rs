//! Text with its backslash escapes undone, and the way back.
//!
//! A secret may be inside JSON, inside a string of more JSON, or in JSON that was cut short. So no
//! JSON is parsed: a run of backslashes and what it escapes are one character, at any depth, and
//! are replaced whole or not at all.

use std::borrow::Cow;

pub(super) struct Unescaped<'a> {
    written: &'a str,
    pub text: Cow<'a, str>,
    /// For the end of each escape: where it is in `text`, and in `written`.
    ends: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub(super) fn of(written: &'a str) -> Self {
        let mut text = String::new();
        let mut ends = Vec::new();
        let mut at = 0;
        while let Some(start) =
            memchr::memchr(b'\\', &written.as_bytes()[at..]).map(|offset| at + offset)
        {
            text.reserve(written.len() - at);
            text += &written[at..start];
            let rest = written[start..].trim_start_matches('\\');
            let (character, length) = escaped(rest);
            text.push(character);
            at = written.len() - rest.len() + length;
            ends.push((text.len(), at));
        }
        let text = if ends.is_empty() {
            Cow::Borrowed(written)
        } else {
            Cow::Owned(text + &written[at..])
        };
        Self {
            written,
            text,
            ends,
        }
    }

    /// The place in what was written of a place in `text`.
    pub(super) fn place(&self, at: usize) -> usize {
        let earlier = self.ends[..self.ends.partition_point(|(end, _)| *end <= at)].last();
        earlier.map_or(at, |(end, written_end)| written_end + at - end)
    }

    pub(super) fn quotes(&self) -> Quotes<'a> {
        Quotes {
            written: self.written,
            at: 0,
            depth: 0,
        }
    }
}

/// The character that follows backslashes, and how many bytes it takes there.
fn escaped(rest: &str) -> (char, usize) {
    let code_point = || {
        u32::from_str_radix(
            rest.get(1..5).filter(|digits| !digits.starts_with('+'))?,
            16,
        )
        .ok()
    };
    match rest.bytes().next() {
        Some(b'n') => ('\n', 1),
        Some(b'r') => ('\r', 1),
        Some(b't') => ('\t', 1),
        Some(b'b' | b'f') => (' ', 1),
        Some(itself @ (b'"' | b'\'' | b'/')) => (itself.into(), 1),
        Some(b'u') => code_point().map_or(('\\', 0), |code| {
            (
                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER),
                5,
            )
        }),
        _ => ('\\', 0),
    }
}

/// Follows how many JSON strings are open, from left to right.
pub(super) struct Quotes<'a> {
    written: &'a str,
    at: usize,
    depth: u32,
}

impl Quotes<'_> {
    /// How a quotation mark is written at this place, which must not be before the last one asked
    /// about.
    pub(super) fn mark_at(&mut self, place: usize) -> String {
        let bytes = self.written.as_bytes();
        for quote in
            memchr::memchr_iter(b'"', &bytes[self.at..place]).map(|offset| self.at + offset)
        {
            // Each layer of JSON doubles the backslashes and adds one.
            let layer = bytes[..quote]
                .iter()
                .rev()
                .take_while(|byte| **byte == b'\\')
                .count()
                .trailing_ones();
            self.depth = if layer == self.depth {
                layer + 1
            } else {
                layer.min(self.depth)
            };
        }
        self.at = place;
        "\\".repeat((1 << self.depth.min(6)) - 1) + "\""
    }
}
