//! A score, with its reason put back.

use serde::{Deserialize, Serialize};
use tellwhy_model::{JudgeStatus, Judgement, Money, Pieces, Score, ScoreStatus, SpanId, Time};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreView {
    pub name: String,
    pub value: Option<f64>,
    pub label: Option<String>,
    pub source: String,
    pub author: Option<String>,
    /// Only a current score counts. The others are its history.
    pub status: ScoreStatus,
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
    pub(crate) fn new(score: Score, pieces: &Pieces) -> Self {
        Self {
            name: score.name,
            value: score.value,
            label: score.label,
            source: score.source,
            author: score.author,
            status: score.status,
            span_id: score.span_id,
            time: score.time,
            rubric_id: score.rubric_id,
            rubric_time: score.rubric_time,
            threshold: score.threshold,
            judge_model_id: score.judge_model_id,
            weight: score.weight,
            reason: score
                .reason
                .and_then(|reason| pieces.text(&reason))
                .map(str::to_owned),
        }
    }
}

impl JudgementView {
    pub(super) fn new(
        Judgement {
            name,
            status,
            time,
            rubric_id,
            judge_model_id,
            cost,
            ..
        }: Judgement,
    ) -> Self {
        Self {
            name,
            status,
            time,
            rubric_id,
            judge_model_id,
            cost_usd: cost,
        }
    }
}
