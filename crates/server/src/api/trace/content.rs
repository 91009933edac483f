//! Messages and hits, with their text put back.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Block, BlockKind, Fingerprint, Hit, Pieces, Source};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MessageView {
    pub role: String,
    /// Its prose and tool results, as they were written. Tool calls, reasoning and media are only in `blocks`.
    pub text: String,
    pub blocks: Vec<BlockView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BlockView {
    pub kind: BlockKind,
    pub source: Source,
    pub hash: Fingerprint,
    /// Its share of the call's tokens, by length.
    pub tokens: Option<u64>,
    /// A tool's name, or the media type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk_index: Option<u64>,
    /// For a tool call its arguments, and for media its data or address.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HitView {
    pub doc_id: Option<String>,
    pub chunk_index: Option<u64>,
    pub score: Option<f64>,
    pub hash: Option<Fingerprint>,
    pub text: Option<String>,
}

impl MessageView {
    pub(super) fn list(blocks: &[Block], pieces: &Pieces) -> Vec<Self> {
        let messages = blocks
            .chunk_by(|a, b| a.message == b.message)
            .filter(|message| message[0].kind != BlockKind::ToolSchema);
        let view = |message: &[Block]| Self {
            role: message[0].role.clone(),
            text: prose(message, pieces),
            blocks: message
                .iter()
                .map(|block| BlockView::new(block, pieces))
                .collect(),
        };
        messages.map(view).collect()
    }
}

fn prose(message: &[Block], pieces: &Pieces) -> String {
    let mut text = String::new();
    for block in message.iter().filter(|block| {
        matches!(
            block.kind,
            BlockKind::Text | BlockKind::Label | BlockKind::ToolResult
        )
    }) {
        if !text.is_empty() {
            text += block.gap.and_then(|gap| pieces.get(gap)).unwrap_or("\n");
        }
        text += pieces.text(&block.text).unwrap_or_default();
    }
    text
}

impl BlockView {
    pub(super) fn new(block: &Block, pieces: &Pieces) -> Self {
        Self {
            kind: block.kind,
            source: block.source,
            hash: block.text.hash,
            tokens: block.tokens,
            name: block.name.clone(),
            tool_call_id: block
                .tool_call_id
                .and_then(|id| pieces.get(id))
                .map(str::to_owned),
            doc_id: block.doc_id.clone(),
            chunk_index: block.chunk_index,
            text: pieces.text(&block.text).map(str::to_owned),
        }
    }
}

impl HitView {
    pub(super) fn new(hit: &Hit, pieces: &Pieces) -> Self {
        Self {
            doc_id: hit.doc_id.clone(),
            chunk_index: hit.chunk_index,
            score: hit.score,
            hash: hit.content.map(|text| text.hash),
            text: hit
                .content
                .and_then(|text| pieces.text(&text))
                .map(str::to_owned),
        }
    }
}
