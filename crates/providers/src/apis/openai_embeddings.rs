//! OpenAI's embeddings, which llama.cpp, Ollama, vLLM and many others serve too.

use serde_json::{Value as Json, json};
use tellwhy_model::Usage;

use super::{HttpRequest, items, openai_chat};
use crate::Endpoint;

/// Within what small embedding models take.
const EMBEDDED_BYTES: usize = 1500;

pub fn embedding_request(endpoint: &Endpoint, model: &str, texts: &[&str]) -> HttpRequest {
    let input: Vec<_> = texts
        .iter()
        .map(|text| &text[..text.floor_char_boundary(EMBEDDED_BYTES)])
        .collect();
    HttpRequest {
        url: endpoint.address(openai_chat::URL, "/embeddings"),
        headers: endpoint.key_header("authorization", "Bearer "),
        body: json!({ "model": model, "input": input }),
        not_sent: Vec::new(),
    }
}

pub fn embeddings(body: &Json, wanted: usize) -> (Option<Vec<Vec<f64>>>, Option<Usage>) {
    let mut data: Vec<_> = items(&body["data"]).iter().collect();
    data.sort_by_key(|item| item["index"].as_u64());
    let vector = |item: &Json| {
        item["embedding"]
            .as_array()?
            .iter()
            .map(Json::as_f64)
            .collect()
    };
    let vectors: Option<Vec<Vec<f64>>> = data.into_iter().map(vector).collect();
    (
        vectors.filter(|vectors| vectors.len() == wanted),
        openai_chat::usage(&body["usage"]),
    )
}
