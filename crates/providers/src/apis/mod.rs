//! Each provider's API: a file with the places of its parameters, a `request` and a `reply`.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_embeddings;
mod openai_responses;
mod stream;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use utoipa::ToSchema;

pub use self::openai_chat::rename_token_limit;
pub use self::openai_embeddings::{embedding_request, embeddings};
pub use self::stream::Stream;
use crate::{Endpoint, Reply, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat Completions, which vLLM, Ollama, llama.cpp, LiteLLM and OpenRouter serve too.
    OpenAi,
    /// OpenAI's Responses API.
    #[serde(alias = "openai_responses", alias = "openai-responses")]
    Responses,
    /// Azure OpenAI's Chat Completions.
    Azure,
    Anthropic,
    Gemini,
}

/// A request in a provider's own shape, to be posted.
#[derive(Clone, Debug)]
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Json,
    /// The parameters that this API has no place for.
    pub not_sent: Vec<String>,
}

impl Endpoint {
    pub fn write(&self, request: &Request) -> HttpRequest {
        let mut written = match self.api {
            Api::OpenAi | Api::Azure => openai_chat::request(self, request),
            Api::Responses => openai_responses::request(self, request),
            Api::Anthropic => anthropic::request(self, request),
            Api::Gemini => gemini::request(self, request),
        };
        remove_null_fields(&mut written.body);
        written
    }

    /// `None` if it is not a reply of this API.
    pub fn read(&self, body: &Json) -> Option<Reply> {
        match self.api {
            Api::OpenAi | Api::Azure => openai_chat::reply(body),
            Api::Responses => openai_responses::reply(body),
            Api::Anthropic => anthropic::reply(body),
            Api::Gemini => gemini::reply(body),
        }
    }

    /// `path` goes before any query, which Azure's addresses have.
    fn address(&self, default: &str, path: &str) -> String {
        let base = if self.url.is_empty() {
            default
        } else {
            &self.url
        };
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/').trim_end_matches(path);
        // Some clients take the address with its version, and some without.
        let version = path.match_indices('/').nth(1).map(|(at, _)| &path[..at]);
        let base = version
            .filter(|version| version.starts_with("/v1"))
            .map_or(base, |version| base.trim_end_matches(version));
        format!("{base}{path}{query}")
    }

    /// No header if there is no key.
    fn key_header(&self, name: &'static str, prefix: &str) -> Vec<(&'static str, String)> {
        let key = self.key.trim();
        Vec::from_iter((!key.is_empty()).then(|| (name, format!("{prefix}{key}"))))
    }
}

/// Puts each parameter at the dotted path that `places` gives for it, and gives the names of those that have none. A
/// parameter with an empty path is the caller's to write.
fn place_parameters(request: &Request, places: &[(&str, &str)], body: &mut Json) -> Vec<String> {
    let mut not_sent = Vec::new();
    for (name, value) in &request.parameters {
        match places.iter().find(|(ours, _)| ours == name) {
            Some((_, "")) => {}
            Some((_, path)) => {
                *path
                    .split('.')
                    .fold(&mut *body, |within, key| &mut within[key]) = value.clone()
            }
            None => not_sent.push(name.clone()),
        }
    }
    not_sent
}

/// Only at the top. A schema further in may have a null that means something.
fn remove_null_fields(object: &mut Json) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
}

fn without_nulls(mut object: Json) -> Json {
    remove_null_fields(&mut object);
    object
}

/// Null for an empty list, which some providers refuse.
fn list_if_any(items: impl Iterator<Item = Json>) -> Json {
    Some(items.collect::<Vec<_>>())
        .filter(|items| !items.is_empty())
        .into()
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Json) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A count that no call can have is left out.
fn count(number: &Json) -> Option<u64> {
    number.as_u64().filter(|count| *count < 1_000_000_000)
}

/// Anthropic and Gemini want the turns of one role that follow each other as one.
fn add_turn(turns: &mut Vec<Json>, role: &str, field: &str, parts: Vec<Json>) {
    let last = turns.last_mut().filter(|last| last["role"] == role);
    match last.and_then(|last| last[field].as_array_mut()) {
        Some(earlier) => earlier.extend(parts),
        None if parts.is_empty() => {}
        None => turns.push(serde_json::json!({ "role": role, field: parts })),
    }
}
