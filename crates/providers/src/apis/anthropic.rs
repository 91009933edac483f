//! Anthropic's Messages API.

use serde_json::{Value as Json, json};
use tellwhy_model::{BlockKind, Usage};

use super::{HttpRequest, add_turn, count, list_if_any, place_parameters, string, without_nulls};
use crate::{Endpoint, Format, Message, Part, Reply, Request, Role, ToolCall};

/// The API needs a limit, and some libraries do not record theirs.
const DEFAULT_MAX_TOKENS: u64 = 4096;
#[rustfmt::skip]
const PLACES: &[(&str, &str)] = &[
    ("temperature", "temperature"), ("top_p", "top_p"), ("top_k", "top_k"), ("max_tokens", "max_tokens"),
    ("stop", "stop_sequences"), ("thinking", "thinking.type"), ("thinking_budget", "thinking.budget_tokens"),
    ("reasoning_effort", "output_config.effort"), ("tool_choice", ""), ("parallel_tool_calls", ""),
];

pub(super) fn request(endpoint: &Endpoint, request: &Request) -> HttpRequest {
    let (instructions, conversation): (Vec<_>, Vec<_>) = request
        .messages
        .iter()
        .partition(|message| message.role.instructs());
    let system: Vec<_> = instructions.into_iter().flat_map(Message::texts).collect();
    let mut turns = Vec::new();
    for message in conversation {
        let role = if message.role == Role::Assistant {
            "assistant"
        } else {
            "user"
        };
        add_turn(
            &mut turns,
            role,
            "content",
            message.parts.iter().map(block).collect(),
        );
    }
    for turn in &mut turns {
        if let Some([only]) = turn["content"].as_array().map(Vec::as_slice)
            && only["type"] == "text"
        {
            turn["content"] = only["text"].clone();
        }
    }
    let tools = request.tools.iter().map(|tool| {
        without_nulls(json!({
            "name": tool.name, "description": tool.description, "input_schema": tool.parameters,
            "strict": tool.strict.filter(|is_strict| *is_strict),
        }))
    });
    let mut body = json!({
        "model": request.model,
        "max_tokens": DEFAULT_MAX_TOKENS,
        "system": match system[..] {
            [only] => only.into(),
            _ => list_if_any(system.iter().map(|text| json!({ "type": "text", "text": text }))),
        },
        "messages": turns,
        "tools": list_if_any(tools),
        "tool_choice": tool_choice(request),
    });
    let mut not_sent = place_parameters(request, PLACES, &mut body);
    match &request.format {
        Some(Format::Schema { schema, .. }) => {
            body["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema })
        }
        Some(Format::Json) => not_sent.push("response_format".into()),
        None => {}
    }
    // The limit must be above the budget. Some libraries record it before they add the two.
    if let Some((budget, limit)) =
        count(&body["thinking"]["budget_tokens"]).zip(count(&body["max_tokens"]))
    {
        body["max_tokens"] = (limit + if limit <= budget { budget } else { 0 }).into();
        body["thinking"]["type"] = "enabled".into();
    }
    let mut headers = endpoint.key_header("x-api-key", "");
    headers.push(("anthropic-version", "2023-06-01".into()));
    HttpRequest {
        url: endpoint.address("https://api.anthropic.com", "/v1/messages"),
        headers,
        body,
        not_sent,
    }
}

fn tool_choice(request: &Request) -> Option<Json> {
    let is_serial = request.parameters.get("parallel_tool_calls") == Some(&Json::Bool(false));
    let mut choice = match request.parameters.get("tool_choice") {
        Some(choice) if choice.is_object() => json!({ "type": "tool", "name": choice["name"] }),
        Some(choice) if choice == "required" => json!({ "type": "any" }),
        Some(choice) => json!({ "type": choice }),
        None if is_serial => json!({ "type": "auto" }),
        None => return None,
    };
    if is_serial && choice["type"] != "none" {
        choice["disable_parallel_tool_use"] = true.into();
    }
    Some(choice)
}

fn block(part: &Part) -> Json {
    match part {
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Media(media) => json!({
            "type": if media.kind == BlockKind::Image { "image" } else { "document" },
            "source": match media.is_inline {
                true => json!({ "type": "base64", "media_type": media.media_type, "data": media.data }),
                false => json!({ "type": "url", "url": media.data }),
            },
        }),
        Part::ToolCall(call) => {
            json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed_arguments() })
        }
        Part::ToolResult { id, content } => {
            json!({ "type": "tool_result", "tool_use_id": id, "content": content })
        }
    }
}

pub(super) fn reply(body: &Json) -> Option<Reply> {
    let content = body["content"].as_array()?;
    let of_type = |kind| content.iter().filter(move |block| block["type"] == kind);
    let tool_calls = of_type("tool_use").map(|call| ToolCall {
        id: string(&call["id"]),
        name: string(&call["name"]),
        arguments: call["input"].to_string(),
    });
    let [read, written, output] = [
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
    ]
    .map(|name| count(&body["usage"][name]).unwrap_or(0));
    Some(Reply {
        text: of_type("text")
            .filter_map(|block| block["text"].as_str())
            .collect(),
        tool_calls: tool_calls.collect(),
        finish_reason: body["stop_reason"].as_str().map(str::to_owned),
        usage: count(&body["usage"]["input_tokens"]).map(|fresh| Usage {
            input: fresh + read + written,
            cache_read: read,
            output,
            ..Usage::default()
        }),
    })
}
