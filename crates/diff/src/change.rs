//! One difference between two traces.

use serde::{Deserialize, Serialize};
use tellwhy_model::{BlockKind, Fingerprint, Source};
use utoipa::ToSchema;

use crate::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Template,
    Model,
    Sampling,
    Retriever,
    /// Of validation or another stage.
    Setting,
    /// A feature flag.
    Flag,
    /// What a retriever or a reranker returned.
    Hits,
    /// The chunks that the application says it put in the prompt.
    Context,
    Truncation,
    ToolSchema,
    Block,
    /// The application's own hash, which is compared where there is no text.
    PromptHash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Added,
    Removed,
    Moved,
    Edited,
    Changed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub kind: ChangeKind,
    pub action: Action,
    /// The setting, the tool, the document or the block's source.
    pub name: String,
    pub summary: String,
    pub before: Option<Item>,
    pub after: Option<Item>,
    /// For an edit, the words that stayed, went and came.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Words>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub similar: Option<crate::Similar>,
}

/// One side of a change: a setting's `value`, a list of `ids`, or a block.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<String>>,
    /// Its place in the prompt, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block_kind: Option<BlockKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Change {
    /// A value that is there on either side, or on both.
    pub(crate) fn of_values(
        kind: ChangeKind,
        name: &str,
        before: Option<String>,
        after: Option<String>,
    ) -> Self {
        let shown = |value: &Option<String>| value.clone().unwrap_or_else(|| "(none)".into());
        let action = match (&before, &after) {
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Changed,
        };
        let summary = format!("{name}: {} → {}", shown(&before), shown(&after));
        let [before, after] = [before, after].map(|value| {
            value.map(|value| Item {
                value: Some(value),
                ..Item::default()
            })
        });
        Self {
            kind,
            action,
            name: name.to_owned(),
            summary,
            before,
            after,
            words: Vec::new(),
            similar: None,
        }
    }
}
