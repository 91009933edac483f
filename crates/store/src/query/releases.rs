//! Each service's releases in each environment, in the order that they began.

use std::collections::HashSet;

use serde::Deserialize;
use tellwhy_api::Release;
use tellwhy_model::Condition;
use tellwhy_storage::segment::Table;

use super::Reader;
use crate::Result;
use crate::engine::{Filter, QueryContext, quote};

/// A release is live if one of its service's latest traces in its environment, this many, is of it.
const LATEST: usize = 30;
/// So many of a release's traces, and at most one in twenty, may have a clock that is wrong and yet plausible.
const MOST_STRAYS: usize = 10;

#[derive(Deserialize)]
struct Row {
    #[serde(flatten)]
    release: Release,
    dated_traces: u64,
    first_arrival: i64,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Key {
    service: Option<String>,
    environment: Option<String>,
    release: Option<String>,
}

impl Reader {
    /// The latest first. With `of_every_span`, services that hold no root count too.
    pub async fn releases(
        &self,
        filter: &[Condition],
        of_every_span: bool,
    ) -> Result<Vec<Release>> {
        let context = self.context().await?;
        let filter = self.chosen(&context, filter).await?;
        let chosen = context.traces(&filter)?;
        let spans = context.named(context.rows_in(
            Table::Spans,
            &Filter::EVERYTHING,
            filter.period(),
        )?)?;
        let traces = match of_every_span {
            true => format!(
                "SELECT service, environment, release, min(start_time) AS start_time, dated, arrived \
                 FROM (SELECT seq, dated, arrived FROM {chosen}) JOIN {spans} USING (seq) GROUP BY 1, 2, 3, seq, dated, arrived"
            ),
            false => {
                format!(
                    "SELECT service, environment, release, start_time, dated, arrived FROM {chosen}"
                )
            }
        };
        Self::rollouts(&context, &traces).await
    }

    /// One prompt's versions, as if they were releases. Each is named `PROMPT@VERSION`.
    pub async fn prompt_rollouts(
        &self,
        filter: &[Condition],
        prompt: &str,
    ) -> Result<Vec<Release>> {
        const KEY: &str = "template_version=";
        let context = self.context().await?;
        let chosen = context.traces(&self.chosen(&context, filter).await?)?;
        let traces = format!(
            "SELECT service, environment, substr(entry, {}) AS release, start_time, dated, arrived \
             FROM (SELECT service, environment, start_time, dated, arrived, unnest(also) AS entry FROM {chosen}) WHERE starts_with(entry, {})",
            KEY.len() + 1,
            quote(&format!("{KEY}{prompt}@"))
        );
        Self::rollouts(&context, &traces).await
    }

    /// `traces` is a query with a row for each trace of a release.
    async fn rollouts(context: &QueryContext, traces: &str) -> Result<Vec<Release>> {
        // Windows are over minutes, since over all traces they would sort the whole table.
        let minutes = format!(
            "WITH each AS (SELECT *, date_trunc('minute', start_time) AS minute FROM ({traces})), minutes AS (
                 SELECT service, environment, release, minute, count(*) AS traces, count(*) FILTER (WHERE dated) AS dated, min(arrived) AS arrived,
                     min(start_time) FILTER (WHERE dated) AS first, max(start_time) FILTER (WHERE dated) AS last FROM each GROUP BY 1, 2, 3, 4
             )"
        );
        let sql = format!(
            "{minutes}, counted AS (
                 SELECT *, sum(dated) OVER (PARTITION BY service, environment, release ORDER BY minute) AS so_far,
                     sum(dated) OVER (PARTITION BY service, environment, release) AS whole FROM minutes
             )
             SELECT service, environment, release, sum(traces) AS traces, sum(dated) AS dated_traces, min(arrived) AS first_arrival,
                 coalesce(min(first), min(minute)) AS first_time, coalesce(max(last), max(minute)) AS last_time,
                 coalesce(min(first) FILTER (WHERE so_far > least({MOST_STRAYS}, whole / 20)), min(minute)) AS began_time,
                 coalesce(max(last) FILTER (WHERE whole - so_far + dated > least({MOST_STRAYS}, whole / 20)), max(minute)) AS ended_time
             FROM counted GROUP BY 1, 2, 3"
        );
        let mut releases = in_order(context.rows(&sql).await?);
        let sql = format!(
            "{minutes}, latest AS (
                 SELECT coalesce(service, '') AS of_service, coalesce(environment, '') AS of_environment, min(minute) AS since FROM (
                     SELECT *, sum(traces) OVER (PARTITION BY service, environment ORDER BY minute DESC ROWS UNBOUNDED PRECEDING) - traces AS later FROM minutes
                 ) WHERE later < {LATEST} GROUP BY 1, 2
             )
             SELECT DISTINCT service, environment, release FROM (
                 SELECT *, row_number() OVER (PARTITION BY service, environment ORDER BY start_time DESC) AS age
                 FROM latest JOIN each ON of_service = coalesce(service, '') AND of_environment = coalesce(environment, '') WHERE minute >= since
             ) WHERE age <= {LATEST}"
        );
        let live: HashSet<Key> = context.rows(&sql).await?.into_iter().collect();
        for row in &mut releases {
            row.is_live = live.contains(&Key {
                service: row.service.clone(),
                environment: row.environment.clone(),
                release: row.release.clone(),
            });
        }
        Ok(releases)
    }
}

/// Whether two names differ only in their numbers, and the first has the greater, as `v10` has against `v9`.
fn is_numbered_after(first: &Release, second: &Release) -> bool {
    let parts = |release: &Release| -> (String, Vec<u64>) {
        let name = release.release.as_deref().unwrap_or_default();
        let numbers = name
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok());
        (
            name.replace(|letter: char| letter.is_ascii_digit(), ""),
            numbers.collect(),
        )
    };
    let first = parts(first);
    let second = parts(second);
    first.0 == second.0 && first.1 > second.1
}

/// A release with no plausible clock at all goes just after the latest that had arrived when it did, and whose name
/// does not say that it is later.
fn in_order(rows: Vec<Row>) -> Vec<Release> {
    let place = |row: &Row| {
        if row.dated_traces > 0 {
            return (Some(row.release.began_time), 0);
        }
        let earlier = rows
            .iter()
            .filter(|other| other.dated_traces > 0 && other.first_arrival <= row.first_arrival);
        let earlier = earlier.filter(|other| !is_numbered_after(&other.release, &row.release));
        (
            earlier.map(|other| other.release.began_time).max(),
            row.first_arrival,
        )
    };
    let mut placed: Vec<_> = rows
        .iter()
        .map(|row| (place(row), row.release.clone()))
        .collect();
    placed.sort_by(|(a, first), (b, second)| {
        (b, &second.release, &first.service).cmp(&(a, &first.release, &second.service))
    });
    placed.into_iter().map(|(_, release)| release).collect()
}
