//! What the recordings of real libraries do not show: addresses, keys, formats and replies.

use serde_json::{Value as Json, json};
use tellwhy_providers::{Api, Endpoint, Endpoints, Format, Message, Request, Role, Tool};

fn endpoint(api: Api, url: &str) -> Endpoint {
    Endpoint {
        api,
        url: url.into(),
        key: " k\n".into(),
        ..Endpoint::default()
    }
}

fn request() -> Request {
    let parameters = json!({ "max_tokens": 9, "top_k": 5, "tool_choice": { "name": "find" }, "reasoning_effort": "low" });
    Request {
        model: "m".into(),
        messages: vec![Message::text(Role::User, "Hi")],
        tools: vec![Tool {
            name: "find".into(),
            description: None,
            parameters: json!({}),
            strict: None,
        }],
        format: Some(Format::Schema {
            name: "reply".into(),
            schema: json!({ "const": null }),
            strict: None,
        }),
        parameters: serde_json::from_value(parameters).expect("it is an object"),
    }
}

#[test]
fn an_address_may_be_given_as_any_of_the_providers_clients_takes_it() {
    let deployment = "https://a.openai.azure.com/openai/deployments/d";
    for (api, given, url, header) in [
        (
            Api::OpenAi,
            "",
            "https://api.openai.com/v1/chat/completions",
            "authorization",
        ),
        (
            Api::OpenAi,
            "http://h/v1/chat/completions/",
            "http://h/v1/chat/completions",
            "authorization",
        ),
        (
            Api::Responses,
            "http://h/v1/",
            "http://h/v1/responses",
            "authorization",
        ),
        (
            Api::Azure,
            "https://a.openai.azure.com/",
            "https://a.openai.azure.com/openai/v1/chat/completions",
            "api-key",
        ),
        (
            Api::Azure,
            &format!("{deployment}?api-version=1"),
            &format!("{deployment}/chat/completions?api-version=1"),
            "api-key",
        ),
        (
            Api::Anthropic,
            "http://h/v1",
            "http://h/v1/messages",
            "x-api-key",
        ),
        (
            Api::Anthropic,
            "http://h",
            "http://h/v1/messages",
            "x-api-key",
        ),
        (
            Api::Gemini,
            "http://h/v1beta",
            "http://h/v1beta/models/m:generateContent",
            "x-goog-api-key",
        ),
    ] {
        let written = endpoint(api, given).write(&request());
        assert_eq!((written.url.as_str(), written.headers[0].0), (url, header));
        assert_eq!(written.headers[0].1.trim_start_matches("Bearer "), "k");
    }
    let odd = Request {
        model: "../files?x#".into(),
        ..request()
    };
    assert!(
        endpoint(Api::Gemini, "http://h")
            .write(&odd)
            .url
            .ends_with("/models/files%3Fx%23:generateContent")
    );
}

#[test]
fn each_api_has_the_format_and_the_parameters_in_its_own_places() {
    let schema = json!({ "const": null });
    type Case<'a> = (Api, &'a [(&'a str, Json)], &'a [&'a str]);
    let cases: [Case; 4] = [
        (
            Api::OpenAi,
            &[
                ("/response_format/json_schema/schema", schema.clone()),
                ("/max_completion_tokens", json!(9)),
                ("/tool_choice/function/name", json!("find")),
            ],
            &["top_k"],
        ),
        (
            Api::Responses,
            &[
                ("/text/format/schema", schema.clone()),
                ("/reasoning/effort", json!("low")),
                ("/tool_choice/type", json!("function")),
                ("/store", json!(false)),
            ],
            &["top_k"],
        ),
        (
            Api::Anthropic,
            &[
                ("/output_config/format/schema", schema.clone()),
                ("/output_config/effort", json!("low")),
                ("/tool_choice", json!({ "type": "tool", "name": "find" })),
            ],
            &[],
        ),
        (
            Api::Gemini,
            &[
                ("/generationConfig/responseJsonSchema", schema.clone()),
                ("/generationConfig/topK", json!(5)),
                ("/toolConfig/functionCallingConfig/mode", json!("ANY")),
            ],
            &[],
        ),
    ];
    for (api, places, not_sent) in cases {
        let written = endpoint(api, "").write(&request());
        places.iter().for_each(|(path, value)| {
            assert_eq!(written.body.pointer(path), Some(value), "{api:?} {path}")
        });
        assert_eq!(written.not_sent, not_sent);
    }
}

#[test]
fn each_apis_reply_gives_its_text_its_calls_and_its_counts() {
    let arguments = r#"{"q":1}"#;
    for (api, body) in [
        (
            Api::OpenAi,
            json!({
                "choices": [{ "message": { "content": "Hi", "tool_calls": [{ "id": "c", "function": { "name": "find", "arguments": arguments } }] }, "finish_reason": "length" }],
                "usage": { "prompt_tokens": 7, "completion_tokens": 3 },
            }),
        ),
        (
            Api::Responses,
            json!({
                "output": [{ "type": "reasoning" }, { "type": "message", "content": [{ "text": "Hi" }] }, { "type": "function_call", "name": "find", "arguments": arguments }],
                "incomplete_details": { "reason": "max_output_tokens" }, "usage": { "input_tokens": 7, "output_tokens": 3 },
            }),
        ),
        (
            Api::Anthropic,
            json!({
                "content": [{ "type": "thinking", "thinking": "Hm" }, { "type": "text", "text": "Hi" }, { "type": "tool_use", "name": "find", "input": { "q": 1 } }],
                "stop_reason": "max_tokens", "usage": { "input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 3 },
            }),
        ),
        (
            Api::Gemini,
            json!({
                "candidates": [{ "content": { "parts": [{ "text": "Hm", "thought": true }, { "text": "Hi" }, { "functionCall": { "name": "find", "args": { "q": 1 } } }] }, "finishReason": "MAX_TOKENS" }],
                "usageMetadata": { "promptTokenCount": 7, "candidatesTokenCount": 1, "thoughtsTokenCount": 2 },
            }),
        ),
    ] {
        let reply = endpoint(api, "").read(&body).unwrap();
        let usage = reply.usage.unwrap();
        assert_eq!(
            (
                reply.text.as_str(),
                reply.tool_calls[0].arguments.as_str(),
                usage.input,
                usage.output
            ),
            ("Hi", arguments, 7, 3)
        );
        assert!(reply.is_cut_off());
        assert_eq!(endpoint(api, "").read(&json!({ "error": "busy" })), None);
    }
}

#[test]
fn a_model_goes_to_the_pattern_that_names_it_most_closely() {
    let written = json!({ "a": { "models": "gpt-*, *-8b-*" }, "b": { "models": ["GPT-4.1*"] }, "c": { "models": ["gpt-4.1"] }, "d": {} });
    let endpoints: Endpoints = serde_json::from_value(written).unwrap();
    let of = |model| endpoints.for_model(model).ok().map(|(name, _)| name);
    assert_eq!(
        [
            "gpt-4o",
            "gpt-4.1-mini",
            "gpt-4.1",
            "llama-8b-it",
            "gpt",
            "my-gpt-4"
        ]
        .map(of),
        [Some("a"), Some("b"), Some("c"), Some("a"), None, None]
    );
}
