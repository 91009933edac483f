//! The ids of erased traces, which stay refused.

use std::collections::HashSet;

use sqlx::AssertSqlSafe;
use tellwhy_model::TraceId;

use super::trace_index::{halves, whole};
use super::{Catalog, ProjectId, ROWS_A_STATEMENT, joined};
use crate::Result;

impl Catalog {
    pub async fn add_erased(&self, project: ProjectId, ids: &[TraceId]) -> Result<()> {
        let now = self.now().0;
        for ids in ids.chunks(ROWS_A_STATEMENT) {
            let rows = joined(
                ids.iter()
                    .map(|id| halves(*id))
                    .map(|(high, low)| format!("({},{high},{low},{now})", project.0)),
            );
            let sql = format!("INSERT INTO erased VALUES {rows} ON CONFLICT DO NOTHING");
            sqlx::query(AssertSqlSafe(sql))
                .persistent(false)
                .execute(&self.pool)
                .await?;
        }
        Ok(())
    }

    pub async fn erased_among(
        &self,
        project: ProjectId,
        ids: &[TraceId],
    ) -> Result<HashSet<TraceId>> {
        let mut erased = HashSet::new();
        let any = sqlx::query("SELECT 1 FROM erased WHERE project = $1 LIMIT 1").bind(project.0);
        if any.fetch_optional(&self.pool).await?.is_none() {
            return Ok(erased);
        }
        for ids in ids.chunks(ROWS_A_STATEMENT) {
            let pairs = joined(ids.iter().map(|id| format!("{:?}", halves(*id))));
            let sql = format!(
                "WITH wanted (high, low) AS (VALUES {pairs}) SELECT id_high, id_low \
                 FROM wanted CROSS JOIN erased WHERE project = $1 AND id_high = high AND id_low = low"
            );
            let rows = sqlx::query_as(AssertSqlSafe(sql))
                .persistent(false)
                .bind(project.0)
                .fetch_all(&self.pool)
                .await?;
            erased.extend(rows.into_iter().map(|(high, low)| whole(high, low)));
        }
        Ok(erased)
    }
}
