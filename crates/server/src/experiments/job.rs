//! An experiment as a durable job. It does whatever is not yet done, so the same steps start it,
//! go on after a crash, and run the failed items again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tellwhy_api::{Experiment, ExperimentState};
use tellwhy_experiments::Run;
use tellwhy_model::{Job, JobKind, Money, TraceId};
use tellwhy_store::{JobRun, ProjectId, Reader, StoredItem};
use tokio::task::JoinSet;

use super::trial::{Halt, Trials};
use crate::App;
use crate::error::ApiError;

/// How often it saves its progress, and so learns that it has been cancelled.
const CHECKPOINT_EVERY: Duration = Duration::from_millis(300);
/// After so many failures with no success, the fault is not in the items.
const HOPELESS: u64 = 20;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub concurrency: usize,
    /// For what is still to do.
    pub budget: Option<Money>,
}

/// The job's checkpoint.
#[derive(Serialize, Deserialize)]
struct State {
    experiment: String,
    concurrency: usize,
}

pub(crate) async fn start(
    app: &App,
    reader: &Reader,
    experiment: &Experiment,
    limits: Limits,
) -> Result<(), ApiError> {
    let state = State {
        experiment: experiment.id.clone(),
        concurrency: limits.concurrency,
    };
    let raised = limits.budget.map(|more| experiment.totals.spent_usd + more);
    let experiment = Experiment {
        budget_usd: raised.or(experiment.budget_usd),
        ..experiment.clone()
    };
    let job = reader.start_experiment(&experiment, &state).await?;
    tokio::spawn(run(app.clone(), reader.caller().project, job));
    Ok(())
}

pub(crate) async fn resume_all(app: &App) -> Result<(), tellwhy_store::Error> {
    for (project, job) in app.store.due_jobs(JobKind::Experiment).await? {
        tokio::spawn(run(app.clone(), project, job));
    }
    Ok(())
}

async fn run(app: App, project: ProjectId, job: Job) {
    let ran = async {
        let Some(mut claimed) = app.store.claim_job::<State>(project, &job).await? else {
            return Ok(());
        };
        let result = match finish(&app, &mut claimed).await {
            // It has been deleted.
            Err(error) if error.code == crate::Code::NotFound => Ok(()),
            result => result.map_err(|error| tellwhy_store::Error::Invalid(error.error)),
        };
        claimed.end(result).await
    };
    if let Err(error) = ran.await {
        tracing::warn!("job {} has stopped: {error}", job.id);
    }
}

async fn finish(app: &App, job: &mut JobRun<State>) -> Result<(), ApiError> {
    let reader = app.store.reader(job.caller()).await?;
    let experiment = reader.experiment(&job.state.experiment).await?;
    if experiment.job_id.as_deref() != Some(job.id()) {
        return Ok(());
    }
    let task = reader.task_of(&experiment).await?;
    let mut costs = HashMap::new();
    if task.definition.is_none() {
        app.store.settle_all().await?;
        costs = reader.costs_of_traces(&experiment.id).await?;
    }
    let budget = experiment
        .budget_usd
        .map(|budget| budget - experiment.totals.spent_usd);
    let mut progress = Progress {
        work: Arc::new(Work {
            trials: Trials::new(app, reader.clone(), task, budget).await?,
            experiment: experiment.id.clone(),
            costs,
        }),
        job,
        running: JoinSet::new(),
        total: experiment.items as usize * experiment.repeat as usize,
        done: 0,
        failures: Some(0),
        stop: None,
        saved: None,
    };
    let launched = progress.launch_all(&reader, &experiment).await;
    // What has been paid for is kept, whatever stopped the rest.
    let drained = progress.wait_until(0).await;
    launched.and(drained)?;
    let (state, note) = progress.stop.unwrap_or((ExperimentState::Done, None));
    Ok(reader.end_experiment(&experiment, state, note).await?)
}

struct Work {
    trials: Trials,
    experiment: String,
    /// Of the traces that the user's own function made.
    costs: HashMap<TraceId, Money>,
}

impl Work {
    fn needs_answer(&self, earlier: Option<&Run>) -> bool {
        self.trials.task.definition.is_some()
            && earlier.is_none_or(|run| run.facts.failure.is_some())
    }

    fn cost_of(&self, run: &Run) -> Option<Money> {
        run.facts
            .trace_id
            .and_then(|id| self.costs.get(&id).copied())
            .or(run.facts.cost_usd)
    }

    fn is_due(&self, earlier: Option<&Run>) -> bool {
        self.needs_answer(earlier)
            || earlier.is_some_and(|run| {
                !self.trials.pending(run).is_empty() || self.cost_of(run) != run.facts.cost_usd
            })
    }

