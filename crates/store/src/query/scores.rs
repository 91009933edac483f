//! Each score's mean, for each of its versions.

use std::collections::HashMap;

use serde::Deserialize;
use tellwhy_api::ScoreSummary;
use tellwhy_model::{Condition, Dimension, Score, did_you_mean};

use super::Reader;
use super::scales::off_scale;
use super::sessions::has_session_scores;
use crate::engine::{MAX_ROWS, check_rows};
use crate::{Error, Result};

pub(super) fn dimension_named(name: &str) -> Result<Dimension> {
    let known: Vec<_> = Dimension::ALL
        .iter()
        .map(|dimension| dimension.name())
        .collect();
    Dimension::named(name.trim()).ok_or_else(|| {
        Error::Invalid(format!(
            "`{name}` is not a dimension; {}",
            did_you_mean(name, &known)
        ))
    })
}

/// What adds up over sessions: `y` is a session's weighted sum of scores, and `w` its weight.
#[derive(Deserialize)]
struct Sums {
    name: String,
    version: String,
    source: String,
    group: Option<String>,
    traces: u64,
    histogram: Vec<u64>,
    set_aside: u64,
    /// Those that have a number.
    sessions: u64,
    y: f64,
    w: f64,
    yy: f64,
    yw: f64,
    ww: f64,
}

impl Sums {
    fn add(&mut self, other: &Self) {
        self.source = other.source.as_str().min(&self.source).to_owned();
        self.traces += other.traces;
        self.sessions += other.sessions;
        self.set_aside += other.set_aside;
        self.histogram
            .iter_mut()
            .zip(&other.histogram)
            .for_each(|(count, more)| *count += more);
        self.y += other.y;
        self.w += other.w;
        self.yy += other.yy;
        self.yw += other.yw;
        self.ww += other.ww;
    }

    fn summary(self, of_sessions: bool) -> ScoreSummary {
        let Self {
            name,
            version,
            source,
            group,
            traces,
            histogram,
            set_aside,
            sessions,
            y,
            w,
            yy,
            yw,
            ww,
        } = self;
        let mean = (w > 0.0).then(|| y / w);
        let n = sessions as f64;
        let margin = mean.filter(|_| sessions > 4).map(|mean| {
            let squares = (yy - 2.0 * mean * yw + mean * mean * ww).max(0.0);
            (1.96 + 2.7 / (n - 1.0)) * (squares * n / (n - 1.0)).sqrt() / w
        });
        ScoreSummary {
            name,
            version,
            source,
            of_sessions,
            group,
            traces,
            mean,
            margin,
            histogram,
            set_aside,
        }
    }
}

impl Reader {
    pub async fn score_summaries(
        &self,
        filter: &[Condition],
        by: Option<&str>,
    ) -> Result<Vec<ScoreSummary>> {
        let context = self.context().await?;
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let group = by
            .map(dimension_named)
            .transpose()?
            .map_or("CAST(NULL AS VARCHAR)", Dimension::name);
        let mut all = HashMap::<_, Sums>::new();
        let is_off = off_scale(&context).await?;
        for range in context.in_ranges(&traces).await? {
            let scored = format!(
                r#"(SELECT seq, {group} AS "group", coalesce(session_id, trace_id) AS visit FROM {traces} WHERE {range})
                JOIN (SELECT *, {is_off} AS is_off FROM scores WHERE {range}) USING (seq)"#
            );
            for sums in context.rows::<Sums>(&sums_sql(&scored)).await? {
                let key = (sums.name.clone(), sums.version.clone(), sums.group.clone());
                all.entry(key)
                    .and_modify(|earlier| earlier.add(&sums))
                    .or_insert(sums);
            }
            check_rows(all.len())?;
        }
        let mut summaries: Vec<_> = all.into_values().map(|sums| sums.summary(false)).collect();
        if has_session_scores(&context).await? {
            // A session's dimension is that of its first trace.
            let scored = format!(
                r#"(SELECT *, {is_off} AS is_off FROM session_scores) JOIN (
                    SELECT session_id AS visit, min(owner) AS session_owner, first_value({group} ORDER BY start_time) AS "group"
                    FROM {traces} GROUP BY 1
                ) ON scored_session = visit AND (owner IS NULL OR owner = session_owner)"#
            );
            summaries.extend(
                context
                    .rows::<Sums>(&sums_sql(&scored))
                    .await?
                    .into_iter()
                    .map(|sums| sums.summary(true)),
            );
            check_rows(summaries.len())?;
        }
        summaries.sort_by_cached_key(|row| {
            (
                row.source == Score::SIGNAL,
                row.name.clone(),
                row.of_sessions,
                row.version.clone(),
                row.group.is_none(),
                row.group.clone(),
            )
        });

        Ok(summaries)
    }
}

/// A session that lies across two ranges counts as two in the margin.
fn sums_sql(scored: &str) -> String {
    let tenths = |each: fn(usize) -> String| (0..10).map(each).collect::<Vec<_>>().join(", ");
    let sums = [
        ("y", "y"),
        ("w", "w"),
        ("yy", "y * y"),
        ("yw", "y * w"),
        ("ww", "w * w"),
    ];
    format!(
        r#"WITH scored AS (
            SELECT name, version, min(source) AS source, "group", visit, avg(number) FILTER (WHERE NOT is_off) AS value, max(weight) AS weight,
                count(*) FILTER (WHERE is_off) AS set_aside
            FROM {scored}
            GROUP BY name, version, "group", visit, seq
        ), sessions AS (
            SELECT name, version, min(source) AS source, "group", count(*) AS traces, sum(set_aside) AS set_aside, sum(value * weight) AS y, sum(CASE WHEN value IS NOT NULL THEN weight END) AS w, {}
            FROM (SELECT *, CASE WHEN value IS NOT NULL THEN least(greatest(floor(value * 10), 0), 9) END AS tenth FROM scored) GROUP BY name, version, "group", visit
        )
        SELECT name, version, min(source) AS source, "group", sum(traces) AS traces, sum(set_aside) AS set_aside, make_array({}) AS histogram, count(w) AS sessions, {}
        FROM sessions GROUP BY name, version, "group" LIMIT {MAX_ROWS} + 1"#,
        tenths(|tenth| format!("count(*) FILTER (WHERE tenth = {tenth}) AS tenth_{tenth}")),
        tenths(|tenth| format!("sum(tenth_{tenth})")),
        sums.map(|(name, term)| format!("coalesce(sum({term}), 0) AS {name}"))
            .join(", "),
    )
}
