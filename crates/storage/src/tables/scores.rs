//! The columns of `scores`.

use super::parts::Part;
use std::sync::Arc;

use tellwhy_model::{Score, ScoreStatus, TraceScore};

use super::column::{Column, HIDDEN};
use super::rows::TraceRow;

pub(super) struct Row {
    of: Arc<TraceRow>,
    score: Score,
    /// The trace's score of this name and version. One of the rows that it comes from has it.
    of_trace: Option<TraceScore>,
    /// The row is only there to carry `of_trace`, whose scores are in closed parts.
    is_carrier: bool,
}

pub(super) fn rows(of: &Arc<TraceRow>) -> Vec<Row> {
    let row = |score| Row {
        of: of.clone(),
        score,
        of_trace: None,
        is_carrier: false,
    };
    let mut rows: Vec<_> = of.trace.all_scores().into_iter().map(row).collect();
    for score in of.rollup.scores.iter().filter(|_| of.part != Part::Closed) {
        let of_trace = Some(score.clone());
        match rows.iter_mut().rfind(|row| row.score == score.latest) {
            Some(row) => row.of_trace = of_trace,
            None => rows.push(Row {
                of_trace,
                is_carrier: true,
                ..row(score.latest.clone())
            }),
        }
    }
    rows
}

pub(super) fn columns() -> Vec<Column<Row>> {
    vec![
        Column::text(
            "trace_id",
            "Lower-case hex. Null for a score of a session",
            |row: &Row| row.score.session_id.is_none().then_some(&row.of.id),
        ),
        Column::shown(
            "span_id",
            "The span that it is about, or that carries it",
            |row: &Row| row.score.span_id,
        ),
        Column::time("time", "When it was given", |row: &Row| row.score.time),
        Column::text(
            "name",
            "What was scored, such as `faithfulness`",
            |row: &Row| Some(&row.score.name),
        ),
        Column::float("value", "The score as a number", |row: &Row| {
            row.score.value
        }),
        Column::text(
            "label",
            "The score as a word. For a signal, what was wrong",
            |row: &Row| row.score.label.as_deref(),
        ),
        Column::float(
            "number",
            "`value`, or else 1 or 0 for a label such as `pass` or `fail`. Null unless it is current",
            |row: &Row| {
                row.score
                    .number()
                    .filter(|_| row.score.status == ScoreStatus::Current)
            },
        ),
        Column::text(
            "source",
            "`signal`, `judge`, `span`, `api`, `user`, `human`, or what the sender named",
            |row: &Row| Some(&row.score.source),
        ),
        Column::text(
            "rubric_id",
            "The rubric with its version, or the signal's extractor",
            |row: &Row| row.score.rubric_id.as_deref(),
        ),
        Column::text("rubric_time", "When the rubric was written", |row: &Row| {
            row.score.rubric_time.as_deref()
        }),
        Column::float("threshold", "The least score that passes", |row: &Row| {
            row.score.threshold
        }),
        Column::text("judge_model_id", "The model that judged", |row: &Row| {
            row.score.judge_model_id.as_deref()
        }),
        Column::shown(
            "version",
            "The rubric and the judge together. Average only within one",
            |row: &Row| Some(row.score.version()),
        ),
        Column::float(
            "weight",
            "How many traces it stands for: a mean is `sum(number * weight) / sum(weight)`, where `number` is not null",
            |row: &Row| Some(row.score.weight.unwrap_or(1.0)),
        ),
        Column::text("author", "Who gave it, if that is known", |row: &Row| {
            row.score.author.as_deref()
        }),
        Column::text(
            "status",
            "`current`, `superseded` by its author's later score, or `withdrawn`",
            |row: &Row| (!row.is_carrier).then(|| row.score.status.name()),
        ),
        Column::text(
            "scored_session",
            "The `session_id` that it is about, in place of a trace",
            |row: &Row| row.score.session_id.as_deref(),
        ),
        Column::float("trace_number", HIDDEN, |row: &Row| {
            row.of_trace.as_ref()?.number()
        }),
        Column::text("trace_label", HIDDEN, |row: &Row| {
            row.of_trace.as_ref()?.label.as_deref()
        }),
        Column::boolean("leads", HIDDEN, |row: &Row| {
            Some(row.of_trace.as_ref()?.leads)
        }),
        Column::text("owner", HIDDEN, |row: &Row| row.of.owner.as_deref()),
        Column::integer("seq", HIDDEN, |row: &Row| Some(row.of.seq)),
    ]
}
