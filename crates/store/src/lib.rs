//! Where traces are kept, and how they are asked for. `docs/architecture.md` has the way of the
//! data.
//!
//! [`Store::accept`] redacts records and makes them durable. A [`Reader`] answers every question,
//! and an [`Admin`] makes every change, for one [`Caller`].
//!
//! The layers import only downward: `features`, then `query` and `pipeline`, then `load`, `engine`
//! and `tables`. Below them is the `tellwhy-storage` crate.

mod admin;
mod caller;
mod engine;
mod error;
mod features;
mod jobs;
mod load;
mod locks;
mod options;
mod pipeline;
mod project;
mod query;
mod retention;
mod tables;
mod upgrade;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tellwhy_model::{Records, Time, TimeSource};
use tellwhy_storage::catalog::Catalog;
use tellwhy_storage::catalog_identity;
use tellwhy_storage::encryption::Keys;
use tellwhy_storage::files::{Files, Place};
use tokio::sync::Mutex;

use engine::Engine;
use pipeline::inbox::{self, Inbox};
use pipeline::settler::{self, Settler, Urgency};
use pipeline::{compaction, verify};
use project::prices;

pub use admin::Admin;
pub use caller::Caller;
pub use engine::TIME_LIMIT;
#[cfg(feature = "ballista")]
pub use engine::ballista;
pub use error::{Error, Result};
pub use features::alerts::{Alert, AlertKind, Notice};
pub use features::api_keys::table::ApiKey;
pub use features::api_keys::{NewKey, ShownKey};
pub use features::backup::Copied;
pub use features::erasure::{Erased, Subject};
pub use features::findings::{Finding, FindingHead, FindingQuery};
pub use features::judging::budget::{Charged, host_of};
pub use features::judging::rubrics::Rubrics;
pub use features::judging::{JudgeCursor, Pick, Plan};
pub use features::rotation::Rotated;
pub use load::StoredTrace;
pub use options::{Options, QUERY_MEMORY_MIB, Wrapper};
pub use pipeline::inbox::Prepared;
pub use pipeline::settler::Repriced;
pub use pipeline::verify::{DamagedKey, DamagedSegment, MissingData, Verified};
pub use project::prices::PriceSource;
pub use project::settings::{AlertSettings, EmbeddingSettings, ForwardTarget, ProjectSettings};
pub use query::*;
pub use tables::{ColumnDoc, documented_tables};
pub use tellwhy_storage::catalog::{AuditEntry, Backlog, Job, JobKind, JobState, ProjectId};
pub use tellwhy_storage::encryption::{MasterKey, random_token};
pub use tellwhy_storage::files::Requests;
pub use tellwhy_storage::folder::{Folder, Opened, Serving};

#[derive(Clone)]
pub struct Store(Arc<StoreInner>);

pub(crate) struct StoreInner {
    folder: Folder,
    files: Files,
    catalog: Catalog,
    keys: Keys,
    engine: Engine,
    scheduler: Option<String>,
    inbox: Inbox,
    settler: Mutex<Settler>,
    merging: Mutex<()>,
    /// The segments that have text under a damaged key.
    unmergeable: parking_lot::Mutex<std::collections::HashSet<String>>,
    job_locks: jobs::JobLocks,
    read_budget: query::ReadBudget,
    is_worker: bool,
    time: TimeSource,
    epochs: locks::Epochs,
    changes_heard: Mutex<i64>,
    /// When the files were last listed for strays, and last read for damage and found whole.
    swept: parking_lot::Mutex<Option<Instant>>,
    verified: parking_lot::Mutex<Option<Instant>>,

    prices: prices::Cache,
    projects: project::Cache,
}

impl StoreInner {
    fn now(&self) -> Time {
        self.time.now()
    }
}

/// Over all projects.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    pub backlog: Backlog,
    pub segments: u64,
    pub damaged_segments: u64,
    pub spans: u64,
    pub bytes: u64,
    /// This process's, to S3.
    pub requests: Requests,
}

impl Store {
    pub async fn open(folder: Folder, options: Options) -> Result<Self> {
        options.check()?;
        let Options {
            master_key,
            store,
            catalog,
            scheduler,
            query_memory_mib,
            is_worker,
            wrapper,
            time,
        } = options;
        let mut files = Files::open(store.map_or_else(
            || Ok(Place::Folder(folder.path().to_owned())),
            |url| Place::parse(&url),
        )?)?;
        if let Some(wrap) = wrapper {
            files.objects = wrap(files.objects);
        }
        let catalog = match catalog {
            Some(url) => Catalog::at(&url).await?,
            None => Catalog::in_folder(&folder).await?,
        };
        let catalog = catalog.with_time(time.clone());
        let is_paired = catalog_identity::check(&files, &catalog).await?;
        let keys = Keys::open(&folder, &catalog, master_key).await?;
        if !is_paired {
            catalog_identity::write(&files, &catalog.identity().await?.unwrap_or_default()).await?;
        }
        let engine = Engine::for_server(&files, query_memory_mib)?;
        let inner = StoreInner {
            folder,
            files,
            catalog,
            keys,
            engine,
            scheduler,
            is_worker,
            time,
            read_budget: query::ReadBudget::new(query_memory_mib),
            inbox: Inbox::default(),
            settler: Mutex::default(),
            merging: Mutex::default(),
            unmergeable: Default::default(),
            job_locks: jobs::JobLocks::default(),
            epochs: locks::Epochs::default(),
            changes_heard: Mutex::default(),
            swept: Default::default(),
            verified: Default::default(),
            prices: prices::Cache::default(),
            projects: project::Cache::default(),
        };
        if !inner.catalog.is_shared() {
            inbox::recover(&inner).await?;
            compaction::remove_strays(&inner).await?;
        }
        let store = Self(Arc::new(inner));
        store
            .detached(async |inner| upgrade::run(&inner).await)
            .await?;
        Ok(store)
    }

