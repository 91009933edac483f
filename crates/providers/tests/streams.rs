//! A streamed reply reads as the whole one does.

#![allow(clippy::unwrap_used)]

use serde_json::{Value as Json, json};
use tellwhy_providers::{Api, Endpoint, Request};

fn events(api: Api) -> Json {
    let chunk = |delta: Json| json!({ "choices": [{ "index": 0, "delta": delta }] });
    let part =
        |part: Json| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] });
    match api {
        Api::OpenAi | Api::Azure => json!([
            { "choices": [] },
            chunk(json!({ "role": "assistant", "content": "One " })),
            chunk(json!({ "content": "moment" })),
            chunk(json!({ "tool_calls": [{ "index": 0, "id": "c", "function": { "name": "find", "arguments": "{\"id\"" } }] })),
            chunk(json!({ "tool_calls": [{ "index": 0, "function": { "arguments": ":7}" } }] })),
            { "choices": [{ "index": 0, "delta": {}, "finish_reason": "tool_calls" }] },
            { "choices": [], "usage": { "prompt_tokens": 9, "completion_tokens": 4 } },
        ]),
        Api::Anthropic => json!([
            { "type": "message_start", "message": { "usage": { "input_tokens": 9, "output_tokens": 1 } } },
            { "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } },
            { "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "One " } },
            { "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "moment" } },
            { "type": "content_block_start", "index": 1, "content_block": { "type": "tool_use", "id": "c", "name": "find", "input": {} } },
            { "type": "content_block_delta", "index": 1, "delta": { "type": "input_json_delta", "partial_json": "{\"id\":7}" } },
            { "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": { "output_tokens": 4 } },
        ]),
        Api::Gemini => json!([
            part(json!({ "text": "Hmm.", "thought": true })),
            part(json!({ "text": "One " })),
            part(json!({ "text": "moment" })),
            part(json!({ "functionCall": { "name": "find", "args": { "id": 7 } } })),
            { "candidates": [{ "finishReason": "STOP" }], "usageMetadata": { "promptTokenCount": 9, "candidatesTokenCount": 4 } },
        ]),
        Api::Responses => json!([
            { "type": "response.created", "response": { "status": "in_progress" } },
            { "type": "response.output_text.delta", "delta": "One " },
            { "type": "response.output_text.delta", "delta": "moment" },
            { "type": "response.function_call_arguments.delta", "delta": "{\"id\":7}" },
            { "type": "response.completed", "response": { "status": "completed", "usage": { "input_tokens": 9, "output_tokens": 4 }, "output": [
                { "type": "message", "content": [{ "type": "output_text", "text": "One moment" }] },
                { "type": "function_call", "call_id": "c", "name": "find", "arguments": "{\"id\":7}" },
            ] } },
        ]),
    }
}

#[test]
fn each_api_gives_its_words_its_tool_calls_and_its_tokens() {
    for api in [Api::OpenAi, Api::Anthropic, Api::Gemini, Api::Responses] {
        let endpoint = Endpoint {
            api,
            ..Endpoint::default()
        };
        let (_, mut stream) = endpoint.write_streamed(&Request::default());
        let mut words = String::new();
        for (place, event) in events(api).as_array().unwrap().iter().enumerate() {
            assert!(
                place > 4 || stream.clone().into_body().is_none(),
                "{api:?} broke off"
            );
            words += &stream.add(event).unwrap();
        }
        assert_eq!(
            stream.add(&json!({ "type": "error", "error": { "message": "Overloaded" } })),
            Err("Overloaded".into())
        );
        let reply = endpoint.read(&stream.into_body().unwrap()).unwrap();
        let usage = reply.usage.unwrap();
        let call = &reply.tool_calls[0];
        assert_eq!(
            json!([
                words,
                reply.text,
                call.name,
                call.arguments,
                usage.input,
                usage.output
            ]),
            json!(["One moment", "One moment", "find", "{\"id\":7}", 9, 4]),
            "{api:?}"
        );
    }
}

#[test]
fn no_event_makes_it_panic() {
    let odd = [
        json!(null),
        json!(1),
        json!("a"),
        json!([1]),
        json!({ "a": 1 }),
    ];
    for api in [Api::OpenAi, Api::Anthropic, Api::Gemini, Api::Responses] {
        let all = events(api);
        let mut pointers = vec![String::new()];
        while let Some(pointer) = pointers.pop() {
            match all.pointer(&pointer).unwrap() {
                Json::Array(items) => {
                    pointers.extend((0..items.len()).map(|at| format!("{pointer}/{at}")))
                }
                Json::Object(fields) => {
                    pointers.extend(fields.keys().map(|key| format!("{pointer}/{key}")))
                }
                _ => {}
            }
            for value in &odd {
                let mut events = all.clone();
                *events.pointer_mut(&pointer).unwrap() = value.clone();
                let (_, mut stream) = Endpoint {
                    api,
                    ..Endpoint::default()
                }
                .write_streamed(&Request::default());
                let words: String = events
                    .as_array()
                    .into_iter()
                    .flatten()
                    .flat_map(|event| stream.add(event))
                    .collect();
                assert!(words.len() < 20);
                stream.into_body();
            }
        }
    }
}
