//! Grades each service against the trace contract, by the traces that it takes part in.

mod checks;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tellwhy_api::{Checkup, Missing, Problem, ServiceGrade};
use tellwhy_model::Condition;
use tellwhy_storage::segment::Table;

use self::checks::CHECKS;
use super::{Reader, bill};
use crate::Result;
use crate::engine::{QueryContext, View, quote};

/// Of each service. Older ones say little of how it is instrumented today.
const LATEST_TRACES: usize = 20_000;

const TOP_LEVEL: u8 = 3;

#[derive(Deserialize)]
struct Row {
    #[serde(flatten)]
    grade: ServiceGrade,
    /// For each check, by its number.
    #[serde(flatten)]
    shares: Map<String, Json>,
}

#[derive(Deserialize)]
struct ProblemRow {
    service: Option<String>,
    #[serde(flatten)]
    problem: Problem,
}

impl Reader {
    pub async fn checkup(&self, filter: &[Condition]) -> Result<Checkup> {
        let snapshot = self.snapshot().await?;
        let whole = self.context_on(&snapshot)?;
        let conditions = self.chosen(&whole, filter).await?;
        let traces = whole.traces(&conditions)?;
        let aged = format!(
            "SELECT seq, row_number() OVER (PARTITION BY service ORDER BY start_time DESC, trace_id) AS age FROM {traces}"
        );
        let latest = whole
            .seqs(&format!(
                "SELECT seq FROM ({aged}) WHERE age <= {LATEST_TRACES}"
            ))
            .await?;
        let older_traces = whole
            .count(&traces)
            .await?
            .saturating_sub(latest.len() as u64);
        let context = self.context_on(
            &snapshot.only(|segment| segment.holds_any(&latest) || segment.parts > 0),
        )?;
        context.add_seqs("latest", latest)?;
        let chosen = "(SELECT * FROM spans WHERE seq IN (SELECT seq FROM latest))";
        // A span with a wrong clock may be dated anywhere, so these are looked for in all the
        // traces.
        let problems = problems(&whole, &whole.rows_of_traces(Table::Spans, &conditions)?).await?;
        let rows: Vec<Row> = context
            .rows(&grades_sql(chosen, &super::is_readable_sql(self.retention)))
            .await?;
        let mut services: Vec<_> = rows.into_iter().map(|row| grade(row, &problems)).collect();
        if filter.is_empty() {
            let logs_only: Vec<ServiceGrade> = whole
                .rows("SELECT service, count(*) AS traces FROM parts WHERE span_count = 0 AND is_closed IS NULL AND session_id IS NULL \
                     AND seq NOT IN (SELECT seq FROM scores) GROUP BY 1 ORDER BY 1")
                .await?;
            let others: Vec<_> = logs_only
                .into_iter()
                .filter(|row| services.iter().all(|known| known.service != row.service))
                .collect();
            let no_calls = || Map::from_iter([("0".to_owned(), 0.into())]);
            services.extend(others.into_iter().map(|row| {
                grade(
                    Row {
                        grade: row,
                        shares: no_calls(),
                    },
                    &[],
                )
            }));
        }
        Ok(Checkup {
            services,
            older_traces,
            unpriced: bill::unpriced_models(&context, chosen).await?,
        })
    }
}

fn grades_sql(chosen: &str, has_text: &str) -> String {
    let each = |write: fn(usize, &checks::Check) -> String| {
        CHECKS
            .iter()
            .enumerate()
            .map(|(number, check)| write(number, check))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let facts = each(|number, check| {
        format!(
            "CASE WHEN {} THEN CASE WHEN {} THEN 1.0 ELSE 0.0 END END AS check_{number}",
            check.applies, check.passes
        )
    });
    let shares = each(|number, _| format!("CAST(avg(check_{number}) AS DOUBLE) AS \"{number}\""));
    let is_cut = format!(
        "regexp_like(coalesce(array_to_string(child.problems, chr(10)), ''), {}, 'm')",
        quote(tellwhy_settle::CUT_PROMPT)
    );
    format!(
        "WITH chosen AS {chosen}, readable AS (SELECT seq AS readable_seq FROM traces WHERE {has_text}), facts AS (
            SELECT seq, {facts} FROM (SELECT DISTINCT seq AS judged_seq, true AS judged FROM scores WHERE source != 'signal') RIGHT JOIN chosen ON judged_seq = seq GROUP BY seq
        ), parts AS (
            SELECT child.service, child.seq, count(*) AS spans,
                count(*) FILTER (WHERE child.parent_span_id IS NOT NULL AND parent.span_id IS NULL) AS orphans,
                count(*) FILTER (WHERE child.cost_basis = 'unpriced') AS unpriced, count(*) FILTER (WHERE child.estimated) AS estimated,
                 count(*) FILTER (WHERE child.incomplete) AS incomplete, count(*) FILTER (WHERE child.upper_bound) AS upper_bound,
                count(*) FILTER (WHERE child.kind = 'llm' AND child.model_call) AS chats,
                count(*) FILTER (WHERE child.kind = 'llm' AND child.prompt_hash IS NOT NULL AND child.model IS NOT NULL AND NOT {is_cut}) AS prompts
             FROM chosen child LEFT JOIN chosen parent ON parent.seq = child.seq AND parent.span_id = child.parent_span_id GROUP BY 1, 2
        )
        SELECT service, count(*) AS traces, sum(spans) AS spans, sum(orphans) AS orphan_spans, sum(unpriced) AS unpriced_calls,
            sum(estimated) AS estimated_calls, sum(incomplete) AS incomplete_calls, sum(upper_bound) AS upper_bound_calls, sum(chats) AS chat_calls,
            sum(CASE WHEN readable_seq IS NULL THEN 0 WHEN prompts < chats THEN prompts ELSE chats END) AS replayable_calls, {shares}
        FROM parts JOIN facts USING (seq) LEFT JOIN readable ON readable_seq = parts.seq GROUP BY service ORDER BY traces DESC, service "
    )
}

async fn problems(context: &QueryContext, spans: &View) -> Result<Vec<ProblemRow>> {
    // Problems that differ only in an index or a count are one.
    let sql = format!(
        "SELECT service, min(problem) AS problem, count(*) AS spans, max(trace_id) AS example_trace_id \
         FROM (SELECT service, trace_id, unnest(problems) AS problem FROM {spans}) \
         GROUP BY service, regexp_replace(problem, '[0-9]+', '', 'g') ORDER BY spans DESC, problem"
    );
    context.rows(&sql).await
}

fn grade(Row { grade, shares }: Row, problems: &[ProblemRow]) -> ServiceGrade {
    let failed = CHECKS.iter().enumerate().filter_map(|(number, check)| {
        let share = shares
            .get(&number.to_string())?
            .as_f64()
            .filter(|share| *share < check.needed)?;
        let missing = Missing {
            name: check.name.into(),
            level: check.level,
            share,
            add: check.add.into(),
            unlocks: check.unlocks.into(),
            note: None,
        };
        Some((f64::from(check.benefit) * (1.0 - share), missing))
    });
    let mut failed: Vec<_> = failed.collect();
    failed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let missing: Vec<_> = failed.into_iter().map(|(_, missing)| missing).collect();
    ServiceGrade {
        level: missing
            .iter()
            .filter_map(|missing| missing.level)
            .min()
            .map_or(TOP_LEVEL, |level| level - 1),
        problems: problems
            .iter()
            .filter(|row| row.service == grade.service)
            .map(|row| row.problem.clone())
            .collect(),
        missing,
        ..grade
    }
}
