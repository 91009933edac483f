//! Volume, errors, cost, latency and scores over time.

use std::collections::BTreeMap;

use serde::Deserialize;
use tellwhy_api::{Point, Series};
use tellwhy_model::{Condition, Time};
use tellwhy_storage::segment::Table;

use super::Reader;
use super::scales::off_scale;
use crate::Result;
use crate::engine::{Filter, MAX_ROWS, Period, check_rows};

const MOST_POINTS: i64 = 100;
/// In seconds. Beyond the last, a multiple of it.
const STEPS: [i64; 12] = [
    10, 30, 60, 300, 600, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 604_800,
];

const FIGURES: &str = "count(*) AS traces, count(*) FILTER (WHERE error) AS errors, \
    approx_percentile_cont(duration_ms, 0.5) AS p50_ms, approx_percentile_cont(duration_ms, 0.95) AS p95_ms, \
    approx_percentile_cont(duration_ms, 0.99) AS p99_ms, approx_percentile_cont(ttft_ms, 0.5) AS ttft_p50_ms";

pub(super) const SPENDING: &str = "sum(cost_usd) AS cost_usd, count(*) FILTER (WHERE cost_basis = 'unpriced') AS unpriced_calls, \
    count(*) FILTER (WHERE estimated) AS estimated_calls, count(*) FILTER (WHERE incomplete) AS incomplete_calls, \
    count(*) FILTER (WHERE upper_bound) AS upper_bound_calls";

fn with_spending(traces: Point, spending: Point) -> Point {
    Point {
        time: traces.time.min(spending.time),
        cost_usd: spending.cost_usd,
        unpriced_calls: spending.unpriced_calls,
        estimated_calls: spending.estimated_calls,
        incomplete_calls: spending.incomplete_calls,
        upper_bound_calls: spending.upper_bound_calls,
        ..traces
    }
}

impl Reader {
    pub async fn series(&self, filter: &[Condition]) -> Result<Series> {
        #[derive(Deserialize)]
        struct Whole {
            #[serde(flatten)]
            point: Point,
            last: Time,
        }
        let context = self.context().await?;
        let chosen = self.chosen(&context, filter).await?;
        let traces = context.traces(&chosen)?.to_string();
        let scores = context.named(context.rows_in(
            Table::Scores,
            &Filter::EVERYTHING,
            chosen.period(),
        )?)?;
        let calls = format!(
            "{} WHERE cost_basis IS NOT NULL",
            self.calls(&context, filter).await?.spans
        );
        let mut wholes: Vec<Whole> = Vec::new();
        for (figures, rows) in [(FIGURES, &traces), (SPENDING, &calls)] {
            let sql = format!(
                "SELECT min(start_time) AS time, max(start_time) AS last, {figures} FROM {rows} HAVING count(*) > 0"
            );
            wholes.extend(context.rows(&sql).await?);
        }
        let last = wholes
            .iter()
            .map(|whole| whole.last)
            .max()
            .unwrap_or_default();
        let Some(total) = wholes
            .into_iter()
            .map(|whole| whole.point)
            .reduce(with_spending)
        else {
            return Ok(Series {
                step_seconds: STEPS[0],
                points: Vec::new(),
                total: None,
                scores: Vec::new(),
            });
        };
        // A chart spans the time that was asked about, even where it has no traces.
        let Period { since, until } = chosen.period();
        let end = until
            .or(since.map(|_| self.now()))
            .map_or(last, |end| end.min(self.now()).max(last));
        let least = end.since(since.unwrap_or(total.time)).as_secs() as i64 / MOST_POINTS;
        let longest = STEPS[STEPS.len() - 1];
        let step_seconds = STEPS
            .into_iter()
            .find(|step| *step > least)
            .unwrap_or((least / longest + 1) * longest);
        let time = format!("date_bin(INTERVAL '{step_seconds} seconds', start_time) AS time");
        let scores = format!(
            "SELECT time, name, version, source = 'signal' AS is_signal, sum(number * weight) / sum(weight) AS mean, count(*) AS scores \
             FROM (SELECT seq, {time} FROM {traces}) JOIN (SELECT seq, name, version, source, number, weight FROM {scores} WHERE number IS NOT NULL AND NOT {}) USING (seq) \
             GROUP BY 1, 2, 3, 4 ORDER BY 4, 2, 3, 1 LIMIT {MAX_ROWS} + 1",
            off_scale(&context).await?
        );
        let scores = context.rows(&scores).await?;
        check_rows(scores.len())?;
        let mut points = BTreeMap::<Time, Point>::new();
        for (figures, rows) in [(FIGURES, &traces), (SPENDING, &calls)] {
            for point in context
                .rows::<Point>(&format!("SELECT {time}, {figures} FROM {rows} GROUP BY 1"))
                .await?
            {
                let point = points
                    .remove(&point.time)
                    .into_iter()
                    .fold(point, |spending, traces| with_spending(traces, spending));
                points.insert(point.time, point);
            }
        }
        Ok(Series {
            step_seconds,
            points: points.into_values().collect(),
            total: Some(total),
            scores,
        })
    }
}
