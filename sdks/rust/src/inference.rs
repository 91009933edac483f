//! One attempt at a model call.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use opentelemetry::Context;
use serde::Serialize;
use serde_json::Value as Json;

use crate::messages::{json, standard};
use crate::parameters::{parameter_attributes, server_of, system_message, unwrapped};
use crate::replies::Reply;
use crate::step::{attribute, setters};
use crate::{Kind, Step};

/// For the latest calls that failed, by a hash of their trace and prompt: the number of the next attempt.
static NEXT_ATTEMPTS: Mutex<VecDeque<(u64, u64)>> = Mutex::new(VecDeque::new());
const MAX_FAILED_CALLS: usize = 4096;

pub struct Inference {
    call: u64,
    attempt: u64,
    has_failed: bool,
    prompt: Vec<Json>,
    reply: Reply,
    stated: Usage,
    started: Instant,
    /// When the first chunk and the last came.
    streamed: Option<(Duration, Duration)>,
    longest_gap: Duration,
    chunks: u64,
}

/// For a response of another shape. `input` includes the cached tokens, and `output` the reasoning.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub input: Option<u64>,
    pub output: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
    pub reasoning: Option<u64>,
    pub total: Option<u64>,
    /// The provider's whole usage object, in which the server finds what else is priced.
    pub raw: Option<Json>,
    pub service_tier: Option<String>,
    pub cost_usd: Option<f64>,
    pub finish_reason: Option<String>,
}

/// After a failure, the same prompt in the same trace counts as the next attempt.
pub fn inference(model: &str, messages: impl Serialize) -> Step<Inference> {
    let (reply, stated, streamed, longest_gap) = Default::default();
    let state = Inference {
        call: 0,
        attempt: 0,
        has_failed: false,
        prompt: Vec::new(),
        reply,
        stated,
        started: Instant::now(),
        streamed,
        longest_gap,
        chunks: 0,
    };
    let step = Step::start("llm.inference", state, &Context::current())
        .operation("chat")
        .with("gen_ai.request.model", model);
    if step.span().is_recording() {
        let prompt = standard(&json(messages), "user");
        let mut hasher = DefaultHasher::new();
        (step.trace_id(), &prompt).hash(&mut hasher);
        let call = hasher.finish();
        let counted = NEXT_ATTEMPTS.lock().ok().and_then(|mut failed| {
            let place = failed.iter().rposition(|(known, _)| *known == call)?;
            failed.remove(place)
        });
        step.edit(|state| (state.call, state.attempt) = counted.unwrap_or((call, 0)));
        step.edit(|state| state.prompt = prompt);
    }
    step
}

impl Step<Inference> {
    setters! {
        provider: &str => "gen_ai.provider.name",
        /// `chat` or `embeddings`.
        operation: &str => "gen_ai.operation.name",
        tools: impl Serialize => "gen_ai.tool.definitions",
        temperature: f64 => "gen_ai.request.temperature",
        top_p: f64 => "gen_ai.request.top_p",
        max_tokens: u64 => "gen_ai.request.max_tokens",
        response_schema: impl Serialize => "response_schema",
        sample_group: &str => "sample_group",
        api_version: &str => "api_version",
        region: &str => "cloud.region",
    }

    /// The rest of the request, by the provider's own names. It may be the whole request: its tools and its system
    /// prompt are recorded as such, and its messages, keys, headers and ids are left out.
    pub fn parameters(self, request: impl Serialize) -> Self {
        if !self.span().is_recording() {
            return self;
        }
        let request = unwrapped(json(request));
        if let Some(system) = system_message(&request) {
            self.edit(|state| _ = state.prompt.splice(..0, standard(&system, "system")));
        }
        self.set("gen_ai.tool.definitions", request.get("tools"));
        let attributes = parameter_attributes(request)
            .into_iter()
            .filter_map(|(key, value)| attribute(key, value));
        self.span().set_attributes(attributes);
        self
    }

    /// The client's. Only its host and its port are recorded.
    pub fn base_url(self, url: &str) -> Self {
        let Some((host, port)) = server_of(url) else {
            return self;
        };
        self.with("server.address", host).with("server.port", port)
    }

    /// From 0, where it is counted elsewhere.
    pub fn attempt(self, number: u64) -> Self {
        self.edit(|state| state.attempt = number);
        self
    }

    /// Reads the answer, counts and ids from a response of OpenAI's or Anthropic's shape, and gives it back.
    pub fn response<T: Serialize>(&self, response: T) -> T {
        if self.span().is_recording() {
            self.edit(|state| state.reply.read_whole(&json(&response)));
        }
        response
    }

    /// As text or as a message, for a response of another shape.
    pub fn answer(&self, answer: impl Serialize) {
        self.edit(|state| state.reply.messages = standard(&json(answer), "assistant"));
    }

    pub fn usage(&self, usage: Usage) {
        self.edit(|state| state.stated = usage);
    }
}

impl Kind for Inference {
    fn take(&mut self, chunk: Json) {
        if self.reply.read_chunk(&chunk) {
            let now = self.started.elapsed();
            let (first, last) = self.streamed.unwrap_or((now, now));
            self.streamed = Some((first, now));
            self.longest_gap = self.longest_gap.max(now - last);
            self.chunks += 1;
        }
    }

    fn fail(&mut self) {
        self.has_failed = true;
    }

    fn finish(&mut self) -> Vec<(&'static str, Json)> {
        if let Some(mut failed) = self.has_failed.then(|| NEXT_ATTEMPTS.lock().ok()).flatten() {
            if failed.len() == MAX_FAILED_CALLS {
                failed.pop_front();
            }
            failed.push_back((self.call, self.attempt.saturating_add(1)));
        }
        let Usage {
            input,
            output,
            cache_read,
            cache_write,
            reasoning,
            total,
            raw,
            service_tier,
            cost_usd,
            finish_reason,
        } = self.stated.clone();
        let prompt = Some(std::mem::take(&mut self.prompt)).filter(|prompt| !prompt.is_empty());
        let known: [(_, Json); 15] = [
            ("gen_ai.input.messages", prompt.into()),
            ("retry_count", self.attempt.into()),
            ("gen_ai.usage.input_tokens", input.into()),
            ("gen_ai.usage.output_tokens", output.into()),
            ("gen_ai.usage.cache_read.input_tokens", cache_read.into()),
            (
                "gen_ai.usage.cache_creation.input_tokens",
                cache_write.into(),
            ),
            ("gen_ai.usage.reasoning.output_tokens", reasoning.into()),
            ("gen_ai.usage.total_tokens", total.into()),
            ("gen_ai.usage.raw", raw.into()),
            ("gen_ai.response.service_tier", service_tier.into()),
            ("attempt_cost", cost_usd.into()),
            (
                "gen_ai.response.finish_reasons",
                finish_reason.map(|reason| vec![reason]).into(),
            ),
            (
                "gen_ai.response.time_to_first_chunk",
                self.streamed.map(|(first, _)| first.as_secs_f64()).into(),
            ),
            (
                "tellwhy.stream.chunks",
                self.streamed.map(|_| self.chunks).into(),
            ),
            (
                "tellwhy.stream.longest_gap",
                self.streamed.map(|_| self.longest_gap.as_secs_f64()).into(),
            ),
        ];
        let mut attributes = self.reply.attributes();
        attributes.extend(known.into_iter().filter(|(_, value)| !value.is_null()));
        attributes.into_iter().collect()
    }
}
