//! How often each factor holds in two cohorts. It reads no text.

use serde::Deserialize;
use tellwhy_model::{CohortSize, Cohorts, Condition, FactorCount, TraceId};

use super::Reader;
use super::filter::Reach;
use crate::engine::{Filter, Period, QueryContext};
use crate::{Error, Result};

/// Of the blocks and of the settings, those whose shares differ most.
const MAX_FACTORS: usize = 2000;
/// Of each cohort. Nearly every trace has blocks of its own, and each is counted in memory.
const MOST_TRACES: u64 = 50_000;

#[derive(Deserialize)]
struct Size {
    traces: u64,
    blocks: Option<u64>,
}

#[derive(Deserialize)]
struct Row {
    factor: String,
    baseline: u64,
    candidate: u64,
    example: TraceId,
    /// How many factors differ by a point or more, beyond the limit too.
    differing: u64,
}

impl Reader {
    pub(super) async fn cohort_filters(
        &self,
        context: &QueryContext,
        cohorts: [&[Condition]; 2],
        both: &[Condition],
    ) -> Result<[Filter; 2]> {
        let within = self.chosen(context, both).await?;
        let any_span = [
            self.chosen(context, cohorts[0]).await?,
            self.chosen(context, cohorts[1]).await?,
        ];
        let lookups = [
            self.lookups(context, cohorts[0], Period::default()).await?,
            self.lookups(context, cohorts[1], Period::default()).await?,
        ];
        let filter = |side: usize| {
            let mut own = self
                .terms(Reach::TraceOnly, &lookups[side])
                .all(cohorts[side])?;
            // A trace whose spans are on both sides goes where its root is.
            if own != any_span[side] {
                own = own.or(any_span[side]
                    .clone()
                    .and(any_span[1 - side].clone().negated()));
            }
            Ok::<_, Error>(within.clone().and(own))
        };
        Ok([filter(0)?, filter(1)?])
    }

    pub async fn cohorts(
        &self,
        baseline: &[Condition],
        candidate: &[Condition],
        both: &[Condition],
    ) -> Result<Cohorts> {
        let context = self.context().await?;
        let mut views = Vec::new();
        let filters = self
            .cohort_filters(&context, [baseline, candidate], both)
            .await?;
        let mut sizes = Vec::new();
        for ((name, own), filter) in [("baseline", baseline), ("candidate", candidate)]
            .into_iter()
            .zip(filters)
        {
            let (all_traces, filter) = context.sampled(filter, MOST_TRACES).await?;
            let traces = context.traces(&filter)?;
            views.push(traces.clone());
            let size: Vec<Size> = context
                .rows(&format!(
                    "SELECT count(*) AS traces, sum(cardinality(blocks)) AS blocks FROM {traces}"
                ))
                .await?;
            match size.first().filter(|size| size.traces > 0) {
                None => {
                    return Err(Error::Invalid(format!(
                        "no trace is in the {name} ({}); `tellwhy traces` shows what there is",
                        shown(own, both)
                    )));
                }
                Some(size) => sizes.push(CohortSize {
                    traces: size.traces,
                    all_traces,
                    blocks: size.blocks.unwrap_or(0),
                }),
            }
        }

        let mut factors = Vec::new();
        let mut more_factors = 0;
        for column in ["factors", "blocks"] {
            let side = |number: usize| {
                format!(
                    "SELECT unnest({column}) AS factor, trace_id, {number} AS side FROM {}",
                    views[number]
                )
            };
            let sql = format!(
                "SELECT *, count(*) FILTER (WHERE shift >= 0.01) OVER () AS differing FROM (SELECT *, abs(baseline / {}.0 - candidate / {}.0) AS shift \
                 FROM (SELECT factor, sum(1 - side) AS baseline, sum(side) AS candidate, max(trace_id) AS example \
                 FROM ({} UNION ALL {}) GROUP BY factor)) ORDER BY shift DESC, factor LIMIT {MAX_FACTORS}",
                sizes[0].traces,
                sizes[1].traces,
                side(0),
                side(1),
            );
            let rows: Vec<Row> = context.rows(&sql).await?;
            more_factors += rows
                .first()
                .map_or(0, |row| row.differing.saturating_sub(MAX_FACTORS as u64));
            factors.extend(rows.into_iter().filter_map(
                |Row {
                     factor,
                     baseline,
                     candidate,
                     example,
                     ..
                 }| {
                    Some(FactorCount {
                        factor: factor.parse().ok()?,
                        baseline,
                        candidate,
                        example,
                        of: [sizes[0].traces, sizes[1].traces],
                    })
                },
            ));
        }
        Ok(Cohorts {
            baseline: sizes[0],
            candidate: sizes[1],
            factors,
            more_factors,
        })
    }
}

fn shown(own: &[Condition], both: &[Condition]) -> String {
    let each = own.iter().chain(both).map(Condition::to_string);
    each.collect::<Vec<_>>().join(", ")
}
