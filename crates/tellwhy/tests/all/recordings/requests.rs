//! The request that a replay would send, against the one that the library really sent.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tellwhy_prompts::ChatMessage;
use tellwhy_server::api::playground::OpenedCall;

use crate::support::Server;

/// They say how a request travels, is stored or is cached, or only name a thing.
#[rustfmt::skip]
const OF_NO_MEANING: &[&str] = &[
    "stream", "stream_options", "store", "user", "metadata", "labels", "include", "prompt_cache_key", "cache_control", "status",
    "index", "thoughtSignature", "caller",
];

#[derive(Deserialize)]
pub struct Sent {
    path: String,
    body: Json,
}

pub fn differences(
    server: &Server,
    mut sent: Vec<Sent>,
    traces: &[Json],
) -> Vec<(&'static str, String)> {
    sent.retain(|request| !request.path.ends_with("embeddings"));
    let mut calls: Vec<_> = traces
        .iter()
        .flat_map(|trace| {
            trace["spans"]
                .as_array()
                .unwrap()
                .iter()
                .map(move |span| (trace, span))
        })
        .filter(|(_, span)| span["model_call"] == true && span["kind"] == "llm")
        .collect();
    calls.sort_by_key(|(_, span)| {
        span["start_time"]
            .as_str()
            .unwrap()
            .parse::<tellwhy_model::Time>()
            .unwrap()
    });
    // A call that has no span is a gap of its own. It is a failed one, and so comes first.
    let mut found = Vec::new();
    let mut current_api = "";
    for (Sent { path, body }, (trace, span)) in sent.into_iter().rev().zip(calls.into_iter().rev())
    {
        let api = [
            ("responses", "responses"),
            ("messages", "anthropic"),
            ("Content", "gemini"),
            ("", "openai"),
        ];
        let (_, api) = api
            .into_iter()
            .find(|(end, _)| path.ends_with(end))
            .unwrap();
        if std::mem::replace(&mut current_api, api) != api {
            let settings = json!({ "endpoints": { "any": { "api": api, "models": ["*"] } } });
            assert_eq!(
                server
                    .call(
                        "PATCH",
                        "/api/v1/settings",
                        &[("content-type", "application/json")],
                        settings.to_string()
                    )
                    .status,
                200
            );
        }
        let asked =
            json!({ "trace_id": trace["trace_id"], "span_id": span["span_id"], "dry_run": true });
        let mut reply = server.post("/api/v1/replay", &asked).json();
        if let Some(refusal) = reply["error"].as_str() {
            found.push(("replay_refused", refusal.to_owned()));
            continue;
        }
        assert_opens_in_the_playground(server, &asked);
        if api == "gemini" {
            assert!(
                path.contains(&format!("/{}:", reply["model"].as_str().unwrap())),
                "{path}"
            );
        }
        let aspects = [
            "replay_messages",
            "replay_tools",
            "replay_model",
            "replay_settings",
        ];
        for ((aspect, real), rebuilt) in aspects
            .into_iter()
            .zip(meaning(body))
            .zip(meaning(reply["request"].take()))
        {
            if real != rebuilt {
                found.push((aspect, format!("sent {real}, rebuilt {rebuilt}")));
            }
        }
    }
    found
}

/// As a prompt with variables, a call gives the request that it was.
fn assert_opens_in_the_playground(server: &Server, call: &Json) {
    let [trace, span] = ["trace_id", "span_id"].map(|name| call[name].as_str().unwrap());
    let opened = server.get(&format!(
        "/api/v1/playground?trace_id={trace}&span_id={span}"
    ));
    let OpenedCall {
        definition,
        item,
        as_sent,
        ..
    } = serde_json::from_value(opened.json()).unwrap();
    assert_eq!(definition.check(), Ok(()));
    let [filled, sent] = [
        definition.render(&item.all_variables(), &item.images),
        as_sent.render(&Default::default(), &[]),
    ];
    let [filled, sent] =
        [filled, sent].map(|request| ChatMessage::all_of(&request.unwrap().messages));
    assert_eq!(filled, sent);
}

/// The messages, the tools, the model and all the rest, each in one of the spellings that its API allows.
fn meaning(mut body: Json) -> [Json; 4] {
    if let Some(text) = body["input"].as_str() {
        body["input"] = json!([{ "role": "user", "content": text }]);
    }
    let fields = body.as_object_mut().unwrap();
    if let Some(instructions) = fields.remove("instructions") {
        fields["input"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({ "role": "system", "content": instructions }));
    }
    if let Some(limit) = fields.remove("max_completion_tokens") {
        fields.insert("max_tokens".into(), limit);
    }
    // These are the defaults.
    fields.retain(|name, value| {
        ![
            json!(["n", 1]),
            json!(["temperature", 1]),
            json!(["temperature", 1.0]),
            json!(["parallel_tool_calls", true]),
            json!(["tool_choice", "auto"]),
            json!(["tool_choice", { "type": "auto" }]),
        ]
        .contains(&json!([name, value]))
    });
    let mut take = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| Some((*name, fields.remove(*name)?)))
            .collect::<Json>()
    };
    let messages = take(&[
        "system",
        "systemInstruction",
        "messages",
        "input",
        "contents",
    ]);
    let tools = take(&["tools"]);
    let model = take(&["model"]);
    [messages, tools, model, body].map(|part| plain("", part))
}

fn plain(name: &str, value: Json) -> Json {
    match value {
        Json::String(text) if name == "arguments" => serde_json::from_str(&text).unwrap(),
        Json::String(text) if name == "type" => text.to_lowercase().into(),
        Json::String(text) if name == "data" => text.replace('-', "+").replace('_', "/").into(),
        // OpenAI takes either for the other.
        Json::String(text) if name == "role" && text == "developer" => "system".into(),
        Json::String(text) if name == "call_id" => text.trim_start_matches("fc_").into(),
        Json::Number(number) => number.as_f64().into(),
        Json::Array(items) => {
            let items: Vec<_> = items.into_iter().map(|item| plain("", item)).collect();
            match &items[..] {
                [only]
                    if only["type"]
                        .as_str()
                        .is_some_and(|kind| kind.ends_with("text")) =>
                {
                    only["text"].clone()
                }
                _ => items.into(),
            }
        }
        Json::Object(fields) => {
            let is_call = fields.contains_key("call_id")
                || name.starts_with("function") && name != "function";
            let is_default = |key: &str, value: &Json| {
                [
                    json!(["type", "message"]),
                    json!(["type", "custom"]),
                    json!(["detail", "auto"]),
                    json!(["strict", false]),
                    json!(["is_error", false]),
                ]
                .contains(&json!([key, value]))
                    || (key == "id" && is_call)
                    || (key == "role" && name == "systemInstruction")
            };
            let each = fields.into_iter().map(|(key, value)| {
                let key = match key.as_str() {
                    "parametersJsonSchema" | "parameters_json_schema" => "parameters".into(),
                    "mime_type" => "mimeType".into(),
                    "include_thoughts" => "includeThoughts".into(),
                    _ => key,
                };
                let value = plain(&key, value);
                (key, value)
            });
            let is_empty =
                |value: &Json| [Json::Null, json!(""), json!([]), json!({})].contains(value);
            each.filter(|(key, value)| {
                !OF_NO_MEANING.contains(&key.as_str())
                    && !is_empty(value)
                    && !is_default(key, value)
            })
            .collect()
        }
        other => other,
    }
}
