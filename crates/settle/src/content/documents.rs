//! Retrieved documents.

use serde_json::Value as Json;

use super::{field, items, named, number, opened, text, whole};

const ID: &[&str] = &["id", "doc_id", "document_id", "id_", "node_id", "_id"];
const CHUNK_INDEX: &[&str] = &["chunk_index", "chunk", "chunkIndex", "chunk_number"];
const CONTENT: &[&str] = &[
    "content",
    "text",
    "page_content",
    "pageContent",
    "document",
    "chunk_text",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub id: Option<String>,
    pub chunk_index: Option<u64>,
    pub score: Option<f64>,
    pub content: Option<String>,
}

impl Document {
    pub(crate) fn list(documents: &Json) -> Vec<Self> {
        items(documents).iter().filter_map(Self::read).collect()
    }

    pub(crate) fn read(item: &Json) -> Option<Self> {
        let item = opened(item);
        if let Some(content) = item.as_str() {
            return Some(Self {
                content: Some(content.to_owned()),
                ..Self::default()
            });
        }
        // OpenInference, LangChain and LlamaIndex each wrap a document in one more object.
        let document = field(&item, &["document", "kwargs", "node"])
            .filter(|inner| inner.is_object())
            .unwrap_or(&item);
        let metadata = field(document, &["metadata"])
            .map(opened)
            .unwrap_or_default();
        let metadata = metadata
            .as_str()
            .and_then(super::parse_repr)
            .map_or(metadata, std::borrow::Cow::Owned);
        let read = Self {
            id: named(document, ID)
                .or_else(|| named(&metadata, ID))
                .or_else(|| named(&metadata, &["source"]))
                .map(without_signature),
            chunk_index: whole(document, CHUNK_INDEX).or_else(|| whole(&metadata, CHUNK_INDEX)),
            score: [document, &item].into_iter().find_map(|object| {
                number(field(object, &["score", "relevance_score", "distance"])?)
            }),
            content: field(document, CONTENT)
                .or_else(|| field(&metadata, CONTENT))
                .map(prose),
        };
        (read.id.is_some() || read.content.is_some()).then_some(read)
    }
}

/// A signed URL is new each time, and is still the same document.
fn without_signature(id: String) -> String {
    match id.split_once('?') {
        Some((address, query)) if query.contains("=[TOKEN]") => address.to_owned(),
        _ => id,
    }
}

/// Genkit has a document's content as a list of parts.
fn prose(content: &Json) -> String {
    let parts: Option<Vec<_>> = content
        .as_array()
        .and_then(|parts| parts.iter().map(|part| part["text"].as_str()).collect());
    parts.map_or_else(|| text(content), |parts| parts.join("\n"))
}
