//! Anthropic's Messages API.

use serde_json::{Value as Json, json};
use tellwhy_model::Usage;
use tellwhy_quality::{JudgeSettings, Prompt};

use super::reply::Reply;
use super::{Request, address, count};

pub(super) fn request(judge: &JudgeSettings, prompt: &Prompt) -> Request {
    let mut body = json!({
        "model": judge.model,
        "max_tokens": judge.max_tokens,
        "system": prompt.system,
        "messages": [{ "role": "user", "content": prompt.user }],
        "output_config": { "format": { "type": "json_schema", "schema": prompt.schema } },
    });
    if let Some(temperature) = judge.temperature {
        body["temperature"] = temperature.into();
    }
    // Anthropic's own clients take the address without its version.
    let url = address(
        judge.url.trim_end_matches('/').trim_end_matches("/v1"),
        "https://api.anthropic.com",
        "/v1/messages",
    );
    Request {
        url,
        headers: vec![
            ("x-api-key", judge.key.trim().to_owned()),
            ("anthropic-version", "2023-06-01".into()),
        ],
        body,
    }
}

pub(super) fn reply(body: &Json) -> Reply {
    let text = body["content"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|block| block["type"] == "text")
        .find_map(|block| block["text"].as_str());
    let [read, written, output] = [
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
    ]
    .map(|name| count(&body["usage"][name]).unwrap_or(0));
    let usage = count(&body["usage"]["input_tokens"]).map(|fresh| Usage {
        input: fresh + read + written,
        cache_read: read,
        output,
        ..Usage::default()
    });
    let stop_reason = body["stop_reason"].as_str().unwrap_or_default();
    Reply {
        text: text.filter(|_| stop_reason != "refusal").map(str::to_owned),
        usage,
        is_cut_off: matches!(stop_reason, "max_tokens" | "model_context_window_exceeded"),
    }
}
