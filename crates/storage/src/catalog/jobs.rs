//! The rows of the job table.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::any::AnyRow;
use tellwhy_model::Job;
use tellwhy_model::Time;

use super::{Catalog, ProjectId};
use crate::Result;

fn name_of(variant: impl Serialize) -> Result<String> {
    Ok(tellwhy_model::json::into_text(serde_json::to_value(
        variant,
    )?))
}

fn variant_in<T: DeserializeOwned>(row: &AnyRow, column: &str) -> Result<T> {
    Ok(serde_json::from_value(
        row.try_get::<String, _>(column)?.into(),
    )?)
}

fn job_in(row: &AnyRow) -> Result<Job> {
    Ok(Job {
        id: row.try_get("id")?,
        kind: variant_in(row, "kind")?,
        state: variant_in(row, "state")?,
        who: row.try_get("who")?,
        created_time: Time(row.try_get("created")?),
        updated_time: Time(row.try_get("updated")?),
        done: row.try_get::<i64, _>("done")? as u64,
        total: row.try_get::<i64, _>("total")? as u64,
        note: Some(row.try_get::<String, _>("note")?).filter(|note| !note.is_empty()),
    })
}

impl Catalog {
    pub async fn add_job(&self, project: ProjectId, job: &Job, checkpoint: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO jobs VALUES ($1, $2, $3, 'running', $4, $5, $5, 0, 0, '', $6)",
        );
        let insert = insert
            .bind(project.0)
            .bind(&job.id)
            .bind(name_of(job.kind)?)
            .bind(&job.who);
        insert
            .bind(job.created_time.0)
            .bind(checkpoint)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// False if the job has ended, as by being cancelled.
    pub async fn update_job(&self, job: &Job, checkpoint: &str) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE jobs SET state = $1, updated = $2, done = $3, total = $4, note = $5, checkpoint = $6 \
             WHERE id = $7 AND state IN ('running', 'waiting')",
        );
        let update = update
            .bind(name_of(job.state)?)
            .bind(self.now().0)
            .bind(job.done as i64)
            .bind(job.total as i64);
        let update = update
            .bind(job.note.as_deref().unwrap_or_default())
            .bind(checkpoint)
            .bind(&job.id);
        Ok(update.execute(&self.pool).await?.rows_affected() == 1)
    }

    /// With its checkpoint.
    pub async fn job(&self, project: ProjectId, id: &str) -> Result<Option<(Job, String)>> {
        let select = sqlx::query("SELECT * FROM jobs WHERE project = $1 AND id = $2")
            .bind(project.0)
            .bind(id);
        let row = select.fetch_optional(&self.pool).await?;
        row.map(|row| Ok((job_in(&row)?, row.try_get("checkpoint")?)))
            .transpose()
    }

    /// The latest first.
    pub async fn jobs(&self, project: ProjectId, limit: usize) -> Result<Vec<Job>> {
        let select =
            sqlx::query("SELECT * FROM jobs WHERE project = $1 ORDER BY created DESC LIMIT $2");
        select
            .bind(project.0)
            .bind(limit as i64)
            .fetch_all(&self.pool)
            .await?
            .iter()
            .map(job_in)
            .collect()
    }

    /// Of all projects, the oldest first.
    pub async fn unfinished_jobs(&self) -> Result<Vec<(ProjectId, Job)>> {
        let select = sqlx::query(
            "SELECT * FROM jobs WHERE state IN ('running', 'waiting') ORDER BY created",
        );
        let rows = select.fetch_all(&self.pool).await?;
        rows.iter()
            .map(|row| Ok((ProjectId(row.try_get("project")?), job_in(row)?)))
            .collect()
    }
}
