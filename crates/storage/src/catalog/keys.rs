//! Wrapped keys.

use serde::{Deserialize, Serialize};

use super::change_counters::announce_change;
use super::{Catalog, ProjectId};
use crate::{Error, Result};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct KeyId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Hash,
    Text,
    /// A text key that was found damaged. It is kept in case it can be restored, and new text gets
    /// a new key.
    DamagedText,
    Settings,
    Inbox,
    /// For text that is held only until its trace is whole.
    Brief,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyName {
    pub project: ProjectId,
    pub purpose: Purpose,
    /// For text, the tenant.
    pub owner: String,
}

impl Purpose {
    pub const ALL: [Self; 6] = [
        Self::Hash,
        Self::Text,
        Self::DamagedText,
        Self::Settings,
        Self::Inbox,
        Self::Brief,
    ];

    pub fn holds_text(self) -> bool {
        matches!(self, Self::Text | Self::DamagedText | Self::Brief)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Hash => "hash",
            Self::Text => "text",
            Self::DamagedText => "damaged_text",
            Self::Inbox => "inbox",
            Self::Settings => "settings",
            Self::Brief => "brief",
        }
    }
}

impl Catalog {
    /// A few wrapped keys to try a master key on. One alone might be damaged.
    pub async fn some_keys(&self) -> Result<Vec<String>> {
        let ids: Vec<i64> = sqlx::query_scalar("SELECT id FROM keys LIMIT 5")
            .fetch_all(&self.pool)
            .await?;
        let mut keys = Vec::new();
        for id in ids {
            match self.key(KeyId(id)).await {
                Err(Error::Damaged(_)) => keys.push(String::new()),
                found => keys.extend(found?),
            }
        }
        Ok(keys)
    }

    /// Frees the name of a text key for a new one.
    pub async fn set_key_aside(&self, name: &KeyName) -> Result<()> {
        let update = sqlx::query(
            "UPDATE keys SET purpose = $1 WHERE project = $2 AND purpose = $3 AND owner = $4",
        );
        let update = update
            .bind(Purpose::DamagedText.name())
            .bind(name.project.0)
            .bind(name.purpose.name());
        update
            .bind(serde_json::to_string(&name.owner)?)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Tells this catalog from any other: it is the id of its first key. `None` if it is new.
    pub async fn identity(&self) -> Result<Option<String>> {
        let first = self
            .key_names(Purpose::Hash)
            .await?
            .into_iter()
            .find(|(_, name)| name.project == ProjectId::DEFAULT);
        Ok(first.map(|(id, _)| id.0.to_string()))
    }

    pub async fn key(&self, id: KeyId) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT wrapped FROM keys WHERE id = $1")
            .bind(id.0)
            .fetch_optional(&self.pool)
            .await?)
    }

    pub async fn key_names(&self, purpose: Purpose) -> Result<Vec<(KeyId, KeyName)>> {
        let select = sqlx::query_as("SELECT id, project, owner FROM keys WHERE purpose = $1")
            .bind(purpose.name());
        let rows: Vec<(i64, i64, String)> = select.fetch_all(&self.pool).await?;
        let named = |(id, project, owner): (i64, i64, String)| {
            Ok((
                KeyId(id),
                KeyName {
                    project: ProjectId(project),
                    purpose,
                    owner: serde_json::from_str(&owner)?,
                },
            ))
        };
        rows.into_iter().map(named).collect()
    }

    /// Those of one purpose, or else all.
    pub async fn wrapped_keys(&self, purpose: Option<Purpose>) -> Result<Vec<(KeyId, String)>> {
        let select = sqlx::query_as("SELECT id, wrapped FROM keys WHERE purpose LIKE $1")
            .bind(purpose.map_or("%", Purpose::name));
        Ok(select
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(|(id, wrapped)| (KeyId(id), wrapped))
            .collect())
    }

    pub async fn rewrap_keys(&self, keys: &[(KeyId, String)]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        announce_change(&mut transaction).await?;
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
    pub async fn key_or_insert(
        &self,
        name: &KeyName,
        id: KeyId,
        wrapped: &str,
    ) -> Result<(KeyId, String)> {
        // A tenant's name may hold a NUL, which PostgreSQL's TEXT cannot.
        let owner = serde_json::to_string(&name.owner)?;
        let select = || {
            let select = sqlx::query_as(
                "SELECT id, wrapped FROM keys WHERE project = $1 AND purpose = $2 AND owner = $3",
            );
            select
                .bind(name.project.0)
                .bind(name.purpose.name())
                .bind(&owner)
        };
        if let Some((id, wrapped)) = select().fetch_optional(&self.pool).await? {
            return Ok((KeyId(id), wrapped));
        }
        let mut transaction = self.pool.begin().await?;
        self.check_master(&mut transaction).await?;
        let insert = sqlx::query(
            "INSERT INTO keys (project, purpose, owner, id, wrapped) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        );
        insert
            .bind(name.project.0)
            .bind(name.purpose.name())
            .bind(&owner)
            .bind(id.0)
            .bind(wrapped)
            .execute(&mut *transaction)
            .await?;
        let (id, wrapped) = select().fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok((KeyId(id), wrapped))
    }

    /// A key that a file of the inbox needs stays.
    pub async fn delete_key(&self, id: KeyId) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        announce_change(&mut transaction).await?;
        let delete = sqlx::query(
            "DELETE FROM keys WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM inbox WHERE key_id = $1)",
        );
        match delete.bind(id.0).execute(&mut *transaction).await {
            Ok(deleted) if deleted.rows_affected() == 1 => Ok(transaction.commit().await?),
            Err(sqlx::Error::Database(fault)) if fault.is_foreign_key_violation() => Ok(()),
            other => Ok(other.map(drop)?),
        }
    }
}
