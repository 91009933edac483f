//! Traces grouped by their session, and the scores that are about a session as a whole.

use std::collections::HashMap;

use serde::Deserialize;
use tellwhy_api::SessionSummary;
use tellwhy_model::Condition;
use tellwhy_storage::load;

use super::Reader;
use crate::engine::{QueryContext, quote};
use crate::{Result, StoredTrace};

#[derive(Deserialize)]
struct Scored {
    session_id: String,
    name: String,
    number: f64,
}

pub(super) async fn has_session_scores(context: &QueryContext) -> Result<bool> {
    Ok(!context
        .seqs("SELECT seq FROM session_scores LIMIT 1")
        .await?
        .is_empty())
}

/// A tenant's own key scores only that tenant's sessions.
const COUNTS: &str = "(owner IS NULL OR owner = session_owner)";

impl Reader {
    /// The sessions that have a trace which the filter finds, each whole, the latest first.
    pub async fn sessions(
        &self,
        filter: &[Condition],
        limit: usize,
    ) -> Result<Vec<SessionSummary>> {
        let context = self.context().await?;
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let sql = format!(
            "SELECT session_id, min(user_id) AS user_id, min(start_time) AS first_time, max(start_time) AS last_time, count(*) AS traces, \
             count(*) FILTER (WHERE error) AS errors, sum(unpriced_calls) AS unpriced_calls, sum(estimated_calls) AS estimated_calls, \
             sum(incomplete_calls) AS incomplete_calls, sum(upper_bound_calls) AS upper_bound_calls, \
             sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(cost_usd) AS cost_usd \
             FROM traces WHERE session_id IN (SELECT session_id FROM {traces}) \
             GROUP BY session_id ORDER BY last_time DESC, session_id LIMIT {limit}"
        );
        let mut sessions: Vec<SessionSummary> = context.rows(&sql).await?;
        if has_session_scores(&context).await? {
            let sql = format!(
                "SELECT session_id, name, avg(number) AS number FROM session_scores \
                 JOIN (SELECT session_id, min(owner) AS session_owner FROM {traces} GROUP BY 1) ON scored_session = session_id \
                 WHERE {COUNTS} AND leads AND number IS NOT NULL GROUP BY 1, 2"
            );
            let mut by_id: HashMap<_, _> = sessions
                .iter_mut()
                .map(|row| (row.session_id.clone(), &mut row.scores))
                .collect();
            for Scored {
                session_id,
                name,
                number,
            } in context.rows(&sql).await?
            {
                by_id
                    .get_mut(&session_id)
                    .map(|scores| scores.insert(name, number));
            }
        }
        Ok(sessions)
    }

    /// All the scores that a session has been given, with their reasons, as traces with no spans.
    pub async fn session_scores(&self, session: &str) -> Result<Vec<StoredTrace>> {
        let snapshot = self.snapshot().await?;
        let spellings = self
            .project
            .spellings(session)
            .map(|spelling| quote(&spelling))
            .join(", ");
        let sql = format!(
            "SELECT seq FROM parts CROSS JOIN (SELECT min(owner) AS session_owner, count(*) AS traces FROM traces WHERE session_id IN ({spellings})) \
             WHERE span_count = 0 AND session_id IN ({spellings}) AND ({COUNTS} OR traces = 0)"
        );
        let seqs = self.context_on(&snapshot)?.seqs(&sql).await?;
        let scores = self
            .restore(
                &snapshot,
                load::rows(&self.pipeline.files, &snapshot, &seqs).await?,
            )
            .await?;
        self.log_read(
            "read_session_scores",
            scores.iter().map(|stored| (stored.trace.id, stored.text)),
        )
        .await?;
        Ok(scores)
    }
}
