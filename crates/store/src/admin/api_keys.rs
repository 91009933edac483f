//! Making and revoking the keys that callers present.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Role, Time};
use utoipa::ToSchema;

use super::{Admin, MAX_NAME_BYTES};
use crate::caller::hash_of;
use crate::keys::{random, random_token};
use crate::{ApiKey, Error, Result};

const MAX_TENANT_BYTES: usize = 512;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Whose it is, for the audit log.
    pub name: String,
    pub role: Role,
    /// Binds it to one tenant.
    pub tenant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownKey {
    /// It is shown only now: the store keeps its hash.
    pub key: String,
    #[serde(flatten)]
    pub about: ApiKey,
}

impl Admin {
    pub async fn api_keys(&self) -> Result<Vec<ApiKey>> {
        self.shared().catalog.api_keys(self.caller.project).await
    }

    pub async fn create_api_key(&self, NewKey { name, role, tenant }: NewKey) -> Result<ShownKey> {
        let is_name = |name: &str, limit| (1..=limit).contains(&name.trim().len()) && !name.contains(char::is_control);
        if !is_name(&name, MAX_NAME_BYTES) || !tenant.as_deref().is_none_or(|tenant| is_name(tenant, MAX_TENANT_BYTES))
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
        let project = self.shared().project(self.caller.project).await?;
        let tenant = tenant.map(|tenant| project.redactor.identifier(tenant.trim()));
        let about = ApiKey {
            id: hex::encode(random::<4>()?),
            name: name.trim().to_owned(),
            role,
            tenant,
            created_time: Time::now(),
            revoked_time: None,
        };
        let key = format!("tw_{}{}", about.id, random_token()?);
        self.shared().catalog.add_api_key(self.caller.project, &about, &hash_of(&key)).await?;
        let bound = about.tenant.as_ref().map(|tenant| format!(", tenant {tenant}")).unwrap_or_default();
        self.log("create_key", format!("{} ({}), role {role}{bound}", about.id, about.name)).await?;
        Ok(ShownKey { key, about })
    }

    /// `id` may be the whole key, which begins with its id.
    pub async fn revoke_api_key(&self, id: &str) -> Result<ApiKey> {
        let id: String = id.trim().trim_start_matches("tw_").chars().take(8).collect();
        let find = async || {
            let key = self.api_keys().await?.into_iter().find(|key| key.id == id);
            key.ok_or_else(|| Error::NotFound(format!("this project has no key `{id}`; `tellwhy keys` lists them")))
        };
        let name = find().await?.name;
        self.shared().catalog.revoke_api_key(self.caller.project, &id).await?;
        self.log("revoke_key", format!("{id} ({name})")).await?;
        find().await
    }
}
