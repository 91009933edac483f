//! A score, with its reason put back.

use serde::{Deserialize, Serialize};
use tellwhy_model::{JudgeStatus, Judgement, Money, Pieces, Score, SpanId, Time};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreView {
    pub name: String,
    pub value: Option<f64>,
    pub label: Option<String>,
    pub source: String,
    pub span_id: Option<SpanId>,
    pub time: Time,
    pub rubric_id: Option<String>,
    pub rubric_time: Option<String>,
    pub threshold: Option<f64>,
    pub judge_model_id: Option<String>,
    pub weight: Option<f64>,
    pub reason: Option<String>,
}

/// A call that tellwhy made about the trace.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JudgementView {
    pub name: String,
    pub status: JudgeStatus,
    pub time: Time,
    pub rubric_id: Option<String>,
    pub judge_model_id: Option<String>,
    pub cost_usd: Option<Money>,
}

impl ScoreView {
    pub(super) fn new(score: Score, pieces: &Pieces) -> Self {
        let Score {
            name,
            value,
            label,
            source,
            span_id,
            time,
            rubric_id,
            rubric_time,
            threshold,
            judge_model_id,
            weight,
            reason,
            ..
        } = score;
        let reason = reason.and_then(|reason| pieces.text(&reason)).map(str::to_owned);
        Self {
            name,
            value,
            label,
            source,
            span_id,
            time,
            rubric_id,
            rubric_time,
            threshold,
            judge_model_id,
            weight,
            reason,
        }
    }
}

impl JudgementView {
    pub(super) fn new(Judgement { name, status, time, rubric_id, judge_model_id, cost, .. }: Judgement) -> Self {
        Self { name, status, time, rubric_id, judge_model_id, cost_usd: cost }
    }
}
