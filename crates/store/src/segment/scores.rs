//! The columns of `scores`.

use std::sync::Arc;

use tellwhy_model::{Score, SpanId};

use super::column::{Column, HIDDEN};
use super::rows::TraceRow;

pub(super) struct Row {
    of: Arc<TraceRow>,
    span: SpanId,
    score: Score,
}

pub(super) fn rows(of: &Arc<TraceRow>) -> impl Iterator<Item = Row> {
    of.trace
        .spans
        .iter()
        .flat_map(|span| span.scores.iter().map(|score| Row { of: of.clone(), span: span.id, score: score.clone() }))
}

pub(super) fn columns() -> Vec<Column<Row>> {
    vec![
        Column::text("trace_id", "Lower-case hex", |row: &Row| Some(&row.of.id)),
        Column::shown("span_id", "The span that carries the score", |row: &Row| Some(row.span)),
        Column::text("name", "What was scored, such as `faithfulness`", |row: &Row| Some(&row.score.name)),
        Column::float("value", "The score as a number", |row: &Row| row.score.value),
        Column::text("label", "The score as a word", |row: &Row| row.score.label.as_deref()),
        Column::text("source", "`span`: the application sent it", |_| Some("span")),
        Column::text("rubric_id", "The rubric, with its version", |row: &Row| row.score.rubric_id.as_deref()),
        Column::text("rubric_time", "When the rubric was written", |row: &Row| row.score.rubric_time.as_deref()),
        Column::float("threshold", "The least score that passes", |row: &Row| row.score.threshold),
        Column::text("judge_model_id", "The model that judged", |row: &Row| row.score.judge_model_id.as_deref()),
        Column::text("owner", HIDDEN, |row: &Row| row.of.owner.as_deref()),
        Column::integer("seq", HIDDEN, |row: &Row| Some(row.of.seq)),
    ]
}
