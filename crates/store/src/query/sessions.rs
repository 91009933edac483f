//! Traces grouped by their session.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, Money, Time};
use utoipa::ToSchema;

use super::Reader;
use crate::Result;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionSummary {
    pub session_id: String,
    pub user_id: Option<String>,
    pub first_time: Time,
    pub last_time: Time,
    pub traces: u64,
    pub errors: u64,
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<Money>,
}

impl Reader {
    /// The sessions that have a trace which the filter finds, each whole, the latest first.
    pub async fn sessions(
        &self,
        filter: &[Condition],
        limit: usize,
    ) -> Result<Vec<SessionSummary>> {
        let context = self.context().await?;
        let filter = self.chosen(&context, filter).await?;
        let sql = format!(
            "SELECT session_id, min(user_id) AS user_id, min(start_time) AS first_time, max(start_time) AS last_time, count(*) AS traces, \
             count(*) FILTER (WHERE error) AS errors, sum(unpriced_calls) AS unpriced_calls, sum(estimated_calls) AS estimated_calls, \
             sum(incomplete_calls) AS incomplete_calls, sum(upper_bound_calls) AS upper_bound_calls, \
             sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(cost_usd) AS cost_usd \
             FROM traces WHERE session_id IN (SELECT session_id FROM traces WHERE {filter}) \
             GROUP BY session_id ORDER BY last_time DESC, session_id LIMIT {limit}"
        );
        context.rows(&sql).await
    }
}
