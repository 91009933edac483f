//! A proof as a durable job. After a crash it is run again from its start, and its lab remembers what was paid for.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Job, JobKind, JobState};
use tellwhy_prove::{Brief, Plan, Proof, ProofState};
use tellwhy_store::{Caller, JobRun, ProjectId, Reader};

use super::lab::StoreLab;
use super::{PASSAGE, Planned, passage_ids};
use crate::App;
use crate::error::{ApiError, Code};
use crate::replay::ledger::Limits;

/// How often a proof that waits for another of its project asks for its turn.
const ASK_EVERY: Duration = Duration::from_millis(500);
const LATEST_PROOFS: usize = 20;
/// The webhook is tried for this long.
const TELL_FOR: Duration = Duration::from_secs(86_400);

/// The job's checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Proving {
    pub brief: Brief,
    /// Of the baseline, of the candidate and of both.
    pub filters: [Vec<String>; 3],
    pub limits: Limits,
    /// The alert that started it.
    pub alert: Option<String>,
}

/// Gives the proof with its id. If the same one was begun and has not ended, that goes on instead. An alert's proof
/// is named after it, so that it has one at most, and is kept even with nothing to run.
pub(crate) async fn start(
    app: &App,
    reader: &Reader,
    planned: Planned,
    alert: Option<&str>,
) -> Result<Proof, ApiError> {
    let Planned { mut proof, job, .. } = planned;
    if job.is_none() && alert.is_none() {
        return Ok(proof);
    }
    let project = reader.caller().project;
    let of_alert = alert.map(|alert| format!("alert-{}-{alert}", project.0));
    let begun = match &of_alert {
        Some(id) => reader.proof(id).await.ok().map(|_| id.clone()),
        None => unfinished(reader, &proof).await?,
    };
    let id = match begun {
        Some(id) => id,
        None => {
            proof.id = Some(
                of_alert
                    .map_or_else(tellwhy_store::new_job_id, Ok)
                    .map_err(tellwhy_store::Error::from)?,
            );
            if job.is_some() {
                proof.state = ProofState::Running;
            }
            reader.add_proof(&proof, job.as_ref()).await?;
            proof.id.unwrap_or_default()
        }
    };
    let (proof, job) = reader.proof(&id).await?;
    if let Some(job) = job {
        let app = app.clone();
        let reader = reader.clone();
        tokio::spawn(async move {
            while !run(&app, project, &job).await {
                tokio::time::sleep(ASK_EVERY).await;
                let now = reader.proof(&job.id).await.ok().and_then(|(_, job)| job);
                if now.is_none_or(|job| matches!(job.state, JobState::Done | JobState::Cancelled)) {
                    return;
                }
            }
        });
    }
    Ok(proof)
}

async fn unfinished(reader: &Reader, planned: &Proof) -> Result<Option<String>, ApiError> {
    let metric = |proof: &Proof| proof.metric.as_ref().map(|metric| metric.name.clone());
    for head in reader
        .proofs_of(
            [&planned.baseline, &planned.candidate, &planned.both],
            LATEST_PROOFS,
        )
        .await?
    {
        let (proof, job) = reader.proof(&head.id).await?;
        let has_job =
            job.is_some_and(|job| matches!(job.state, JobState::Running | JobState::Waiting));
        if has_job && proof.state == ProofState::Running && metric(&proof) == metric(planned) {
            let is_within = proof
                .estimate
                .as_ref()
                .zip(planned.estimate.as_ref())
                .is_none_or(|(begun, asked)| {
                    begun.max_calls <= asked.max_calls
                        && asked
                            .budget_usd
                            .is_none_or(|most| begun.budget_usd.is_some_and(|own| own <= most))
                });
            return match is_within {
                true => Ok(Some(head.id)),
                false => Err(Code::Invalid.because(format_args!(
                    "this proof was begun with higher limits; give those to go on with it, or stop it with `tellwhy jobs cancel {}`", head.id
                ))),
            };
        }
    }
    Ok(None)
}

/// Goes on with the proofs that a crash broke off, and with those that have waited long enough after a failure.
pub(crate) async fn resume_all(app: &App) -> Result<(), tellwhy_store::Error> {
    for (project, job) in app.store.due_jobs(JobKind::Prove).await? {
        let app = app.clone();
        tokio::spawn(async move { run(&app, project, &job).await });
    }
    Ok(())
}

