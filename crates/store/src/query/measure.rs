//! One metric, over time or by group. Dashboards, monitors and the watch for drift all ask this.

use serde::Deserialize;
use tellwhy_api::{Measured, MeasuredRow};
use tellwhy_diagnose::Amount;
use tellwhy_model::{Condition, Money, Score, Time};
use tellwhy_monitors::{Metric, Window};

use super::Reader;
use super::bill::{Successes, successes_sql};
use super::outcomes::latest_version;
use super::scales::off_scale;
use super::series::SPENDING;
use super::sessions::scores_of_traces;
use super::values::Among;
use crate::Result;
use crate::engine::{MAX_ROWS, QueryContext, check_rows, quote};

const NOTHING: &str = "CAST(NULL AS VARCHAR)";

#[derive(Clone, Copy)]
pub struct Measuring<'a> {
    pub metric: &'a Metric,
    pub filter: &'a [Condition],
    pub by: Option<&'a str>,
    /// The time that each row is about. Lengths are counted from 1970.
    pub step: Option<Window>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    bucket: Option<String>,
    grouped: Option<String>,
    /// It has this, or else a cost.
    value: Option<f64>,
    cost_usd: Option<Money>,
    traces: u64,
    error: Option<f64>,
    unpriced_calls: u64,
    estimated_calls: u64,
    incomplete_calls: u64,
    upper_bound_calls: u64,
}

impl Reader {
    pub async fn measure(
        &self,
        Measuring {
            metric,
            filter,
            by,
            step,
        }: Measuring<'_>,
    ) -> Result<Measured> {
        let context = self.context().await?;
        let is_of_calls = matches!(
            metric,
            Metric::Cost | Metric::InputTokens | Metric::OutputTokens
        );
        let (among, mut rows) = if is_of_calls {
            let calls = self.calls(&context, filter).await?;
            (calls.among, calls.spans)
        } else {
            let among = Among::from(self.chosen(&context, filter).await?);
            let traces = among.traces(&context)?;
            (among, traces)
        };
        let mut grouped = NOTHING.to_owned();
        let mut field = None;
        if let Some(by) = by.map(str::trim).filter(|by| !by.is_empty()) {
            let grouping = match is_of_calls && ["model", "provider", "agent"].contains(&by) {
                true => {
                    Box::pin(self.grouping(&context, by, &among, super::grouping::Level::Span))
                        .await?
                }
                false => self.trace_grouping(&context, by, &among).await?,
            };
            rows = grouping.added_to(&context, &rows).await?;
            field = Some(grouping.field());
            grouped = grouping.sql;
        }
        let bucket = match step {
            None => NOTHING.to_owned(),
            Some(Window::Length(length)) => format!(
                "CAST(CAST(start_time AS BIGINT) / {} AS VARCHAR)",
                length.as_nanos()
            ),
            Some(Window::Calendar(calendar)) => self.local_time_sql(calendar.format()),
        };
        let rows = format!("(SELECT {bucket} AS bucket, {grouped} AS grouped, * FROM {rows})");
        let (found, version) = self.figures(&context, metric, &rows, &among).await?;
        check_rows(found.len())?;

        let each = found.into_iter().filter_map(|row| {
            let bounds = self.bounds(step, row.bucket.as_deref());
            let times = bounds
                .iter()
                .flat_map(|[since, until]| [("since", since), ("until", until)]);
            let times = times.map(|(field, time)| Condition::equal(field, time));
            let group = field
                .as_ref()
                .map(|field| Condition::equal(field, row.grouped.as_deref().unwrap_or_default()));
            Some(MeasuredRow {
                since: bounds.map(|[since, _]| since),
                until: bounds.map(|[_, until]| until),
                filter: times
                    .chain(group)
                    .map(|condition| condition.to_string())
                    .collect(),
                value: row
                    .cost_usd
                    .or((row.unpriced_calls > 0).then_some(Money::ZERO))
                    .map(Amount::Dollars)
                    .or(row.value.map(|value| metric.unit().written().amount(value)))?,
                group: row.grouped,
                traces: row.traces,
                error: row.error,
                unpriced_calls: row.unpriced_calls,
                estimated_calls: row.estimated_calls,
                incomplete_calls: row.incomplete_calls,
                upper_bound_calls: row.upper_bound_calls,
            })
        });
        let mut rows: Vec<_> = each.collect();
        rows.sort_by(|a, b| {
            a.since
                .cmp(&b.since)
                .then(b.value.get().total_cmp(&a.value.get()))
                .then(a.group.cmp(&b.group))
        });
        Ok(Measured {
            metric: metric.to_string(),
            unit: metric.unit(),
            is_sum: metric.is_sum(),
            version,
            rows,
        })
    }

    fn bounds(&self, step: Option<Window>, bucket: Option<&str>) -> Option<[Time; 2]> {
        match step? {
            Window::Calendar(calendar) => calendar.bounds(bucket?, self.now(), &self.zone),
            Window::Length(length) => {
                let number: i64 = bucket?.parse().ok()?;
                Some(
                    [number, number + 1]
                        .map(|number| Time(number.saturating_mul(length.as_nanos() as i64))),
                )
            }
        }
    }

