//! The parts of a message: text, reasoning, tool calls and results, media. And tool schemas.

use serde_json::Value as Json;
use tellwhy_model::BlockKind;

use super::{field, items, named, opened, text};

const CALL_ID: &[&str] = &[
    "tool_call_id",
    "toolCallId",
    "tool_use_id",
    "call_id",
    "toolUseId",
    "ref",
    "id",
];
const TOOL_NAME: &[&str] = &["name", "toolName", "tool_name"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub kind: BlockKind,
    /// For a tool call its arguments, and for media its data or address.
    pub text: String,
    /// A tool's name, or the media type.
    pub name: Option<String>,
    pub tool_call_id: Option<String>,
}

impl Part {
    pub(crate) fn of(kind: BlockKind, text: String) -> Self {
        Self {
            kind,
            text,
            ..Self::default()
        }
    }

    /// A message's content: a string, a part or a list of parts.
    pub(crate) fn list(content: &Json) -> Vec<Self> {
        // OpenLLMetry writes a list of parts as a string.
        let is_typed = |list: &Json| {
            list.as_array()
                .is_some_and(|parts| !parts.is_empty() && parts.iter().all(is_known_part))
        };
        let inner = content
            .as_str()
            .filter(|text| text.starts_with("[{"))
            .map(|_| opened(content))
            .filter(|list| is_typed(list));
        items(inner.as_deref().unwrap_or(content))
            .iter()
            .flat_map(Self::read)
            .collect()
    }

    fn read(part: &Json) -> Vec<Self> {
        let part = field(part, &["message_content"]).unwrap_or(part);
        if !part.is_object() {
            return items(part)
                .iter()
                .map(|item| Self::of(BlockKind::Text, text(item)))
                .collect();
        }
        if let Some(call) = field(
            part,
            &["function_call", "functionCall", "toolUse", "toolRequest"],
        ) {
            return vec![Self::tool_call(call)];
        }
        if let Some(result) = field(
            part,
            &[
                "function_response",
                "functionResponse",
                "toolResult",
                "toolResponse",
            ],
        ) {
            return Self::tool_result(result);
        }
        // Bedrock's and Genkit's reasoning has no type.
        let thought = part
            .pointer("/reasoningContent/reasoningText/text")
            .or(part.get("reasoning"));
        if let Some(thought) =
            thought.filter(|thought| thought.is_string() && part.get("type").is_none())
        {
            return vec![Self::of(BlockKind::Reasoning, text(thought))];
        }
        let prose = |kind| {
            field(
                part,
                &["text", "content", "thinking", "refusal", "reasoning"],
            )
            .map(|prose| Self::of(kind, text(prose)))
        };
        let kind = type_of(part);
        match kind.as_str() {
            // OpenLIT puts a list of parts where the text should be.
            "text"
                if part["content"]
                    .as_array()
                    .is_some_and(|inner| inner.iter().all(is_known_part)) =>
            {
                Self::list(&part["content"])
            }

            "tool_call" | "tool_use" | "function_call" | "server_tool_use" | "server_tool_call"
            | "function" => {
                vec![Self::tool_call(part)]
            }
            "tool_call_response"
            | "tool_result"
            | "function_call_output"
            | "server_tool_call_response"
            | "tool_return" => Self::tool_result(part),
            // An event of the stream that Vercel passes on.
            "custom" if field(part, &["text", "content"]).is_none() => Vec::new(),
            "reasoning" | "thinking" => match field(part, &["summary"]) {
                Some(summary) => Self::list(summary)
                    .into_iter()
                    .map(|part| Self {
                        kind: BlockKind::Reasoning,
                        ..part
                    })
                    .collect(),
                None => prose(BlockKind::Reasoning).into_iter().collect(),
            },
            _ if part.get("thought") == Some(&Json::Bool(true)) => {
                prose(BlockKind::Reasoning).into_iter().collect()
            }
            _ => vec![
                Self::media(part, &kind)
                    .or_else(|| prose(BlockKind::Text))
                    .unwrap_or_else(|| Self::of(BlockKind::Text, text(part))),
            ],
        }
    }

    pub(crate) fn tool_call(call: &Json) -> Self {
        let call = opened(field(call, &["tool_call"]).unwrap_or(call));
        let function = field(&call, &["function"])
            .filter(|function| function.is_object())
            .unwrap_or(&call);
        Self {
            kind: BlockKind::ToolCall,
            text: field(function, &["arguments", "args", "input"])
                .map(text)
                .unwrap_or_default(),
            name: named(function, TOOL_NAME),
            tool_call_id: named(&call, CALL_ID),
        }
    }

