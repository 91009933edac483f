//! Scores, and the calls that tellwhy's own judge made for them.

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;
use crate::{Money, SpanId, Text, Time, Trace, Usage, is_default};

/// The attributes of a score, on a span, a span event or a log record.
pub mod score_keys {
    pub const EVENT: &str = "gen_ai.evaluation.result";
    pub const NAME: &str = "gen_ai.evaluation.name";
    pub const VALUE: &str = "gen_ai.evaluation.score.value";
    pub const LABEL: &str = "gen_ai.evaluation.score.label";
    pub const REASON: &str = "gen_ai.evaluation.explanation";
    pub const SOURCE: &str = "score_source";
    pub const AUTHOR: &str = "score_author";
    pub const WITHDRAW: &str = "score_withdraw";
    pub const ID: &str = "score_id";
    /// The score is superseded only by one with the same [`ID`].
    pub const STANDS_ALONE: &str = "score_stands_alone";
    /// On a log record, it makes the score one of that session, and of no trace.
    pub const SESSION: &str = "score_session_id";
    pub const WEIGHT: &str = "score_weight";
    pub const RUBRIC_ID: &str = "rubric_id";
    pub const RUBRIC_TIME: &str = "rubric_time";
    pub const THRESHOLD: &str = "threshold";
    pub const JUDGE: &str = "judge_model_id";
    /// These are on the record of a [`super::Judgement`].
    pub const STATUS: &str = "judge_status";
    pub const PROVIDER: &str = "gen_ai.provider.name";
    pub const HOST: &str = "server.address";
    pub const INPUT_TOKENS: &str = "gen_ai.usage.input_tokens";
    pub const CACHED_TOKENS: &str = "gen_ai.usage.cache_read.input_tokens";
    pub const OUTPUT_TOKENS: &str = "gen_ai.usage.output_tokens";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    pub name: String,
    pub source: String,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// For a signal, its extractor's version.
    #[serde(skip_serializing_if = "is_default")]
    pub rubric_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub rubric_time: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub threshold: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_model_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<Text>,
    /// How many traces it stands for, if it is of a sample.
    #[serde(skip_serializing_if = "is_default")]
    pub weight: Option<f64>,
    /// The sender's own id for it.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// Its author may have several of its name, and only one with its `id` supersedes it.
    #[serde(skip_serializing_if = "is_default")]
    pub stands_alone: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub author: Option<String>,
    /// It has no value, and takes back its author's earlier scores of this name.
    #[serde(skip_serializing_if = "is_default")]
    pub is_withdrawal: bool,
    /// [`Trace::all_scores`] works it out.
    #[serde(skip)]
    pub status: crate::ScoreStatus,
    /// The session that it is about, in place of a trace.
    #[serde(skip_serializing_if = "is_default")]
    pub session_id: Option<String>,
    /// These two are left out where a span holds the score.
    #[serde(skip_serializing_if = "is_default")]
    pub span_id: Option<SpanId>,
    #[serde(skip_serializing_if = "is_default")]
    pub time: Time,
}

impl Score {
    pub const SIGNAL: &str = "signal";
    /// The sources that are people: an end user, and someone who labels traces.
    pub const PEOPLE: [&str; 2] = ["user", "human"];

    pub fn is_signal(&self) -> bool {
        self.source == Self::SIGNAL
    }

    /// Its value, or what its label plainly stands for.
    pub fn number(&self) -> Option<f64> {
        self.value
            .or_else(|| match self.label.as_ref()?.to_lowercase().as_str() {
                "pass" | "true" | "yes" | "good" | "correct" | "up" | "accepted" => Some(1.0),
                "fail" | "false" | "no" | "bad" | "incorrect" | "down" | "rejected" => Some(0.0),
                _ => None,
            })
    }

    /// Scores of one name may be averaged only if they have one version.
    pub fn version(&self) -> String {
        match (&self.rubric_id, &self.judge_model_id) {
            (Some(rubric), Some(judge)) => format!("{rubric} by {judge}"),
            (Some(only), None) | (None, Some(only)) => only.clone(),
            (None, None) if Self::PEOPLE.contains(&self.source.as_str()) => self.source.clone(),
            (None, None) => "no rubric".into(),
        }
    }
}

named_enum! {
    JudgeStatus {
        Scored = "scored",
        /// No call was made: the trace had its score, and is now part of a larger sample.
        Reweighed = "reweighed",
        /// The reply was not a verdict.
        Unparsable = "unparsable",
        /// The model saw only a part of the prompt, or its reply stopped at the token limit.
        Truncated = "truncated",
        /// The endpoint refused the request.
        Rejected = "rejected",
        RateLimited = "rate_limited",
        Unavailable = "unavailable",
        TimedOut = "timed_out",
    }
}

impl JudgeStatus {
    /// Whether the same request may do later.
    pub fn is_retryable(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable | Self::TimedOut)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub time: Time,
    pub status: JudgeStatus,
    pub name: String,
    pub rubric_id: Option<String>,
    pub judge_model_id: Option<String>,
    pub provider: Option<String>,
    /// Of the endpoint, which tells a model on the user's own machine from a paid one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<String>,
    pub weight: Option<f64>,
    pub usage: Option<Usage>,
    pub cost: Option<Money>,
}

impl Trace {
    /// Every score, with its span, time, weight and status. A call that several spans report has
    /// each signal once.
    pub fn all_scores(&self) -> Vec<Score> {
        let mut all = Vec::new();
        let mut reporters = std::collections::HashMap::new();
        let (repeats, others): (Vec<_>, Vec<_>) = self.spans.iter().partition(|span| span.repeats);
        for span in others.into_iter().chain(repeats) {
            let reporter = span.repeats.then_some(&span.scope);
            let counts = |score: &&Score| {
                !score.is_signal()
                    || *reporters.entry(score.name.clone()).or_insert(reporter) == reporter
            };
            all.extend(span.scores.iter().filter(counts).map(|score| Score {
                span_id: Some(span.id),
                time: span.end,
                ..score.clone()
            }));
        }
        for score in self.scores_with_status() {
            let own = self.judgements.iter().filter(|made| {
                (&made.rubric_id, &made.judge_model_id) == (&score.rubric_id, &score.judge_model_id)
            });
            let weight = own
                .filter_map(|made| made.weight)
                .chain(score.weight)
                .reduce(f64::min);
            all.push(Score { weight, ..score });
        }
        all.sort_by_key(|score| score.time);
        all
    }
}
