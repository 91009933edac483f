//! Users' text stays text: in a terminal, a spreadsheet and Markdown.

use std::borrow::Cow;

/// Control characters, and those that reorder a line.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, needs_it: fn(char) -> bool, escape: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(needs_it) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|character| {
        if needs_it(character) {
            shown += &escape(character)
        } else {
            shown.push(character)
        }
    });
    Cow::Owned(shown)
}

fn spelt(character: char) -> String {
    match character {
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        ..='\u{ff}' => format!("\\x{:02x}", u32::from(character)),
        _ => character.escape_unicode().to_string(),
    }
}

/// One line in which what a terminal would obey is spelt out, as `\x1b`.
pub fn harmless(text: &str) -> Cow<'_, str> {
    escaped(text, is_active, spelt)
}

/// JSON already escapes the characters below a space.
pub fn harmless_json(json: &str) -> Cow<'_, str> {
    escaped(
        json,
        |character| character > ' ' && is_active(character),
        |character| format!("\\u{:04x}", u32::from(character)),
    )
}

/// A cell that no spreadsheet takes for a formula.
pub fn csv_cell(text: &str) -> String {
    let is_number = text
        .strip_prefix('-')
        .is_some_and(|digits| digits.parse::<f64>().is_ok_and(f64::is_finite));
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || (text
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
            && !is_number);
    let text = escaped(
        text,
        |character| is_active(character) && !matches!(character, '\n' | '\t'),
        spelt,
    );
    if is_formula {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

/// One line that makes no markup, link, formula or mention.
pub fn markdown(text: &str) -> String {
    let text = escaped(
        &harmless(text),
        |character| "\\`*_[]<>|~#$&!".contains(character),
        |character| format!("\\{character}"),
    )
    .into_owned();
    text.replace('@', "@\u{200b}")
        .replace("://", ":\u{200b}//")
        .replace("www.", "www\u{200b}.")
}

/// On one line, and at most `limit` characters long.
pub fn brief(text: &str, limit: usize) -> String {
    let words = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut kept: Vec<char> = words.take(limit + 1).collect();
    if kept.len() > limit {
        kept.truncate(limit.saturating_sub(1));
        kept.push('…');
    }
    kept.into_iter().collect()
}
