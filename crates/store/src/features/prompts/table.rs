//! The rows of prompts and of their labels' moves.

use sqlx::Row;
use sqlx::any::AnyRow;
use tellwhy_model::Time;
use tellwhy_prompts::Label;
use tellwhy_storage::catalog::{Catalog, ProjectId};

use crate::Result;
use crate::features::sealed::Sealed;

pub(super) struct VersionRow {
    pub name: String,
    pub version: u32,
    pub time: Time,
    pub who: String,
    pub model: String,
    pub sealed: Sealed,
}

fn version_in(row: &AnyRow) -> Result<VersionRow> {
    Ok(VersionRow {
        name: row.try_get("name")?,
        version: row.try_get::<i64, _>("version")? as u32,
        time: Time(row.try_get("time")?),
        who: row.try_get("who")?,
        model: row.try_get("model")?,
        sealed: Sealed::of_row(row)?,
    })
}

pub(super) struct PromptTable<'a>(pub &'a Catalog, pub ProjectId);

impl PromptTable<'_> {
    /// False if someone else has just taken that version.
    pub(super) async fn add(&self, row: &VersionRow) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO prompts VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
        )
        .bind(self.1.0)
        .bind(&row.name)
        .bind(i64::from(row.version))
        .bind(row.time.0)
        .bind(&row.who)
        .bind(&row.model)
        .bind(&row.sealed.text)
        .bind(row.sealed.key.0);
        Ok(insert.execute(self.0.pool()).await?.rows_affected() == 1)
    }

    /// From this version back.
    pub(super) async fn versions(
        &self,
        name: &str,
        from: u32,
        limit: usize,
    ) -> Result<Vec<VersionRow>> {
        let select = sqlx::query("SELECT * FROM prompts WHERE project = $1 AND name = $2 AND version <= $3 ORDER BY version DESC LIMIT $4")
            .bind(self.1.0)
            .bind(name.replace('\0', ""))
            .bind(i64::from(from))
            .bind(limit as i64);
        select
            .fetch_all(self.0.pool())
            .await?
            .iter()
            .map(version_in)
            .collect()
    }

    pub(super) async fn numbers(&self, name: &str) -> Result<Vec<i64>> {
        let select = sqlx::query_scalar(
            "SELECT version FROM prompts WHERE project = $1 AND name = $2 ORDER BY version",
        );
        Ok(select
            .bind(self.1.0)
            .bind(name)
            .fetch_all(self.0.pool())
            .await?)
    }

    /// The latest version of each, without its text.
    pub(super) async fn latest(&self) -> Result<Vec<VersionRow>> {
        let select = sqlx::query(
            "SELECT name, version, time, who, model, '' AS text, text_key FROM prompts own WHERE project = $1 \
             AND version = (SELECT max(version) FROM prompts WHERE project = $1 AND name = own.name) ORDER BY name",
        );
        select
            .bind(self.1.0)
            .fetch_all(self.0.pool())
            .await?
            .iter()
            .map(version_in)
            .collect()
    }

    /// The earliest of each label first.
    pub(super) async fn moves(&self, prompt: &str) -> Result<Vec<Label>> {
        let select = sqlx::query_scalar(
            "SELECT body FROM label_moves WHERE project = $1 AND prompt = $2 ORDER BY label, number",
        );
        let bodies: Vec<String> = select
            .bind(self.1.0)
            .bind(prompt.replace('\0', ""))
            .fetch_all(self.0.pool())
            .await?;
        bodies
            .iter()
            .map(|body| Ok(serde_json::from_str(body)?))
            .collect()
    }

    /// False if someone else has just made the move of that number.
    pub(super) async fn add_move(
        &self,
        prompt: &str,
        number: usize,
        label: &Label,
    ) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO label_moves VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        )
        .bind(self.1.0)
        .bind(prompt)
        .bind(&label.label)
        .bind(number as i64)
        .bind(serde_json::to_string(label)?);
        Ok(insert.execute(self.0.pool()).await?.rows_affected() == 1)
    }

    pub(super) async fn delete(&self, name: &str) -> Result<()> {
        let mut transaction = self.0.pool().begin().await?;
        for delete in [
            "DELETE FROM label_moves WHERE project = $1 AND prompt = $2",
            "DELETE FROM prompts WHERE project = $1 AND name = $2",
        ] {
            sqlx::query(delete)
                .bind(self.1.0)
                .bind(name)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
