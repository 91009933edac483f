//! The audit log.

use std::collections::BTreeSet;

use tellwhy_model::{AuditEntry, AuditQuery, Time};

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

    pub async fn audit_entries(
        &self,
        project: ProjectId,
        query: &AuditQuery,
    ) -> Result<Vec<AuditEntry>> {
        let select = sqlx::query_as(
            "SELECT time, who, action, detail FROM audit WHERE project = $1 AND time >= $2 AND time < $3 \
             AND ($4 = '' OR replace(lower(who), lower($4), '') != lower(who)) AND $5 IN ('', action) AND ($6 = '' OR replace(lower(detail), lower($6), '') != lower(detail)) \
             ORDER BY time DESC, who, action, detail LIMIT $7 OFFSET $8",
        );
        let [who, action, contains] =
            [&query.who, &query.action, &query.contains].map(|text| text.replace('\0', ""));
        let rows: Vec<(i64, String, String, String)> = select
            .bind(project.0)
            .bind(query.since.0)
            .bind(query.until.0)
            .bind(who)
            .bind(action)
            .bind(contains)
            .bind(query.limit as i64)
            .bind(query.offset as i64)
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

    /// Everyone who has an entry, and every action.
    pub async fn audit_names(&self, project: ProjectId) -> Result<[Vec<String>; 2]> {
        let select = sqlx::query_as("SELECT DISTINCT who, action FROM audit WHERE project = $1");
        let pairs: Vec<(String, String)> = select.bind(project.0).fetch_all(&self.pool).await?;
        let (who, actions): (BTreeSet<_>, BTreeSet<_>) = pairs.into_iter().unzip();
        Ok([who, actions].map(Vec::from_iter))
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
