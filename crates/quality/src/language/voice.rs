//! What an answer says in its own voice, in one spelling, and the patterns that are matched against
//! that.

use regex::Regex;

/// The answer in lower case, with straight apostrophes, and without emphasis, quotations and code.
pub(super) fn own_words(answer: &str) -> String {
    // In JSON the quotation marks hold what the model itself says.
    let is_json = ["{", "[{", "[\"", "[\n", "```json"]
        .iter()
        .any(|start| answer.trim_start().starts_with(start));
    let mut own = String::with_capacity(answer.len() + 1);
    let mut in_code = false;
    for line in answer.lines().map(str::trim) {
        if line.starts_with("```") {
            in_code = !in_code && !is_json;
        } else if !in_code && !line.is_empty() && !line.starts_with('>') {
            push_line(&mut own, line, !is_json);
            own.push('\n');
        }
    }
    own
}

/// A quotation is dropped only once it closes, so a stray mark hides nothing.
fn push_line(own: &mut String, line: &str, drop_quotations: bool) {
    let mut quotation: Option<(usize, char)> = None;
    let mut in_word = false;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if c.is_ascii_alphanumeric() || c == ' ' {
            own.push(c.to_ascii_lowercase());
            in_word = c != ' ';
            continue;
        }
        let c = if matches!(c, '’' | '‘' | 'ʼ') {
            '\''
        } else {
            c
        };
        let is_apostrophe = c == '\'' && chars.peek().is_some_and(|next| next.is_alphabetic());
        match quotation {
            Some((start, closer)) if c == closer && !is_apostrophe => {
                own.truncate(start);
                quotation = None;
            }
            None if drop_quotations && !in_word => {
                quotation = closer_of(c).map(|closer| (own.len(), closer))
            }
            _ => {}
        }
        if c != '*' {
            own.extend(c.to_lowercase());
        }
        // Chinese and Japanese put no space before a quotation.
        in_word = c.is_lowercase() || c.is_uppercase();
    }
}

fn closer_of(mark: char) -> Option<char> {
    match mark {
        '"' | '\'' | '`' => Some(mark),
        '“' => Some('”'),
        '„' => Some('“'),
        '«' => Some('»'),
        '「' => Some('」'),
        '『' => Some('』'),
        _ => None,
    }
}

/// One pattern that matches any of the phrases. A phrase may go on over several lines.
pub(super) fn any_of(phrases: &[&str]) -> Regex {
    let phrases: Vec<String> = phrases
        .iter()
        .map(|phrase| phrase.lines().map(str::trim_start).collect())
        .collect();
    // A Unicode word boundary would take the search off its fast path at the first accent.
    Regex::new(&phrases.join("|").replace(r"\b", r"(?-u:\b)"))
        .expect("the built-in patterns are valid")
}
