//! Making and revoking the keys that callers present.

pub(crate) mod table;

use std::time::Duration;

use tellwhy_api::{ApiKey, Grant, NewKey, ShownKey};
use tellwhy_model::{Role, sha256};
use tellwhy_storage::encryption::{random, random_token};

use self::table::ApiKeyTable;
use crate::admin::MAX_NAME_BYTES;
use crate::{Admin, Caller, Error, Result, Store};

const MAX_TENANT_BYTES: usize = 512;
/// A write for each request would slow ingest.
const USE_NOTED_EVERY: Duration = Duration::from_secs(60);

impl Admin {
    pub async fn api_keys(&self) -> Result<Vec<ApiKey>> {
        ApiKeyTable(&self.pipeline().catalog)
            .api_keys(self.caller.project)
            .await
    }

    pub async fn create_api_key(&self, new: NewKey) -> Result<ShownKey> {
        let NewKey {
            name,
            role,
            tenant,
            expires_time,
        } = new;
        if !is_one_line(&name, MAX_NAME_BYTES) {
            return Err(Error::Invalid(format!(
                "a key's name is 1 to {MAX_NAME_BYTES} bytes on one line"
            )));
        }
        if expires_time.is_some_and(|time| time <= self.now()) {
            return Err(Error::Invalid(
                "the key would have expired already; give a time to come".into(),
            ));
        }
        let Grant { role, tenant } = self.checked_grant(Grant { role, tenant }).await?;
        let about = ApiKey {
            id: hex::encode(random::<4>()?),
            name: name.trim().to_owned(),
            role,
            tenant,
            created_time: self.store.now(),
            revoked_time: None,
            expires_time,
            last_used_time: None,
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
        let until = expires_time
            .map(|time| format!(", until {time}"))
            .unwrap_or_default();
        self.log(
            "create_key",
            format!("{} ({}), role {role}{bound}{until}", about.id, about.name),
        )
        .await?;
        Ok(ShownKey { key, about })
    }

    /// With the tenant as it is stored.
    pub(super) async fn checked_grant(&self, Grant { role, tenant }: Grant) -> Result<Grant> {
        if tenant
            .as_ref()
            .is_some_and(|tenant| !is_one_line(tenant, MAX_TENANT_BYTES))
        {
            return Err(Error::Invalid(format!(
                "a tenant is 1 to {MAX_TENANT_BYTES} bytes on one line"
            )));
        }
        if role == Role::Admin && tenant.is_some() {
            return Err(Error::Invalid(
                "an admin changes the whole project, so that role cannot be bound to a tenant"
                    .into(),
            ));
        }
        let project = self.pipeline().project(self.caller.project).await?;
        let tenant = tenant.map(|tenant| project.redactor.identifier(tenant.trim()));
        Ok(Grant { role, tenant })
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

pub(super) fn is_one_line(text: &str, most_bytes: usize) -> bool {
    (1..=most_bytes).contains(&text.trim().len()) && !text.contains(char::is_control)
}

/// A key or a token is long and random, so a plain hash protects it.
pub(super) fn hash_of(key: &str) -> String {
    hex::encode(sha256(key.as_bytes()))
}

impl Store {
    /// `None` for a key that is unknown, revoked or expired.
    pub async fn caller_with(&self, key: &str) -> Result<Option<Caller>> {
        self.caller_with_hash(&hash_of(key)).await
    }

    pub(super) async fn caller_with_hash(&self, hash: &str) -> Result<Option<Caller>> {
        let table = ApiKeyTable(&self.pipeline.catalog);
        let now = self.now();
        let is_live = |key: &ApiKey| {
            key.revoked_time.is_none() && key.expires_time.is_none_or(|end| now < end)
        };
        let Some((project, key)) = table
            .api_key_by_hash(hash)
            .await?
            .filter(|(_, key)| is_live(key))
        else {
            return Ok(None);
        };
        // A full disk must not lock out the reader who has come to see why.
        if key
            .last_used_time
            .is_none_or(|last| now.since(last) >= USE_NOTED_EVERY)
            && let Err(error) = table.note_use(&key.id).await
        {
            tracing::warn!("the use of key {} was not noted: {error}", key.id);
        }
        let name = format!("key {} ({})", key.id, key.name);
        Ok(Some(Caller {
            project,
            author: Some(name.clone()),
            name,
            role: key.role,
            tenant: key.tenant,
        }))
    }
}
