//! The audit log.

use tellwhy_model::AuditEntry;
use tellwhy_model::Time;

use super::{Catalog, ProjectId};
use crate::Result;

impl Catalog {
    pub async fn add_audit_entry(&self, project: ProjectId, entry: &AuditEntry) -> Result<()> {
        let insert = sqlx::query("INSERT INTO audit VALUES ($1, $2, $3, $4, $5)")
            .bind(project.0)
            .bind(entry.time.0);
        // PostgreSQL's text cannot hold a NUL.
        insert
            .bind(&entry.who)
            .bind(&entry.action)
            .bind(entry.detail.replace('\0', ""))
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// The latest first.
    pub async fn audit_entries(
        &self,
        project: ProjectId,
        [since, until]: [Time; 2],
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        let select = sqlx::query_as(
            "SELECT time, who, action, detail FROM audit WHERE project = $1 AND time >= $2 AND time < $3 ORDER BY time DESC LIMIT $4",
        );
        let rows: Vec<(i64, String, String, String)> = select
            .bind(project.0)
            .bind(since.0)
            .bind(until.0)
            .bind(limit as i64)
            .fetch_all(&self.pool)
            .await?;
        Ok(rows
            .into_iter()
            .map(|(time, who, action, detail)| AuditEntry {
                time: Time(time),
                who,
                action,
                detail,
            })
            .collect())
    }

    pub async fn count_audit_entries(
        &self,
        project: ProjectId,
        after: i64,
        until: i64,
    ) -> Result<u64> {
        let count = sqlx::query_scalar(
            "SELECT count(*) FROM audit WHERE project = $1 AND time > $2 AND time <= $3",
        );
        let count: i64 = count
            .bind(project.0)
            .bind(after)
            .bind(until)
            .fetch_one(&self.pool)
            .await?;
        Ok(count as u64)
    }
}
