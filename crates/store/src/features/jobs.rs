//! Listing, cancelling and resuming [jobs](tellwhy_pipeline::jobs).

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_model::{Job, JobKind, JobState};
use tellwhy_pipeline::jobs::JobRun;
use tellwhy_pipeline::settler;

use crate::features::erasure;
use crate::{Admin, Error, ProjectId, Result, Store};

/// How long a job that has failed waits before it is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(60);

impl Admin {
    /// The latest first.
    pub async fn jobs(&self, limit: usize) -> Result<Vec<Job>> {
        Ok(self
            .pipeline()
            .catalog
            .jobs(self.caller.project, limit)
            .await?)
    }

    /// The job stops at its next checkpoint. What it has done stays done, and one that has ended
    /// stays as it is.
    pub async fn cancel_job(&self, id: &str) -> Result<Job> {
        let found = self
            .pipeline()
            .catalog
            .job(self.caller.project, id.trim())
            .await?;
        let (job, _) = found.ok_or_else(|| {
            Error::NotFound(format!("there is no job `{id}`; `tellwhy jobs` lists them"))
        })?;
        let cancelled = Job {
            state: JobState::Cancelled,
            note: None,
            ..job.clone()
        };
        if !self.pipeline().catalog.update_job(&cancelled, "").await? {
            return Ok(job);
        }
        self.log("cancel_job", &cancelled.id).await?;
        Ok(cancelled)
    }
}

impl Store {
    /// Of all projects, the oldest first: those that a crash broke off, and those that have waited
    /// long enough after a failure.
    pub async fn due_jobs(&self, kind: JobKind) -> Result<Vec<(ProjectId, Job)>> {
        let mut jobs = self.pipeline.catalog.unfinished_jobs().await?;
        jobs.retain(|(_, job)| {
            job.kind == kind
                && (job.state == JobState::Running
                    || self.now().since(job.updated_time) >= RETRY_AFTER)
        });
        Ok(jobs)
    }

    /// For a job that the server runs. `None` if it is not its turn, or if it is running elsewhere or has ended.
    pub async fn claim_job<S: Serialize + DeserializeOwned + Sync>(
        &self,
        project: ProjectId,
        job: &Job,
    ) -> Result<Option<JobRun<S>>> {
        Ok(JobRun::resume(self.pipeline.clone(), project, job).await?)
    }

    /// Goes on with the jobs that a crash broke off, and with those that have waited long enough
    /// after a failure.
    pub async fn resume_jobs(&self) -> Result<()> {
        self.resume_jobs_waiting_for(RETRY_AFTER).await
    }

    pub(crate) async fn resume_jobs_waiting_for(&self, time: Duration) -> Result<()> {
        for (project, job) in self.pipeline.catalog.unfinished_jobs().await? {
            if job.state == JobState::Running || self.now().since(job.updated_time) >= time {
                let id = job.id.clone();
                if let Err(error) = self.detached(|_| resume(self.clone(), project, job)).await {
                    tracing::error!("job {id} has not finished, and will be tried again: {error}");
                }
            }
        }
        Ok(())
    }
}

async fn resume(store: Store, project: ProjectId, job: Job) -> Result<()> {
    let pipeline = store.pipeline.clone();
    match job.kind {
        JobKind::Erase => {
            if let Some(run) = JobRun::resume(pipeline, project, &job).await? {
                erasure::run(&store, run).await?;
            }
        }
        // These call models, so the server runs them.
        JobKind::Prove | JobKind::Experiment => {}
        JobKind::Reprice => {
            if let Some(run) = JobRun::resume(pipeline, project, &job).await? {
                settler::reprice(run).await?;
            }
        }
    }
    Ok(())
}
