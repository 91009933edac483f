//! Each project's prices, kept in the catalog so that they change without a new binary.

use std::collections::HashMap;
use std::sync::Arc;

use tellwhy_billing::Prices;
use tellwhy_storage::catalog::ProjectId;
use tellwhy_storage::{Error, Result};
use tokio::sync::Mutex;

use crate::Pipeline;

pub type Cache = Mutex<HashMap<ProjectId, Arc<Prices>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriceSource {
    /// A `genai-prices` list that replaces the bundled one.
    List,
    /// The user's own prices.
    File,
}

impl PriceSource {
    pub fn setting(self) -> &'static str {
        match self {
            Self::List => "price_list",
            Self::File => "price_file",
        }
    }
}

pub async fn current(pipeline: &Pipeline, project: ProjectId) -> Result<Arc<Prices>> {
    let mut cache = pipeline.caches.prices.lock().await;
    if let Some(prices) = cache.get(&project) {
        return Ok(prices.clone());
    }
    let prices = Arc::new(load(pipeline, project, None).await?);
    cache.insert(project, prices.clone());
    Ok(prices)
}

pub async fn set(
    pipeline: &Pipeline,
    project: ProjectId,
    source: PriceSource,
    text: Option<&str>,
) -> Result<()> {
    let mut cache = pipeline.caches.prices.lock().await;
    let prices = load(pipeline, project, Some((source, text))).await?;
    // Only a new file is held to this, since one that is stored must go on loading.
    if source == PriceSource::File {
        prices
            .check()
            .map_err(|error| Error::Invalid(error.to_string()))?;
    }
    pipeline
        .catalog
        .change_setting(project, source.setting(), text)
        .await?;
    cache.insert(project, Arc::new(prices));
    Ok(())
}

async fn load(
    pipeline: &Pipeline,
    project: ProjectId,
    change: Option<(PriceSource, Option<&str>)>,
) -> Result<Prices> {
    let mut texts = Vec::new();
    for source in [PriceSource::List, PriceSource::File] {
        texts.push(match change {
            Some((changed, text)) if changed == source => text.map(str::to_owned),
            _ => pipeline.catalog.setting(project, source.setting()).await?,
        });
    }
    Prices::new(texts[0].as_deref(), texts[1].as_deref())
        .map_err(|error| Error::Invalid(error.to_string()))
}
