//! The list of the inbox's files, where several servers write them. One server alone keeps it in
//! memory.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use super::{Catalog, KeyId, NOW};
use crate::Result;

/// What has been acknowledged, and not yet read for settling.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub files: u64,
    pub bytes: u64,
    /// The age of the oldest.
    pub lag: Duration,
}

impl Catalog {
    /// False if another server has destroyed the key.
    pub async fn list_in_inbox(&self, name: &str, key: KeyId, bytes: u64) -> Result<bool> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO inbox VALUES ($1, $2, $3, {NOW}, 0)"
        )));
        match insert
            .bind(name)
            .bind(key.0)
            .bind(bytes as i64)
            .execute(&self.pool)
            .await
        {
            Err(sqlx::Error::Database(fault)) if fault.is_foreign_key_violation() => Ok(false),
            inserted => Ok(inserted.map(|_| true)?),
        }
    }

    /// With their sizes, the oldest first.
    pub async fn inbox_files(&self) -> Result<Vec<(String, i64)>> {
        Ok(
            sqlx::query_as("SELECT name, bytes FROM inbox ORDER BY name")
                .fetch_all(&self.pool)
                .await?,
        )
    }

    /// The names of the files that a flush waits for.
    pub async fn inbox_files_to_settle(&self) -> Result<Vec<String>> {
        Ok(
            sqlx::query_scalar("SELECT name FROM inbox WHERE is_read != 2")
                .fetch_all(&self.pool)
                .await?,
        )
    }

    /// All of the file is settled that can be.
    pub async fn mark_as_quarantined(&self, name: &str) -> Result<()> {
        Ok(sqlx::query("UPDATE inbox SET is_read = 2 WHERE name = $1")
            .bind(name)
            .execute(&self.pool)
            .await
            .map(drop)?)
    }

    /// False if it is no longer listed.
    pub async fn mark_as_read(&self, name: &str) -> Result<bool> {
        Ok(sqlx::query("UPDATE inbox SET is_read = 1 WHERE name = $1")
            .bind(name)
            .execute(&self.pool)
            .await?
            .rows_affected()
            == 1)
    }

    pub async fn mark_all_as_unread(&self) -> Result<()> {
        Ok(sqlx::query("UPDATE inbox SET is_read = 0")
            .execute(&self.pool)
            .await
            .map(drop)?)
    }

    pub async fn remove_from_inbox(&self, name: &str) -> Result<()> {
        Ok(sqlx::query("DELETE FROM inbox WHERE name = $1")
            .bind(name)
            .execute(&self.pool)
            .await
            .map(drop)?)
    }

    pub async fn backlog(&self) -> Result<Backlog> {
        let sql = format!(
            "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT), greatest({NOW} - min(listed_at), 0) FROM inbox WHERE is_read = 0"
        );
        let (files, bytes, lag): (i64, i64, i64) = sqlx::query_as(AssertSqlSafe(sql))
            .fetch_one(&self.pool)
            .await?;
        Ok(Backlog {
            files: files as u64,
            bytes: bytes as u64,
            lag: Duration::from_millis(lag as u64),
        })
    }
}
