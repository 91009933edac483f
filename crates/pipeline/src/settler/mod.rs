//! Moves records from the inbox into segments: [`waiting`] decides when a trace is settled, and
//! [`commit`] does it.

mod billing;
mod commit;
mod erase;
mod expire;
mod long;
mod quarantine;
mod rejoin;
mod reprice;
mod routing;
mod storing;
pub mod twins;
mod upgrade;
mod waiting;
mod work;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quarantine::Quarantine;
use tellwhy_storage::catalog::SETTLING;
use tellwhy_storage::{Error, Result};
use waiting::Waiting;

use crate::Pipeline;
use crate::inbox::{self, InboxFile};

pub use erase::erase_from_shared;
pub use expire::expire_in_part;
pub use quarantine::unsettled_traces;
pub use rejoin::rejoin;
pub use reprice::{Repricing, reprice};
pub use upgrade::upgrade_traces;

/// How much is read from the inbox for one segment, as bytes of memory.
const ROUND_BYTES: usize = 32 << 20;
const FLUSH_WAIT: Duration = Duration::from_secs(50);
const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    Due,
    All,
}

#[derive(Default)]
pub struct Settler {
    waiting: Waiting,
    /// Files that have been read, and are not yet wholly settled, by the order of reading.
    open_files: BTreeMap<u64, InboxFile>,
    files_read: u64,
    quarantine: Quarantine,
    /// Set once a commit has met damage. From then on, records are copied before each commit, to
    /// try them again in parts.
    has_met_damage: bool,
    /// All that was acknowledged before this is settled.
    settled_until: Option<Instant>,
    /// That of the lease under which all this was read.
    epoch: i64,
    /// How many flushes had been asked for at the last.
    flushes: i64,
}

/// Has all that was acknowledged settled: here, or else by the server whose job that is.
pub async fn flush(pipeline: &Arc<Pipeline>) -> Result<()> {
    if !pipeline.catalog.is_shared() {
        return run(pipeline, Urgency::All).await.map(drop);
    }
    let mut left = pipeline.catalog.inbox_files_to_settle().await?;
    let asked = Instant::now();
    if !left.is_empty() {
        pipeline.catalog.ask_for_flush().await?;
    }
    while !left.is_empty() {
        if asked.elapsed() > FLUSH_WAIT {
            return Err(Error::Overloaded(
                "what was sent is not being settled; check that a server has the role `worker`"
                    .into(),
            ));
        }
        if pipeline.is_worker {
            run(pipeline, Urgency::Due).await?;
        }
        let still: HashSet<_> = pipeline
            .catalog
            .inbox_files_to_settle()
            .await?
            .into_iter()
            .collect();
        left.retain(|file| still.contains(file));
        tokio::time::sleep(if left.is_empty() {
            Duration::ZERO
        } else {
            LOOK_EVERY
        })
        .await;
    }
    Ok(())
}

/// True if the inbox has more.
pub async fn run(pipeline: &Arc<Pipeline>, mut urgency: Urgency) -> Result<bool> {
    let asked = Instant::now();
    let mut settler = pipeline.settler.lock().await;
    if settler.settled_until.is_some_and(|until| until >= asked) {
        return Ok(false);
    }
    let Some(lease) = pipeline.catalog.try_acquire(SETTLING).await? else {
        return Ok(false);
    };
    if pipeline.catalog.is_shared() {
        if settler.epoch != lease.epoch {
            *settler = Settler {
                epoch: lease.epoch,
                ..Settler::default()
            };
            pipeline.inbox.forget();
        }
        let flushes = pipeline.refresh_caches().await?;
        inbox::refresh(pipeline).await?;
        if std::mem::replace(&mut settler.flushes, flushes) < flushes {
            urgency = Urgency::All;
        }
    }
    let until = Instant::now();
    loop {
        if let Err(error) = settler.round(pipeline, urgency, until).await {
            // Nothing is lost: the files are still there, and will be read again.
            let failed = std::mem::take(&mut *settler);
            pipeline.inbox.give_back(failed.open_files.into_values());
            if pipeline.catalog.is_shared() {
                // They count toward the lag again.
                _ = pipeline.catalog.mark_all_as_unread().await;
            }
            if matches!(error, Error::Damaged(_)) && !failed.has_met_damage {
                *settler = Settler {
                    has_met_damage: true,
                    epoch: failed.epoch,
                    flushes: failed.flushes,
                    ..Settler::default()
                };
                continue;
            }
            return Err(error);
        }
        settler.quarantine.report(pipeline).await?;
        let more = pipeline.inbox.has_unread(until);
        if urgency == Urgency::Due {
            return Ok(more);
        }
        if !more {
            settler.settled_until = Some(until);
            return Ok(false);
        }
    }
}

impl Settler {
    async fn round(
        &mut self,
        pipeline: &Arc<Pipeline>,
        urgency: Urgency,
        until: Instant,
    ) -> Result<()> {
        let mut bytes = 0;
        while bytes < ROUND_BYTES
            && let Some(file) = pipeline.inbox.take(until)
        {
            self.files_read += 1;
            self.open_files.insert(self.files_read, file.clone());
            for entry in inbox::read(pipeline, &file).await? {
                bytes += self.waiting.add(self.files_read, entry);
            }
        }
        let mut is_retry = false;
        while bytes < ROUND_BYTES
            && let Some(number) = self.quarantine.release_file()
        {
            is_retry = true;
            for entry in inbox::read(pipeline, &self.open_files[&number]).await? {
                bytes += self.waiting.add(number, entry);
            }
        }
        self.waiting.look_up_new(&pipeline.catalog).await?;
        // While the inbox has more, a trace's root may be in it.
        let everything = urgency == Urgency::All && !pipeline.inbox.has_unread(until);
        let due = self.waiting.take_due(everything || is_retry);
        let has_committed = !due.is_empty();
        for (project, arrivals) in due {
            match self.has_met_damage {
                true => self.quarantine.commit(pipeline, project, arrivals).await?,
                false => commit::commit(pipeline, project, arrivals).await?,
            }
        }
        let needed = self.waiting.files_in_use();
        for number in self
            .open_files
            .keys()
            .copied()
            .filter(|number| !needed.contains(number))
            .collect::<Vec<_>>()
        {
            let file = &self.open_files[&number];
            if !self.quarantine.holds(number) {
                inbox::remove(pipeline, file).await?;
                self.open_files.remove(&number);
            } else if has_committed && pipeline.catalog.is_shared() {
                pipeline.catalog.mark_as_quarantined(&file.name).await?;
            }
        }
        Ok(())
    }
}
