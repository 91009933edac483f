//! A request to a model, in no provider's shape.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::BlockKind;

/// Our names for the parameters that some API takes. `tool_choice` is `auto`, `none`, `required` or `{"name": …}`.
#[rustfmt::skip]
pub const PARAMETERS: &[&str] = &[
    "temperature", "top_p", "top_k", "min_p", "max_tokens", "frequency_penalty", "presence_penalty", "repetition_penalty",
    "repeat_penalty", "logit_bias", "seed", "stop", "reasoning_effort", "reasoning_summary", "thinking", "thinking_budget",
    "include_thoughts", "verbosity", "tool_choice", "parallel_tool_calls",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Request {
    pub model: String,
    pub messages: Vec<Message>,
    /// Only functions. A tool that the provider would run itself has no place here, so none is ever executed.
    pub tools: Vec<Tool>,
    pub format: Option<Format>,
    /// By the names in [`PARAMETERS`].
    pub parameters: BTreeMap<String, Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    Developer,
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub role: Role,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Part {
    Text(String),
    Media(Media),
    ToolCall(ToolCall),
    ToolResult { id: String, content: String },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Media {
    /// An image, audio or a file.
    pub kind: BlockKind,
    pub media_type: String,
    /// Base64, or else an address.
    pub data: String,
    pub is_inline: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON, as the model wrote it.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: Option<String>,
    /// A JSON Schema.
    pub parameters: Json,
    pub strict: Option<bool>,
}

/// What the answer must be.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Format {
    Json,
    Schema {
        name: String,
        schema: Json,
        strict: Option<bool>,
    },
}

impl Role {
    pub fn instructs(self) -> bool {
        matches!(self, Self::System | Self::Developer)
    }
}

impl Message {
    pub fn text(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            parts: vec![Part::Text(text.into())],
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

impl Media {
    pub fn url(&self) -> String {
        match self.is_inline {
            true => format!("data:{};base64,{}", self.media_type, self.data),
            false => self.data.clone(),
        }
    }
}

impl ToolCall {
    /// An empty object where the model wrote none.
    pub fn parsed_arguments(&self) -> Json {
        tellwhy_model::json::parse(&self.arguments)
            .filter(Json::is_object)
            .unwrap_or_else(|| serde_json::json!({}))
    }
}

impl Request {
    /// A rough count, for an estimate of the cost.
    pub fn input_tokens(&self) -> u64 {
        const BYTES_OF_MEDIA: usize = 3000;
        let parts = self.messages.iter().flat_map(|message| &message.parts);
        let of_parts = parts.map(|part| match part {
            Part::Text(text) | Part::ToolResult { content: text, .. } => text.len(),
            Part::ToolCall(call) => call.arguments.len(),
            Part::Media(_) => BYTES_OF_MEDIA,
        });
        let of_tools = self.tools.iter().map(|tool| {
            tool.parameters.to_string().len() + tool.description.as_ref().map_or(0, String::len)
        });
        of_parts.chain(of_tools).sum::<usize>() as u64 / 4
    }
}
