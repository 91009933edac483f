//! Messages of OpenAI's, Anthropic's or OpenTelemetry's shape, put into OpenTelemetry's. And their
//! hash.

use serde::Serialize;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use tellwhy_canonical::canonical;

const CALL_ID: &[&str] = &["tool_call_id", "tool_use_id", "call_id", "id"];
const MEDIA_TYPES: &[&str] = &["image", "audio", "file", "document", "video", "blob", "uri"];
const MEDIA_HOLDERS: &[&str] = &[
    "image_url",
    "input_audio",
    "file",
    "source",
    "file_data",
    "url",
    "data",
    "uri",
    "file_id",
    "file_url",
    "content",
];
/// A tool's result is content if it is a list of these, and otherwise data.
const CONTENT_TYPES: &[&str] = &[
    "text",
    "input_text",
    "output_text",
    "image",
    "image_url",
    "input_image",
    "file",
    "document",
];

/// Tracing must not fail for a value that cannot be written.
pub(crate) fn json(value: impl Serialize) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}

/// A string as it is, nothing for a null, and anything else as JSON.
pub(crate) fn text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The first of these fields that is not null.
pub(crate) fn field<'a>(value: &'a Json, names: &[&str]) -> Option<&'a Json> {
    names
        .iter()
        .filter_map(|name| value.get(name))
        .find(|found| !found.is_null())
}

pub(crate) fn items(value: Option<&Json>) -> &[Json] {
    match value {
        None | Some(Json::Null) => &[],
        Some(Json::Array(items)) => items,
        Some(one) => std::slice::from_ref(one),
    }
}

pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The SHA-256 of a prompt in its canonical form, in hex.
pub fn prompt_hash(messages: impl Serialize) -> String {
    let mut digests = Vec::new();
    for message in standard(&json(messages), "user") {
        digests.extend(text(&message["role"]).bytes().chain([0]));
        digests.extend(Sha256::digest(
            canonical(&all_words(items(message.get("parts")))).as_bytes(),
        ));
    }
    sha256_hex(&digests)
}

pub(crate) fn standard(messages: &Json, default_role: &str) -> Vec<Json> {
    let each = items(Some(messages))
        .iter()
        .map(|one| (role(one).unwrap_or(default_role), parts_of(one)));
    each.filter(|(_, parts)| !parts.is_empty())
        .map(|(role, parts)| json!({ "role": role, "parts": parts }))
        .collect()
}

fn role(message: &Json) -> Option<&'static str> {
    Some(
        match text(field(message, &["role", "type"])?)
            .to_lowercase()
            .as_str()
        {
            "system" => "system",
            "developer" => "developer",
            "user" | "human" => "user",
            "assistant" | "ai" | "model" | "function_call" | "reasoning" => "assistant",
            "tool" | "function" | "function_call_output" => "tool",
            _ => return None,
        },
    )
}

fn parts_of(message: &Json) -> Vec<Json> {
    let content = field(message, &["parts", "content", "refusal"]);
    let mut parts = Vec::from_iter(
        field(message, &["reasoning_content"])
            .map(|thought| json!({ "type": "reasoning", "content": text(thought) })),
    );
    if message["role"].is_null() && (content.is_none() || message["type"] == "reasoning") {
        // The Responses API lists calls and results beside messages.
        parts.extend(items(Some(message)).iter().map(part));
    } else if role(message) == Some("tool") && message["parts"].is_null() && content.is_some() {
        parts.push(json!({ "type": "tool_call_response", "id": field(message, CALL_ID), "response": content }));
    } else {
        parts.extend(items(content).iter().map(part));
    }
    parts.extend(
        items(field(message, &["tool_calls", "function_call"]))
            .iter()
            .map(tool_call),
    );
    parts.retain(|part| {
        (part["type"] != "text" && part["type"] != "reasoning")
            || !text(&part["content"]).trim().is_empty()
    });
    parts
}

fn part(part: &Json) -> Json {
    let prose = field(part, &["text", "content", "thinking", "refusal"]);
    match part["type"].as_str().unwrap_or_default() {
        "tool_call" | "tool_use" | "function_call" | "server_tool_use" => tool_call(part),
        "tool_call_response" | "tool_result" | "function_call_output" => {
            json!({ "type": "tool_call_response", "id": field(part, CALL_ID), "response": field(part, &["response", "content", "output"]) })
        }
        kind if MEDIA_TYPES.iter().any(|media| kind.contains(media)) => media(part, kind),
        "reasoning" | "thinking" => {
            let summary = Some(content_words(items(part.get("summary"))))
                .filter(|summary| !summary.is_empty());
            json!({ "type": "reasoning", "content": summary.or(prose.map(text)).unwrap_or_default() })
        }
        _ => json!({ "type": "text", "content": text(prose.unwrap_or(part)) }),
    }
}

fn tool_call(call: &Json) -> Json {
    let function = field(call, &["function"]).unwrap_or(call);
    json!({ "type": "tool_call", "id": field(call, CALL_ID), "name": function["name"], "arguments": field(function, &["arguments", "args", "input"]) })
}

fn media(part: &Json, kind: &str) -> Json {
    let mut holder = part;
    let mut mime_type = None;
    while let Some(inner) = field(holder, MEDIA_HOLDERS) {
        mime_type = mime_type.or(field(holder, &["mime_type", "media_type"]).map(text));
        holder = inner;
    }
    let mut data = text(holder);
    let data_url = data
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(','));
    if let Some((about, encoded)) =
        data_url.filter(|(about, encoded)| about.ends_with(";base64") && !encoded.is_empty())
    {
        mime_type = mime_type.or(about.split(';').next().map(str::to_owned));
        data = encoded.to_owned();
    }
    let hints = format!("{} {mime_type:?} {kind}", part["modality"]);
    let modality = ["image", "audio"]
        .into_iter()
        .find(|word| hints.contains(word))
        .unwrap_or("file");
    let (kind, key) = if data.chars().take(16).collect::<String>().contains("://") {
        ("uri", "uri")
    } else {
        ("blob", "content")
    };
    json!({ "type": kind, "modality": modality, "mime_type": mime_type, key: data })
}

fn content_words(content: &[Json]) -> String {
    all_words(&content.iter().map(part).collect::<Vec<_>>())
}

fn all_words(parts: &[Json]) -> String {
    parts.iter().map(words).collect::<Vec<_>>().join(" ")
}

fn words(part: &Json) -> String {
    let is_content = |item: &Json| CONTENT_TYPES.iter().any(|kind| item["type"] == *kind);
    match (part["type"].as_str().unwrap_or_default(), &part["response"]) {
        ("tool_call", _) => format!(
            "<call {}> {}",
            text(&part["name"]),
            text(&part["arguments"])
        ),
        ("tool_call_response", Json::Array(items))
            if !items.is_empty() && items.iter().all(is_content) =>
        {
            content_words(items)
        }
        ("tool_call_response", response) => text(response),
        ("uri" | "blob", _) => {
            format!(
                "<{} {}>",
                text(&part["modality"]),
                sha256_hex(
                    field(part, &["uri", "content"])
                        .map(text)
                        .unwrap_or_default()
                        .as_bytes()
                )
            )
        }
        _ => text(&part["content"]),
    }
}
