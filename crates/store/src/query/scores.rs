//! Each score's mean, for each of its versions.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, Dimension, did_you_mean};
use utoipa::ToSchema;

use super::Reader;
use crate::{Error, Result};

const MAX_ROWS: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreSummary {
    pub name: String,
    pub version: String,
    pub source: String,
    /// The value of the dimension that was grouped by.
    pub group: Option<String>,
    pub traces: u64,
    /// Weighted, so that a sample stands for all the traces. A trace with several scores counts with their mean.
    pub mean: Option<f64>,
    /// The reach of its 95% interval on each side, with sessions allowed for.
    pub margin: Option<f64>,
    /// How many traces score in each tenth of the scale from 0 to 1.
    pub histogram: Vec<u64>,
}

pub(super) fn dimension_named(name: &str) -> Result<Dimension> {
    let known: Vec<_> = Dimension::ALL.iter().map(|dimension| dimension.name()).collect();
    Dimension::named(name.trim())
        .ok_or_else(|| Error::Invalid(format!("`{name}` is not a dimension; {}", did_you_mean(name, &known))))
}

impl Reader {
    pub async fn score_summaries(&self, filter: &[Condition], by: Option<&str>) -> Result<Vec<ScoreSummary>> {
        let session = self.session().await?;
        let (filter, group) = (
            self.chosen(&session, filter).await?,
            by.map(dimension_named).transpose()?.map_or("CAST(NULL AS VARCHAR)", Dimension::name),
        );
        let tenths = |each: fn(usize) -> String| (0..10).map(each).collect::<Vec<_>>().join(", ");
        let sql = format!(
            r#"WITH scored AS (
                SELECT name, version, min(source) AS source, "group", visit, avg(number) AS value, max(weight) AS weight
                FROM (SELECT seq, {group} AS "group", coalesce(session_id, trace_id) AS visit FROM traces WHERE {filter}) JOIN scores USING (seq)
                GROUP BY name, version, "group", visit, seq
            ), sessions AS (
                SELECT name, version, min(source) AS source, "group", count(*) AS traces, sum(value * weight) AS y, sum(CASE WHEN value IS NOT NULL THEN weight END) AS w, {}
                FROM (SELECT *, CASE WHEN value IS NOT NULL THEN least(greatest(floor(value * 10), 0), 9) END AS tenth FROM scored) GROUP BY name, version, "group", visit
            )
            SELECT name, version, min(source) AS source, "group", sum(traces) AS traces, sum(y) / sum(w) AS mean, make_array({}) AS histogram,
                CASE WHEN count(w) > 4 THEN (1.96 + 2.7 / (count(w) - 1)) * sqrt(greatest(0, sum(y * y) - 2 * sum(y) / sum(w) * sum(y * w) + pow(sum(y) / sum(w), 2) * sum(w * w)) * count(w) / (count(w) - 1)) / sum(w) END AS margin
            FROM sessions GROUP BY name, version, "group" ORDER BY source = 'signal', name, version, "group" LIMIT {MAX_ROWS}"#,
            tenths(|tenth| format!("count(*) FILTER (WHERE tenth = {tenth}) AS tenth_{tenth}")),
            tenths(|tenth| format!("sum(tenth_{tenth})")),
        );
        session.rows(&sql).await
    }
}
