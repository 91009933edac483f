//! The rows of the catalog that last as long as a project's metadata.

use sqlx::AssertSqlSafe;

use super::{Catalog, ProjectId};
use crate::Result;

/// Each table, with the test for a row that has expired by the time `$2`.
const EXPIRING: [(&str, &str); 6] = [
    ("queue_items", "added <= $2"),
    ("audit", "time <= $2"),
    ("erased", "time <= $2"),
    ("findings", "time <= $2"),
    ("alerts", "resolved != 0 AND resolved <= $2"),
    ("jobs", "state IN ('done', 'cancelled') AND updated <= $2"),
];

impl Catalog {
    pub async fn expire_rows(&self, project: ProjectId, cutoff: i64) -> Result<()> {
        for (table, has_expired) in EXPIRING {
            let delete = sqlx::query(AssertSqlSafe(format!(
                "DELETE FROM {table} WHERE project = $1 AND {has_expired}"
            )));
            delete
                .bind(project.0)
                .bind(cutoff)
                .execute(&self.pool)
                .await?;
        }
        Ok(())
    }
}
