//! `/scores`

use axum::Extension;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::Value as JsonValue;
use std::collections::BTreeMap;
pub use tellwhy_api::{ScoreList, ScoreSummary};
use tellwhy_model::{
    LogRecord, Records, Score, SpanId, Time, TraceId, Value, json, score_keys as key,
};
use tellwhy_store::Caller;
use utoipa::ToSchema;

use super::change::Body;
use super::read::{Read, answer};
use crate::App;
use crate::error::{ApiResult, Code, ErrorBody};
use crate::models::score_record;

pub const MAX_SCORES: usize = 10_000;
const MAX_NAME_BYTES: usize = 200;

/// Any other field is kept as text, with the score's record.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewScore {
    /// The trace need not have come yet.
    #[serde(alias = "traceId")]
    pub trace_id: Option<String>,
    /// In place of `trace_id`, for a score of a whole session.
    #[serde(alias = "sessionId")]
    pub session_id: Option<String>,
    #[serde(alias = "spanId")]
    pub span_id: Option<String>,
    pub name: String,
    /// A number or a boolean. Other text is taken as the label.
    #[serde(default, alias = "score")]
    #[schema(value_type = Option<f64>)]
    pub value: JsonValue,
    pub label: Option<String>,
    /// `user` for feedback, `human` for a label, or anything else for an evaluator. By default `api`.
    pub source: Option<String>,
    /// Who gives it: by default, the caller's key, and always the person who is signed in. An author's later score supersedes their earlier one.
    pub author: Option<String>,
    /// In place of a value: takes back the author's scores of this name, source and span. They stay in the history.
    #[serde(default)]
    pub withdraw: bool,
    #[serde(alias = "comment", alias = "explanation")]
    pub reason: Option<String>,
    pub rubric_id: Option<String>,
    pub rubric_time: Option<String>,
    pub judge_model_id: Option<String>,
    pub threshold: Option<f64>,
    /// How many traces it stands for, if only a sample is scored.
    pub weight: Option<f64>,
    /// The same score under the same id counts once.
    pub id: Option<String>,
    #[serde(flatten)]
    #[schema(ignore)]
    pub others: BTreeMap<String, JsonValue>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoresAdded {
    pub scores: usize,
}

