//! Sends a replay to its endpoint, within the day's budget.

use std::sync::Arc;
use std::time::Duration;

use tellwhy_billing::Prices;
use tellwhy_model::{JudgeStatus, Judgement, Money, Usage};
use tellwhy_providers::{Endpoint, Reply, Request};
use tellwhy_store::Reader;

use crate::App;
use crate::error::ApiError;
use crate::models::{ATTEMPTS, Failure, Listener, unparsable};

pub(crate) const OVER_BUDGET: &str =
    "the day's budget for replays is spent; raise replay.daily_usd or replay.daily_calls";
/// What a reply with no limit is taken to have at most, when money is put by for it.
const LONG_REPLY_TOKENS: u64 = 4000;

pub(crate) struct Sender {
    app: App,
    pub reader: Reader,
    prices: Arc<Prices>,
    is_for_alert: bool,
}

pub(crate) struct Sent {
    /// Redacted.
    pub result: Result<Reply, Failure>,
    /// `None` if the model has no price.
    pub cost: Option<Money>,
    pub latency_ms: f64,
}

impl Sender {
    pub(crate) async fn new(
        app: &App,
        reader: Reader,
        is_for_alert: bool,
    ) -> Result<Self, ApiError> {
        Ok(Self {
            app: app.clone(),
            prices: reader.prices().await?,
            reader,
            is_for_alert,
        })
    }

    pub(crate) fn price_at(
        &self,
        provider: Option<String>,
        host: Option<String>,
        model: &str,
        usage: Usage,
    ) -> Option<Money> {
        let call = Judgement {
            time: self.reader.now(),
            status: JudgeStatus::Scored,
            name: String::new(),
            rubric_id: None,
            judge_model_id: Some(model.to_owned()),
            provider,
            host,
            weight: None,
            usage: Some(usage),
            cost: None,
        };
        tellwhy_billing::judgement_cost(&call, &self.prices)
    }

    pub(crate) fn price(&self, endpoint: &Endpoint, model: &str, usage: Usage) -> Option<Money> {
        self.price_at(endpoint.provider(), endpoint.host(), model, usage)
    }

    /// A little more than the call can be expected to cost, so that a budget holds. `like` are the counts of a similar call.
    pub(crate) fn ceiling(
        &self,
        endpoint: &Endpoint,
        request: &Request,
        like: Option<Usage>,
    ) -> Option<Money> {
        let like = like.unwrap_or_default();
        let limit = request
            .parameters
            .get("max_tokens")
            .and_then(serde_json::Value::as_u64);
        let usage = Usage {
            input: request.input_tokens().max(like.input) * 3 / 2,
            output: limit
                .unwrap_or(u64::MAX)
                .min(LONG_REPLY_TOKENS.max(4 * like.output)),
            ..Usage::default()
        };
        self.price(endpoint, &request.model, usage)
    }

    /// `None` if the day's budget does not allow it.
    pub(crate) async fn send(
        &self,
        endpoint: &Endpoint,
        request: &Request,
        ceiling: Option<Money>,
    ) -> Result<Option<Sent>, ApiError> {
        self.send_to(endpoint, request, ceiling, None).await
    }

    /// A listener gets the answer's words as they come, before they are redacted.
    pub(crate) async fn send_to(
        &self,
        endpoint: &Endpoint,
        request: &Request,
        ceiling: Option<Money>,
        listener: Option<Listener>,
    ) -> Result<Option<Sent>, ApiError> {
        let Some(reserved) = self
            .reader
            .reserve_replay(ceiling.unwrap_or_default(), self.is_for_alert)
            .await?
        else {
            return Ok(None);
        };
        let timeout = Duration::from_secs_f64(self.reader.settings().replay.timeout_seconds);
        let (written, streaming) = match listener {
            Some(listener) => {
                let (written, stream) = endpoint.write_streamed(request);
                (written, Some((stream, listener)))
            }
            None => (endpoint.write(request), None),
        };
        let posted = self
            .app
            .http
            .post(written, endpoint, timeout, streaming.as_ref())
            .await;
        let latency = posted
            .as_ref()
            .map_or(Duration::ZERO, |(_, latency)| *latency);
        let mut result = posted.and_then(|(body, _)| endpoint.read(&body).ok_or_else(unparsable));
        // A provider bills a call that it has begun, though its answer never came or cannot be read.
        let billed = match result.as_ref().err().map(|failure| failure.status) {
            Some(JudgeStatus::TimedOut) => ATTEMPTS,
            Some(JudgeStatus::Unparsable) => 1,
            _ => 0,
        };
        let mut cost = ceiling.map(|ceiling| Money(ceiling.0 * i128::from(billed)));
        if let Ok(reply) = &mut result {
            // An endpoint that counts nothing is still not free.
            let usage = reply.usage.get_or_insert(Usage {
                input: request.input_tokens(),
                output: tellwhy_billing::count_tokens(&reply.text),
                ..Usage::default()
            });
            cost = self.price(endpoint, &request.model, *usage);
            self.reader.redact(&mut reply.text);
            reply
                .tool_calls
                .iter_mut()
                .for_each(|call| self.reader.redact(&mut call.arguments));
        }
        self.reader
            .settle_replay(reserved, cost.unwrap_or_default())
            .await?;
        self.app.metrics.replay_calls.add(1);
        self.app.metrics.replay_picodollars.add_picodollars(cost);
        Ok(Some(Sent {
            result,
            cost,
            latency_ms: latency.as_secs_f64() * 1000.0,
        }))
    }
}
