//! Work that one task does at a time, in this process and among all the servers of a store.

use std::collections::HashMap;

use tokio::sync::MutexGuard;

use crate::catalog::{Lease, MERGING, SETTLING};
use crate::settler::Settler;
use crate::{Result, Shared, Store};

/// For each job, the epoch of its lease when it was last done here.
pub(crate) type Epochs = parking_lot::Mutex<HashMap<String, i64>>;

impl Shared {
    /// Forgets what it has cached, if another server has changed it. Gives how many flushes have been asked for.
    pub(crate) async fn catch_up(&self) -> Result<i64> {
        let (news, mut heard) = (self.catalog.news().await?, self.changes_heard.lock().await);
        if *heard < news.changes {
            self.keys.forget().await;
            self.projects.lock().await.clear();
            self.prices.lock().await.clear();
            *heard = news.changes;
        }
        Ok(news.flushes)
    }

    /// Until it is dropped, nothing else adds a segment or changes a setting.
    pub(crate) async fn only_settler(&self) -> Result<(Lease, MutexGuard<'_, Settler>)> {
        let here = self.settler.lock().await;
        let lease = self.catalog.seize(SETTLING).await?;
        self.catch_up().await.map(|_| (lease, here))
    }

    /// Until it is dropped, nothing else replaces or deletes a segment. Take it before [`Self::only_settler`].
    pub(crate) async fn only_merger(&self) -> Result<(Lease, MutexGuard<'_, ()>)> {
        let here = self.merging.lock().await;
        let lease = self.catalog.seize(MERGING).await?;
        self.catch_up().await.map(|_| (lease, here))
    }

    /// For background work: `None` if merging is another server's.
    pub(crate) async fn merger_if_free(&self) -> Result<Option<(Lease, MutexGuard<'_, ()>)>> {
        let here = self.merging.lock().await;
        let Some(lease) = self.catalog.claim(MERGING).await? else { return Ok(None) };
        self.catch_up().await.map(|_| Some((lease, here)))
    }
}

impl Store {
    /// Does a step of a job, unless that is another server's. It may be dropped at any point, as in a crash.
    pub async fn alone<T>(&self, job: &str, step: impl Future<Output = T>) -> Result<Option<T>> {
        let Some(lease) = self.0.catalog.claim(job).await? else { return Ok(None) };
        if self.0.epochs.lock().get(job).copied().unwrap_or_default() != lease.epoch {
            // What the last holder did may still be in the inbox.
            self.settle_all().await?;
            self.0.epochs.lock().insert(job.to_owned(), lease.epoch);
        }
        Ok(lease.cover(step).await)
    }
}