    /// With the version, if it is of a score.
    async fn figures(
        &self,
        context: &QueryContext,
        metric: &Metric,
        rows: &str,
        among: &Among,
    ) -> Result<(Vec<Row>, Option<String>)> {
        let mean = |value: &str| {
            format!(
                "avg({value}) AS value, count({value}) AS traces, stddev({value}) / sqrt(count({value})) AS error"
            )
        };
        let percentile = |column: &str, percent: u8| {
            format!(
                "approx_percentile_cont({column}, {}) AS value, count({column}) AS traces",
                f64::from(percent) / 100.0
            )
        };
        let of_calls = "count(DISTINCT seq) AS traces";
        let billed = format!("{rows} WHERE cost_basis IS NOT NULL");
        let mut version = None;
        let (figures, from) = match metric {
            Metric::Traces => (
                "count(*) AS value, count(*) AS traces".to_owned(),
                rows.to_owned(),
            ),
            Metric::Errors => (
                "count(*) FILTER (WHERE error) AS value, count(*) AS traces".to_owned(),
                rows.to_owned(),
            ),
            Metric::ErrorRate => (
                mean("has_error"),
                format!("(SELECT bucket, grouped, CAST(error AS DOUBLE) AS has_error FROM {rows})"),
            ),
            Metric::Cost => (format!("{SPENDING}, {of_calls}"), billed),
            Metric::InputTokens => (format!("sum(input_tokens) AS value, {of_calls}"), billed),
            Metric::OutputTokens => (format!("sum(output_tokens) AS value, {of_calls}"), billed),
            Metric::CostPerTrace => (
                mean("CAST(cost_usd AS DOUBLE)"),
                format!("{rows} WHERE unpriced_calls = 0"),
            ),
            Metric::Latency(percent) => (percentile("duration_ms", *percent), rows.to_owned()),
            Metric::FirstToken(percent) => (percentile("ttft_ms", *percent), rows.to_owned()),
            Metric::SuccessRate | Metric::CostPerOutcome => {
                return Ok((
                    self.success_figures(context, metric, rows, among).await?,
                    None,
                ));
            }
            Metric::Score(name) => {
                super::filter::Family::Score.check(name, context).await?;
                let scores = scores_of_traces(context, "is_last").await?;
                let of_name = format!(
                    "(SELECT seq, bucket, grouped FROM {rows}) JOIN {scores} USING (seq) WHERE name = {} AND number IS NOT NULL",
                    quote(name)
                );
                let (is_of_version, named) = latest_version(context, &of_name).await?;
                version = named;
                (
                    "sum(number * weight) / sum(weight) AS value, count(*) AS traces, stddev(number) / sqrt(count(*)) AS error".to_owned(),
                    format!("{of_name} AND {is_of_version} AND NOT {}", off_scale(context).await?),
                )
            }
        };
        let sql = format!(
            "SELECT bucket, grouped, {figures} FROM {from} GROUP BY 1, 2 LIMIT {MAX_ROWS} + 1"
        );
        Ok((context.rows(&sql).await?, version))
    }

    async fn success_figures(
        &self,
        context: &QueryContext,
        metric: &Metric,
        rows: &str,
        among: &Among,
    ) -> Result<Vec<Row>> {
        let outcomes = self
            .outcomes(context, &self.project.success, &among.filter, false)
            .await?;
        if !outcomes.is_any_known(context).await? {
            return Ok(Vec::new());
        }
        let sql = successes_sql(
            rows,
            "bucket, grouped, ",
            "cost_usd",
            "unpriced_calls",
            &outcomes.sql,
        );
        let each = context
            .rows::<Successes>(&sql)
            .await?
            .into_iter()
            .map(|found| {
                let key = |name: &str| found.group.get(name)?.as_str().map(str::to_owned);
                let row = Row {
                    bucket: key("bucket"),
                    grouped: key("grouped"),
                    traces: found.known,
                    ..Row::default()
                };
                let rate = found.rate();
                match metric {
                    Metric::SuccessRate => Row {
                        value: Some(rate),
                        error: Some(
                            (rate * (1.0 - rate) / found.known.max(1) as f64)
                                .max(0.0)
                                .sqrt(),
                        ),
                        ..row
                    },
                    _ => Row {
                        cost_usd: found.cost_of_one(),
                        ..row
                    },
                }
            });
        Ok(each.collect())
    }

    /// The names of the scores that a judge, people or the application gave these traces, the commonest first.
    pub async fn assessed_scores(&self, filter: &[Condition], most: usize) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        let context = self.context().await?;
        let sql = format!(
            "SELECT name FROM {} WHERE source != '{}' AND number IS NOT NULL AND seq IN (SELECT seq FROM {}) GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {most}",
            scores_of_traces(&context, "is_last").await?,
            Score::SIGNAL,
            context.traces(&self.chosen(&context, filter).await?)?
        );
        Ok(context
            .rows::<Named>(&sql)
            .await?
            .into_iter()
            .map(|row| row.name)
            .collect())
    }
}
