//! The lab of a proof: the store's traces, and the project's endpoints. Each call's result is kept before it is used, so
//! a proof that is run again pays for none twice.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use parking_lot::Mutex;
use tellwhy_model::{TraceId, Usage};
use tellwhy_prove::{Goal, Lab, Measure, Measured, Proof, Subject, Trial};
use tellwhy_providers::{Endpoint, Reply, Request};
use tellwhy_quality::Rubric;
use tellwhy_replay::{Recorded, Step, Unreplayable};
use tellwhy_store::{Caller, JobRun, TextSource, prompts};
use tellwhy_templates::Templates;

use super::job::Proving;
use super::scoring;
use crate::App;
use crate::error::{ApiError, Code};
use crate::explain::Cohorts;
use crate::replay::Sender;
use crate::replay::ledger::{CallFacts, Ledger};

pub(super) struct StoreLab {
    app: App,
    caller: Caller,
    is_for_alert: bool,
    pub goal: Goal,
    pub rubric: Option<Rubric>,
    pub templates: Arc<Templates>,
    sources: Mutex<HashMap<TraceId, TextSource>>,
    ledger: Mutex<Ledger>,
    /// The proof as it was started. A lab that only plans has none.
    started: Proof,
    run: tokio::sync::Mutex<Option<JobRun<Proving>>>,
}

/// A call's answer, or why it has none.
pub(super) type Called = (Result<Reply, String>, CallFacts);

impl StoreLab {
    pub(super) async fn new(app: &App, caller: Caller, job: &Proving) -> Result<Self, ApiError> {
        let reader = app.store.reader(caller.clone()).await?;
        let Cohorts {
            baseline,
            candidate,
            both,
            ..
        } = Cohorts::parse(job.filters.each_ref().map(Vec::as_slice));
        let goal = job.brief.goal.clone();
        let is_its = |rubric: &Rubric| matches!(&goal.measure, Measure::Rubric { id, .. } if *id == rubric.id);
        Ok(Self {
            app: app.clone(),
            caller,
            is_for_alert: job.alert.is_some(),
            rubric: reader.rubrics().await?.rubrics.into_iter().find(is_its),
            goal,
            templates: reader
                .cohort_templates([&baseline, &candidate], &both)
                .await?,
            sources: Mutex::default(),
            ledger: Mutex::new(Ledger::new(job.limits)),
            started: Proof::default(),
            run: tokio::sync::Mutex::default(),
        })
    }

    /// Takes up the proof, with what it has spent already.
    pub(super) async fn take_up(
        &mut self,
        started: Proof,
        run: &mut Option<JobRun<Proving>>,
    ) -> Result<(), ApiError> {
        self.started = started;
        let earlier: Vec<Option<CallFacts>> =
            self.sender().await?.reader.replay_facts(self.id()).await?;
        earlier
            .iter()
            .flatten()
            .for_each(|call| self.ledger.get_mut().add(call));
        *self.run.get_mut() = run.take();
        Ok(())
    }

    pub(super) fn into_run(self) -> Option<JobRun<Proving>> {
        self.run.into_inner()
    }

    fn id(&self) -> &str {
        self.started.id.as_deref().unwrap_or_default()
    }

    /// It has the settings as they are now.
    pub(super) async fn sender(&self) -> Result<Sender, ApiError> {
        Sender::new(
            &self.app,
            self.app.store.reader(self.caller.clone()).await?,
            self.is_for_alert,
        )
        .await
    }

    pub(super) fn source(&self, trace: TraceId) -> Option<TextSource> {
        self.sources.lock().get(&trace).copied()
    }

    /// The experiment's proof, with what only the lab knows.
    pub(super) fn completed(&self, found: Proof) -> Proof {
        let Proof {
            id,
            state,
            baseline,
            candidate,
            both,
            estimate,
            ..
        } = self.started.clone();
        let mut proof = Proof {
            id,
            state,
            baseline,
            candidate,
            both,
            estimate,
            ..found
        };
        self.ledger.lock().write_into(&mut proof);
        proof
    }

