//! Gemini's `generateContent`.

use serde_json::{Value as Json, json};
use tellwhy_model::Usage;

use super::{
    HttpRequest, add_turn, count, items, list_if_any, place_parameters, string, without_nulls,
};
use crate::{Endpoint, Format, Message, Part, Reply, Request, Role, ToolCall};

/// Gemini 3 refuses an earlier function call that has no signature, and traces keep none. This is Google's stand-in.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";
#[rustfmt::skip]
const PLACES: &[(&str, &str)] = &[
    ("temperature", "generationConfig.temperature"), ("top_p", "generationConfig.topP"), ("top_k", "generationConfig.topK"),
    ("max_tokens", "generationConfig.maxOutputTokens"), ("stop", "generationConfig.stopSequences"), ("seed", "generationConfig.seed"),
    ("frequency_penalty", "generationConfig.frequencyPenalty"), ("presence_penalty", "generationConfig.presencePenalty"),
    ("thinking_budget", "generationConfig.thinkingConfig.thinkingBudget"),
    ("reasoning_effort", "generationConfig.thinkingConfig.thinkingLevel"),
    ("include_thoughts", "generationConfig.thinkingConfig.includeThoughts"), ("tool_choice", ""),
];

pub(super) fn request(endpoint: &Endpoint, request: &Request) -> HttpRequest {
    let (instructions, conversation): (Vec<_>, Vec<_>) = request
        .messages
        .iter()
        .partition(|message| message.role.instructs());
    let system = instructions.into_iter().flat_map(Message::texts);
    let system = list_if_any(system.map(|text| json!({ "text": text })));
    let mut contents = Vec::new();
    for message in conversation {
        let role = if message.role == Role::Assistant {
            "model"
        } else {
            "user"
        };
        let parts = message.parts.iter().map(|own| part(own, request));
        add_turn(&mut contents, role, "parts", parts.collect());
    }
    let functions = list_if_any(request.tools.iter().map(|tool| {
        without_nulls(json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters }))
    }));
    let mut body = json!({
        "systemInstruction": system.is_array().then(|| json!({ "parts": system })),
        "contents": contents,
        "tools": functions.is_array().then(|| json!([{ "functionDeclarations": functions }])),
    });
    if let Some(choice) = request.parameters.get("tool_choice") {
        body["toolConfig"]["functionCallingConfig"] = match choice.as_str() {
            Some("required") => json!({ "mode": "ANY" }),
            Some(mode) => json!({ "mode": mode.to_uppercase() }),
            None => json!({ "mode": "ANY", "allowedFunctionNames": [choice["name"]] }),
        };
    }
    if let Some(format) = &request.format {
        body["generationConfig"]["responseMimeType"] = "application/json".into();
        if let Format::Schema { schema, .. } = format {
            body["generationConfig"]["responseJsonSchema"] = schema.clone();
        }
    }
    let not_sent = place_parameters(request, PLACES, &mut body);
    // The name comes from a trace, and must not lead to another route.
    let model = request.model.rsplit('/').next().unwrap_or_default();
    let model: String = url::form_urlencoded::byte_serialize(model.as_bytes()).collect();
    HttpRequest {
        url: endpoint.address(
            "https://generativelanguage.googleapis.com",
            &format!("/v1beta/models/{model}:generateContent"),
        ),
        headers: endpoint.key_header("x-goog-api-key", ""),
        body,
        not_sent,
    }
}

fn part(part: &Part, request: &Request) -> Json {
    match part {
        Part::Text(text) => json!({ "text": text }),
        Part::Media(media) if media.is_inline => {
            json!({ "inlineData": { "mimeType": media.media_type, "data": media.data } })
        }
        Part::Media(media) => {
            json!({ "fileData": { "mimeType": media.media_type, "fileUri": media.data } })
        }
        Part::ToolCall(call) => json!({
            "functionCall": { "name": call.name, "args": call.parsed_arguments() },
            "thoughtSignature": NO_SIGNATURE,
        }),
        Part::ToolResult { id, content } => {
            let mut calls = request.messages.iter().flat_map(Message::tool_calls);
            let name = calls.find(|call| call.id == *id).map(|call| &call.name);
            let response = serde_json::from_str(content).ok().filter(Json::is_object);
            let response = response.unwrap_or_else(|| json!({ "result": content }));
            json!({ "functionResponse": { "name": name, "response": response } })
        }
    }
}

pub(super) fn reply(body: &Json) -> Option<Reply> {
    let candidate = body["candidates"].get(0)?;
    let parts = items(&candidate["content"]["parts"]);
    let said = parts.iter().filter(|part| part["thought"] != true);
    let calls = parts.iter().filter_map(|part| part.get("functionCall"));
    let tool_calls = calls.map(|call| ToolCall {
        id: string(&call["id"]),
        name: string(&call["name"]),
        arguments: call["args"].to_string(),
    });
    let usage = &body["usageMetadata"];
    let [visible, thoughts, cache_read] = [
        "candidatesTokenCount",
        "thoughtsTokenCount",
        "cachedContentTokenCount",
    ]
    .map(|name| count(&usage[name]).unwrap_or(0));
    Some(Reply {
        text: said.filter_map(|part| part["text"].as_str()).collect(),
        tool_calls: tool_calls.collect(),
        finish_reason: candidate["finishReason"].as_str().map(str::to_owned),
        usage: count(&usage["promptTokenCount"]).map(|input| Usage {
            input,
            output: visible + thoughts,
            cache_read,
            ..Usage::default()
        }),
    })
}
