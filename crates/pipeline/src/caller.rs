//! Who is asking. Every read, write and change is made for a [`Caller`].

use tellwhy_model::{AuditEntry, BOUND_TENANT, Origin, Role};
use tellwhy_storage::Result;
use tellwhy_storage::catalog::ProjectId;

use crate::Pipeline;

#[derive(Clone, Debug)]
pub struct Caller {
    pub project: ProjectId,
    /// What the audit log calls them.
    pub name: String,
    /// What their scores and comments are signed with. It has no e-mail address, which would be redacted. `None` for
    /// the data folder's owner, a server with no keys, and tellwhy's own background work.
    pub author: Option<String>,
    pub role: Role,
    /// The one tenant whose traces they may send or read.
    pub tenant: Option<String>,
}

impl Caller {
    pub fn admin(project: ProjectId, name: &str) -> Self {
        Self {
            project,
            name: name.to_owned(),
            author: None,
            role: Role::Admin,
            tenant: None,
        }
    }
}

/// Marks what a bound caller sent as their tenant's. Any other may speak for every tenant, as an
/// import does.
pub fn bind(origin: &mut Origin, tenant: &str) {
    origin
        .resource
        .edit(|entries| entries.push((BOUND_TENANT.to_owned(), tenant.into())));
}

impl Pipeline {
    /// The detail is kept in the clear, so it names ids and settings, and never text.
    pub async fn audit(&self, caller: &Caller, action: &str, detail: impl ToString) -> Result<()> {
        let entry = AuditEntry {
            time: self.now(),
            who: caller.name.clone(),
            action: action.to_owned(),
            detail: detail.to_string(),
        };
        self.catalog.add_audit_entry(caller.project, &entry).await
    }
}
