//! Which sessions the judge has to score. The last trace of each stands for it.

use std::time::Duration;

use tellwhy_api::Plan;
use tellwhy_quality::{Rubric, Sampling};

use super::JudgeCursor;
use super::budget::DAY;
use super::obstacles::{Obstacle, Obstacles};
use crate::engine::{QueryContext, View};
use crate::query::is_readable_sql;
use crate::{Reader, Result};

/// Idle sessions are looked for ten times in the time that makes one idle, and at most this rarely.
const LOOK_EVERY: Duration = Duration::from_secs(60);

impl Reader {
    fn idle_nanoseconds(&self) -> i64 {
        (self.project.settings.judge.session_idle_minutes * 60e9) as i64
    }

    /// A query for the last trace of each session that has one of these traces, with when any of its traces last arrived.
    fn last_traces_sql(&self, traces: &str) -> String {
        format!(
            "SELECT * FROM (
                SELECT seq, trace_id, session_id, start_time, complete AND {} AS is_whole,
                    row_number() OVER (PARTITION BY session_id, owner ORDER BY start_time DESC, trace_id) AS age,
                    count(*) OVER (PARTITION BY session_id, owner) AS turns, max(arrived) OVER (PARTITION BY session_id, owner) AS quiet_since
                FROM traces WHERE session_id IN (SELECT session_id FROM {traces})
            ) WHERE age = 1 AND is_whole",
            is_readable_sql(self.retention)
        )
    }

    pub(super) async fn plan_sessions_among(
        &self,
        context: &QueryContext,
        traces: &View,
        sampling: Sampling,
        rubrics: &[Rubric],
    ) -> Result<Plan> {
        let last = self.last_traces_sql(&traces.to_string());
        let sql = format!(
            "SELECT seq, trace_id, session_id, turns, count(*) OVER () AS stratum FROM ({last}) ORDER BY seq"
        );
        let mut obstacles = Obstacles::default();
        let alone = context
            .seqs(&format!(
                "SELECT count(*) FROM {traces} WHERE session_id IS NULL"
            ))
            .await?;
        obstacles.add(
            Obstacle::NoSession,
            alone.first().copied().unwrap_or(0) as u64,
        );
        self.plan(
            context.rows(&sql).await?,
            sampling,
            rubrics,
            true,
            obstacles,
        )
        .await
    }

    /// The sessions that have fallen idle since the last look, and the cursor to save once they are judged.
    pub async fn plan_idle_sessions(&self) -> Result<Option<(Plan, JudgeCursor)>> {
        let judge = &self.project.settings.judge;
        let (rubrics, _) = self.rubrics_named(&judge.rubrics).await?;
        let Some(cursor) = self.cursor().await?.filter(|_| !rubrics.is_empty()) else {
            return Ok(None);
        };
        let until = self.now().0 - self.idle_nanoseconds();
        // A rubric that is added later does not reach back further than a day.
        let from = cursor.sessions_until.max(cursor.since).max(until - DAY);
        if until - from < (self.idle_nanoseconds() / 10).min(LOOK_EVERY.as_nanos() as i64) {
            return Ok(None);
        }
        let recent = self
            .snapshot()
            .await?
            .only(|segment| segment.written > until - 2 * DAY);
        let context = self.context_on(&recent)?;
        let last = self.last_traces_sql(&format!(
            "traces WHERE arrived >= {from} AND arrived < {until} AND imported IS NULL"
        ));
        // The stratum is all the sessions of the day before.
        let of_a_day = format!(
            "SELECT count(DISTINCT session_id) FROM traces WHERE arrived >= {}",
            until - DAY
        );
        let stratum = context.seqs(&of_a_day).await?.pop().unwrap_or(0);
        let sql = format!(
            "SELECT seq, trace_id, session_id, turns, {stratum} AS stratum FROM ({last}) WHERE quiet_since < {until} ORDER BY seq"
        );
        let sampling = Sampling {
            rate: judge.rate,
            floor: judge.floor,
        };
        let plan = self
            .plan(
                context.rows(&sql).await?,
                sampling,
                &rubrics,
                false,
                Obstacles::default(),
            )
            .await?;
        Ok(Some((
            plan,
            JudgeCursor {
                sessions_until: until,
                ..cursor
            },
        )))
    }
}
