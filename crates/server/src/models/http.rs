//! One request to a provider, with the rate limit, the time-out and the retries.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use serde_json::Value as Json;
use tellwhy_model::JudgeStatus;
use tellwhy_providers::{Endpoint, HttpRequest};
use tokio::time::Instant;

use super::stream::{self, Streaming};

pub(crate) const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// An endpoint that asks for a longer pause is left alone, and the judgement is tried again later.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
pub(super) const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: JudgeStatus,
    /// In our own words, which may be logged.
    pub cause: String,
    /// In the provider's, which may quote the prompt.
    pub detail: Option<String>,
}

#[derive(Default)]
pub(crate) struct Http {
    /// Made on first use, since loading the system's certificates takes time and memory.
    client: OnceLock<Result<reqwest::Client, String>>,
    /// For each address, when it may next be called.
    turns: Mutex<HashMap<String, Instant>>,
}

impl Failure {
    pub(crate) fn new(status: JudgeStatus, cause: impl ToString) -> Self {
        Self {
            status,
            cause: cause.to_string(),
            detail: None,
        }
    }

    /// With the provider's own words, so only for an answer to a person who may read the prompt.
    pub(crate) fn in_full(&self) -> String {
        match &self.detail {
            Some(detail) => format!("{} ({detail})", self.cause),
            None => self.cause.clone(),
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        match causes.skip(1).last() {
            _ if error.is_timeout() => {
                Self::new(JudgeStatus::TimedOut, "it did not answer in time")
            }
            cause => Self::new(
                JudgeStatus::Unavailable,
                format_args!(
                    "it cannot be reached: {}",
                    cause.map_or("no reply".into(), ToString::to_string)
                ),
            ),
        }
    }
}

impl Http {
    /// It follows no redirect, which could carry a key elsewhere.
    pub(crate) fn client(&self) -> Result<&reqwest::Client, Failure> {
        let build = || {
            reqwest::Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .user_agent("tellwhy")
                .build()
                .map_err(|error| error.to_string())
        };
        self.client
            .get_or_init(build)
            .as_ref()
            .map_err(|cause| Failure::new(JudgeStatus::Unavailable, cause))
    }

    /// Also gives how long the attempt took that was answered. A reply that is not JSON is null.
    pub(crate) async fn post(
        &self,
        mut request: HttpRequest,
        endpoint: &Endpoint,
        timeout: Duration,
        streaming: Option<&Streaming>,
    ) -> Result<(Json, Duration), Failure> {
        let apart = Duration::from_secs(60) / endpoint.calls_a_minute;
        let posted = self
            .post_with_retries(&request, apart, timeout, streaming)
            .await;
        let refusal = posted
            .as_ref()
            .err()
            .filter(|failure| failure.status == JudgeStatus::Rejected);
        match refusal.and_then(|refusal| refusal.detail.as_ref()) {
            Some(detail) if tellwhy_providers::rename_token_limit(&mut request, detail) => {
                self.post_with_retries(&request, apart, timeout, streaming)
                    .await
            }
            _ => posted,
        }
    }

    async fn post_with_retries(
        &self,
        request: &HttpRequest,
        apart: Duration,
        timeout: Duration,
        streaming: Option<&Streaming>,
    ) -> Result<(Json, Duration), Failure> {
        let mut attempt = 1;
        loop {
            tokio::time::sleep_until(self.take_turn(&request.url, Duration::ZERO, apart)).await;
            let began = Instant::now();
            let (failure, asked) = match self.attempt(request, timeout, streaming).await {
                Ok(body) => return Ok((body, began.elapsed())),
                Err(failed) => failed,
            };
            let pause = asked.unwrap_or_else(|| {
                (FIRST_PAUSE * 2_u32.pow(attempt - 1)).mul_f64(0.75 + fastrand::f64() / 2.0)
            });
            if failure.status == JudgeStatus::RateLimited {
                // The limit is on all our calls, not on this one.
                self.take_turn(&request.url, pause.min(LONGEST_PAUSE), Duration::ZERO);
            }
            if !failure.status.is_retryable() || attempt == ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }

    fn take_turn(&self, url: &str, not_before: Duration, length: Duration) -> Instant {
        let mut turns = self.turns.lock();
        let next = turns.entry(url.to_owned()).or_insert_with(Instant::now);
        let turn = (*next).max(Instant::now() + not_before);
        *next = turn + length;
        turn
    }

    /// A failure comes with the pause that the endpoint asked for.
    async fn attempt(
        &self,
        request: &HttpRequest,
        timeout: Duration,
        streaming: Option<&Streaming>,
    ) -> Result<Json, (Failure, Option<Duration>)> {
        let builder = self
            .client()
            .map_err(|failure| (failure, None))?
            .post(&request.url)
            .timeout(timeout)
            .json(&request.body);
        let builder = request
            .headers
            .iter()
            .fold(builder, |builder, (name, value)| {
                builder.header(*name, value)
            });
        let response = builder.send().await.map_err(|error| (error.into(), None))?;
        let code = response.status();
        let headers = response.headers().clone();
        // A server that cannot stream gives its whole reply.
        let has_events = headers
            .get("content-type")
            .is_some_and(|media| media.as_bytes().starts_with(b"text/event-stream"));
        if let Some(streaming) = streaming.filter(|_| code.is_success() && has_events) {
            return stream::read(response, streaming.clone())
                .await
                .map_err(|failure| (failure, None));
        }
        let body = read(response).await.map_err(|error| (error.into(), None))?;
        if code.is_success() {
            return Ok(body);
        }
        let is_hopeless = headers
            .get("x-should-retry")
            .is_some_and(|advice| advice == "false")
            || body["error"]["code"] == "insufficient_quota";
        let status = match code {
            _ if is_hopeless => JudgeStatus::Rejected,
            StatusCode::TOO_MANY_REQUESTS => JudgeStatus::RateLimited,
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT => JudgeStatus::Unavailable,
            _ if code.is_server_error() => JudgeStatus::Unavailable,
            _ => JudgeStatus::Rejected,
        };
        let detail = body["error"]["message"]
            .as_str()
            .map(|message| message.chars().take(300).collect());
        let advice = match code {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ", so check its key",
            StatusCode::NOT_FOUND => ", so check its address and model",
            _ if body["error"]["code"] == "insufficient_quota" => ", and its account has no credit",
            _ => "",
        };
        Err((
            Failure {
                detail,
                ..Failure::new(status, format_args!("it answered {code}{advice}"))
            },
            asked_pause(&headers),
        ))
    }
}

async fn read(mut response: Response) -> reqwest::Result<Json> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_REPLY_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend(chunk);
    }
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

pub(crate) fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(text(name)?.trim().parse::<f64>().ok()? * unit).ok()
    };
    let until = || {
        jiff::fmt::rfc2822::parse(text("retry-after")?)
            .ok()?
            .timestamp()
            .duration_since(jiff::Timestamp::now())
            .try_into()
            .ok()
    };
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(until)
}
