//! The rows that hold a proof's text.

use sqlx::AssertSqlSafe;
use tellwhy_model::TraceId;
use tellwhy_pipeline::retention::Retention;
use tellwhy_storage::catalog::{Catalog, ProjectId, joined};

use super::TextSource;
use crate::Result;
use crate::features::id_lists;

pub(super) struct ReplayRow<'a> {
    pub proof: &'a str,
    pub id: &'a str,
    pub source: TextSource,
    pub facts: String,
    pub sealed: String,
}

pub(crate) struct ReplayTable<'a>(pub &'a Catalog, pub ProjectId);

impl ReplayTable<'_> {
    pub(super) async fn add(&self, row: &ReplayRow<'_>) -> Result<()> {
        let TextSource {
            trace,
            donor,
            key,
            life,
        } = row.source;
        sqlx::query("INSERT INTO replays VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING")
            .bind(self.1.0)
            .bind(row.proof)
            .bind(row.id)
            .bind(trace.to_string()).bind(donor.map(|id| id.to_string()).unwrap_or_default())
            .bind(&row.facts)
            .bind(&row.sealed)
            .bind(key.0)
            .bind(life.text_arrival())
            .bind(life.text_until)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    /// Its facts, and its sealed text with that one's key.
    pub(super) async fn get(
        &self,
        proof: &str,
        id: &str,
        retention: Retention,
    ) -> Result<Option<(String, String, i64)>> {
        let select = sqlx::query_as(
            "SELECT facts, text, text_key FROM replays WHERE project = $1 AND proof = $2 AND id = $3 AND arrived > $4 AND text_until > $5",
        );
        let select = select
            .bind(self.1.0)
            .bind(proof)
            .bind(id)
            .bind(retention.text_cutoff)
            .bind(retention.now.0);
        Ok(select.fetch_optional(self.0.pool()).await?)
    }

    pub(super) async fn facts(&self, proof: &str) -> Result<Vec<String>> {
        let select =
            sqlx::query_scalar("SELECT facts FROM replays WHERE project = $1 AND proof = $2");
        Ok(select
            .bind(self.1.0)
            .bind(proof)
            .fetch_all(self.0.pool())
            .await?)
    }

    pub(super) async fn delete(&self, proof: &str, beginning: &str) -> Result<()> {
        let delete =
            sqlx::query("DELETE FROM replays WHERE project = $1 AND proof = $2 AND id LIKE $3");
        delete
            .bind(self.1.0)
            .bind(proof)
            .bind(format!("{beginning}%"))
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(super) async fn delete_but(&self, proof: &str, kept: &[String]) -> Result<()> {
        let kept = joined(
            kept.iter()
                .map(|id| crate::engine::quote(id))
                .chain(["''".into()]),
        );
        let sql =
            format!("DELETE FROM replays WHERE project = $1 AND proof = $2 AND id NOT IN ({kept})");
        let delete = sqlx::query(AssertSqlSafe(sql)).persistent(false);
        delete
            .bind(self.1.0)
            .bind(proof)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn expire(&self, retention: Retention) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM replays WHERE project = $1 AND (arrived <= $2 OR text_until <= $3)",
        );
        let delete = delete
            .bind(self.1.0)
            .bind(retention.text_cutoff)
            .bind(retention.now.0);
        if delete.execute(self.0.pool()).await?.rows_affected() > 0 {
            self.0.scrub_lightly().await?;
        }
        Ok(())
    }

    pub(crate) async fn erase(&self, traces: &[TraceId]) -> Result<()> {
        for ids in id_lists(traces) {
            let sql = format!(
                "DELETE FROM replays WHERE project = $1 AND (trace IN ({ids}) OR donor IN ({ids}))"
            );
            sqlx::query(AssertSqlSafe(sql))
                .persistent(false)
                .bind(self.1.0)
                .execute(self.0.pool())
                .await?;
        }
        Ok(())
    }
}
