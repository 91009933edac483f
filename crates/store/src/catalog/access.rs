//! Projects, the keys that callers present, and the audit log.

use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use tellwhy_model::{Role, Time};
use utoipa::ToSchema;

use super::{Catalog, ProjectId};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub tenant: Option<String>,
    pub created_time: Time,
    pub revoked_time: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub time: Time,
    pub who: String,
    pub action: String,
    pub detail: String,
}

const KEY_COLUMNS: &str = "project, id, name, role, tenant, created, revoked";
type KeyRow = (i64, String, String, String, String, i64, i64);

fn api_key((project, id, name, role, tenant, created, revoked): KeyRow) -> Result<(ProjectId, ApiKey)> {
    let role = Role::named(&role).ok_or_else(|| Error::damaged("a key in the catalog"))?;
    let (tenant, revoked_time) = ((!tenant.is_empty()).then_some(tenant), (revoked != 0).then_some(Time(revoked)));
    Ok((ProjectId(project), ApiKey { id, name, role, tenant, created_time: Time(created), revoked_time }))
}

impl Catalog {
    pub(crate) async fn projects(&self) -> Result<Vec<(ProjectId, String)>> {
        let rows: Vec<(i64, String)> =
            sqlx::query_as("SELECT id, name FROM projects ORDER BY id").fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, name)| (ProjectId(id), name)).collect())
    }

    /// False if the name is taken.
    pub(crate) async fn add_project(&self, name: &str) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO projects VALUES ((SELECT max(id) + 1 FROM projects), $1, 1) ON CONFLICT DO NOTHING",
        );
        Ok(insert.bind(name).execute(&self.pool).await?.rows_affected() == 1)
    }

    pub(crate) async fn add_api_key(&self, project: ProjectId, key: &ApiKey, hash: &str) -> Result<()> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO api_keys ({KEY_COLUMNS}, hash) VALUES ($1, $2, $3, $4, $5, $6, 0, $7)"
        )));
        let insert = insert.bind(project.0).bind(&key.id).bind(&key.name).bind(key.role.name());
        insert
            .bind(key.tenant.as_deref().unwrap_or_default())
            .bind(key.created_time.0)
            .bind(hash)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub(crate) async fn api_key_by_hash(&self, hash: &str) -> Result<Option<(ProjectId, ApiKey)>> {
        let select = sqlx::query_as(AssertSqlSafe(format!("SELECT {KEY_COLUMNS} FROM api_keys WHERE hash = $1")));
        select.bind(hash).fetch_optional(&self.pool).await?.map(api_key).transpose()
    }

    pub(crate) async fn api_keys(&self, project: ProjectId) -> Result<Vec<ApiKey>> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT {KEY_COLUMNS} FROM api_keys WHERE project = $1 ORDER BY created"
        )));
        select.bind(project.0).fetch_all(&self.pool).await?.into_iter().map(|row| Ok(api_key(row)?.1)).collect()
    }

    pub(crate) async fn revoke_api_key(&self, project: ProjectId, id: &str) -> Result<()> {
        let update = sqlx::query("UPDATE api_keys SET revoked = $1 WHERE project = $2 AND id = $3 AND revoked = 0");
        update.bind(Time::now().0).bind(project.0).bind(id).execute(&self.pool).await?;
        Ok(())
    }

    pub(crate) async fn count_api_keys(&self) -> Result<(u64, u64)> {
        let count = sqlx::query_as("SELECT count(*), count(CASE WHEN revoked = 0 THEN 1 END) FROM api_keys");
        let (made, live): (i64, i64) = count.fetch_one(&self.pool).await?;
        Ok((made as u64, live as u64))
    }

    pub(crate) async fn add_audit_entry(&self, project: ProjectId, entry: &AuditEntry) -> Result<()> {
        let insert = sqlx::query("INSERT INTO audit VALUES ($1, $2, $3, $4, $5)").bind(project.0).bind(entry.time.0);
        // PostgreSQL's text cannot hold a NUL.
        insert.bind(&entry.who).bind(&entry.action).bind(entry.detail.replace('\0', "")).execute(&self.pool).await?;
        Ok(())
    }

    /// The latest first.
    pub(crate) async fn audit_entries(
        &self,
        project: ProjectId,
        [since, until]: [Time; 2],
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        let select = sqlx::query_as(
            "SELECT time, who, action, detail FROM audit WHERE project = $1 AND time >= $2 AND time < $3 ORDER BY time DESC LIMIT $4",
        );
        let rows: Vec<(i64, String, String, String)> =
            select.bind(project.0).bind(since.0).bind(until.0).bind(limit as i64).fetch_all(&self.pool).await?;
        Ok(rows
            .into_iter()
            .map(|(time, who, action, detail)| AuditEntry { time: Time(time), who, action, detail })
            .collect())
    }

    pub(crate) async fn count_audit_entries(&self, project: ProjectId, after: i64, until: i64) -> Result<u64> {
        let count = sqlx::query_scalar("SELECT count(*) FROM audit WHERE project = $1 AND time > $2 AND time <= $3");
        let count: i64 = count.bind(project.0).bind(after).bind(until).fetch_one(&self.pool).await?;
        Ok(count as u64)
    }
}
