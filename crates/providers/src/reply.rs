//! A model's reply, whichever API gave it.

use serde::{Deserialize, Serialize};
use tellwhy_model::Usage;

use crate::{Message, Part, Role, ToolCall};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// Without its reasoning.
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    /// In the provider's own word.
    pub finish_reason: Option<String>,
    pub usage: Option<Usage>,
}

impl Reply {
    /// Whether it stopped at the token limit.
    pub fn is_cut_off(&self) -> bool {
        let reason = self.finish_reason.as_deref().unwrap_or_default();
        [
            "length",
            "max_tokens",
            "max_output_tokens",
            "model_context_window_exceeded",
        ]
        .iter()
        .any(|limit| reason.eq_ignore_ascii_case(limit))
    }

    /// As a turn of the conversation.
    pub fn to_message(&self) -> Message {
        let text = Some(self.text.clone()).filter(|text| !text.is_empty());
        let calls = self.tool_calls.iter().cloned().map(Part::ToolCall);
        Message {
            role: Role::Assistant,
            parts: text.map(Part::Text).into_iter().chain(calls).collect(),
        }
    }
}
