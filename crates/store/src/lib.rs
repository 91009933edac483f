//! Where traces are kept, and how they are asked for. `docs/architecture.md` has the way of the data.
//!
//! - [`Store::accept`] redacts records, and makes them durable in the `inbox`.
//! - The `settler` turns them, a trace at a time, into immutable `segment`s, which the `catalog` lists.
//! - `compaction` merges segments and drops what was superseded or has expired.
//! - A [`Reader`] answers every question, and an [`Admin`] makes every change, for one [`Caller`].

mod admin;
mod alerts;
mod caller;
mod catalog;
mod compaction;
mod error;
mod files;
mod findings;
mod folder;
mod inbox;
mod judging;
mod keys;
mod load;
mod prices;
mod project;
mod query;
mod retention;
mod rubrics;
mod segment;
mod settings;
mod settler;

use std::sync::Arc;

use tellwhy_model::Records;
use tokio::sync::Mutex;

pub use admin::*;
pub use alerts::{Alert, AlertKind, Notice};
pub use caller::Caller;
use catalog::Catalog;
pub use catalog::{ApiKey, AuditEntry, ProjectId};
pub use error::{Error, Result};
use files::Files;
pub use findings::{Finding, FindingHead, FindingQuery};
pub use folder::{Folder, Opened, Serving};
use inbox::Inbox;
pub use judging::{Charged, JudgeCursor, Pick, Plan};
use keys::Keys;
pub use keys::{MasterKey, random_token};
pub use load::StoredTrace;
pub use prices::PriceSource;
pub use query::*;
pub use rubrics::Rubrics;
pub use segment::{ColumnDoc, documented_tables};
pub use settings::{AlertSettings, EmbeddingSettings, ForwardTarget, ProjectSettings};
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
    projects: project::Cache,
}

impl Store {
    /// Without a master key, the folder's own is used, and made if the folder is new.
    pub async fn open(folder: Folder, master_key: Option<MasterKey>) -> Result<Self> {
        let catalog = Catalog::open(&folder).await?;
        let keys = Keys::open(&folder, &catalog, master_key).await?;
        let files = Files::local(folder.path())?;
        let inbox = Inbox::open(&files).await?;
        let engine = query::Engine::for_server(&files)?;
        let (settler, compacting, prices, projects) = Default::default();
        let shared =
            Arc::new(Shared { folder, files, catalog, keys, engine, inbox, settler, compacting, prices, projects });
        compaction::remove_strays(&shared).await?;
        Ok(Self(shared))
    }

    pub fn folder(&self) -> &Folder {
        &self.0.folder
    }

    /// Returns once the records would outlast a power cut.
    pub async fn accept(&self, caller: &Caller, records: Records) -> Result<()> {
        self.accept_and(caller, records, |_, _| ()).await
    }

    /// `also` is shown the records once they are redacted.
    pub async fn accept_and<T: Send + 'static>(
        &self,
        caller: &Caller,
        mut records: Records,
        also: impl FnOnce(&Records, &ProjectSettings) -> T + Send + 'static,
    ) -> Result<T> {
        let (id, tenant, project) = (caller.project, caller.tenant.clone(), self.0.project(caller.project).await?);
        let prepared = tokio::task::spawn_blocking(move || {
            project.redactor.redact(&mut records);
            if let Some(tenant) = tenant {
                records.edit_origins(|origin| caller::bind(origin, &tenant));
            }
            (also(&records, &project.settings), records)
        });
        let (made, records) = prepared.await?;
        self.detached(async move |shared| inbox::append(&shared, id, records).await).await.map(|()| made)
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

    /// Takes what retention has ended off the disk, and destroys the keys whose time has passed.
    pub async fn expire(&self) -> Result<()> {
        self.detached(async |shared| compaction::expire(&shared).await).await
    }

    pub async fn reader(&self, caller: Caller) -> Result<Reader> {
        Reader::new(self.0.clone(), caller).await
    }

    pub async fn projects(&self) -> Result<Vec<(ProjectId, String)>> {
        self.0.catalog.projects().await
    }

    /// Whether the caller may make changes is for the server to check.
    pub fn admin(&self, caller: Caller) -> Admin {
        Admin { store: self.clone(), caller }
    }

    /// Call it when no reader is left. What is not settled stays in the inbox for the next start.
    pub async fn close(&self) -> Result<()> {
        let _idle = (self.0.compacting.lock().await, self.0.settler.lock().await);
        compaction::remove_strays(&self.0).await?;
        inbox::retire_key(&self.0, std::time::Duration::ZERO).await?;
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
