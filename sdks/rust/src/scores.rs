//! Scores and feedback, as OpenTelemetry's evaluation events.

use opentelemetry::trace::TraceContextExt;
use opentelemetry::{Context, KeyValue, SpanId, TraceId};
use serde::Serialize;
use serde_json::Value as Json;

use crate::export::{send_event, warn_once};
use crate::step::{attribute, setters};

const EVENT: &str = "gen_ai.evaluation.result";

/// It is sent when it is dropped.
pub struct Score {
    attributes: Vec<KeyValue>,
    trace_id: Option<String>,
    session_id: Option<String>,
}

pub(crate) fn evaluation(name: &str, value: Json) -> [(&'static str, Json); 2] {
    let scored = match value {
        Json::Bool(passed) => ("gen_ai.evaluation.score.value", f64::from(passed).into()),
        Json::Number(_) => ("gen_ai.evaluation.score.value", value),
        label => ("gen_ai.evaluation.score.label", label),
    };
    [("gen_ai.evaluation.name", name.into()), scored]
}

/// Scores the current span with a number, a boolean or a label.
pub fn score(name: &str, value: impl Into<Json>) -> Score {
    let attributes = evaluation(name, value.into())
        .into_iter()
        .filter_map(|(key, value)| attribute(key, value));
    Score {
        attributes: attributes.collect(),
        trace_id: None,
        session_id: None,
    }
    .source("evaluator")
}

/// What the user thought of an answer.
pub fn feedback(trace_id: &str, value: impl Into<Json>) -> Score {
    score("feedback", value).of_trace(trace_id).source("user")
}

impl Score {
    setters! {
        reason: &str => "gen_ai.evaluation.explanation",
        /// `user`, `human` or `evaluator`.
        source: &str => "score_source",
        model: &str => "judge_model_id",
        rubric: &str => "rubric_id",
        rubric_time: &str => "rubric_time",
        threshold: f64 => "threshold",
    }

    /// The trace may have ended long ago.
    pub fn of_trace(mut self, trace_id: &str) -> Self {
        self.trace_id = Some(trace_id.to_owned());
        self
    }

    /// Scores a whole session, unless a trace is named too.
    pub fn of_session(mut self, session_id: &str) -> Self {
        self.session_id = Some(session_id.to_owned());
        self
    }

    fn with(mut self, key: &'static str, value: impl Serialize) -> Self {
        self.attributes.retain(|known| known.key.as_str() != key);
        self.attributes
            .extend(attribute(key, crate::messages::json(value)));
        self
    }
}

fn send_for_session(session_id: String, mut attributes: Vec<KeyValue>) {
    if session_id.trim().is_empty() {
        return warn_once("a score was left out: its session id is empty");
    }
    attributes.push(KeyValue::new("score_session_id", session_id));
    send_event(EVENT, TraceId::INVALID, SpanId::INVALID, attributes);
}

impl Drop for Score {
    fn drop(&mut self) {
        let attributes = std::mem::take(&mut self.attributes);
        if let (None, Some(session_id)) = (&self.trace_id, self.session_id.take()) {
            return send_for_session(session_id, attributes);
        }
        let context = Context::current();
        let span = context.span();
        let named = self
            .trace_id
            .as_ref()
            .map(|id| TraceId::from_hex(id).ok().filter(|_| id.len() == 32));
        match (named, span.span_context()) {
            (Some(Some(trace)), _) => send_event(EVENT, trace, SpanId::INVALID, attributes),
            (Some(None), _) => warn_once("a score was left out: a trace id has 32 hex digits"),
            (None, _) if span.is_recording() => span.add_event(EVENT, attributes),
            // A task that outlived its span.
            (None, ids) if ids.is_sampled() => {
                send_event(EVENT, ids.trace_id(), ids.span_id(), attributes)
            }
            (None, _) => {}
        }
    }
}
