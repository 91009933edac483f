//! One prompt's text within another's: `@@@langfusePrompt:name=NAME|label=LABEL@@@`, or `version=N` in place of the label.

use std::ops::Range;

const BEGINNING: &str = "@@@langfusePrompt:";

pub struct Reference<'a> {
    pub place: Range<usize>,
    pub name: &'a str,
    /// A version's number, or a label.
    pub which: &'a str,
}

impl<'a> Reference<'a> {
    pub fn first_in(text: &'a str) -> Option<Self> {
        let start = text.find(BEGINNING)?;
        let (fields, _) = text[start + BEGINNING.len()..].split_once("@@@")?;
        let field = |name| fields.split('|').find_map(|field| field.strip_prefix(name));
        Some(Self {
            place: start..start + BEGINNING.len() + fields.len() + 3,
            name: field("name=")?,
            which: field("version=").or_else(|| field("label="))?,
        })
    }
}
