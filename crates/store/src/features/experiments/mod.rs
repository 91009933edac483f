//! Experiments as they are kept. The server runs them, as jobs.

mod results;
mod table;
mod traced;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tellwhy_api::{Dataset, Experiment, ExperimentState};
use tellwhy_experiments::{Evaluator, Run, Totals};
use tellwhy_model::{Job, JobKind, JobState, Money, TraceId};
use tellwhy_prompts::Definition;

use self::table::{ExperimentTable, RunRow};
pub use self::traced::TracedRun;
use super::datasets::StoredItem;
use super::sealed::Sealed;
use crate::engine::quote;
use crate::{Error, Reader, Result};

/// What an experiment does with each item.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// `None` for the user's own function.
    pub definition: Option<Definition>,
    pub evaluators: Vec<Evaluator>,
}

impl Reader {
    fn experiment_table(&self) -> ExperimentTable<'_> {
        ExperimentTable(&self.pipeline.catalog, self.caller.project)
    }

    /// Gives it with its id.
    pub async fn add_experiment(
        &self,
        planned: Experiment,
        dataset: &Dataset,
        task: &Task,
    ) -> Result<Experiment> {
        let experiment = Experiment {
            id: crate::new_job_id()?,
            name: self.checked_name("an experiment", &planned.name)?,
            ..planned
        };
        self.keep_experiment(&experiment, dataset, task).await?;
        Ok(experiment)
    }

    async fn keep_experiment(
        &self,
        experiment: &Experiment,
        dataset: &Dataset,
        task: &Task,
    ) -> Result<()> {
        let detail = format!(
            "{} {} on {} version {}",
            experiment.id, experiment.name, dataset.name, dataset.version
        );
        self.pipeline
            .audit(&self.caller, "run_experiment", detail)
            .await?;
        self.experiment_table()
            .add(experiment, &dataset.id, &self.seal(task).await?)
            .await
    }

    /// Makes the job that does what is left of it.
    pub async fn start_experiment(
        &self,
        experiment: &Experiment,
        state: &(impl Serialize + Sync),
    ) -> Result<Job> {
        let id = crate::new_job_id()?;
        let running = Experiment {
            state: ExperimentState::Running,
            note: None,
            job_id: Some(id.clone()),
            ..experiment.clone()
        };
        if !self
            .experiment_table()
            .update(&running, experiment.job_id.as_deref())
            .await?
        {
            return Err(Error::Conflict(
                "someone else has just resumed this experiment".into(),
            ));
        }
        Ok(tellwhy_pipeline::jobs::enqueue(
            &self.pipeline,
            &self.caller,
            JobKind::Experiment,
            &id,
            state,
        )
        .await?)
    }

    /// With a note, it has stopped before its end.
    pub async fn end_experiment(
        &self,
        experiment: &Experiment,
        state: ExperimentState,
        note: Option<String>,
    ) -> Result<()> {
        let ended = Experiment {
            state,
            note,
            ..experiment.clone()
        };
        self.experiment_table()
            .update(&ended, experiment.job_id.as_deref())
            .await
            .map(drop)
    }

    /// The latest first.
    pub async fn experiments(
        &self,
        dataset: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Experiment>> {
        let dataset = match dataset {
            Some(name) => self.dataset(name, None).await?.id,
            None => String::new(),
        };
        let mut experiments = Vec::new();
        for (experiment, totals) in self.experiment_table().find("", &dataset, limit).await? {
            experiments.push(self.summed(experiment, totals).await?);
        }
        Ok(experiments)
    }

    /// By its id, or the latest of a name.
    pub async fn experiment(&self, name: &str) -> Result<Experiment> {
        let (experiment, totals) = self.stored_experiment(name).await?;
        let mut experiment = self.summed(experiment, totals).await?;
        if self.caller.role.reads_text() {
            experiment.definition = self.task_of(&experiment).await?.definition;
        }
        Ok(experiment)
    }

    /// Without its totals, which take reading all its runs.
    pub async fn experiment_head(&self, name: &str) -> Result<Experiment> {
        self.with_job_state(self.stored_experiment(name).await?.0)
            .await
    }

    async fn stored_experiment(&self, name: &str) -> Result<(Experiment, Option<Totals>)> {
        let name = name.trim();
        let found = self.experiment_table().find(name, "", 1).await?.pop();
        found.filter(|_| !name.is_empty()).ok_or_else(|| {
            Error::NotFound(format!(
                "there is no experiment `{name}`; `tellwhy experiments` lists them"
            ))
        })
    }

    async fn with_job_state(&self, mut experiment: Experiment) -> Result<Experiment> {
        let Some(id) = experiment
            .job_id
            .as_ref()
            .filter(|_| experiment.state == ExperimentState::Running)
        else {
            return Ok(experiment);
        };
        let job = self.pipeline.catalog.job(self.caller.project, id).await?;
        (experiment.state, experiment.note) = match job.map(|(job, _)| (job.state, job.note)) {
            // A job is marked as done after its experiment, so the next look has the end.
            Some((JobState::Running | JobState::Done, _)) => (ExperimentState::Running, None),
            Some((JobState::Waiting, note)) => (ExperimentState::Waiting, note),
            Some((JobState::Cancelled, _)) | None => (ExperimentState::Cancelled, None),
        };
        Ok(experiment)
    }

    async fn summed(&self, experiment: Experiment, kept: Option<Totals>) -> Result<Experiment> {
        let mut experiment = self.with_job_state(experiment).await?;
        // An erasure takes items out of every version.
        let dataset = self.dataset_of(&experiment).await?;
        experiment.items = experiment
            .items
            .min(Self::split_size(&dataset, experiment.split.as_deref()).unwrap_or(0));
        let has_ended = matches!(
            experiment.state,
            ExperimentState::Done | ExperimentState::Stopped
        );
        experiment.totals = match kept.filter(|_| has_ended) {
            Some(totals) => totals,
            None => {
                let items = self.experiment_table().facts(&experiment.id).await?;
                let names: Vec<_> = experiment.evaluators.keys().cloned().collect();
                let totals = Totals::of(&items, &names, &self.settings().diagnose);
                if has_ended {
                    self.experiment_table()
                        .keep_totals(&experiment.id, &totals)
                        .await?;
                }
                totals
            }
        };
        Ok(experiment)
    }

    pub async fn dataset_of(&self, experiment: &Experiment) -> Result<Dataset> {
        self.dataset(&experiment.dataset, Some(experiment.dataset_version))
            .await
    }

    /// For the server's own use.
    pub async fn task_of(&self, experiment: &Experiment) -> Result<Task> {
        let gone = || Error::NotFound(format!("experiment {} has been deleted", experiment.id));
        let sealed = self
            .experiment_table()
            .task(&experiment.id)
            .await?
            .ok_or_else(gone)?;
        self.unseal(&sealed).await?.ok_or_else(gone)
    }

    /// By item, with their text, for the server's own use.
    pub async fn runs_of(
        &self,
        experiment: &str,
        items: &[&str],
    ) -> Result<HashMap<String, Vec<Run>>> {
        let mut runs = HashMap::<_, Vec<_>>::new();
        for RunRow {
            item,
            repetition,
            facts,
            sealed,
        } in self.experiment_table().runs_of(experiment, items).await?
        {
            let text = self.unseal(&sealed).await?.unwrap_or_default();
            runs.entry(item).or_default().push(Run {
                repetition,
                facts,
                text,
            });
        }
        Ok(runs)
    }

    /// Each takes the place of any earlier run of its item and repetition.
    pub async fn keep_runs(&self, experiment: &str, runs: &[(&StoredItem, &Run)]) -> Result<()> {
        let mut rows = Vec::new();
        for (stored, run) in runs {
            let Some(seal) = self.pipeline.keys.get(stored.key).await? else {
                continue;
            };
            let mut text = run.text.clone();
            let arguments = text.tool_calls.iter_mut().map(|call| &mut call.arguments);
            let all = text
                .answer
                .iter_mut()
                .chain(&mut text.error)
                .chain(text.reasons.values_mut());
            all.chain(arguments).for_each(|text| self.redact(text));
            let row = RunRow {
                item: stored.item.id.clone(),
                repetition: run.repetition,
                facts: run.facts.clone(),
                sealed: Sealed::new(&seal, &text)?,
            };
            rows.push((*stored, row));
        }
        self.experiment_table().keep_runs(experiment, &rows).await
    }

    /// What each trace of an experiment cost, where all its calls have a price.
    pub async fn costs_of_traces(&self, experiment: &str) -> Result<HashMap<TraceId, Money>> {
        #[derive(Deserialize)]
        struct Row {
            trace_id: TraceId,
            cost_usd: Money,
        }
        let sql = format!(
            "SELECT trace_id, cost_usd FROM traces WHERE experiment = {} AND cost_usd IS NOT NULL AND unpriced_calls = 0",
            quote(experiment)
        );
        let rows = self
            .clone()
            .with_experiments()
            .context()
            .await?
            .rows::<Row>(&sql)
            .await?;
        Ok(rows
            .into_iter()
            .map(|row| (row.trace_id, row.cost_usd))
            .collect())
    }

    /// What it has done stays done, and it can be resumed.
    pub async fn cancel_experiment(&self, name: &str) -> Result<Experiment> {
        let experiment = self.experiment_head(name).await?;
        let catalog = &self.pipeline.catalog;
        let job = catalog
            .job(
                self.caller.project,
                experiment.job_id.as_deref().unwrap_or_default(),
            )
            .await?;
        let is_open = experiment.state == ExperimentState::Open;
        if is_open {
            self.end_experiment(&experiment, ExperimentState::Cancelled, None)
                .await?;
        }
        let mut has_stopped = is_open;
        if let Some((job, _)) = job {
            let cancelled = Job {
                state: JobState::Cancelled,
                note: None,
                ..job
            };
            has_stopped |= catalog.update_job(&cancelled, "").await?;
        }
        if has_stopped {
            self.pipeline
                .audit(&self.caller, "cancel_experiment", &experiment.id)
                .await?;
        }
        self.experiment(&experiment.id).await
    }

    pub async fn delete_experiment(&self, name: &str) -> Result<()> {
        let experiment = self.cancel_experiment(name).await?;
        self.experiment_table().delete(&experiment.id).await?;
        let detail = format!("{} {}", experiment.id, experiment.name);
        Ok(self
            .pipeline
            .audit(&self.caller, "delete_experiment", detail)
            .await?)
    }
}
