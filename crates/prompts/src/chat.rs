//! Reads the parts of a request in the form of OpenAI's Chat Completions.

use serde_json::Value as Json;
use tellwhy_model::{BlockKind, json};
use tellwhy_providers::{Format, Media, Message, Part, Role, Tool, ToolCall};

use crate::ChatMessage;

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn message(given: &ChatMessage) -> Result<Message, String> {
    let role = match given
        .role
        .as_deref()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .as_str()
    {
        "system" => Role::System,
        "developer" => Role::Developer,
        "user" | "human" => Role::User,
        "assistant" | "ai" | "model" => Role::Assistant,
        "tool" => Role::Tool,
        _ => return Err("a message's `role` is system, developer, user, assistant or tool".into()),
    };
    let mut parts = match &given.content {
        Json::Null if given.tool_calls.is_none() => return Err("a message needs `content`".into()),
        Json::Null => Vec::new(),
        Json::String(text) => vec![Part::Text(text.clone())],
        Json::Array(parts) => parts.iter().map(part).collect::<Result<_, _>>()?,
        _ => return Err("a message's `content` is text, or a list of parts".into()),
    };
    parts.retain(|part| *part != Part::Text(String::new()));
    if role == Role::Tool {
        let id = given
            .tool_call_id
            .clone()
            .ok_or("a tool's message needs its `tool_call_id`")?;
        let content = Message { role, parts }.texts().collect();
        parts = vec![Part::ToolResult { id, content }];
    }
    parts.extend(given.tool_calls.iter().flatten().map(|call| {
        Part::ToolCall(ToolCall {
            id: text(&call["id"]),
            name: text(&call["function"]["name"]),
            arguments: json::into_text(call["function"]["arguments"].clone()),
        })
    }));
    Ok(Message { role, parts })
}

fn part(given: &Json) -> Result<Part, String> {
    Ok(match given["type"].as_str() {
        Some("text") => Part::Text(text(&given["text"])),
        Some("image_url") => Part::Media(image(&text(&given["image_url"]["url"]))),
        Some("file") => Part::Media(media(BlockKind::File, &text(&given["file"]["file_data"]))),
        Some("input_audio") => Part::Media(Media {
            kind: BlockKind::Audio,
            media_type: format!("audio/{}", text(&given["input_audio"]["format"])),
            data: text(&given["input_audio"]["data"]),
            is_inline: true,
        }),
        _ => return Err("a part's `type` is text, image_url, input_audio or file".into()),
    })
}

pub(crate) fn image(url: &str) -> Media {
    media(BlockKind::Image, url)
}

fn media(kind: BlockKind, url: &str) -> Media {
    let inline = url
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"));
    let (media_type, data) = inline.unwrap_or(("", url));
    Media {
        kind,
        media_type: media_type.to_owned(),
        data: data.to_owned(),
        is_inline: inline.is_some(),
    }
}

pub(crate) fn tool(given: &Json) -> Result<Tool, String> {
    let function = given.get("function").unwrap_or(given);
    let name = function["name"]
        .as_str()
        .ok_or("each of `tools` is a function, and needs its `name`")?;
    Ok(Tool {
        name: name.to_owned(),
        description: function["description"].as_str().map(str::to_owned),
        parameters: function
            .get("parameters")
            .cloned()
            .unwrap_or_else(|| serde_json::json!({ "type": "object", "properties": {} })),
        strict: function["strict"].as_bool(),
    })
}

pub(crate) fn format(given: &Json) -> Result<Option<Format>, String> {
    let schema = &given["json_schema"];
    match given["type"].as_str() {
        Some("text") => Ok(None),
        Some("json_object") => Ok(Some(Format::Json)),
        Some("json_schema") if schema["schema"].is_object() => Ok(Some(Format::Schema {
            name: schema["name"].as_str().unwrap_or("answer").to_owned(),
            schema: schema["schema"].clone(),
            strict: schema["strict"].as_bool(),
        })),
        _ => Err("the `type` of `response_format` is text, json_object, or json_schema with `json_schema.schema`".into()),
    }
}
