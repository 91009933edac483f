//! A few sums over the traces that a filter finds, and what all calls cost, for stretches of time
//! of one length.

use crate::engine::Filter;
use std::time::Duration;

use serde::Deserialize;
use tellwhy_model::{Condition, Money, Time};

use super::Reader;
use crate::Result;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Totals {
    /// 0 for the stretch that ends at the given time, 1 for the one before, and so on.
    pub ago: i64,
    pub traces: u64,
    pub incomplete: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Spent {
    /// As of [`Totals`].
    pub ago: i64,
    pub cost_usd: Money,
}

impl Reader {
    /// By the time of each call.
    pub async fn spent(&self, end: Time, length: Duration, stretches: u32) -> Result<Vec<Spent>> {
        let length = length.as_nanos().max(1) as i64;
        let start = end
            .0
            .saturating_sub(length.saturating_mul(stretches.into()))
            .max(0);
        let sql = format!(
            "SELECT ({0} - CAST(start_time AS BIGINT)) / {length} AS ago, coalesce(sum(cost_usd), 0) AS cost_usd FROM spans \
             WHERE start_time >= to_timestamp_nanos({start}) AND start_time <= to_timestamp_nanos({0}) GROUP BY 1 ORDER BY 1",
            end.0
        );
        self.context_on(
            &self
                .snapshot()
                .await?
                .only(|segment| segment.latest >= start),
        )?
        .rows(&sql)
        .await
    }

    pub async fn totals(
        &self,
        filter: &[Condition],
        end: Time,
        length: Duration,
        stretches: u32,
    ) -> Result<Vec<Totals>> {
        let context = self.context().await?;
        let length = length.as_nanos().max(1) as i64;
        let end = end.0;
        let start = end
            .saturating_sub(length.saturating_mul(stretches.into()))
            .max(0);
        let in_time =
            Filter::Since(Time(start + 1)).and(Filter::Until(Time(end.saturating_add(1))));
        let traces = context.traces(&self.chosen(&context, filter).await?.and(in_time))?;
        let sql = format!(
            "SELECT ({end} - CAST(start_time AS BIGINT)) / {length} AS ago, count(*) AS traces, count(*) FILTER (WHERE NOT complete) AS incomplete \
             FROM {traces} GROUP BY 1 ORDER BY 1"
        );
        context.rows(&sql).await
    }
}
