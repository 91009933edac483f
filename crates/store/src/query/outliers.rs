//! Traces that cost far more than their like, or whose context ran away.

use tellwhy_api::Outlier;
use tellwhy_model::{Condition, Source};
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::share_columns;

use super::Reader;
use crate::Result;

/// How many times the median, or its own first prompt, a trace must reach.
const FACTOR: u32 = 5;
/// Fewer traces than this have no typical cost.
const MIN_PEERS: u32 = 5;
/// A smaller prompt has not run away, however it grew.
const MIN_RUNAWAY_TOKENS: u32 = 8000;

impl Reader {
    /// The dearest first.
    pub async fn outliers(&self, filter: &[Condition], limit: usize) -> Result<Vec<Outlier>> {
        let context = self.context().await?;
        let filter = self.chosen(&context, filter).await?;
        let traces = context.traces(&filter)?;
        let spans = context.rows_of_traces(Table::Spans, &filter)?;
        let sums: Vec<_> = Source::ALL
            .iter()
            .map(|source| (source, format!("sum({})", share_columns(*source).0)))
            .collect();
        let most = sums
            .iter()
            .map(|(_, sum)| sum.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let mostly: String = sums
            .iter()
            .map(|(source, sum)| format!("WHEN {sum} THEN '{source}' "))
            .collect();
        let sql = format!(
            "WITH prompts AS (
                SELECT seq AS prompt_seq, first_value(input_tokens ORDER BY start_time) AS first_prompt_tokens,
                    max(input_tokens) AS largest_prompt_tokens, CASE greatest({most}) {mostly} END AS mostly
                FROM {spans} WHERE kind = 'llm' AND input_tokens > 0 GROUP BY seq
            ), billed AS (
                SELECT trace_id, start_time, coalesce(feature, name) AS peers, cost_usd, model_calls, estimated_calls,
                    unpriced_calls, incomplete_calls, upper_bound_calls, first_prompt_tokens, largest_prompt_tokens, mostly
                FROM prompts RIGHT JOIN (SELECT * FROM {traces} WHERE model_calls > 0 OR cost_usd > 0) ON prompt_seq = seq
            ), typical AS (
                SELECT peers AS typical_of, median(cost_usd) AS median_cost_usd, median(largest_prompt_tokens) AS median_prompt
                FROM billed GROUP BY peers HAVING count(*) >= {MIN_PEERS}
            ), judged AS (
                SELECT *, coalesce(cost_usd > 0 AND cost_usd >= {FACTOR} * median_cost_usd, false) AS dear,
                    coalesce(largest_prompt_tokens >= greatest({MIN_RUNAWAY_TOKENS}, {FACTOR} * least(first_prompt_tokens, median_prompt)), false) AS runaway
                FROM typical RIGHT JOIN billed ON typical_of = peers
            )
            SELECT * FROM judged WHERE dear OR runaway ORDER BY cost_usd DESC NULLS LAST, trace_id LIMIT {limit}"
        );
        context.rows(&sql).await
    }
}
