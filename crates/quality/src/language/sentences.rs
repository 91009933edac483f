//! Splits a text into sentences and list items.

/// Words whose full stop does not end a sentence.
const ABBREVIATIONS: &[&str] = &[
    "mr", "mrs", "dr", "prof", "st", "mt", "sra", "mme", "vs", "cf", "approx", "incl", "ca", "bzw",
    "ggf",
];
/// Words whose full stop ends a sentence only if a capital follows.
const MAY_END: &[&str] = &[
    "etc", "inc", "ltd", "co", "corp", "jr", "sr", "al", "dept", "fig", "vol", "nr", "p", "pp",
    "sec", "min", "max", "jan", "feb", "aug", "sep", "sept", "oct", "nov", "dec", "a.m", "p.m",
    "usw",
];
/// In bytes, with the brackets. Anything longer is prose.
const LONGEST_CITATION: usize = 100;

/// The trimmed sentences and list items of a text, without their bullets. None spans a line break.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .flat_map(|line| {
            let mut rest = without_bullet(line.trim());
            std::iter::from_fn(move || {
                let (sentence, after) = rest.split_at(sentence_length(rest));
                rest = after;
                (!sentence.is_empty()).then(|| sentence.trim())
            })
        })
        .filter(|sentence| sentence.chars().any(char::is_alphanumeric))
}

/// What follows the citation mark, such as `[1]` or `[doc-2]`, if the text starts with one.
pub(super) fn after_citation(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(['[', '【'])?;
    // Quotation marks and braces give away a JSON list, and a parenthesis after it a Markdown link.
    let end = inside[..inside.floor_char_boundary(LONGEST_CITATION)]
        .find([']', '】', '[', '【', '"', '{'])?;
    inside[end..]
        .strip_prefix([']', '】'])
        .filter(|after| !after.starts_with('('))
}

fn without_bullet(line: &str) -> &str {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_bullet = match line.len() - after_digits.len() {
        0 => Some(line.trim_start_matches(['-', '*', '+', '•', '#', '>'])),
        1 | 2 => after_digits.strip_prefix(['.', ')']),
        _ => None,
    };
    after_bullet
        .filter(|item| item.starts_with(char::is_whitespace))
        .unwrap_or(line)
}

/// The length in bytes of the line's first sentence.
fn sentence_length(line: &str) -> usize {
    let mut rest = line;
    while let Some(at) = rest.find(is_stop) {
        let (before, from_stop) = line.split_at(line.len() - rest.len() + at);
        let after_stop =
            from_stop.trim_start_matches(|c| is_stop(c) || "\"')*”’»」』）".contains(c));
        rest = after_stop;
        while let Some(after) = after_citation(rest.trim_start()) {
            rest = after;
        }
        let is_cited = rest.len() < after_stop.len();
        // A full stop with no space after it is inside a number, a file name or a URL.
        let is_spaced = rest.starts_with(char::is_whitespace);
        let is_abbreviation =
            from_stop.starts_with('.') && ends_in_abbreviation(before, rest.trim_start());
        if from_stop.starts_with(is_unspaced_stop) || is_cited || (is_spaced && !is_abbreviation) {
            // A mark may stand between two stops, as in "etc. [1]."
            return line.len() - rest.trim_start_matches(is_stop).len();
        }
    }
    line.len()
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '؟' | '।') || is_unspaced_stop(c)
}

fn is_unspaced_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？')
}

fn ends_in_abbreviation(before: &str, next: &str) -> bool {
    // No abbreviation is longer, and looking further back from every stop would not be linear.
    let tail = &before[before.floor_char_boundary(before.len().saturating_sub(12))..];
    let word = tail
        .rsplit(|c: char| !c.is_alphanumeric() && c != '.' && c != '\'')
        .next()
        .unwrap_or(tail);
    let is_in = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    if is_in(MAY_END) {
        return !next.starts_with(char::is_uppercase);
    }
    let is_initial = word.len() == 1 && word != "I" && word.starts_with(char::is_uppercase);
    let is_dotted = word.contains('.')
        && word
            .split('.')
            .all(|part| matches!(part.len(), 1 | 2) && part.chars().all(char::is_alphabetic));
    let is_numbering = word == "No" && next.starts_with(char::is_numeric);
    is_initial || is_dotted || is_numbering || word == "Ms" || is_in(ABBREVIATIONS)
}
