//! OpenAI's Chat Completions, at OpenAI, at Azure, or at any server that has the same route.

use serde_json::{Value as Json, json};
use tellwhy_model::{BlockKind, Usage};

use super::{HttpRequest, count, items, list_if_any, place_parameters, string, without_nulls};
use crate::{Api, Endpoint, Format, Message, Part, Reply, Request, Tool, ToolCall};

pub(super) const URL: &str = "https://api.openai.com/v1";
/// The old and the new name of the limit of a reply's tokens.
const LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
#[rustfmt::skip]
const PLACES: &[(&str, &str)] = &[
    ("temperature", "temperature"), ("top_p", "top_p"), ("frequency_penalty", "frequency_penalty"),
    ("presence_penalty", "presence_penalty"), ("logit_bias", "logit_bias"), ("seed", "seed"), ("stop", "stop"),
    ("reasoning_effort", "reasoning_effort"), ("verbosity", "verbosity"), ("parallel_tool_calls", "parallel_tool_calls"),
    ("tool_choice", "tool_choice"),
];
/// OpenAI refuses these. vLLM, llama.cpp, LiteLLM or OpenRouter take them.
#[rustfmt::skip]
const PLACES_ELSEWHERE: &[(&str, &str)] = &[
    ("top_k", "top_k"), ("min_p", "min_p"), ("repetition_penalty", "repetition_penalty"), ("repeat_penalty", "repeat_penalty"),
    ("thinking", "thinking.type"), ("thinking_budget", "thinking.budget_tokens"),
];

pub(super) fn request(endpoint: &Endpoint, request: &Request) -> HttpRequest {
    let (url, headers) = match endpoint.api {
        Api::Azure => {
            let path = match endpoint.url.contains("/openai/") {
                true => "/chat/completions",
                false => "/openai/v1/chat/completions",
            };
            (
                endpoint.address("", path),
                endpoint.key_header("api-key", ""),
            )
        }
        _ => (
            endpoint.address(URL, "/chat/completions"),
            endpoint.key_header("authorization", "Bearer "),
        ),
    };
    let tools = request.tools.iter();
    let mut body = json!({
        "model": request.model,
        "messages": request.messages.iter().flat_map(messages).collect::<Json>(),
        "tools": list_if_any(tools.map(|tool| json!({ "type": "function", "function": function(tool) }))),
        "response_format": request.format.as_ref().map(|format| match format {
            Format::Json => json!({ "type": "json_object" }),
            Format::Schema { name, schema, strict } => json!({
                "type": "json_schema",
                "json_schema": without_nulls(json!({ "name": name, "strict": strict, "schema": schema })),
            }),
        }),
    });
    let is_openai =
        endpoint.api == Api::Azure || url.starts_with(URL) || url.contains(".azure.com/");
    // OpenAI's reasoning models refuse the old name wherever they are served, and Ollama ignores the new one.
    let limit = LIMITS[usize::from(is_openai || is_reasoning(&request.model))];
    let elsewhere = if is_openai { &[] } else { PLACES_ELSEWHERE };
    let places = [PLACES, elsewhere, &[("max_tokens", limit)]].concat();
    let not_sent = place_parameters(request, &places, &mut body);
    if let Some(name) = body["tool_choice"].get("name") {
        body["tool_choice"] = json!({ "type": "function", "function": { "name": name } });
    }
    HttpRequest {
        url,
        headers,
        body,
        not_sent,
    }
}

fn is_reasoning(model: &str) -> bool {
    let name = model.rsplit('/').next().unwrap_or_default().to_lowercase();
    ["o1", "o3", "o4", "gpt-5", "gpt-6"]
        .iter()
        .any(|family| name.starts_with(family))
}

pub(super) fn function(tool: &Tool) -> Json {
    without_nulls(json!({
        "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": tool.strict,
    }))
}

/// Each tool's result is a message of its own.
fn messages(message: &Message) -> Vec<Json> {
    let mut written = Vec::new();
    let mut content = Vec::new();
    let mut calls = Vec::new();
    for part in &message.parts {
        match part {
            Part::Text(text) => content.push(json!({ "type": "text", "text": text })),
            Part::Media(media) => content.push(match media.kind {
                BlockKind::Image => json!({ "type": "image_url", "image_url": { "url": media.url() } }),
                BlockKind::Audio => {
                    let format = if media.media_type.contains("mp") { "mp3" } else { "wav" };
                    json!({ "type": "input_audio", "input_audio": { "data": media.data, "format": format } })
                }
                _ => json!({ "type": "file", "file": { "filename": "file", "file_data": media.url() } }),
            }),
            Part::ToolCall(call) => calls.push(json!({
                "id": call.id, "type": "function", "function": { "name": call.name, "arguments": call.arguments },
            })),
            Part::ToolResult { id, content } => {
                written.push(json!({ "role": "tool", "tool_call_id": id, "content": content }))
            }
        }
    }
    // Some servers take only a string.
    let content = match &content[..] {
        [only] if only["type"] == "text" => only["text"].clone(),
        _ => list_if_any(content.into_iter()),
    };
    if !content.is_null() || !calls.is_empty() {
        let role = json!(message.role);
        written.push(without_nulls(json!({
            "role": if role == "tool" { json!("user") } else { role },
            "content": content,
            "tool_calls": list_if_any(calls.into_iter()),
        })));
    }
    written
}

/// A gateway may call any model anything, so only a refusal tells which name of the token limit it takes. True if the
/// request now has the other.
pub fn rename_token_limit(request: &mut HttpRequest, refusal: &str) -> bool {
    let is_chat = request.url.contains("/chat/completions");
    let Some(fields) = request.body.as_object_mut().filter(|_| is_chat) else {
        return false;
    };
    let is_refused = |name: &&str| fields.contains_key(*name) && refusal.contains(name);
    let Some(sent) = LIMITS.iter().position(is_refused) else {
        return false;
    };
    let limit = fields.shift_remove(LIMITS[sent]).unwrap_or_default();
    fields.insert(LIMITS[1 - sent].into(), limit);
    true
}

pub(super) fn reply(body: &Json) -> Option<Reply> {
    let choice = body["choices"].get(0)?;
    let message = choice.get("message")?;
    let tool_calls = items(&message["tool_calls"]).iter().map(|call| ToolCall {
        id: string(&call["id"]),
        name: string(&call["function"]["name"]),
        arguments: tellwhy_model::json::into_text(call["function"]["arguments"].clone()),
    });
    let text = message["content"].as_str().or(message["refusal"].as_str());
    Some(Reply {
        text: text.unwrap_or_default().to_owned(),
        tool_calls: tool_calls.collect(),
        finish_reason: choice["finish_reason"].as_str().map(str::to_owned),
        usage: usage(&body["usage"]),
    })
}

pub(super) fn usage(usage: &Json) -> Option<Usage> {
    let input = count(&usage["prompt_tokens"])?;
    let [visible, total, cache_read] = [
        &usage["completion_tokens"],
        &usage["total_tokens"],
        &usage["prompt_tokens_details"]["cached_tokens"],
    ]
    .map(|number| count(number).unwrap_or(0));
    // Gemini's and Grok's thinking is in the total, and not in the completion.
    Some(Usage {
        input,
        output: visible.max(total.saturating_sub(input)),
        cache_read,
        ..Usage::default()
    })
}
