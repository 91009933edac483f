//! The columns of `judgements`: each call that tellwhy itself made to a model, whatever came of it.

use std::sync::Arc;

use tellwhy_model::{JudgeStatus, Judgement};

use super::column::{Column, HIDDEN};
use super::rows::{TraceRow, usage_columns};

pub(super) struct Row {
    of: Arc<TraceRow>,
    made: Judgement,
}

pub(super) fn rows(of: &Arc<TraceRow>) -> impl Iterator<Item = Row> {
    let calls = of
        .trace
        .judgements
        .iter()
        .filter(|made| made.status != JudgeStatus::Reweighed);
    calls.map(|made| Row {
        of: of.clone(),
        made: made.clone(),
    })
}

pub(super) fn columns() -> Vec<Column<Row>> {
    let mut columns = vec![
        Column::text(
            "trace_id",
            "The trace that the call was about",
            |row: &Row| Some(&row.of.id),
        ),
        Column::time("time", "When it ended", |row: &Row| row.made.time),
        Column::text(
            "name",
            "The rubric's name, `change_report`, `topic_names` or `embeddings`",
            |row: &Row| Some(&row.made.name),
        ),
        Column::text(
            "status",
            "`scored`, `unparsable`, `truncated`, `rejected`, `rate_limited`, `unavailable` or `timed_out`",
            |row: &Row| Some(row.made.status.name()),
        ),
        Column::text("rubric_id", "The rubric with its version", |row: &Row| {
            row.made.rubric_id.as_deref()
        }),
        Column::text("judge_model_id", "The model that was asked", |row: &Row| {
            row.made.judge_model_id.as_deref()
        }),
        Column::text("owner", HIDDEN, |row: &Row| row.of.owner.as_deref()),
        Column::integer("seq", HIDDEN, |row: &Row| Some(row.of.seq)),
    ];
    columns.extend(usage_columns(
        |row: &Row| row.made.usage,
        |row| row.made.cost,
    ));
    columns
}
