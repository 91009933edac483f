//! What a model answered, as prose and, if it is that, as JSON.

use crate::language::Stance;
use serde_json::Value as Json;
use tellwhy_model::{BlockKind, Span, json};

use crate::{Texts, written};

/// Fields of a JSON answer that list its sources.
const CITING: &[&str] = &["citation", "source", "reference", "doc_id", "document_id"];
/// Fields that make no claim.
const ASIDES: &[&str] = &[
    "confidence",
    "reasoning",
    "thought",
    "status",
    "type",
    "intent",
    "category",
    "language",
];

pub(super) struct Answer {
    pub text: String,
    pub json: Option<Json>,
    /// The text, or for JSON the strings that say something.
    pub prose: String,
    /// What JSON lists as its sources.
    pub listed: Vec<String>,
    pub stance: Stance,
}

impl Answer {
    pub(super) fn all(span: &Span, texts: Texts) -> Vec<Self> {
        let messages = span.output.chunk_by(|a, b| a.message == b.message);
        let prose = messages.map(|message| {
            written(
                message.iter().filter(|block| block.kind == BlockKind::Text),
                texts,
            )
        });
        prose
            .filter(|text| !text.is_empty())
            .map(Self::new)
            .collect()
    }

    fn new(text: String) -> Self {
        let mut answer = Self {
            json: None,
            prose: String::new(),
            listed: Vec::new(),
            stance: Stance::default(),
            text,
        };
        let json = Some(&answer.text)
            .filter(|text| json::looks_structured(text))
            .and_then(|text| serde_json::from_str(text).ok());
        match &json {
            Some(json) => answer.gather(json, false),
            None => answer.prose.clone_from(&answer.text),
        }
        Self {
            json,
            stance: Stance::of(&answer.prose),
            ..answer
        }
    }

    fn gather(&mut self, value: &Json, is_citation: bool) {
        match value {
            Json::Array(items) => items.iter().for_each(|item| self.gather(item, is_citation)),
            Json::Object(fields) if is_citation => {
                let id = ["doc_id", "document_id", "id", "source", "index"]
                    .iter()
                    .find_map(|name| fields.get(*name));
                id.into_iter().for_each(|id| self.gather(id, true));
            }
            Json::Object(fields) => {
                for (name, value) in fields
                    .iter()
                    .map(|(name, value)| (name.to_lowercase(), value))
                {
                    if !ASIDES.contains(&name.as_str()) {
                        self.gather(value, CITING.iter().any(|word| name.starts_with(word)));
                    }
                }
            }
            Json::String(_) | Json::Number(_) if is_citation => {
                self.listed.push(json::into_text(value.clone()))
            }
            Json::String(text) => self.prose.extend([text, "\n"]),
            _ => {}
        }
    }
}