    /// Gives why the model or the judge failed, if one did.
    async fn complete(
        &self,
        stored: &StoredItem,
        repetition: u32,
        earlier: Option<Run>,
    ) -> Result<Option<String>, Halt> {
        let Self {
            trials, experiment, ..
        } = self;
        let item = &stored.item;
        let needs_answer = self.needs_answer(earlier.as_ref());
        let mut run = earlier.unwrap_or(Run {
            repetition,
            ..Run::default()
        });
        if let Some(definition) = trials.task.definition.as_ref().filter(|_| needs_answer) {
            trials
                .answer(definition, &item.text, &mut run, None)
                .await?;
            // After a crash while it is judged, the answer is not paid for again.
            if trials
                .pending(&run)
                .iter()
                .any(|evaluator| evaluator.calls() > 0)
            {
                run.facts.has_judge_failed = true;
                trials
                    .reader()
                    .keep_runs(experiment, &[(stored, &run)])
                    .await?;
            }
        }
        run.facts.cost_usd = self.cost_of(&run);
        let scored = trials.score(&item.id, &item.text, &mut run).await;
        trials
            .reader()
            .keep_runs(experiment, &[(stored, &run)])
            .await?;
        scored?;
        let of_judge = run
            .facts
            .unscored
            .into_values()
            .find(|why| run.facts.has_judge_failed && why.starts_with("the judge"));
        Ok(run.facts.failure.filter(|_| needs_answer).or(of_judge))
    }
}

struct Progress<'a> {
    job: &'a mut JobRun<State>,
    work: Arc<Work>,
    running: JoinSet<Result<Option<String>, Halt>>,
    total: usize,
    done: usize,
    /// `None` once a run has gone well.
    failures: Option<u64>,
    stop: Option<(ExperimentState, Option<String>)>,
    saved: Option<Instant>,
}

impl Progress<'_> {
    async fn launch_all(
        &mut self,
        reader: &Reader,
        experiment: &Experiment,
    ) -> Result<(), ApiError> {
        let dataset = reader.dataset_of(experiment).await?;
        let mut left = experiment.items as usize;
        let mut after = 0;
        loop {
            let mut items = reader
                .items_after(&dataset, experiment.split.as_deref(), after)
                .await?;
            items.truncate(left);
            left -= items.len();
            let Some(last) = items.last() else {
                return Ok(());
            };
            after = last.place;
            let ids: Vec<_> = items.iter().map(|stored| stored.item.id.as_str()).collect();
            let mut known = reader.runs_of(&experiment.id, &ids).await?;
            for stored in items.into_iter().map(Arc::new) {
                let runs = known.remove(&stored.item.id).unwrap_or_default();
                for repetition in 1..=experiment.repeat {
                    self.wait_until(self.job.state.concurrency - 1).await?;
                    if self.stop.is_some() {
                        return Ok(());
                    }
                    let earlier = runs
                        .iter()
                        .find(|run| run.repetition == repetition)
                        .cloned();
                    if !self.work.is_due(earlier.as_ref()) {
                        self.done += 1;
                        continue;
                    }
                    let work = self.work.clone();
                    let stored = stored.clone();
                    self.running
                        .spawn(async move { work.complete(&stored, repetition, earlier).await });
                }
            }
        }
    }

    /// Waits until no more than this many runs are under way.
    async fn wait_until(&mut self, most: usize) -> Result<(), ApiError> {
        loop {
            if self.stop.is_none()
                && self
                    .saved
                    .is_none_or(|saved| saved.elapsed() >= CHECKPOINT_EVERY)
            {
                self.saved = Some(Instant::now());
                match self
                    .job
                    .checkpoint(self.done, self.total)
                    .await
                    .map_err(tellwhy_store::Error::from)
                {
                    Err(tellwhy_store::Error::Invalid(_)) => {
                        self.stop = Some((ExperimentState::Cancelled, None))
                    }
                    saved => saved?,
                }
            }
            if self.running.len() <= most {
                return Ok(());
            }
            if let Ok(Some(ended)) =
                tokio::time::timeout(CHECKPOINT_EVERY, self.running.join_next()).await
            {
                self.count(ended?)?;
            }
        }
    }

    fn count(&mut self, ended: Result<Option<String>, Halt>) -> Result<(), ApiError> {
        self.done += 1;
        let note = match ended {
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Budget) => {
                "one more call could pass its budget, or the day's (replay.daily_usd and replay.daily_calls); \
                 a call with no max_tokens counts as a long one"
                    .to_owned()
            }
            Ok(None) => {
                self.failures = None;
                return Ok(());
            }
            Ok(Some(cause)) => {
                self.failures = self.failures.map(|count| count + 1);
                if self.failures < Some(HOPELESS) || self.done == self.total {
                    return Ok(());
                }
                format!("its first {HOPELESS} runs all failed; {cause}")
            }
        };
        self.stop
            .get_or_insert((ExperimentState::Stopped, Some(note)));
        Ok(())
    }
}
