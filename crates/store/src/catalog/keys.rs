//! Wrapped keys.

use serde::{Deserialize, Serialize};

use super::{Catalog, ProjectId};
use crate::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct KeyId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Hash,
    Text,
    Settings,
    Inbox,
    /// For text that is held only until its trace is whole.
    Brief,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KeyName {
    pub project: ProjectId,
    pub purpose: Purpose,
    /// For text, the tenant.
    pub owner: String,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Hash => "hash",
            Self::Text => "text",
            Self::Inbox => "inbox",
            Self::Settings => "settings",
            Self::Brief => "brief",
        }
    }
}

impl Catalog {
    pub(crate) async fn any_key(&self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT wrapped FROM keys LIMIT 1").fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn key(&self, id: KeyId) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT wrapped FROM keys WHERE id = $1").bind(id.0).fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn key_names(&self, purpose: Purpose) -> Result<Vec<(KeyId, KeyName)>> {
        let select = sqlx::query_as("SELECT id, project, owner FROM keys WHERE purpose = $1").bind(purpose.name());
        let rows: Vec<(i64, i64, String)> = select.fetch_all(&self.pool).await?;
        let named = |(id, project, owner): (i64, i64, String)| {
            Ok((KeyId(id), KeyName { project: ProjectId(project), purpose, owner: serde_json::from_str(&owner)? }))
        };
        rows.into_iter().map(named).collect()
    }

    /// Those of one purpose, or else all.
    pub(crate) async fn wrapped_keys(&self, purpose: Option<Purpose>) -> Result<Vec<(KeyId, String)>> {
        let select = sqlx::query_as("SELECT id, wrapped FROM keys WHERE purpose LIKE $1")
            .bind(purpose.map_or("%", Purpose::name));
        Ok(select.fetch_all(&self.pool).await?.into_iter().map(|(id, wrapped)| (KeyId(id), wrapped)).collect())
    }

    pub(crate) async fn rewrap_keys(&self, keys: &[(KeyId, String)]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (id, wrapped) in keys {
            sqlx::query("UPDATE keys SET wrapped = $1 WHERE id = $2")
                .bind(wrapped)
                .bind(id.0)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The key of that name, which is the given one unless there was one already.
    pub(crate) async fn key_or_insert(&self, name: &KeyName, id: KeyId, wrapped: &str) -> Result<(KeyId, String)> {
        // A tenant's name may hold a NUL, which PostgreSQL's TEXT cannot.
        let owner = serde_json::to_string(&name.owner)?;
        sqlx::query("INSERT INTO keys (project, purpose, owner, id, wrapped) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING")
            .bind(name.project.0)
            .bind(name.purpose.name())
            .bind(&owner)
            .bind(id.0)
            .bind(wrapped)
            .execute(&self.pool)
            .await?;
        let (id, wrapped) =
            sqlx::query_as("SELECT id, wrapped FROM keys WHERE project = $1 AND purpose = $2 AND owner = $3")
                .bind(name.project.0)
                .bind(name.purpose.name())
                .bind(&owner)
                .fetch_one(&self.pool)
                .await?;
        Ok((KeyId(id), wrapped))
    }

    pub(crate) async fn delete_key(&self, id: KeyId) -> Result<()> {
        sqlx::query("DELETE FROM keys WHERE id = $1").bind(id.0).execute(&self.pool).await?;
        Ok(())
    }
}
