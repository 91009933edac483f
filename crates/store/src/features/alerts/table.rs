//! The rows of alerts, and what the webhook has had of each.

use tellwhy_api::Alert;
use tellwhy_storage::catalog::{Catalog, ProjectId};

use crate::Result;

fn parsed(bodies: Vec<String>) -> Result<Vec<Alert>> {
    bodies
        .iter()
        .map(|body| Ok(serde_json::from_str(body)?))
        .collect()
}

pub(crate) struct AlertTable<'a>(pub &'a Catalog);

impl AlertTable<'_> {
    /// False if it has fired before.
    pub(crate) async fn add_alert(&self, project: ProjectId, alert: &Alert) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO alerts VALUES ($1, $2, $3, 0, $4, 0, 0, 0) ON CONFLICT DO NOTHING",
        )
        .bind(project.0)
        .bind(&alert.id);
        Ok(insert
            .bind(alert.fired_time.0)
            .bind(serde_json::to_string(alert)?)
            .execute(self.0.pool())
            .await?
            .rows_affected()
            == 1)
    }

    pub(crate) async fn resolve_alert(&self, project: ProjectId, alert: &Alert) -> Result<()> {
        let update = sqlx::query(
            "UPDATE alerts SET resolved = $1, body = $2 WHERE project = $3 AND id = $4 AND resolved = 0",
        );
        update
            .bind(self.0.now().0)
            .bind(serde_json::to_string(alert)?)
            .bind(project.0)
            .bind(&alert.id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn update_open_alert(&self, project: ProjectId, alert: &Alert) -> Result<()> {
        let update = sqlx::query(
            "UPDATE alerts SET body = $1 WHERE project = $2 AND id = $3 AND resolved = 0",
        );
        let update = update
            .bind(serde_json::to_string(alert)?)
            .bind(project.0)
            .bind(&alert.id);
        update.execute(self.0.pool()).await?;
        Ok(())
    }

    /// The open ones first, and then the latest.
    pub(crate) async fn alerts(&self, project: ProjectId, limit: usize) -> Result<Vec<Alert>> {
        let select = sqlx::query_scalar(
            "SELECT body FROM alerts WHERE project = $1 ORDER BY resolved != 0, fired DESC LIMIT $2",
        );
        parsed(
            select
                .bind(project.0)
                .bind(limit as i64)
                .fetch_all(self.0.pool())
                .await?,
        )
    }

    pub(crate) async fn open_alerts(&self, project: ProjectId) -> Result<Vec<Alert>> {
        let select = sqlx::query_scalar(
            "SELECT body FROM alerts WHERE project = $1 AND resolved = 0 ORDER BY fired DESC",
        );
        parsed(select.bind(project.0).fetch_all(self.0.pool()).await?)
    }

    /// The one whose id begins so.
    pub(crate) async fn alert(&self, project: ProjectId, id: &str) -> Result<Option<Alert>> {
        let select =
            sqlx::query_scalar("SELECT body FROM alerts WHERE project = $1 AND id LIKE $2 LIMIT 2");
        let Some(digits) = tellwhy_model::id_prefix(id) else {
            return Ok(None);
        };
        let select = select.bind(project.0).bind(digits + "%");
        let mut found = parsed(select.fetch_all(self.0.pool()).await?)?;
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    /// Each with what the webhook has had of it, and the attempts so far at the rest.
    pub(crate) async fn untold_alerts(
        &self,
        project: ProjectId,
    ) -> Result<Vec<(String, i64, i64)>> {
        let select = sqlx::query_as(
            "SELECT body, told, attempts FROM alerts WHERE project = $1 AND (told = 0 OR (told = 1 AND resolved != 0)) AND next_attempt <= $2 ORDER BY fired",
        );
        Ok(select
            .bind(project.0)
            .bind(self.0.now().0)
            .fetch_all(self.0.pool())
            .await?)
    }

    pub(crate) async fn set_told(
        &self,
        project: ProjectId,
        id: &str,
        told: i64,
        attempts: i64,
        next_attempt: i64,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE alerts SET told = $1, attempts = $2, next_attempt = $3 WHERE project = $4 AND id = $5",
        );
        update
            .bind(told)
            .bind(attempts)
            .bind(next_attempt)
            .bind(project.0)
            .bind(id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }
}
