//! OpenAI's chat completions and embeddings, which llama.cpp, Ollama, vLLM and many others serve
//! too.

use serde_json::{Value as Json, json};
use tellwhy_model::Usage;
use tellwhy_quality::{JudgeSettings, Prompt};
use tellwhy_store::EmbeddingSettings;

use super::reply::Reply;
use super::{Failure, Request, address, count};

const URL: &str = "https://api.openai.com/v1";
/// Within what small embedding models take.
const EMBEDDED_BYTES: usize = 1500;

/// The old and the new name of the limit of a reply's tokens.
const LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

fn headers(key: &str) -> Vec<(&'static str, String)> {
    Vec::from_iter((!key.is_empty()).then(|| ("authorization", format!("Bearer {}", key.trim()))))
}

pub(super) fn request(judge: &JudgeSettings, prompt: &Prompt) -> Request {
    let url = address(&judge.url, URL, "/chat/completions");
    // OpenAI's reasoning models refuse the old name wherever they are served, and Ollama ignores
    // the new one.
    let model = judge
        .model
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_reasoning = ["o1", "o3", "o4", "gpt-5", "gpt-6"]
        .iter()
        .any(|family| model.starts_with(family));
    let limit =
        LIMITS[usize::from(is_reasoning || url.starts_with(URL) || url.contains(".azure.com/"))];
    let mut body = json!({
        "model": judge.model,
        "messages": [{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }],
        "response_format": { "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": prompt.schema } },
        limit: judge.max_tokens,
    });
    if let Some(temperature) = judge.temperature {
        body["temperature"] = temperature.into();
    }
    Request {
        url,
        headers: headers(&judge.key),
        body,
    }
}

/// A gateway may call any model anything, so only a refusal tells which name it takes. True if the
/// request now has the other.
pub(super) fn rename_limit(request: &mut Request, refusal: &Failure) -> bool {
    let is_refused = |name: &&str| {
        refusal
            .detail
            .as_ref()
            .is_some_and(|detail| detail.contains(name))
    };
    let Some(fields) = request.body.as_object_mut() else {
        return false;
    };
    let Some(sent) = LIMITS
        .iter()
        .position(|name| fields.contains_key(*name) && is_refused(name))
    else {
        return false;
    };
    let limit = fields.shift_remove(LIMITS[sent]).unwrap_or_default();
    fields.insert(LIMITS[1 - sent].into(), limit);
    true
}

pub(super) fn reply(body: &Json) -> Reply {
    let choice = &body["choices"][0];
    Reply {
        text: choice["message"]["content"].as_str().map(str::to_owned),
        usage: usage(&body["usage"]),
        is_cut_off: choice["finish_reason"] == "length",
    }
}

fn usage(usage: &Json) -> Option<Usage> {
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

pub(super) fn embedding_request(settings: &EmbeddingSettings, texts: &[&str]) -> Request {
    let input: Vec<_> = texts
        .iter()
        .map(|text| &text[..text.floor_char_boundary(EMBEDDED_BYTES)])
        .collect();
    Request {
        url: address(&settings.url, URL, "/embeddings"),
        headers: headers(&settings.key),
        body: json!({ "model": settings.model, "input": input }),
    }
}

pub(super) fn embeddings(body: &Json, wanted: usize) -> (Option<Vec<Vec<f64>>>, Option<Usage>) {
    let mut data: Vec<_> = body["data"].as_array().into_iter().flatten().collect();
    data.sort_by_key(|item| item["index"].as_u64());
    let vectors: Option<Vec<Vec<f64>>> = data
        .into_iter()
        .map(|item| {
            item["embedding"]
                .as_array()?
                .iter()
                .map(Json::as_f64)
                .collect()
        })
        .collect();
    (
        vectors.filter(|vectors| vectors.len() == wanted),
        usage(&body["usage"]),
    )
}
