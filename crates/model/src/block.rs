//! A prompt is a list of blocks: references to text, with where the text came from.

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;
use crate::{Fingerprint, is_default};

/// A place in a trace's [`Pieces`].
pub type PieceId = u32;

/// All the text of one trace, each piece once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pieces(pub Vec<String>);

impl Pieces {
    pub fn get(&self, piece: PieceId) -> Option<&str> {
        self.0.get(piece as usize).map(String::as_str)
    }

    pub fn text(&self, text: &Text) -> Option<&str> {
        self.get(text.piece)
    }
}

/// What a search makes of a piece. The later ones rank higher.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Searchable {
    #[default]
    No,
    /// History, instructions or a document.
    Context,
    /// See [`crate::Trace::new_text`].
    New,
}

/// A reference to text. The hash is of the canonical form, and is still there when the text is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub hash: Fingerprint,
    pub piece: PieceId,
}

named_enum! {
    #[derive(Default)]
    BlockKind {
        #[default]
        Text = "text",
        /// What stands before a document on its line, such as `[1]`.
        Label = "label",
        Reasoning = "reasoning",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
        ToolSchema = "tool_schema",
        Image = "image",
        Audio = "audio",
        File = "file",
    }
}

impl BlockKind {
    pub fn is_media(self) -> bool {
        matches!(self, Self::Image | Self::Audio | Self::File)
    }
}

named_enum! {
    /// Why a block is there.
    #[derive(Default)]
    Source {
        /// The system prompt, and other instructions from the developer.
        System = "system",
        ToolSchema = "tool_schema",
        /// A document that a retriever returned.
        Retrieved = "retrieved",
        /// Earlier turns, and the model's own earlier steps.
        History = "history",
        /// What a tool returned, and what a paid tool cost.
        Tool = "tool",
        /// The latest turn of the user.
        User = "user",
        Answer = "answer",
        /// Tokens of a call whose messages were not recorded.
        #[default]
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub text: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: BlockKind,
    pub role: String,
    pub source: Source,
    /// The number of its message, from 0.
    pub message: u32,
    /// The hash of the whole message, on its first block if it has several. It is the same wherever
    /// the blank lines are.
    #[serde(skip_serializing_if = "is_default")]
    pub message_hash: Option<Fingerprint>,
    /// The whitespace between the previous block and this one.
    #[serde(skip_serializing_if = "is_default")]
    pub gap: Option<PieceId>,
    /// Its weight when a call's tokens are divided: the bytes of its text.
    pub length: u64,
    /// Its share of the call's tokens.
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Option<u64>,
    /// A tool's name, or the media type.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tool_call_id: Option<PieceId>,
    #[serde(skip_serializing_if = "is_default")]
    pub doc_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub chunk_index: Option<u64>,
}
