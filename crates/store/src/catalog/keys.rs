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
    Inbox,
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

    pub(crate) async fn key_ids(&self, purpose: Purpose) -> Result<Vec<KeyId>> {
        let ids = sqlx::query_scalar("SELECT id FROM keys WHERE purpose = $1")
            .bind(purpose.name())
            .fetch_all(&self.pool)
            .await?;
        Ok(ids.into_iter().map(KeyId).collect())
    }

    /// The key of that name, which is the given one unless there was one already.
    pub(crate) async fn key_or_insert(&self, name: &KeyName, id: KeyId, wrapped: &str) -> Result<(KeyId, String)> {
        // A tenant's name may hold a NUL, which PostgreSQL's TEXT cannot.
        let owner = tellwhy_model::json::escape(&name.owner, false);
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
