//! The judge's calls to models, and those for reports. Each is within the day's budget, and is recorded on the trace
//! that it is about.

mod http;
mod stream;
mod truncation;

use std::time::Duration;

use crate::App;
use serde_json::Value as Json;
use tellwhy_model::{
    Attributes, Dimension, JudgeStatus, Judgement, LogRecord, Money, Records, SpanId, Time, Trace,
    TraceId, Usage, Value, score_keys as key,
};
use tellwhy_providers::{Endpoint, HttpRequest, Reply};
use tellwhy_quality::Prompt;
use tellwhy_store::{Caller, Reader};

pub(crate) use self::http::{ATTEMPTS, Failure, Http, asked_pause};
pub(crate) use self::stream::Listener;
use crate::error::ApiError;

pub(crate) const OVER_BUDGET: &str =
    "the day's budget for models is spent; raise judge.daily_usd or judge.daily_calls";

/// Calls for one reader, about one trace.
pub(crate) struct Calls<'a> {
    pub app: &'a App,
    pub reader: &'a Reader,
    pub trace: TraceId,
}

pub(crate) struct Called<T> {
    /// As it is to be recorded.
    pub judgement: Judgement,
    pub result: Result<T, Failure>,
    pub cost: Option<Money>,
}

impl Calls<'_> {
    /// Asks the judge's model. `read` gives `None` for a reply that is not what was asked for. The
    /// result is `None` if the budget does not allow the call.
    pub(crate) async fn ask<T>(
        &self,
        name: &str,
        prompt: &Prompt,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<Called<T>>, ApiError> {
        let judge = &self.reader.settings().judge;
        let expected = Usage {
            input: (prompt.system.len() + prompt.user.len()) as u64 / 4,
            output: 100,
            ..Usage::default()
        };
        let endpoint = self.reader.settings().judge_endpoint();
        let read = |body: &Json| {
            let reply = endpoint.read(body).unwrap_or_default();
            (verdict_in(&reply, prompt, &read), reply.usage)
        };
        let request = endpoint.write(&judge.request(&judge.model, prompt));
        self.call(
            self.reader.judge_call(name, expected),
            (&endpoint, request),
            read,
        )
        .await
    }

    pub(crate) async fn embed(
        &self,
        texts: &[&str],
    ) -> Result<Option<Called<Vec<Vec<f64>>>>, ApiError> {
        let settings = &self.reader.settings().embeddings;
        let usage = Usage {
            input: texts.iter().map(|text| text.len() as u64 / 4).sum(),
            ..Usage::default()
        };
        let endpoint = Endpoint {
            calls_a_minute: self.reader.settings().judge.calls_a_minute,
            ..settings.endpoint()
        };
        let expected = Judgement {
            judge_model_id: Some(settings.model.clone()),
            provider: None,
            host: endpoint.host(),
            ..self.reader.judge_call("embeddings", usage)
        };
        let read = |body: &Json| {
            let (vectors, usage) = tellwhy_providers::embeddings(body, texts.len());
            (vectors.ok_or_else(unparsable), usage)
        };
        let request = tellwhy_providers::embedding_request(&endpoint, &settings.model, texts);
        self.call(expected, (&endpoint, request), read).await
    }

    async fn call<T>(
        &self,
        expected: Judgement,
        (endpoint, request): (&Endpoint, HttpRequest),
        read: impl Fn(&Json) -> (Result<T, Failure>, Option<Usage>),
    ) -> Result<Option<Called<T>>, ApiError> {
        let Some(charged) = self
            .reader
            .charge(&expected, expected.name == crate::explain::REPORT)
            .await?
        else {
            return Ok(None);
        };
        let timeout = Duration::from_secs_f64(self.reader.settings().judge.timeout_seconds);
        let (result, usage) = match self.app.http.post(request, endpoint, timeout, None).await {
            Ok((body, _)) => {
                let (value, usage) = read(&body);

                // An endpoint that counts nothing is still not free.
                (value, usage.or(expected.usage.filter(|_| body.is_object())))
            }
            Err(failure) => (Err(failure), None),
        };
        let status = result
            .as_ref()
            .map_or_else(|failure| failure.status, |_| JudgeStatus::Scored);
        let judgement = Judgement {
            time: self.reader.now(),
            status,
            usage,
            ..expected
        };
        let cost = self.reader.settle_charge(charged, &judgement).await?;
        self.app.metrics.spent_picodollars.add_picodollars(cost);
        Ok(Some(Called {
            cost,
            judgement,
            result,
        }))
    }

    /// It goes the way of any record, so what `more` holds is redacted and sealed.
    pub(crate) async fn record(
        &self,
        made: &Judgement,
        more: Vec<(&str, Option<Value>)>,
    ) -> Result<(), ApiError> {
        self.record_of_span(made, more, None).await
    }

    /// The score is the session's, and the call is recorded on `last`, its last trace.
    pub(crate) async fn record_of_session(
        &self,
        made: &Judgement,
        mut score: Vec<(&str, Option<Value>)>,
        last: &Trace,
    ) -> Result<(), ApiError> {
        score.extend([
            (
                key::SESSION,
                last.dimensions()
                    .remove(&Dimension::SessionId)
                    .map(Value::String),
            ),
            (key::NAME, Some(made.name.as_str().into())),
            (key::RUBRIC_ID, made.rubric_id.clone().map(Value::String)),
            (key::JUDGE, made.judge_model_id.clone().map(Value::String)),
            (key::WEIGHT, made.weight.map(Value::from)),
        ]);
        // As its tenant's, the reason is under that tenant's key, and another's session of the same name does not get it.
        self.accept(score_record(self.trace, made.time, score), last.owner())
            .await?;
        self.record(made, Vec::new()).await
    }

    pub(crate) async fn record_of_span(
        &self,
        made: &Judgement,
        mut more: Vec<(&str, Option<Value>)>,
        span_id: Option<SpanId>,
    ) -> Result<(), ApiError> {
        let text = |text: &Option<String>| text.as_deref().map(Value::from);
        let count = |of: fn(Usage) -> u64| made.usage.map(|usage| Value::Int(of(usage) as i64));
        more.extend([
            (key::NAME, Some(made.name.as_str().into())),
            (key::STATUS, Some(made.status.name().into())),
            (key::RUBRIC_ID, text(&made.rubric_id)),
            (key::JUDGE, text(&made.judge_model_id)),
            (key::PROVIDER, text(&made.provider)),
            (key::HOST, text(&made.host)),
            (key::WEIGHT, made.weight.map(Value::from)),
            (key::INPUT_TOKENS, count(|usage| usage.input)),
            (key::CACHED_TOKENS, count(|usage| usage.cache_read)),
            (key::OUTPUT_TOKENS, count(|usage| usage.output)),
        ]);
        self.accept(
            LogRecord {
                span_id,
                ..score_record(self.trace, made.time, more)
            },
            None,
        )
        .await
    }

    async fn accept(&self, record: LogRecord, tenant: Option<&str>) -> Result<(), ApiError> {
        let caller = Caller {
            tenant: tenant.map(str::to_owned),
            ..self.reader.caller().clone()
        };
        let records = Records {
            logs: vec![record],
            ..Records::default()
        };
        Ok(self.app.store.accept(&caller, records).await?)
    }
}

pub(crate) fn score_record(
    trace_id: TraceId,
    time: Time,
    attributes: Vec<(&str, Option<Value>)>,
) -> LogRecord {
    let attributes = attributes
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)));
    LogRecord {
        trace_id,
        time: time.0.max(0) as u64,
        event_name: key::EVENT.into(),
        attributes: Attributes::new(attributes.collect()),
        ..LogRecord::default()
    }
}

/// What `read` finds in a reply, if that can be believed.
pub(crate) fn verdict_in<T>(
    reply: &Reply,
    prompt: &Prompt,
    read: impl Fn(&str) -> Option<T>,
) -> Result<T, Failure> {
    truncation::truncation(reply, prompt)
        .map_or_else(|| read(&reply.text).ok_or_else(unparsable), Err)
}

pub(crate) fn unparsable() -> Failure {
    Failure::new(
        JudgeStatus::Unparsable,
        "the reply was not what was asked for",
    )
}
