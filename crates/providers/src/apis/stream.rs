//! A reply that comes as server-sent events. They are put together into the body that the API
//! gives without streaming, so that a reply is read in one way.

use serde_json::{Value as Json, json};

use super::{Api, HttpRequest, items, string};
use crate::{Endpoint, Request};

/// No reply has more tool calls or blocks. An index beyond it must not size a list.
const MAX_INDEX: u64 = 1000;

#[derive(Clone)]
pub struct Stream {
    api: Api,
    body: Json,
}

impl Endpoint {
    pub fn write_streamed(&self, request: &Request) -> (HttpRequest, Stream) {
        let mut written = self.write(request);
        match self.api {
            Api::Gemini => {
                written.url = written
                    .url
                    .replace(":generateContent", ":streamGenerateContent");
                written.url += if written.url.contains('?') {
                    "&alt=sse"
                } else {
                    "?alt=sse"
                };
            }
            Api::OpenAi | Api::Azure => {
                written.body["stream"] = true.into();
                written.body["stream_options"] = json!({ "include_usage": true });
            }
            Api::Responses | Api::Anthropic => written.body["stream"] = true.into(),
        }
        (
            written,
            Stream {
                api: self.api,
                body: Json::Null,
            },
        )
    }
}

impl Stream {
    /// Gives the words that the event adds to the answer. The error is the provider's own.
    pub fn add(&mut self, event: &Json) -> Result<String, String> {
        let error = [&event["error"], &event["response"]["error"]]
            .into_iter()
            .find(|error| !error.is_null());
        if let Some(error) = error.or((event["type"] == "error").then_some(event)) {
            return Err(string(&error["message"]));
        }
        Ok(match self.api {
            Api::OpenAi | Api::Azure => self.add_chunk(event),
            Api::Anthropic => self.add_message_event(event),
            Api::Gemini => self.add_candidate(event),
            Api::Responses => {
                if event["response"]["status"] != "in_progress" && event["response"].is_object() {
                    self.body = event["response"].clone();
                }
                let is_text = event["type"] == "response.output_text.delta";
                if is_text {
                    string(&event["delta"])
                } else {
                    String::new()
                }
            }
        })
    }

    /// `None` if the stream broke off before its end.
    pub fn into_body(mut self) -> Option<Json> {
        let blocks = self.body.get_mut("content").and_then(Json::as_array_mut);
        for block in blocks.into_iter().flatten() {
            if let Some(input) = block["partial_json"]
                .as_str()
                .and_then(tellwhy_model::json::parse)
            {
                block["input"] = input;
            }
        }
        let ends = [
            "/choices/0/finish_reason",
            "/stop_reason",
            "/candidates/0/finishReason",
            "/status",
        ];
        let has_ended = ends
            .iter()
            .any(|end| self.body.pointer(end).is_some_and(Json::is_string));
        has_ended.then_some(self.body)
    }

    fn add_chunk(&mut self, event: &Json) -> String {
        let given = &event["choices"][0];
        replace(&mut self.body["usage"], &event["usage"]);
        let choice = nth(&mut self.body["choices"], &Json::Null);
        replace(&mut choice["finish_reason"], &given["finish_reason"]);
        let message = &mut choice["message"];
        for call in items(&given["delta"]["tool_calls"]) {
            let known = nth(&mut message["tool_calls"], &call["index"]);
            replace(&mut known["id"], &call["id"]);
            for field in ["name", "arguments"] {
                append(&mut known["function"][field], &call["function"][field]);
            }
        }
        append(&mut message["content"], &given["delta"]["content"])
            + &append(&mut message["content"], &given["delta"]["refusal"])
    }

    fn add_message_event(&mut self, event: &Json) -> String {
        let delta = &event["delta"];
        replace(&mut self.body["stop_reason"], &delta["stop_reason"]);
        for usage in [&event["message"]["usage"], &event["usage"]] {
            for (name, count) in usage.as_object().into_iter().flatten() {
                replace(&mut self.body["usage"][name], count);
            }
        }
        if event["index"].is_null() {
            return String::new();
        }
        let block = nth(&mut self.body["content"], &event["index"]);
        if event["content_block"].is_object() {
            *block = event["content_block"].clone();
        }
        append(&mut block["partial_json"], &delta["partial_json"]);
        append(&mut block["text"], &delta["text"])
    }

    fn add_candidate(&mut self, event: &Json) -> String {
        let given = &event["candidates"][0];
        replace(&mut self.body["usageMetadata"], &event["usageMetadata"]);
        let candidate = nth(&mut self.body["candidates"], &Json::Null);
        replace(&mut candidate["finishReason"], &given["finishReason"]);
        let new = items(&given["content"]["parts"]);
        match &mut candidate["content"]["parts"] {
            Json::Array(parts) => parts.extend_from_slice(new),
            parts => *parts = new.into(),
        }
        let said = new.iter().filter(|part| part["thought"] != true);
        said.filter_map(|part| part["text"].as_str()).collect()
    }
}

fn replace(known: &mut Json, given: &Json) {
    if !given.is_null() {
        *known = given.clone();
    }
}

/// Gives what it added.
fn append(known: &mut Json, given: &Json) -> String {
    let more = string(given);
    match known {
        Json::String(text) => text.push_str(&more),
        _ => *known = more.as_str().into(),
    }
    more
}

/// The item at an index, which is the first if none is given. The list grows to have it.
fn nth<'a>(list: &'a mut Json, index: &Json) -> &'a mut Json {
    let index = index.as_u64().unwrap_or(0).min(MAX_INDEX) as usize;
    let mut all = match list.take() {
        Json::Array(all) => all,
        _ => Vec::new(),
    };
    all.resize(all.len().max(index + 1), json!({}));
    *list = all.into();
    &mut list[index]
}
