//! tellwhy's own calls to models. Each is within the day's budget, and is recorded on the trace
//! that it is about.

mod anthropic;
mod http;
mod openai;
mod reply;

use crate::App;
use serde_json::Value as Json;
use tellwhy_model::{
    Attributes, JudgeStatus, Judgement, LogRecord, Money, Records, Time, TraceId, Usage, Value,
    score_keys as key,
};
use tellwhy_quality::{Api, Prompt};
use tellwhy_store::{Caller, Reader};

pub(crate) use self::http::{Failure, Http, asked_pause};
use self::reply::Reply;
use crate::error::ApiError;

pub(crate) const OVER_BUDGET: &str =
    "the day's budget for models is spent; raise judge.daily_usd or judge.daily_calls";

/// A request, in a provider's own shape.
struct Request {
    url: String,
    headers: Vec<(&'static str, String)>,
    body: Json,
}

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
        let (request, reply): (_, fn(&Json) -> Reply) = match judge.api {
            Api::OpenAi => (openai::request(judge, prompt), openai::reply),
            Api::Anthropic => (anthropic::request(judge, prompt), anthropic::reply),
        };
        let read = |body: &Json| {
            let reply = reply(body);
            let value = || reply.text.as_deref().and_then(&read).ok_or_else(unparsable);
            (
                reply.truncation(prompt).map_or_else(value, Err),
                reply.usage,
            )
        };
        self.call(self.reader.judge_call(name, expected), request, read)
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
        let expected = Judgement {
            judge_model_id: Some(settings.model.clone()),
            provider: None,
            host: tellwhy_store::host_of(&settings.url),
            ..self.reader.judge_call("embeddings", usage)
        };
        let read = |body: &Json| {
            let (vectors, usage) = openai::embeddings(body, texts.len());
            (vectors.ok_or_else(unparsable), usage)
        };
        self.call(expected, openai::embedding_request(settings, texts), read)
            .await
    }

    async fn call<T>(
        &self,
        expected: Judgement,
        mut request: Request,
        read: impl Fn(&Json) -> (Result<T, Failure>, Option<Usage>),
    ) -> Result<Option<Called<T>>, ApiError> {
        let Some(charged) = self
            .reader
            .charge(&expected, expected.name == crate::explain::REPORT)
            .await?
        else {
            return Ok(None);
        };
        let limits = &self.reader.settings().judge;
        let mut posted = self.app.http.post(&request, limits).await;
        let is_refused = |failure: &&Failure| {
            failure.status == JudgeStatus::Rejected && limits.api == Api::OpenAi
        };
        if posted
            .as_ref()
            .err()
            .filter(is_refused)
            .is_some_and(|refusal| openai::rename_limit(&mut request, refusal))
        {
            posted = self.app.http.post(&request, limits).await;
        }
        let (result, usage) = match posted {
            Ok(body) => {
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
        self.app
            .metrics
            .spent_picodollars
            .add(cost.and_then(|cost| cost.0.try_into().ok()).unwrap_or(0));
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
        mut more: Vec<(&str, Option<Value>)>,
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
        let caller = Caller {
            tenant: None,
            ..self.reader.caller().clone()
        };
        Ok(self
            .app
            .store
            .accept(
                &caller,
                Records {
                    logs: vec![score_record(self.trace, made.time, more)],
                    ..Records::default()
                },
            )
            .await?)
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

/// `path` goes before any query, which Azure's addresses have.
fn address(base: &str, default: &str, path: &str) -> String {
    let base = if base.is_empty() { default } else { base };
    let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    format!(
        "{}{path}{query}",
        base.trim_end_matches('/').trim_end_matches(path)
    )
}

/// A count that no call can have is left out.
fn count(number: &Json) -> Option<u64> {
    number.as_u64().filter(|count| *count < 1_000_000_000)
}

fn unparsable() -> Failure {
    Failure::new(
        JudgeStatus::Unparsable,
        "the reply was not what was asked for",
    )
}