    fn tool_result(result: &Json) -> Vec<Self> {
        let value =
            field(result, &["response", "result", "content", "output"]).unwrap_or(&Json::Null);
        // Vercel wraps the value with its type.
        let value = field(value, &["value"])
            .filter(|_| value.get("type").is_some())
            .unwrap_or(value);
        Self::tool_result_of(value, named(result, CALL_ID))
    }

    /// The tool's name is left out, since only some libraries repeat it with the result.
    pub(crate) fn tool_result_of(value: &Json, tool_call_id: Option<String>) -> Vec<Self> {
        let parts = match value {
            Json::Array(parts) if !parts.is_empty() && parts.iter().all(is_known_part) => {
                Self::list(value)
            }
            // Bedrock's blocks.
            Json::Array(blocks)
                if !blocks.is_empty() && blocks.iter().all(|block| bare_block(block).is_some()) =>
            {
                blocks
                    .iter()
                    .filter_map(bare_block)
                    .map(|block| Self::of(BlockKind::Text, text(block)))
                    .collect()
            }
            Json::Null => vec![Self::default()],
            other => vec![Self::of(BlockKind::Text, text(other))],
        };
        let as_result = |part: Self| Self {
            kind: if part.kind.is_media() {
                part.kind
            } else {
                BlockKind::ToolResult
            },
            tool_call_id: tool_call_id.clone(),
            ..part
        };
        parts.into_iter().map(as_result).collect()
    }

    fn media(part: &Json, kind: &str) -> Option<Self> {
        const HOLDERS: &[&str] = &[
            "image_url",
            "image",
            "input_audio",
            "audio",
            "file",
            "source",
            "inline_data",
            "inlineData",
            "file_data",
            "fileData",
            "media",
        ];
        const DATA: &[&str] = &[
            "url",
            "data",
            "uri",
            "file_uri",
            "fileUri",
            "file_data",
            "file_id",
            "file_url",
            "base64",
            "bytes",
            "content",
        ];
        let is_media = [
            "image", "audio", "file", "document", "video", "blob", "uri", "binary",
        ]
        .iter()
        .any(|word| kind.contains(word));
        if !is_media && field(part, &HOLDERS[6..]).is_none() {
            return None;
        }
        let mut holder = part;
        let mut media_type = None;
        while let Some(inner) = {
            media_type = media_type.or_else(|| {
                named(
                    holder,
                    &[
                        "mime_type",
                        "mimeType",
                        "media_type",
                        "mediaType",
                        "contentType",
                    ],
                )
            });
            field(holder, HOLDERS).or_else(|| field(holder, DATA))
        } {
            holder = inner;
        }
        let data = text(holder);
        let media_type = media_type.or_else(|| {
            Some(
                data.strip_prefix("data:")?
                    .split([';', ','])
                    .next()?
                    .to_owned(),
            )
            .filter(|name| name.len() < 100)
        });
        let hints = [
            named(part, &["modality"]).unwrap_or_default(),
            media_type.clone().unwrap_or_default(),
            kind.to_owned(),
        ]
        .concat();
        let kind = [("image", BlockKind::Image), ("audio", BlockKind::Audio)]
            .into_iter()
            .find(|(word, _)| hints.contains(word));
        Some(Self {
            kind: kind.map_or(BlockKind::File, |(_, kind)| kind),
            text: data,
            name: media_type,
            tool_call_id: None,
        })
    }

    /// Each tool that the model was offered.
    pub(crate) fn tool_schemas(tools: &Json) -> Vec<Self> {
        let mut schemas = Vec::new();
        for tool in items(tools) {
            let written = tool.pointer("/tool/json_schema").unwrap_or(tool);
            let schema = opened(written);
            if let Some(declarations) =
                field(&schema, &["function_declarations", "functionDeclarations"])
                    .filter(|list| list.is_array())
            {
                schemas.extend(Self::tool_schemas(declarations));
                continue;
            }
            let name = named(
                field(&schema, &["function"]).unwrap_or(&schema),
                &["name", "title", "type"],
            );
            schemas.push(Self {
                name,
                ..Self::of(BlockKind::ToolSchema, text(written))
            });
        }
        schemas
    }
}

fn type_of(part: &Json) -> String {
    part.get("type")
        .and_then(Json::as_str)
        .unwrap_or_default()
        .to_lowercase()
        .replace('-', "_")
}

/// The value of a block that has no type, and only `text` or `json`.
fn bare_block(block: &Json) -> Option<&Json> {
    field(block, &["text", "json"])
        .filter(|_| block.as_object().is_some_and(|fields| fields.len() == 1))
}

fn is_known_part(part: &Json) -> bool {
    const TYPES: &[&str] = &[
        "text",
        "input_text",
        "output_text",
        "image",
        "image_url",
        "input_image",
        "input_audio",
        "file",
        "document",
        "tool_use",
        "tool_result",
        "thinking",
    ];
    TYPES.contains(&type_of(part).as_str())
}
