//! A stand-in for a paid provider or a webhook, on loopback.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Value as Json, json};

use super::block_on;

pub enum Answer {
    Json(Json),
    Text(&'static str),
    /// Server-sent.
    Events(&'static str),
    Bytes(Vec<u8>),
    /// With `retry-after: 0`.
    Status(u16),
    /// A 400, with this message.
    Refusal(String),
    /// A status, with this body.
    Failure(u16, String),
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub path: String,
    pub headers: HeaderMap,
    /// Null if it is not JSON.
    pub body: Json,
    pub bytes: Vec<u8>,
}

pub struct Mock {
    pub url: String,
    heard: Arc<Mutex<Vec<Heard>>>,
    task: tokio::task::JoinHandle<()>,
}

impl Answer {
    /// As OpenAI's chat completions give it, for 1,000 tokens in and 100 out.
    pub fn saying(text: impl ToString) -> Self {
        Self::Json(
            json!({ "choices": [{ "message": { "role": "assistant", "content": text.to_string() } }], "usage": { "prompt_tokens": 1000, "completion_tokens": 100 } }),
        )
    }
}

pub fn verdict(level: u8) -> Answer {
    Answer::saying(json!({ "reason": "REASONED for ada@example.com", "level": level }))
}

/// Of a request to a model.
pub fn last_words(request: &Json) -> &str {
    let last = request["messages"].as_array().unwrap().last().unwrap();
    last["content"].as_str().unwrap()
}

impl Mock {
    /// `answer` is given the request's number, from 0, and its body.
    pub fn start(answer: impl Fn(usize, &Json) -> Answer + Send + Sync + 'static) -> Self {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let answer = Arc::new(answer);
        let log = heard.clone();
        let handler = move |uri: Uri, headers: HeaderMap, bytes: axum::body::Bytes| {
            let body = serde_json::from_slice(&bytes).unwrap_or_default();
            let mut log = log.lock().unwrap();
            let answer = answer(log.len(), &body);
            log.push(Heard {
                path: uri.path().to_owned(),
                headers,
                body,
                bytes: bytes.into(),
            });
            async move {
                match answer {
                    Answer::Json(body) => axum::Json(body).into_response(),
                    Answer::Text(text) => text.into_response(),
                    Answer::Events(text) => {
                        ([("content-type", "text/event-stream")], text).into_response()
                    }
                    Answer::Bytes(bytes) => {
                        ([("content-type", "application/x-protobuf")], bytes).into_response()
                    }
                    Answer::Status(code) => (
                        StatusCode::from_u16(code).unwrap(),
                        [("retry-after", "0")],
                        axum::Json(json!({ "error": { "message": "as the mock says" } })),
                    )
                        .into_response(),
                    Answer::Refusal(message) => (
                        StatusCode::BAD_REQUEST,
                        axum::Json(json!({ "error": { "message": message } })),
                    )
                        .into_response(),
                    Answer::Failure(code, body) => (
                        StatusCode::from_u16(code).unwrap(),
                        [("retry-after", "0")],
                        body,
                    )
                        .into_response(),
                    Answer::Nothing => std::future::pending().await,
                }
            }
        };
        block_on(async {
            let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}/v1", socket.local_addr().unwrap());
            Self {
                url,
                heard,
                task: tokio::spawn(async {
                    axum::serve(
                        socket,
                        axum::Router::new()
                            .fallback(handler)
                            .layer(axum::extract::DefaultBodyLimit::disable()),
                    )
                    .await
                    .unwrap()
                }),
            }
        })
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl super::Tellwhy {
    /// It answers for each of OpenAI's models.
    pub fn use_model(&self, answer: impl Fn(&Json) -> Answer + Send + Sync + 'static) -> Mock {
        let mock = Mock::start(move |_, request| answer(request));
        self.ok(&[
            "settings",
            &format!("endpoints.mock.url={}", mock.url),
            "endpoints.mock.models=gpt*",
            "endpoints.mock.calls_a_minute=600000",
        ]);
        mock
    }

    pub fn add_prompt(&self, name: &str, instruction: &str) -> Json {
        let messages = json!([{ "role": "system", "content": instruction }, { "role": "user", "content": "{{input}}" }]);
        let file = self.file(
            "prompt.json",
            json!({ "model": "gpt-4o-mini", "messages": messages }).to_string(),
        );
        self.json(&["prompts", "add", name, "--file", &file])
    }

    /// gpt-4o-mini judges every trace for relevance, unless `more` says otherwise.
    pub fn use_judge(&self, mock: &Mock, more: &[&str]) {
        let usual = [
            "judge.model=gpt-4o-mini",
            "judge.key=sk-of-the-judge",
            "judge.rate=1",
            "judge.rubrics=answer_relevance",
            "judge.calls_a_minute=60000",
        ];
        self.ok(&[
            &["settings", &format!("judge.url={}", mock.url)],
            &usual[..],
            more,
        ]
        .concat());
    }
}
