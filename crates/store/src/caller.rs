//! Who is asking. Every read, write and change is made for a [`Caller`].

use tellwhy_model::{BOUND_TENANT, Origin, Role, Time, sha256};

use crate::{AuditEntry, Error, ProjectId, Result, Shared, Store};

#[derive(Clone, Debug)]
pub struct Caller {
    pub project: ProjectId,
    /// What the audit log calls them.
    pub name: String,
    /// False for the data folder's owner, a server with no keys, and tellwhy's own background work.
    pub has_key: bool,
    pub role: Role,
    /// The one tenant whose traces they may send or read.
    pub tenant: Option<String>,
}

impl Caller {
    pub fn admin(project: ProjectId, name: &str) -> Self {
        Self { project, name: name.to_owned(), has_key: false, role: Role::Admin, tenant: None }
    }
}

/// Marks what a bound caller sent as their tenant's. Any other may speak for every tenant, as an import does.
pub(crate) fn bind(origin: &mut Origin, tenant: &str) {
    origin.resource.edit(|entries| entries.push((BOUND_TENANT.to_owned(), tenant.into())));
}

/// A key is long and random, so a plain hash protects it.
pub(crate) fn hash_of(key: &str) -> String {
    hex::encode(sha256(key.as_bytes()))
}

impl Store {
    /// `None` for a key that is unknown or revoked.
    pub async fn caller_with(&self, key: &str) -> Result<Option<Caller>> {
        let found = self.0.catalog.api_key_by_hash(&hash_of(key)).await?;
        Ok(found.filter(|(_, key)| key.revoked_time.is_none()).map(|(project, key)| Caller {
            project,
            name: format!("key {} ({})", key.id, key.name),
            has_key: true,
            role: key.role,
            tenant: key.tenant,
        }))
    }

    /// How many keys have been made, in all projects, and how many of those are not revoked.
    pub async fn count_keys(&self) -> Result<(u64, u64)> {
        self.0.catalog.count_api_keys().await
    }

    pub async fn project_named(&self, name: &str) -> Result<ProjectId> {
        let projects = self.0.catalog.projects().await?;
        let found = projects.iter().find(|(_, known)| known.eq_ignore_ascii_case(name.trim()));
        found
            .map(|(id, _)| *id)
            .ok_or_else(|| Error::NotFound(format!("there is no project `{name}`; `tellwhy projects` lists them")))
    }
}

impl Shared {
    /// The detail is kept in the clear, so it names ids and settings, and never text.
    pub(crate) async fn audit(&self, caller: &Caller, action: &str, detail: impl ToString) -> Result<()> {
        let entry = AuditEntry {
            time: Time::now(),
            who: caller.name.clone(),
            action: action.to_owned(),
            detail: detail.to_string(),
        };
        self.catalog.add_audit_entry(caller.project, &entry).await
    }
}
