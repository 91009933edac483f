//! Text in which only `{{name}}` means something, as other tools keep their prompts, to and from our templates.

use crate::template;

const BRACE: &str = r#"{{"{"}}"#;

/// The `{{name}}` that the text begins with.
fn variable(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("{{")?;
    let length =
        inside.find(|letter: char| !letter.is_ascii_alphanumeric() && !" _.".contains(letter))?;
    let whole = text
        .get(..length + 4)
        .filter(|whole| whole.ends_with("}}"))?;
    let name = inside[..length].trim();
    (!name.contains(' ') && template::check(whole).is_ok_and(|read| read.len() == 1))
        .then_some(whole)
}

/// [`to_plain`] gives the same text back.
pub fn from_plain(mut text: &str) -> String {
    let mut written = String::new();
    while let Some(brace) = text.find('{') {
        written += &text[..brace];
        text = &text[brace..];
        let found = variable(text);
        written += found.unwrap_or(if text[1..].starts_with(['{', '%', '#']) {
            BRACE
        } else {
            "{"
        });
        text = &text[found.map_or(1, str::len)..];
    }
    written + text
}

/// `None` if it has a condition, a loop or a filter.
pub fn to_plain(template: &str) -> Option<String> {
    let is_plain = |text: &str| {
        let mut tags = text
            .match_indices('{')
            .map(|(at, _)| &text[at..])
            .filter(|rest| rest[1..].starts_with(['{', '%', '#']));
        tags.all(|tag| variable(tag).is_some())
    };
    template
        .split(BRACE)
        .all(is_plain)
        .then(|| template.replace(BRACE, "{"))
}