    pub fn now(&self) -> Time {
        self.0.now()
    }

    pub fn folder(&self) -> &Folder {
        &self.0.folder
    }

    /// Returns once the records would outlast a power cut.
    pub async fn accept(&self, caller: &Caller, records: Records) -> Result<()> {
        self.append(self.prepare(caller, records, |_, _| ()).await?.0)
            .await
    }

    /// The first half of [`Self::accept`], which is work for a core. `also` is shown the records
    /// once they are redacted.
    pub async fn prepare<T: Send + 'static>(
        &self,
        caller: &Caller,
        mut records: Records,
        also: impl FnOnce(&Records, &ProjectSettings) -> T + Send + 'static,
    ) -> Result<(Prepared, T)> {
        self.0.refresh_caches().await?;
        let id = caller.project;
        let tenant = caller.tenant.clone();
        let project = self.0.project(caller.project).await?;
        let arrived = self.now();
        let prepare = move || {
            project.redactor.redact(&mut records);
            if let Some(tenant) = tenant {
                records.edit_origins(|origin| caller::bind(origin, &tenant));
            }
            for log in &mut records.logs {
                if let Some(session) = log.scored_session() {
                    log.trace_id =
                        query::record_id_of_session(&session, log.origin.bound_tenant().as_deref());
                }
            }
            let made = also(&records, &project.settings);
            Ok((Prepared::new(id, records, arrived)?, made))
        };
        tokio::task::spawn_blocking(prepare).await?
    }

    /// The second half, which waits for the disk.
    pub async fn append(&self, prepared: Prepared) -> Result<()> {
        inbox::append(self.0.clone(), prepared).await
    }

    /// Fails if settling is too far behind to take more.
    pub async fn check_capacity(&self) -> Result<()> {
        inbox::check_capacity(&self.0).await
    }

    pub async fn status(&self) -> Result<Status> {
        let mut status = Status {
            backlog: inbox::backlog(&self.0).await?,
            requests: self.0.files.requests().unwrap_or_default(),
            ..Status::default()
        };
        for (project, _) in self.projects().await? {
            let snapshot = self.0.catalog.snapshot(project).await?;
            status.damaged_segments += snapshot.damaged.len() as u64;
            for segment in snapshot.segments {
                status.segments += 1;
                status.spans += segment.spans as u64;
                status.bytes += segment.bytes as u64;
            }
        }
        Ok(status)
    }

    /// What the project's answers leave out. `None` if it is whole.
    pub async fn missing_data(&self, project: ProjectId) -> Result<Option<MissingData>> {
        verify::missing_data(&self.0, project).await
    }

    /// Has [`Self::compact`], on whichever server does that, look for a damaged file and set it
    /// aside.
    pub async fn suspect_damage(&self) {
        self.0.files.forget_cached();
        // If this fails, the next read that meets the damage tells of it again.
        _ = self.0.catalog.suspect_damage().await;
    }

    /// Settles the traces whose time has come. True if there is more to do at once.
    pub async fn settle_due(&self) -> Result<bool> {
        self.detached(async |inner| settler::run(&inner, Urgency::Due).await)
            .await
    }

    /// Settles all that has been acknowledged, so that the next read sees it.
    pub async fn settle_all(&self) -> Result<()> {
        self.detached(async |inner| settler::flush(&inner).await)
            .await
    }

    /// Merges one run of segments, and deletes files that no reader can still need. True if it
    /// merged.
    pub async fn compact(&self) -> Result<bool> {
        self.detached(async |inner| compaction::run(&inner).await)
            .await
    }

    /// Takes what retention has ended off the disk, and destroys the keys whose time has passed.
    pub async fn expire(&self) -> Result<()> {
        self.detached(async |inner| {
            compaction::expire(&inner).await?;
            features::findings::expire_reports(&inner).await
        })
        .await
    }

    pub async fn reader(&self, caller: Caller) -> Result<Reader> {
        Reader::new(self.0.clone(), caller).await
    }

    pub async fn projects(&self) -> Result<Vec<(ProjectId, String)>> {
        Ok(self.0.catalog.projects().await?)
    }

    /// Whether the caller may make changes is for the server to check.
    pub fn admin(&self, caller: Caller) -> Admin {
        Admin {
            store: self.clone(),
            caller,
        }
    }

    /// Call it when no reader is left. What is not settled stays in the inbox for the next start.
    pub async fn close(&self) -> Result<()> {
        let _idle = (self.0.merging.lock().await, self.0.settler.lock().await);
        if !self.0.catalog.is_shared() {
            compaction::remove_strays(&self.0).await?;
            inbox::retire_keys(&self.0, Duration::ZERO).await?;
        }
        self.0.catalog.close().await;
        Ok(())
    }

    /// Runs work that must not stop half way when its caller goes away.
    async fn detached<T, F>(&self, work: impl FnOnce(Arc<StoreInner>) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let done = tokio::spawn(work(self.0.clone())).await?;
        if matches!(done, Err(Error::Damaged(_))) {
            self.suspect_damage().await;
        }
        done
    }
}