    /// The kept result of this call, or else a new one. `None` if a budget does not allow it.
    pub(super) async fn call(
        &self,
        sender: &Sender,
        (id, trial): (&str, &Trial),
        (endpoint, request): (&Endpoint, &Request),
        like: Option<Usage>,
    ) -> Result<Option<Called>, ApiError> {
        let reader = &sender.reader;
        if let Some((facts, text)) = reader.replay::<CallFacts>(self.id(), id).await? {
            let reply =
                serde_json::from_str(&text).map_err(|_| facts.failure.clone().unwrap_or_default());
            return Ok(Some((reply, facts)));
        }
        let estimate = sender.ceiling(endpoint, request, like);
        let is_judge = id.ends_with(scoring::JUDGE);
        let Some(put_by) = crate::replay::ledger::put_by(&self.ledger, estimate, is_judge).await
        else {
            return Ok(None);
        };
        let ceiling = estimate.map(|_| put_by);
        let sent = async {
            match reader.is_proof_cancelled(self.id()).await? {
                true => Ok(None),
                false => sender.send(endpoint, request, ceiling).await,
            }
        };
        let called = sent.await.map(|sent| {
            sent.map(|sent| {
                let result = sent.result.map_err(|failure| failure.cause);
                let facts = CallFacts {
                    is_judge,
                    cost: sent.cost,
                    latency_ms: sent.latency_ms,
                    failure: result.as_ref().err().cloned(),
                };
                (result, facts)
            })
        });
        {
            let mut ledger = self.ledger.lock();
            ledger.close(put_by);
            called
                .iter()
                .flatten()
                .for_each(|(_, facts)| ledger.add(facts));
        }
        let called = called?;
        let own = self.source(trial.subject.recorded.trace_id);
        let source = own.map(|own| {
            trial
                .donor
                .and_then(|donor| self.source(donor))
                .map_or(own, |donor| own.with(donor))
        });
        if let Some(((result, facts), source)) = called.as_ref().zip(source) {
            let text = result
                .as_ref()
                .ok()
                .and_then(|reply| serde_json::to_string(reply).ok());
            reader
                .keep_replay(self.id(), id, source, facts, &text.unwrap_or_default())
                .await?;
        }
        Ok(called)
    }
}

impl Lab for StoreLab {
    type Error = ApiError;

    async fn load(
        &self,
        ids: Vec<TraceId>,
    ) -> Result<Vec<Result<Arc<Subject>, Unreplayable>>, ApiError> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let sender = self.sender().await?;
        let traces = sender.reader.traces_to_replay(&ids).await?;
        self.sources.lock().extend(
            traces
                .iter()
                .map(|stored| (stored.trace.id, TextSource::of(stored))),
        );
        let templates = self.templates.clone();
        let goal = self.goal.clone();
        let subjects = move || {
            let by_id: HashMap<_, _> = traces
                .iter()
                .map(|stored| (stored.trace.id, stored))
                .collect();
            let each = ids.iter().map(|id| {
                let stored = by_id.get(id).ok_or(Unreplayable::NoText)?;
                let recorded = Recorded::of(
                    prompts(stored),
                    Step::ScoredBy(&goal.movement.name),
                    &templates,
                )?;
                Ok(Arc::new(Subject {
                    value: scoring::recorded_value(&goal, &sender, &stored.trace, &recorded),
                    tenant: stored
                        .trace
                        .dimensions()
                        .remove(&tellwhy_model::Dimension::Tenant),
                    recorded,
                }))
            });
            each.collect()
        };
        Ok(tokio::task::spawn_blocking(subjects).await?)
    }

    async fn measure(&self, trials: Vec<Trial>) -> Result<Vec<Option<Measured>>, ApiError> {
        let sender = self.sender().await?;
        sender
            .reader
            .log_replay(
                "replay",
                trials
                    .iter()
                    .flat_map(|trial| {
                        trial
                            .donor
                            .into_iter()
                            .chain([trial.subject.recorded.trace_id])
                    })
                    .collect::<Vec<_>>(),
            )
            .await?;
        let each: Vec<_> = trials
            .into_iter()
            .map(|trial| scoring::measure(self, &sender, trial))
            .collect();
        futures::stream::iter(each)
            .buffered(sender.reader.settings().replay.calls_at_once.into())
            .try_collect()
            .await
    }

    async fn show(&self, found: Proof) -> Result<(), ApiError> {
        let proof = self.completed(found);
        let reader = self.app.store.reader(self.caller.clone()).await?;
        let expected = proof.estimate.as_ref().map_or(0, |estimate| estimate.calls);
        let mut run = self.run.lock().await;
        let run = run
            .as_mut()
            .ok_or_else(|| Code::Internal.because("the proof has no job"))?;
        // This fails once the job is cancelled. Then the verdicts stay as they were, and only the spending is brought up to date.
        let saved = run
            .checkpoint(
                proof.calls as usize,
                expected.max(proof.calls * 11 / 10) as usize,
            )
            .await;
        match saved {
            Ok(()) => reader.update_proof(&proof).await?,
            Err(_) => {
                reader
                    .update_proof(&self.completed(reader.proof(self.id()).await?.0))
                    .await?
            }
        }
        Ok(saved.map_err(tellwhy_store::Error::from)?)
    }
}
