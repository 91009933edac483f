//! The rows of API keys.

use sqlx::AssertSqlSafe;
use tellwhy_api::ApiKey;
use tellwhy_model::{Role, Time};
use tellwhy_storage::catalog::{Catalog, ProjectId};

use crate::{Error, Result};

const KEY_COLUMNS: &str = "project, id, name, role, tenant, created, revoked, expires, last_used";
type KeyRow = (i64, String, String, String, String, i64, i64, i64, i64);

fn api_key(
    (project, id, name, role, tenant, created, revoked, expires, last_used): KeyRow,
) -> Result<(ProjectId, ApiKey)> {
    let role = Role::named(&role).ok_or_else(|| Error::damaged("a key in the catalog"))?;
    let tenant = (!tenant.is_empty()).then_some(tenant);
    let [revoked_time, expires_time, last_used_time] =
        [revoked, expires, last_used].map(|time| (time != 0).then_some(Time(time)));
    Ok((
        ProjectId(project),
        ApiKey {
            id,
            name,
            role,
            tenant,
            created_time: Time(created),
            revoked_time,
            expires_time,
            last_used_time,
        },
    ))
}

pub(crate) struct ApiKeyTable<'a>(pub &'a Catalog);

impl ApiKeyTable<'_> {
    pub(crate) async fn add_api_key(
        &self,
        project: ProjectId,
        key: &ApiKey,
        hash: &str,
    ) -> Result<()> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO api_keys ({KEY_COLUMNS}, hash) VALUES ($1, $2, $3, $4, $5, $6, 0, $7, 0, $8)"
        )));
        let insert = insert
            .bind(project.0)
            .bind(&key.id)
            .bind(&key.name)
            .bind(key.role.name());
        insert
            .bind(key.tenant.as_deref().unwrap_or_default())
            .bind(key.created_time.0)
            .bind(key.expires_time.unwrap_or_default().0)
            .bind(hash)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn api_key_by_hash(&self, hash: &str) -> Result<Option<(ProjectId, ApiKey)>> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT {KEY_COLUMNS} FROM api_keys WHERE hash = $1"
        )));
        select
            .bind(hash)
            .fetch_optional(self.0.pool())
            .await?
            .map(api_key)
            .transpose()
    }

    pub(crate) async fn api_keys(&self, project: ProjectId) -> Result<Vec<ApiKey>> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT {KEY_COLUMNS} FROM api_keys WHERE project = $1 ORDER BY created"
        )));
        select
            .bind(project.0)
            .fetch_all(self.0.pool())
            .await?
            .into_iter()
            .map(|row| Ok(api_key(row)?.1))
            .collect()
    }

    pub(crate) async fn revoke_api_key(&self, project: ProjectId, id: &str) -> Result<()> {
        let update = sqlx::query(
            "UPDATE api_keys SET revoked = $1 WHERE project = $2 AND id = $3 AND revoked = 0",
        );
        update
            .bind(self.0.now().0)
            .bind(project.0)
            .bind(id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn note_use(&self, id: &str) -> Result<()> {
        let update = sqlx::query("UPDATE api_keys SET last_used = $1 WHERE id = $2");
        update
            .bind(self.0.now().0)
            .bind(id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    /// In any project.
    pub(crate) async fn has_live_key(&self) -> Result<bool> {
        let select = sqlx::query(
            "SELECT id FROM api_keys WHERE revoked = 0 AND (expires = 0 OR expires > $1) LIMIT 1",
        );
        Ok(select
            .bind(self.0.now().0)
            .fetch_optional(self.0.pool())
            .await?
            .is_some())
    }
}