impl NewScore {
    /// The error says what is wrong with it.
    pub fn record(self, time: Time) -> Result<LogRecord, String> {
        let hex = |id: &str| id.trim().trim_start_matches("0x").replace('-', "");
        let given = |id: Option<String>| id.filter(|id| !id.trim().is_empty());
        let mut others = self.others;
        let (trace_id, session_id) = match (given(self.trace_id), given(self.session_id)) {
            (Some(trace), session) => {
                // Beside a trace's id, it only says where that trace belongs.
                others.extend(session.map(|session| ("session_id".into(), session.into())));
                (hex(&trace).parse::<TraceId>()?, None)
            }
            (None, Some(session)) => (TraceId::default(), Some(session.trim().to_owned())),
            (None, None) => return Err("it needs a `trace_id` or a `session_id`".into()),
        };
        let span_id = self
            .span_id
            .as_deref()
            .filter(|id| !id.trim().is_empty())
            .map(|id| hex(id).parse::<SpanId>())
            .transpose()?;
        let (value, label) = match &self.value {
            JsonValue::Null => (None, self.label),
            JsonValue::Bool(flag) => (Some(f64::from(*flag)), self.label),
            JsonValue::Number(number) => (number.as_f64(), self.label),
            JsonValue::String(text) => {
                match (
                    text.trim().parse().ok(),
                    text.trim().to_lowercase().parse::<bool>().ok(),
                ) {
                    (None, None) => (None, self.label.or(Some(text.clone()))),
                    (number, flag) => (number.or(flag.map(f64::from)), self.label),
                }
            }
            _ => return Err("its `value` is not a number, a boolean or a word".into()),
        };
        let label = label.filter(|label| !label.trim().is_empty());
        let source = self
            .source
            .map_or("api".into(), |source| source.trim().to_lowercase());
        let faults = [
            (
                !(1..=MAX_NAME_BYTES).contains(&self.name.trim().len()),
                "its `name` must have from 1 to 200 bytes",
            ),
            (
                value.is_none() && label.is_none() && !self.withdraw,
                "it needs a `value` or a `label`",
            ),
            (
                (value.is_some() || label.is_some()) && self.withdraw,
                "a withdrawal has no `value` or `label`",
            ),
            (
                value.is_some_and(|value: f64| !(-1e14..1e14).contains(&value)),
                "its `value` is not a finite number under 1e14",
            ),
            (
                label
                    .as_ref()
                    .is_some_and(|label| label.len() > MAX_NAME_BYTES),
                "its `label` is over 200 bytes; text goes in `reason`",
            ),
            (
                self.weight
                    .is_some_and(|weight| !(1e-9..1e14).contains(&weight)),
                "its `weight` must be over 0",
            ),
            (
                session_id.is_some() && span_id.is_some(),
                "a score of a span needs its `trace_id`",
            ),
            (
                session_id
                    .as_ref()
                    .is_some_and(|id| id.len() > tellwhy_model::MAX_NAME_BYTES),
                "its `session_id` is over 512 bytes",
            ),
            (
                source == Score::SIGNAL,
                "the source `signal` is tellwhy's own",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            return Err(fault.into());
        }
        let texts = [
            (key::NAME, Some(self.name)),
            (key::LABEL, label),
            (key::SOURCE, Some(source)),
            (key::REASON, self.reason),
            (key::RUBRIC_ID, self.rubric_id),
            (key::RUBRIC_TIME, self.rubric_time),
            (key::JUDGE, self.judge_model_id),
            (key::ID, self.id),
            (key::SESSION, session_id),
            (
                key::AUTHOR,
                self.author.filter(|author| !author.trim().is_empty()),
            ),
        ];
        let numbers = [
            (key::VALUE, value),
            (key::THRESHOLD, self.threshold),
            (key::WEIGHT, self.weight),
            (key::WITHDRAW, self.withdraw.then_some(1.0)),
        ];
        let others: Vec<_> = others
            .into_iter()
            .map(|(name, value)| (format!("score.{name}"), json::into_text(value)))
            .collect();
        let attributes = others
            .iter()
            .map(|(name, text)| (name.as_str(), Some(text.as_str().into())));
        let attributes = attributes
            .chain(texts.map(|(key, text)| (key, text.map(Value::String))))
            .chain(numbers.map(|(key, number)| (key, number.map(Value::from))));
        Ok(LogRecord {
            span_id,
            ..score_record(trace_id, time, attributes.collect())
        })
    }
}

/// Add feedback, labels or an evaluator's scores
///
/// The body is one score, a list of them, or `{"scores": [...]}`. If one is at fault, none is added.
#[utoipa::path(
    post, path = "/scores", operation_id = "addScores", request_body = NewScore,
    responses((status = 200, body = ScoresAdded), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn add(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    person: Option<Extension<tellwhy_api::Person>>,
    body: Body<JsonValue>,
) -> ApiResult<ScoresAdded> {
    let Json(mut body) = body?;
    let list = match body.get_mut("scores").map(JsonValue::take).unwrap_or(body) {
        JsonValue::Array(list) => list,
        one => vec![one],
    };
    if list.len() > MAX_SCORES {
        return Err(
            Code::TooLarge.because(format_args!("send up to {MAX_SCORES} scores at a time"))
        );
    }
    let now = app.store.now();
    let records = list.into_iter().zip(1..).map(|(score, number)| {
        // Each has a time of its own, so that their order is kept.
        let record = NewScore::deserialize(score)
            .map_err(tellwhy_model::plain_fault)
            .and_then(|score| {
                // A program may pass on its users' scores. A person speaks only for themselves.
                let named = score.author.clone().filter(|_| person.is_none());
                let author = named.or(caller.author.clone());
                NewScore { author, ..score }.record(Time(now.0 + number))
            });
        record.map_err(|fault| {
            Code::Invalid.because(format_args!("score {number}: {fault}; no score was added"))
        })
    });
    let logs = records.collect::<Result<Vec<_>, _>>()?;
    let added = ScoresAdded { scores: logs.len() };
    let traces: Vec<_> = logs.iter().map(|log| log.trace_id).collect();
    app.store.check_capacity().await?;
    app.store
        .accept(
            &caller,
            Records {
                logs,
                ..Records::default()
            },
        )
        .await?;
    app.store
        .reader(caller)
        .await?
        .watch_runs_of(&traces)
        .await?;
    Ok(Json(added))
}

/// Each score's mean and distribution, for each of its versions
#[utoipa::path(
    get, path = "/scores", operation_id = "listScores",
    params(
        ("where" = Option<Vec<String>>, Query),
        ("search" = Option<String>, Query, description = "Only the traces that hold this text"),
        ("by" = Option<String>, Query, description = "What to group by, as `/groups` takes it"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = ScoreList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<ScoreList> {
    let reader = read.begin_searchable(&["where", "by"]).await?;
    let filter = read.filter("where")?;
    answer(async {
        let mut list = reader.scores(&filter, read.one("by")).await?;
        reader
            .correct_scores(&mut list, &filter, read.one("by"))
            .await
            .map(|()| list)
    })
    .await
}
