//! Changes to a project or to the store. Each is written to the audit log.

mod api_keys;
mod copy;
mod erase;
mod jobs;
mod key_file;
mod rotate;
mod settings;

use std::sync::Arc;

pub use api_keys::{NewKey, ShownKey};
pub use copy::Copied;
pub use erase::{Erased, Subject};
pub use rotate::Rotated;

use tellwhy_model::Time;

use crate::jobs::JobRun;
use crate::{AuditEntry, Caller, Error, JobKind, PriceSource, Repriced, Result, Shared, Store, prices, settler};

const MAX_NAME_BYTES: usize = 64;

#[derive(Clone)]
pub struct Admin {
    pub(crate) store: Store,
    pub(crate) caller: Caller,
}

impl Admin {
    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.store.0
    }

    pub(crate) async fn log(&self, action: &str, detail: impl ToString) -> Result<()> {
        self.shared().audit(&self.caller, action, detail).await
    }

    /// The latest first.
    pub async fn audit_log(&self, since: Time, until: Time, limit: usize) -> Result<Vec<AuditEntry>> {
        self.shared().catalog.audit_entries(self.caller.project, [since, until], limit).await
    }

    pub async fn projects(&self) -> Result<Vec<String>> {
        Ok(self.store.projects().await?.into_iter().map(|(_, name)| name).collect())
    }

    pub async fn create_project(&self, name: &str) -> Result<()> {
        let name = name.trim().to_lowercase();
        if !(1..=MAX_NAME_BYTES).contains(&name.len())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(Error::Invalid(format!(
                "a project's name is up to {MAX_NAME_BYTES} letters, digits, `-` and `_`"
            )));
        }
        if !self.shared().catalog.add_project(&name).await? {
            return Err(Error::Invalid(format!("there is a project `{name}` already")));
        }
        self.log("create_project", name).await
    }

    /// Checks the prices, and keeps them for all that comes from now on. `None` takes them away.
    pub async fn set_prices(&self, source: PriceSource, text: Option<&str>) -> Result<()> {
        // What came before the change is billed at the prices before it, however far settling had got.
        self.store.settle_all().await?;
        prices::set(self.shared(), self.caller.project, source, text).await?;
        self.log("set_prices", format!("{} {}", source.setting(), if text.is_some() { "set" } else { "unset" })).await
    }

    /// Bills the stored traces again, at the current prices.
    pub async fn reprice(&self) -> Result<Repriced> {
        self.store.settle_all().await?;
        self.log("reprice", "").await?;
        let caller = self.caller.clone();
        let work = async move |shared: Arc<Shared>| {
            let repricing = settler::Repricing::until(shared.catalog.snapshot(caller.project).await?.next_seq);
            settler::reprice(JobRun::start(shared, &caller, JobKind::Reprice, repricing).await?).await
        };
        self.store.detached(work).await
    }
}
