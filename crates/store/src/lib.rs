//! Where traces are kept, and how they are asked for. `docs/architecture.md` has the way of the data.
//!
//! - [`Store::accept`] makes records durable in the `inbox`.
//! - The `settler` turns them, a trace at a time, into immutable `segment`s, which the `catalog` lists.
//! - `compaction` merges segments and drops what was superseded.
//! - A [`Reader`] answers every question, for one project.

mod catalog;
mod compaction;
mod error;
mod files;
mod folder;
mod inbox;
mod keys;
mod prices;
mod query;
mod segment;
mod settler;

use std::sync::Arc;

use tellwhy_model::Records;
use tokio::sync::Mutex;

use catalog::Catalog;
pub use catalog::ProjectId;
pub use error::{Error, Result};
use files::Files;
pub use folder::{Folder, Opened};
use inbox::Inbox;
use keys::Keys;
pub use keys::MasterKey;
pub use prices::PriceSource;
pub use query::*;
pub use segment::{ColumnDoc, documented_tables};
pub use settler::Repriced;
use settler::{Settler, Urgency};

#[derive(Clone)]
pub struct Store(Arc<Shared>);

pub(crate) struct Shared {
    folder: Folder,
    files: Files,
    catalog: Catalog,
    keys: Keys,
    engine: query::Engine,
    inbox: Inbox,
    settler: Mutex<Settler>,
    compacting: Mutex<()>,
    prices: prices::Cache,
}

impl Store {
    /// Without a master key, the folder's own is used, and made if the folder is new.
    pub async fn open(folder: Folder, master_key: Option<MasterKey>) -> Result<Self> {
        let catalog = Catalog::open(&folder).await?;
        let keys = Keys::open(&folder, &catalog, master_key).await?;
        let files = Files::local(folder.path())?;
        let inbox = Inbox::open(&files).await?;
        let engine = query::Engine::new(&files, query::SERVER_MEMORY_BYTES)?;
        let (settler, compacting, prices) = Default::default();
        let shared = Arc::new(Shared { folder, files, catalog, keys, engine, inbox, settler, compacting, prices });
        compaction::remove_strays(&shared).await?;
        Ok(Self(shared))
    }

    pub fn folder(&self) -> &Folder {
        &self.0.folder
    }

    /// Returns once the records would outlast a power cut.
    pub async fn accept(&self, project: ProjectId, records: Records) -> Result<()> {
        self.detached(async move |shared| inbox::append(&shared, project, records).await).await
    }

    /// Fails if settling is too far behind to take more.
    pub fn check_capacity(&self) -> Result<()> {
        self.0.inbox.check_capacity()
    }

    /// Settles the traces whose time has come. True if there is more to do at once.
    pub async fn settle_due(&self) -> Result<bool> {
        self.detached(async |shared| settler::run(&shared, Urgency::Due).await).await
    }

    /// Settles all that has been acknowledged, so that the next read sees it.
    pub async fn settle_all(&self) -> Result<()> {
        self.detached(async |shared| settler::run(&shared, Urgency::All).await.map(drop)).await
    }

    /// Merges one run of segments, and deletes files that no reader can still need. True if it merged.
    pub async fn compact(&self) -> Result<bool> {
        self.detached(async |shared| compaction::run(&shared).await).await
    }

    /// Checks the prices and keeps them for all that is settled from now on. `None` takes them away.
    pub async fn set_prices(&self, project: ProjectId, source: PriceSource, text: Option<&str>) -> Result<()> {
        prices::set(&self.0, project, source, text).await
    }

    /// Bills the stored traces again, at the current prices.
    pub async fn reprice(&self, project: ProjectId) -> Result<Repriced> {
        self.detached(async move |shared| settler::reprice(&shared, project).await).await
    }

    pub fn reader(&self, project: ProjectId) -> Reader {
        Reader::new(self.0.clone(), project)
    }

    /// Call it when no reader is left. What is not settled stays in the inbox for the next start.
    pub async fn close(&self) -> Result<()> {
        let _idle = (self.0.compacting.lock().await, self.0.settler.lock().await);
        compaction::remove_strays(&self.0).await?;
        self.0.catalog.close().await;
        Ok(())
    }

    /// Runs work that must not stop half way when its caller goes away.
    async fn detached<T, F>(&self, work: impl FnOnce(Arc<Shared>) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        tokio::spawn(work(self.0.clone())).await?
    }
}
