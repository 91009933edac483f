//! Durable jobs. A job saves a checkpoint after each step, so that after a crash any server can go
//! on from there.
//!
//! Every step must be safe to repeat. A new kind of job needs a [`JobKind`], and a line in
//! [`Store::resume_jobs`].

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_storage::catalog::{Job, JobKind, JobState, Lease};
use tellwhy_storage::encryption::random;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{Caller, Error, ProjectId, Result, StoreInner};

/// One job of each kind runs at a time. Between servers, a lease sees to that.
#[derive(Default)]
pub(crate) struct JobLocks([Arc<Mutex<()>>; 2]);

/// A job that this task has claimed. `S` is what its checkpoint holds.
pub(crate) struct JobRun<S> {
    pub inner: Arc<StoreInner>,
    pub project: ProjectId,
    pub state: S,
    job: Job,
    _claim: (Lease, OwnedMutexGuard<()>),
}

fn lease_name(kind: JobKind) -> String {
    format!("jobs of kind {kind:?}")
}

impl<S: Serialize + DeserializeOwned + Sync> JobRun<S> {
    /// The job is durable when this returns.
    pub(crate) async fn start(
        inner: Arc<StoreInner>,
        caller: &Caller,
        kind: JobKind,
        state: S,
    ) -> Result<Self> {
        let lock = inner.job_locks.0[kind as usize].clone().lock_owned().await;
        let lease = inner.catalog.acquire(&lease_name(kind)).await?;
        let job = Job {
            id: hex::encode(random::<6>()?),
            kind,
            state: JobState::Running,
            who: caller.name.clone(),
            created_time: inner.now(),
            updated_time: inner.now(),
            done: 0,
            total: 0,
            note: None,
        };
        let run = Self {
            inner,
            project: caller.project,
            state,
            job,
            _claim: (lease, lock),
        };
        run.inner
            .catalog
            .add_job(run.project, &run.job, &run.encrypted_state().await?)
            .await?;
        Ok(run)
    }

    /// `None` if a job of its kind is running, here or on another server, or if it has ended
    /// meanwhile.
    pub(crate) async fn resume(
        inner: Arc<StoreInner>,
        project: ProjectId,
        job: &Job,
    ) -> Result<Option<Self>> {
        let Ok(lock) = inner.job_locks.0[job.kind as usize]
            .clone()
            .try_lock_owned()
        else {
            return Ok(None);
        };
        let Some(lease) = inner.catalog.try_acquire(&lease_name(job.kind)).await? else {
            return Ok(None);
        };
        let found = inner.catalog.job(project, &job.id).await?;
        let Some((job, checkpoint)) = found.filter(|(_, checkpoint)| !checkpoint.is_empty()) else {
            return Ok(None);
        };

        let key = inner.keys.for_settings(project).await?;
        let json = BASE64_STANDARD
            .decode(checkpoint)
            .ok()
            .and_then(|encrypted| key.open(&encrypted));
        let state = serde_json::from_slice(
            &json.ok_or_else(|| Error::damaged(format_args!("job {}", job.id)))?,
        )?;
        let job = Job {
            state: JobState::Running,
            note: None,
            ..job
        };
        Ok(Some(Self {
            inner,
            project,
            state,
            job,
            _claim: (lease, lock),
        }))
    }

    pub(crate) fn id(&self) -> &str {
        &self.job.id
    }

    /// Who asked for the job, for the audit log.
    pub(crate) fn caller(&self) -> Caller {
        Caller::admin(self.project, &self.job.who)
    }

    /// Saves the state and the progress. It fails if the job has been cancelled.
    pub(crate) async fn checkpoint(&mut self, done: usize, total: usize) -> Result<()> {
        self.job.done = done as u64;
        self.job.total = total as u64;
        if self
            .inner
            .catalog
            .update_job(&self.job, &self.encrypted_state().await?)
            .await?
        {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "job {} was cancelled; what it had done stays done",
            self.job.id
        )))
    }

    /// A job that has failed waits, to be tried again.
    pub(crate) async fn end<T>(mut self, result: Result<T>) -> Result<T> {
        let mut checkpoint = String::new();
        match &result {
            Ok(_) => {
                self.job.state = JobState::Done;
                self.job.done = self.job.total;
            }
            Err(error) => {
                self.job.state = JobState::Waiting;
                self.job.note = Some(error.to_string());
                checkpoint = self.encrypted_state().await?;
            }
        }
        self.inner
            .catalog
            .update_job(&self.job, &checkpoint)
            .await?;
        result
    }

    /// The state may name a user.
    async fn encrypted_state(&self) -> Result<String> {
        let key = self.inner.keys.for_settings(self.project).await?;
        Ok(BASE64_STANDARD.encode(key.seal(serde_json::to_vec(&self.state)?)?))
    }
}
