//! Durable jobs. A job saves a checkpoint after each step, so that after a crash any server can go
//! on from there.
//!
//! Every step must be safe to repeat. A new kind of job needs a [`JobKind`], and a line in
//! the store's `resume`.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_model::{Job, JobKind, JobState};
use tellwhy_storage::catalog::{Lease, ProjectId};
use tellwhy_storage::encryption::random;
use tellwhy_storage::{Error, Result};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{Caller, Pipeline};

/// By the name of their lease, which does the same between servers.
#[derive(Default)]
pub struct JobLocks(parking_lot::Mutex<HashMap<String, Arc<Mutex<()>>>>);

impl JobLocks {
    fn named(&self, name: &str) -> Arc<Mutex<()>> {
        let mut locks = self.0.lock();
        locks.retain(|_, lock| Arc::strong_count(lock) > 1);
        locks.entry(name.to_owned()).or_default().clone()
    }
}

/// A job that this task has claimed. `S` is what its checkpoint holds.
pub struct JobRun<S> {
    pub pipeline: Arc<Pipeline>,
    pub project: ProjectId,
    pub state: S,
    job: Job,
    _claim: (Lease, OwnedMutexGuard<()>),
}

/// One job of each kind runs at a time. A proof waits for a provider, so each project may have one.
/// Experiments run side by side.
fn lease_name(kind: JobKind, project: ProjectId, id: &str) -> String {
    match kind {
        JobKind::Prove => format!("proofs of {project:?}"),
        JobKind::Experiment => format!("experiment job {id}"),
        _ => format!("jobs of kind {kind:?}"),
    }
}

pub fn new_id() -> Result<String> {
    Ok(hex::encode(random::<6>()?))
}

/// The state may name a user.
async fn encrypted(
    pipeline: &Pipeline,
    project: ProjectId,
    state: &(impl Serialize + Sync),
) -> Result<String> {
    let key = pipeline.keys.for_settings(project).await?;
    Ok(BASE64_STANDARD.encode(key.seal(serde_json::to_vec(state)?)?))
}

/// The job is durable when this returns, and waits for [`JobRun::resume`].
pub async fn enqueue(
    pipeline: &Pipeline,
    caller: &Caller,
    kind: JobKind,
    id: &str,
    state: &(impl Serialize + Sync),
) -> Result<Job> {
    let job = Job {
        id: id.to_owned(),
        kind,
        state: JobState::Running,
        who: caller.name.clone(),
        created_time: pipeline.now(),
        updated_time: pipeline.now(),
        done: 0,
        total: 0,
        note: None,
    };
    let checkpoint = encrypted(pipeline, caller.project, state).await?;
    pipeline
        .catalog
        .add_job(caller.project, &job, &checkpoint)
        .await?;
    Ok(job)
}

impl<S: Serialize + DeserializeOwned + Sync> JobRun<S> {
    /// The job is durable when this returns.
    pub async fn start(
        pipeline: Arc<Pipeline>,
        caller: &Caller,
        kind: JobKind,
        state: S,
    ) -> Result<Self> {
        let id = new_id()?;
        let name = lease_name(kind, caller.project, &id);
        let lock = pipeline.job_locks.named(&name).lock_owned().await;
        let lease = pipeline.catalog.acquire(&name).await?;
        let job = enqueue(&pipeline, caller, kind, &id, &state).await?;
        Ok(Self {
            pipeline,
            project: caller.project,
            state,
            job,
            _claim: (lease, lock),
        })
    }

    /// `None` if a job of its kind is running, here or on another server, or if it has ended
    /// meanwhile.
    pub async fn resume(
        pipeline: Arc<Pipeline>,
        project: ProjectId,
        job: &Job,
    ) -> Result<Option<Self>> {
        let name = lease_name(job.kind, project, &job.id);
        let Ok(lock) = pipeline.job_locks.named(&name).try_lock_owned() else {
            return Ok(None);
        };
        let Some(lease) = pipeline.catalog.try_acquire(&name).await? else {
            return Ok(None);
        };
        let found = pipeline.catalog.job(project, &job.id).await?;
        let Some((job, checkpoint)) = found.filter(|(_, checkpoint)| !checkpoint.is_empty()) else {
            return Ok(None);
        };

        let key = pipeline.keys.for_settings(project).await?;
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
            pipeline,
            project,
            state,
            job,
            _claim: (lease, lock),
        }))
    }

    pub fn id(&self) -> &str {
        &self.job.id
    }

    /// Who asked for the job, for the audit log.
    pub fn caller(&self) -> Caller {
        Caller::admin(self.project, &self.job.who)
    }

    /// Saves the state and the progress. It fails if the job has been cancelled.
    pub async fn checkpoint(&mut self, done: usize, total: usize) -> Result<()> {
        self.job.done = done as u64;
        self.job.total = total as u64;
        if self
            .pipeline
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
    pub async fn end<T, E: Display + From<Error>>(mut self, result: Result<T, E>) -> Result<T, E> {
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
        self.pipeline
            .catalog
            .update_job(&self.job, &checkpoint)
            .await?;
        result
    }

    async fn encrypted_state(&self) -> Result<String> {
        encrypted(&self.pipeline, self.project, &self.state).await
    }
}
