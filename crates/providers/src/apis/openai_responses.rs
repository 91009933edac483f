//! OpenAI's Responses API.

use serde_json::{Value as Json, json};
use tellwhy_model::{BlockKind, Usage};

use super::{
    HttpRequest, count, items, list_if_any, openai_chat, place_parameters, string, without_nulls,
};
use crate::{Endpoint, Format, Message, Part, Reply, Request, Role, ToolCall};

#[rustfmt::skip]
const PLACES: &[(&str, &str)] = &[
    ("temperature", "temperature"), ("top_p", "top_p"), ("max_tokens", "max_output_tokens"),
    ("reasoning_effort", "reasoning.effort"), ("reasoning_summary", "reasoning.summary"), ("verbosity", "text.verbosity"),
    ("parallel_tool_calls", "parallel_tool_calls"), ("tool_choice", "tool_choice"),
];

pub(super) fn request(endpoint: &Endpoint, request: &Request) -> HttpRequest {
    let tools = request.tools.iter().map(|tool| {
        let mut function = openai_chat::function(tool);
        function["type"] = "function".into();
        function
    });
    let mut body = json!({
        "model": request.model,
        "input": request.messages.iter().flat_map(input_items).collect::<Json>(),
        "tools": list_if_any(tools),
        // By default the provider would keep a copy, out of reach of erasure.
        "store": false,
    });
    if let Some(format) = &request.format {
        body["text"]["format"] = match format {
            Format::Json => json!({ "type": "json_object" }),
            Format::Schema {
                name,
                schema,
                strict,
            } => without_nulls(
                json!({ "type": "json_schema", "name": name, "schema": schema, "strict": strict }),
            ),
        };
    }
    let not_sent = place_parameters(request, PLACES, &mut body);
    if body["tool_choice"].is_object() {
        body["tool_choice"]["type"] = "function".into();
    }
    HttpRequest {
        url: endpoint.address(openai_chat::URL, "/responses"),
        headers: endpoint.key_header("authorization", "Bearer "),
        body,
        not_sent,
    }
}

fn input_items(message: &Message) -> Vec<Json> {
    let mut content = Vec::new();
    let mut results = Vec::new();
    let mut calls = Vec::new();
    let text_type = if message.role == Role::Assistant {
        "output_text"
    } else {
        "input_text"
    };
    for part in &message.parts {
        match part {
            Part::Text(text) => content.push(json!({ "type": text_type, "text": text })),
            Part::Media(media) => content.push(match media.kind {
                BlockKind::Image => json!({ "type": "input_image", "image_url": media.url() }),
                _ if media.is_inline => json!({ "type": "input_file", "filename": "file", "file_data": media.url() }),
                _ => json!({ "type": "input_file", "file_url": media.url() }),
            }),
            Part::ToolCall(call) => calls.push(json!({
                "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments,
            })),
            Part::ToolResult { id, content } => {
                results.push(json!({ "type": "function_call_output", "call_id": id, "output": content }))
            }
        }
    }
    let role = if message.role == Role::Tool {
        Role::User
    } else {
        message.role
    };
    let said = match &content[..] {
        [] => None,
        [only] if only["type"] == text_type => Some(only["text"].clone()),
        _ => Some(content.into()),
    };
    let said = said.map(|content| json!({ "role": role, "content": content }));
    results.into_iter().chain(said).chain(calls).collect()
}

pub(super) fn reply(body: &Json) -> Option<Reply> {
    let output = body["output"]
        .as_array()
        .filter(|_| body["status"] != "failed")?;
    let of_type = |kind| output.iter().filter(move |item| item["type"] == kind);
    let text = of_type("message")
        .flat_map(|message| items(&message["content"]))
        .filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()));
    let tool_calls = of_type("function_call").map(|call| ToolCall {
        id: string(&call["call_id"]),
        name: string(&call["name"]),
        arguments: string(&call["arguments"]),
    });
    let usage = &body["usage"];
    Some(Reply {
        text: text.collect(),
        tool_calls: tool_calls.collect(),
        finish_reason: body["incomplete_details"]["reason"]
            .as_str()
            .or(body["status"].as_str())
            .map(str::to_owned),
        usage: count(&usage["input_tokens"]).map(|input| Usage {
            input,
            output: count(&usage["output_tokens"]).unwrap_or(0),
            cache_read: count(&usage["input_tokens_details"]["cached_tokens"]).unwrap_or(0),
            ..Usage::default()
        }),
    })
}
