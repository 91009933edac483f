//! Making and revoking the keys that callers present.

pub(crate) mod table;

use tellwhy_api::{ApiKey, NewKey, ShownKey};
use tellwhy_model::{Role, sha256};
use tellwhy_storage::encryption::{random, random_token};

use self::table::ApiKeyTable;
use crate::admin::MAX_NAME_BYTES;
use crate::{Admin, Caller, Error, Result, Store};

const MAX_TENANT_BYTES: usize = 512;

impl Admin {
    pub async fn api_keys(&self) -> Result<Vec<ApiKey>> {
        ApiKeyTable(&self.pipeline().catalog)
            .api_keys(self.caller.project)
            .await
    }

    pub async fn create_api_key(&self, NewKey { name, role, tenant }: NewKey) -> Result<ShownKey> {
        let is_name = |name: &str, limit| {
            (1..=limit).contains(&name.trim().len()) && !name.contains(char::is_control)
        };
        if !is_name(&name, MAX_NAME_BYTES)
            || !tenant
                .as_deref()
                .is_none_or(|tenant| is_name(tenant, MAX_TENANT_BYTES))
        {
            return Err(Error::Invalid(format!(
                "a key's name is 1 to {MAX_NAME_BYTES} bytes on one line, and its tenant 1 to {MAX_TENANT_BYTES}"
            )));
        }
        if role == Role::Admin && tenant.is_some() {
            return Err(Error::Invalid(
                "an admin key changes the whole project, so it cannot be bound to a tenant".into(),
            ));
        }
        let project = self.pipeline().project(self.caller.project).await?;
        let tenant = tenant.map(|tenant| project.redactor.identifier(tenant.trim()));
        let about = ApiKey {
            id: hex::encode(random::<4>()?),
            name: name.trim().to_owned(),
            role,
            tenant,
            created_time: self.store.now(),
            revoked_time: None,
        };
        let key = format!("tw_{}{}", about.id, random_token()?);
        ApiKeyTable(&self.pipeline().catalog)
            .add_api_key(self.caller.project, &about, &hash_of(&key))
            .await?;
        let bound = about
            .tenant
            .as_ref()
            .map(|tenant| format!(", tenant {tenant}"))
            .unwrap_or_default();
        self.log(
            "create_key",
            format!("{} ({}), role {role}{bound}", about.id, about.name),
        )
        .await?;
        Ok(ShownKey { key, about })
    }

    /// `id` may be the whole key, which begins with its id.
    pub async fn revoke_api_key(&self, id: &str) -> Result<ApiKey> {
        let id: String = id
            .trim()
            .trim_start_matches("tw_")
            .chars()
            .take(8)
            .collect();
        let find = async || {
            let key = self.api_keys().await?.into_iter().find(|key| key.id == id);
            key.ok_or_else(|| {
                Error::NotFound(format!(
                    "this project has no key `{id}`; `tellwhy keys` lists them"
                ))
            })
        };
        let name = find().await?.name;
        ApiKeyTable(&self.pipeline().catalog)
            .revoke_api_key(self.caller.project, &id)
            .await?;
        self.log("revoke_key", format!("{id} ({name})")).await?;
        find().await
    }
}

/// A key is long and random, so a plain hash protects it.
fn hash_of(key: &str) -> String {
    hex::encode(sha256(key.as_bytes()))
}

impl Store {
    /// `None` for a key that is unknown or revoked.
    pub async fn caller_with(&self, key: &str) -> Result<Option<Caller>> {
        let found = ApiKeyTable(&self.pipeline.catalog)
            .api_key_by_hash(&hash_of(key))
            .await?;
        Ok(found
            .filter(|(_, key)| key.revoked_time.is_none())
            .map(|(project, key)| Caller {
                project,
                name: format!("key {} ({})", key.id, key.name),
                has_key: true,
                role: key.role,
                tenant: key.tenant,
            }))
    }

    /// How many keys have been made, in all projects, and how many of those are not revoked.
    pub async fn count_keys(&self) -> Result<(u64, u64)> {
        ApiKeyTable(&self.pipeline.catalog).count_api_keys().await
    }
}
