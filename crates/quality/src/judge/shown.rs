//! A section of the judge's record: JSON whose text is filled in later. As JSON, nobody's words can pass for another
//! speaker's, or for a tool's result.

use serde_json::Value as Json;
use tellwhy_model::{Block, Pieces, Text};

#[derive(Clone)]
pub(super) enum Shown {
    /// Paragraphs, each with its length.
    Text(Vec<(Text, u64)>),
    /// What needs no filling in.
    Given(Json),
    List(Vec<Shown>),
    Fields(Vec<(&'static str, Shown)>),
}

impl Shown {
    pub(super) fn of<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Self {
        let texts = blocks.into_iter().filter(|block| !block.kind.is_media());
        Self::Text(texts.map(|block| (block.text, block.length)).collect())
    }

    pub(super) fn word(word: &str) -> Self {
        Self::Given(word.into())
    }

    /// Without those that are empty.
    pub(super) fn fields(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Fields(
            fields
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Text(paragraphs) => paragraphs.is_empty(),
            Self::Given(json) => json.is_null() || json == "",
            Self::List(items) => items.is_empty(),
            Self::Fields(fields) => fields.is_empty(),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Text(paragraphs) => paragraphs.iter().map(|(_, length)| length).sum(),
            Self::Given(json) => json.to_string().len() as u64,
            Self::List(items) => items.iter().map(Self::bytes).sum(),
            Self::Fields(fields) => fields
                .iter()
                .map(|(name, value)| name.len() as u64 + value.bytes())
                .sum(),
        }
    }

    /// Whole, since an answer cannot be held against evidence that was left out.
    pub(super) fn filled(&self, pieces: &Pieces) -> Json {
        match self {
            Self::Text(paragraphs) => {
                let texts: Vec<_> = paragraphs
                    .iter()
                    .filter_map(|(text, _)| pieces.text(text))
                    .collect();
                texts.join("\n").into()
            }
            Self::Given(json) => json.clone(),
            Self::List(items) => items.iter().map(|item| item.filled(pieces)).collect(),
            Self::Fields(fields) => fields
                .iter()
                .map(|(name, value)| (*name, value.filled(pieces)))
                .collect(),
        }
    }
}