/// False if it is not this job's turn.
async fn run(app: &App, project: ProjectId, job: &Job) -> bool {
    let ran = async {
        let Some(mut claimed) = app.store.claim_job::<Proving>(project, job).await? else {
            return Ok(false);
        };
        claimed
            .checkpoint(job.done as usize, job.total as usize)
            .await
            .map_err(tellwhy_store::Error::from)?;
        let caller = claimed.caller();
        let state = claimed.state.clone();
        let mut claimed = Some(claimed);
        let result = finish(app, caller, job, &state, &mut claimed).await;
        let result = result.map_err(|error| tellwhy_store::Error::Invalid(error.error));
        match claimed {
            Some(claimed) => claimed.end(result).await.map(|()| true),
            None => result.map(|()| true),
        }
    };
    let ran: Result<bool, tellwhy_store::Error> = ran.await;
    ran.unwrap_or_else(|error| {
        tracing::warn!("proof {} has stopped: {error}", job.id);
        true
    })
}

async fn finish(
    app: &App,
    caller: Caller,
    job: &Job,
    state: &Proving,
    claimed: &mut Option<JobRun<Proving>>,
) -> Result<(), ApiError> {
    let reader = app.store.reader(caller.clone()).await?;
    let mut proof = match reader.proof(&job.id).await {
        // It was about a user who has been erased.
        Err(tellwhy_store::Error::NotFound(_)) => {
            return Ok(reader.drop_replays_but(&job.id, &[]).await?);
        }
        found => found?.0,
    };
    if proof.state != ProofState::Done {
        let mut lab = StoreLab::new(app, caller, state).await?;
        lab.take_up(proof.clone(), claimed).await?;
        let found = experiment(&reader, &lab, &job.id, state).await;
        let found = found.map(|found| Proof {
            state: ProofState::Done,
            ..lab.completed(found)
        });
        *claimed = lab.into_run();
        if found.is_err() && reader.is_proof_cancelled(&job.id).await? {
            return drop_unshown(&reader, &job.id, proof).await;
        }
        proof = found?;
        reader.update_proof(&proof).await?;
        proof = reader.proof(&job.id).await?.0;
    }
    drop_unshown(&reader, &job.id, proof.clone()).await?;
    match state
        .alert
        .as_ref()
        .filter(|_| reader.now().since(job.created_time) < TELL_FOR)
    {
        Some(alert) => crate::alerts::tell_of_proof(app, &reader, alert, &proof).await,
        None => Ok(()),
    }
}

async fn experiment(
    reader: &Reader,
    lab: &StoreLab,
    id: &str,
    state: &Proving,
) -> Result<Proof, ApiError> {
    let plan = match Plan::make(state.brief.clone(), reader.rules().hasher.clone(), lab).await? {
        Ok(plan) => plan,
        Err(why) => {
            return Ok(Proof {
                outcome: Some(why.outcome),
                summary: why.summary,
                ..Proof::default()
            });
        }
    };
    // After an erasure the passages may be others than they were at an earlier start.
    reader.drop_replays(id, PASSAGE).await?;
    for (number, passage) in plan.proof().passages_mut().enumerate() {
        let sides = passage_ids(number)
            .into_iter()
            .zip([&passage.before, &passage.after])
            .zip(passage.examples);
        for ((text_id, words), example) in sides {
            if let Some((words, source)) = words.as_ref().zip(lab.source(example)) {
                reader.keep_replay(id, &text_id, source, &(), words).await?;
            }
        }
    }
    plan.run(lab).await
}

async fn drop_unshown(reader: &Reader, id: &str, mut proof: Proof) -> Result<(), ApiError> {
    let mut shown: Vec<_> = (0..proof.passages_mut().count())
        .flat_map(passage_ids)
        .collect();
    shown.extend(
        proof
            .pairs
            .into_iter()
            .flat_map(|pair| [pair.unchanged.replay_id, pair.undone.replay_id]),
    );
    Ok(reader.drop_replays_but(id, &shown).await?)
}
