//! Changes to a project or to the store. Each is written to the audit log.

use std::sync::Arc;
use std::time::Duration;

use tellwhy_api::{Repriced, Verified};
use tellwhy_model::{AuditEntry, JobKind, Time};
use tellwhy_pipeline::jobs::JobRun;
use tellwhy_pipeline::project::prices;
use tellwhy_pipeline::verify::verify;
use tellwhy_pipeline::{Pipeline, settler};

use crate::{Caller, Error, PriceSource, Result, Store};

pub(crate) const MAX_NAME_BYTES: usize = 64;

#[derive(Clone)]
pub struct Admin {
    pub(crate) store: Store,
    pub(crate) caller: Caller,
}

impl Admin {
    pub(crate) fn pipeline(&self) -> &Arc<Pipeline> {
        &self.store.pipeline
    }

    pub fn now(&self) -> Time {
        self.store.now()
    }

    pub(crate) async fn log(&self, action: &str, detail: impl ToString) -> Result<()> {
        Ok(self.pipeline().audit(&self.caller, action, detail).await?)
    }

    /// The latest first.
    pub async fn audit_log(
        &self,
        since: Time,
        until: Time,
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        Ok(self
            .pipeline()
            .catalog
            .audit_entries(self.caller.project, [since, until], limit)
            .await?)
    }

    pub async fn projects(&self) -> Result<Vec<String>> {
        Ok(self
            .store
            .projects()
            .await?
            .into_iter()
            .map(|(_, name)| name)
            .collect())
    }

    pub async fn create_project(&self, name: &str) -> Result<()> {
        let name = name.trim().to_lowercase();
        if !(1..=MAX_NAME_BYTES).contains(&name.len())
            || !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(Error::Invalid(format!(
                "a project's name is up to {MAX_NAME_BYTES} letters, digits, `-` and `_`"
            )));
        }
        if !self.pipeline().catalog.add_project(&name).await? {
            return Err(Error::Invalid(format!(
                "there is a project `{name}` already"
            )));
        }
        self.log("create_project", name).await
    }

    /// Checks the prices, and keeps them for all that comes from now on. `None` takes them away.
    pub async fn set_prices(&self, source: PriceSource, text: Option<&str>) -> Result<()> {
        // What came before the change is billed at the prices before it, however far settling had
        // got.
        self.store.settle_all().await?;
        prices::set(self.pipeline(), self.caller.project, source, text).await?;
        self.log(
            "set_prices",
            format!(
                "{} {}",
                source.setting(),
                if text.is_some() { "set" } else { "unset" }
            ),
        )
        .await
    }

    /// Bills the stored traces again, at the current prices.
    pub async fn reprice(&self) -> Result<Repriced> {
        self.store.settle_all().await?;
        self.log("reprice", "").await?;
        let caller = self.caller.clone();
        let work = async move |pipeline: Arc<Pipeline>| {
            let repricing = settler::Repricing::until(
                pipeline.catalog.snapshot(caller.project).await?.next_seq,
            );
            settler::reprice(JobRun::start(pipeline, &caller, JobKind::Reprice, repricing).await?)
                .await
        };
        self.store.detached(work).await
    }
}

impl Admin {
    /// Reads every file of every project. With `drop_damaged`, a damaged segment is given up for
    /// good.
    pub async fn verify(&self, drop_damaged: bool) -> Result<Verified> {
        let caller = self.caller.clone();
        self.store.settle_all().await?;
        let report = self
            .store
            .detached(async move |pipeline| verify(&pipeline, caller, drop_damaged).await)
            .await?;
        // An erasure may have been waiting for what is now restored or dropped.
        self.store.resume_jobs_waiting_for(Duration::ZERO).await?;
        Ok(report)
    }
}
