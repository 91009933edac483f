//! OpenAI's chat completions and embeddings, which llama.cpp, Ollama, vLLM and many others serve too.

use serde_json::{Value as Json, json};
use tellwhy_model::Usage;
use tellwhy_quality::{JudgeSettings, Prompt};
use tellwhy_store::EmbeddingSettings;

use super::{Request, address, count};

const URL: &str = "https://api.openai.com/v1";
/// Within what small embedding models take.
const EMBEDDED_BYTES: usize = 1500;

fn headers(key: &str) -> Vec<(&'static str, String)> {
    Vec::from_iter((!key.is_empty()).then(|| ("authorization", format!("Bearer {}", key.trim()))))
}

pub(super) fn request(judge: &JudgeSettings, prompt: &Prompt) -> Request {
    let url = address(&judge.url, URL, "/chat/completions");
    // OpenAI's newer models refuse the old name, and some other servers know only that.
    let limit =
        if url.starts_with(URL) || url.contains(".azure.com/") { "max_completion_tokens" } else { "max_tokens" };
    let mut body = json!({
        "model": judge.model,
        "messages": [{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }],
        "response_format": { "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": prompt.schema } },
        limit: judge.max_tokens,
    });
    if let Some(temperature) = judge.temperature {
        body["temperature"] = temperature.into();
    }
    Request { url, headers: headers(&judge.key), body }
}

pub(super) fn reply(body: &Json) -> (Option<String>, Option<Usage>) {
    (body["choices"][0]["message"]["content"].as_str().map(str::to_owned), usage(&body["usage"]))
}

fn usage(usage: &Json) -> Option<Usage> {
    let [output, cache_read] = [&usage["completion_tokens"], &usage["prompt_tokens_details"]["cached_tokens"]]
        .map(|number| count(number).unwrap_or(0));
    Some(Usage { input: count(&usage["prompt_tokens"])?, output, cache_read, ..Usage::default() })
}

pub(super) fn embedding_request(settings: &EmbeddingSettings, texts: &[&str]) -> Request {
    let input: Vec<_> = texts.iter().map(|text| &text[..text.floor_char_boundary(EMBEDDED_BYTES)]).collect();
    Request {
        url: address(&settings.url, URL, "/embeddings"),
        headers: headers(&settings.key),
        body: json!({ "model": settings.model, "input": input }),
    }
}

pub(super) fn embeddings(body: &Json, wanted: usize) -> (Option<Vec<Vec<f64>>>, Option<Usage>) {
    let mut data: Vec<_> = body["data"].as_array().into_iter().flatten().collect();
    data.sort_by_key(|item| item["index"].as_u64());
    let vectors: Option<Vec<Vec<f64>>> =
        data.into_iter().map(|item| item["embedding"].as_array()?.iter().map(Json::as_f64).collect()).collect();
    (vectors.filter(|vectors| vectors.len() == wanted), usage(&body["usage"]))
}
