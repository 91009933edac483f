//! Changing a project's prices.

use std::sync::Arc;

use serde_json::Value as Json;
use tellwhy_api::Repriced;
use tellwhy_model::JobKind;
use tellwhy_pipeline::jobs::JobRun;
use tellwhy_pipeline::project::prices;
use tellwhy_pipeline::{Pipeline, settler};

use super::audit;
use crate::{Admin, Error, PriceSource, Result};

impl Admin {
    /// Checks the prices, and keeps them for all that comes from now on. `None` takes them away.
    ///
    /// `replaces` is the text that the editor began from. If it has changed since, nothing is saved.
    pub async fn set_prices(
        &self,
        source: PriceSource,
        text: Option<&str>,
        replaces: Option<&str>,
    ) -> Result<()> {
        // What came before the change is billed at the prices before it, however far settling had
        // got.
        self.store.settle_all().await?;
        let pipeline = self.pipeline();
        let project = self.caller.project;
        let _one_change = pipeline.lock_settling().await?;
        let old = pipeline.catalog.setting(project, source.setting()).await?;
        if replaces.is_some_and(|expected| expected != old.as_deref().unwrap_or_default()) {
            return Err(Error::Conflict(
                "someone else has changed the prices since you loaded them, so yours were not saved; load theirs, and make your change again".into(),
            ));
        }
        let old_list = prices::current(pipeline, project).await?;
        prices::set(pipeline, project, source, text).await?;
        let changes = match source {
            PriceSource::File => {
                audit::changes(&entries(old.as_deref()), &entries(text), &|_, value| {
                    value.clone()
                })
            }
            PriceSource::List => {
                let new_list = prices::current(pipeline, project).await?;
                vec![format!(
                    "{} → {}",
                    old_list.list_version(),
                    new_list.list_version()
                )]
            }
        };
        let verb = if text.is_some() { "set" } else { "unset" };
        let detail = [vec![format!("{} {verb}", source.setting())], changes].concat();
        self.log("set_prices", detail.join("; ")).await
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

/// A price file with its entries under their names, so that a new one moves no other.
fn entries(file: Option<&str>) -> Json {
    let mut file: Json = toml::from_str(file.unwrap_or_default()).unwrap_or_default();
    for section in file
        .as_object_mut()
        .into_iter()
        .flat_map(|sections| sections.values_mut())
    {
        let Json::Array(list) = section else { continue };
        let mut named = serde_json::Map::new();
        for entry in list.drain(..) {
            let names = ["provider", "name", "model"].map(|key| entry[key].as_str());
            let mut name = names.into_iter().flatten().collect::<Vec<_>>().join("/");
            if name.is_empty() || named.contains_key(&name) {
                name += &format!("#{}", named.len() + 1);
            }
            named.insert(name, entry);
        }
        *section = named.into();
    }
    file
}
