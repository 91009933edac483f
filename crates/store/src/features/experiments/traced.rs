//! Experiments whose client only says which trace ran which item. Each run's answer, scores and cost are read from its
//! trace, and kept, so that they outlive it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use serde_json::Value as Json;
use tellwhy_api::{Dataset, Experiment, ExperimentState};
use tellwhy_experiments::{NewItem, Run, RunFacts, RunText, Traced};
use tellwhy_model::{Role, SpanId, Time, TraceId, TraceScore, Tree};
use tellwhy_storage::load::StoredTrace;

use super::Task;
use crate::features::sealed::nearest_name;
use crate::{Error, Reader, Result};

/// No client says that it has finished, so its traces are watched for this long after the last word of them.
const WATCHED_FOR: Duration = Duration::from_secs(120);
const SCORES_WAIT: Duration = Duration::from_secs(7 * 86_400);
const MAX_REPEAT: usize = 50;
const MAX_SCORES: usize = 100;
/// It has the items of all experiments on data that no dataset holds, so that those can be compared.
const LOCAL_DATA: &str = "local data";

pub struct TracedRun {
    pub experiment_id: String,
    pub experiment_name: String,
    /// When it ran.
    pub time: Time,
    pub dataset_id: Option<String>,
    pub as_of: Option<Time>,
    pub item_id: String,
    /// For an item that no dataset may have.
    pub item: Option<NewItem>,
    pub trace_id: TraceId,
    pub span_id: Option<SpanId>,
}

fn scores_name(experiment: &str) -> String {
    format!("scores of experiment {experiment}")
}

impl Reader {
    /// Makes the experiment if it is new. The same trace again adds nothing, and another is a repetition.
    pub async fn link_run(&self, run: TracedRun) -> Result<()> {
        let (id, item_id) = (&run.experiment_id, self.item_id(&run.item_id));
        let table = self.experiment_table();
        let known = table.find(id, "", 1).await?.pop().map(|(known, _)| known);
        let mut dataset = match &known {
            Some(known) => self.dataset_of(known).await?,
            None => self.dataset_for(&run).await?,
        };
        if let Some(item) = run.item.filter(|_| dataset.name == LOCAL_DATA) {
            // The span of a task that failed may not say what it was given.
            let is_known = self
                .dataset_with_item(&item_id)
                .await
                .is_ok_and(|having| having.name == LOCAL_DATA);
            if item.text.input != "" || !is_known {
                self.edit_dataset(LOCAL_DATA, vec![item], &[]).await?;
            }
            dataset = self.dataset(LOCAL_DATA, None).await?;
        }
        let mut stored = self.items_with_ids(&dataset, &[&item_id]).await?.pop();
        if stored.is_none() {
            dataset = self.dataset(&dataset.name, None).await?;
            stored = self.items_with_ids(&dataset, &[&item_id]).await?.pop();
        }
        let stored = stored.ok_or_else(|| {
            Error::NotFound(format!("`{}` has no item `{item_id}`", dataset.name))
        })?;
        if known.is_none() {
            let experiment = Experiment {
                id: id.clone(),
                name: nearest_name(&self.project.redactor.identifier(&run.experiment_name)),
                time: run.time,
                is_traced: true,
                who: self.caller.name.clone(),
                dataset: dataset.name.clone(),
                dataset_version: dataset.version,
                ..Experiment::default()
            };
            self.keep_experiment(
                &experiment,
                &dataset,
                &Task {
                    definition: None,
                    evaluators: Vec::new(),
                },
            )
            .await?;
            self.take_own_scores(id).await?;
        }
        let earlier = self
            .runs_of(id, &[&item_id])
            .await?
            .remove(&item_id)
            .unwrap_or_default();
        let same = earlier
            .iter()
            .find(|own| own.facts.trace_id == Some(run.trace_id));
        if same.is_none() && earlier.len() >= MAX_REPEAT {
            return Err(Error::Invalid(format!(
                "an experiment has up to {MAX_REPEAT} runs of one item; give the next another name"
            )));
        }
        if same.is_none() {
            let repetition = earlier.len() as u32 + 1;
            let traced = Some(Traced {
                span_id: run.span_id,
                settling: None,
            });
            let facts = RunFacts {
                trace_id: Some(run.trace_id),
                traced,
                ..RunFacts::default()
            };
            self.keep_runs(
                id,
                &[(
                    &stored,
                    &Run {
                        repetition,
                        facts,
                        ..Run::default()
                    },
                )],
            )
            .await?;
            let grow = |experiment: &mut Experiment| {
                experiment.dataset_version = experiment.dataset_version.max(dataset.version);
                experiment.repeat = experiment.repeat.max(repetition);
                experiment.items += u64::from(repetition == 1);
                experiment.state = ExperimentState::Open;
            };
            table.change(id, grow).await?;
        }
        self.watch_runs_of(&[run.trace_id]).await
    }

    /// An imported run names its dataset by the other tool's id, so the item's own id tells it.
    async fn dataset_for(&self, run: &TracedRun) -> Result<Dataset> {
        let named = self
            .datasets()
            .await?
            .into_iter()
            .find(|dataset| Some(&dataset.id) == run.dataset_id.as_ref());
        let found = match named {
            Some(named) => Ok(named),
            None if run.dataset_id.is_none() && run.item.is_some() => {
                Err(Error::NotFound(String::new()))
            }
            None => self.dataset_with_item(&run.item_id).await,
        };
        match found {
            Err(Error::NotFound(_)) if run.item.is_some() => Ok(Dataset {
                name: LOCAL_DATA.into(),
                ..Dataset::default()
            }),
            found => self.dataset_as_of(found?, run.as_of).await,
        }
    }

    /// Call it when these traces have new records.
    pub async fn watch_runs_of(&self, traces: &[TraceId]) -> Result<()> {
        self.experiment_table()
            .gather_until(traces, self.now().0 + WATCHED_FOR.as_nanos() as i64)
            .await
    }

    /// It may come before any run.
    pub async fn score_experiment(&self, id: &str, name: &str, value: Json) -> Result<()> {
        let name = nearest_name(&self.project.redactor.identifier(name));
        let value = value.as_str().map_or(value.clone(), |label| {
            self.project.redactor.identifier(label).into()
        });
        self.hold(&scores_name(id), &name, &(&name, value), SCORES_WAIT)
            .await?;
        self.take_own_scores(id).await
    }

    async fn take_own_scores(&self, id: &str) -> Result<()> {
        let (scores, rows): (BTreeMap<String, Json>, _) =
            self.held(&[scores_name(id)]).await?.into_iter().unzip();
        let add = |experiment: &mut Experiment| {
            for (name, value) in &scores {
                if experiment.own_scores.len() < MAX_SCORES
                    || experiment.own_scores.contains_key(name)
                {
                    experiment.own_scores.insert(name.clone(), value.clone());
                }
            }
        };
        if !scores.is_empty() && self.experiment_table().change(id, add).await? {
            self.release(rows).await?;
        }
        Ok(())
    }

    /// Each with its item's id.
    pub async fn traces_of_runs(&self, experiment: &Experiment) -> Result<Vec<(String, TraceId)>> {
        let items = self.experiment_table().facts(&experiment.id).await?;
        let each = items.iter().flat_map(|item| {
            item.runs
                .iter()
                .filter_map(|run| Some((item.id.clone(), run.trace_id?)))
        });
        Ok(each.collect())
    }

    pub async fn has_runs_to_gather(&self) -> Result<bool> {
        Ok(!self.experiment_table().gathering().await?.is_empty())
    }

    /// Reads again each run whose trace has changed.
    pub async fn gather_runs(&self) -> Result<()> {
        for (id, until) in self.experiment_table().gathering().await? {
            let is_last_look = until < self.now().0;
            self.gather(&self.experiment_head(&id).await?, is_last_look)
                .await?;
            if is_last_look {
                self.experiment_table().stop_gathering(&id, until).await?;
            }
        }
        Ok(())
    }

    async fn gather(&self, experiment: &Experiment, is_last_look: bool) -> Result<()> {
        let dataset = self.dataset_of(experiment).await?;
        let reader = self.with_role(Role::Text);
        let (mut has_changed, mut is_waiting) = (false, false);
        for items in self
            .experiment_table()
            .facts(&experiment.id)
            .await?
            .chunks(200)
        {
            let each = items.iter().flat_map(|item| {
                (1..)
                    .zip(&item.runs)
                    .map(move |(repetition, facts)| (item.id.as_str(), repetition, facts))
            });
            let linked: Vec<_> = each
                .filter_map(|(item, repetition, facts)| {
                    Some((item, repetition, facts.trace_id?, facts.traced?))
                })
                .collect();
            let traces: Vec<_> = linked.iter().map(|(_, _, trace, _)| *trace).collect();
            let indexed = self
                .pipeline
                .catalog
                .look_up(self.caller.project, &traces)
                .await?;
            let mut stale = HashMap::<_, Vec<_>>::new();
            for (item, repetition, trace, traced) in &linked {
                if let Some(now) = indexed
                    .get(trace)
                    .filter(|now| Some(now.seq) != traced.settling)
                {
                    stale
                        .entry(now.seq)
                        .or_default()
                        .push((*item, *repetition, traced.span_id));
                }
            }
            let mut runs = BTreeMap::new();
            let read = |stored: StoredTrace| {
                for (item, repetition, span) in stale.get(&stored.seq).into_iter().flatten() {
                    runs.extend(run_in(&stored, *span).map(|run| {
                        (
                            (*item, *repetition),
                            Run {
                                repetition: *repetition,
                                ..run
                            },
                        )
                    }));
                }
                Ok(())
            };
            reader
                .visit_traces(
                    &self.snapshot().await?,
                    stale.keys().copied().collect(),
                    read,
                )
                .await?;
            for (item, repetition, trace, traced) in linked
                .into_iter()
                .filter(|(.., traced)| traced.settling.is_none())
            {
                if is_last_look {
                    let facts = RunFacts {
                        failure: Some("its trace has not come".into()),
                        trace_id: Some(trace),
                        traced: Some(traced),
                        ..RunFacts::default()
                    };
                    runs.entry((item, repetition)).or_insert(Run {
                        repetition,
                        facts,
                        ..Run::default()
                    });
                }
                is_waiting |= !runs.contains_key(&(item, repetition));
            }
            let ids: Vec<_> = runs.keys().map(|(item, _)| *item).collect();
            let stored = self.items_with_ids(&dataset, &ids).await?;
            let with_item = runs.iter().filter_map(|((item, _), run)| {
                Some((stored.iter().find(|stored| stored.item.id == *item)?, run))
            });
            self.keep_runs(&experiment.id, &with_item.collect::<Vec<_>>())
                .await?;
            has_changed |= !runs.is_empty();
        }
        let state = if is_waiting {
            ExperimentState::Open
        } else {
            ExperimentState::Done
        };
        if has_changed || (state != experiment.state && experiment.state == ExperimentState::Open) {
            self.experiment_table()
                .change(&experiment.id, |experiment| experiment.state = state)
                .await?;
        }
        Ok(())
    }
}

/// `None` if the task's span has not come.
fn run_in(stored: &StoredTrace, span_id: Option<SpanId>) -> Option<Run> {
    let StoredTrace {
        trace,
        records,
        pieces,
        ..
    } = stored;
    let mut spans = trace.spans.iter().zip(&records.spans);
    let (span, record) =
        spans.find(|(span, _)| span_id.map_or(span.parent.is_none(), |id| span.id == id))?;
    let output = ["langfuse.observation.output", "langfuse.trace.output"]
        .iter()
        .find_map(|key| record.attributes.get(key));
    let output = output
        .map(|output| output.to_text().into_owned())
        .filter(|text| text != tellwhy_settle::NO_TEXT);
    let answer = output.or_else(|| trace.answer()?.text(|piece| pieces.get(piece)));
    let tree = Tree::of(&trace.spans);
    let mut within = HashSet::from([span.id]);
    for below in tree.order.iter().map(|place| &trace.spans[*place]) {
        within.extend(
            below
                .parent
                .is_some_and(|parent| within.contains(&parent))
                .then_some(below.id),
        );
    }
    let mut of_task = trace.application_spans();
    of_task.retain(|span| within.contains(&span.id));
    let charges: Vec<_> = of_task
        .iter()
        .filter_map(|span| span.charge.as_ref())
        .collect();
    let error = of_task
        .iter()
        .filter(|_| span.error)
        .find_map(|span| pieces.text(span.error_message.as_ref()?));
    let mut run = Run {
        repetition: 1,
        facts: RunFacts {
            failure: span.error.then(|| "its task raised an error".into()),
            cost_usd: charges
                .iter()
                .map(|charge| charge.cost)
                .sum::<Option<_>>()
                .filter(|_| !charges.is_empty()),
            latency_ms: Some(span.duration_ms()),
            trace_id: Some(trace.id),
            traced: Some(Traced {
                span_id,
                settling: Some(stored.seq),
            }),
            ..RunFacts::default()
        },
        text: RunText {
            answer: answer.filter(|_| !span.error),
            error: error.map(str::to_owned),
            ..RunText::default()
        },
    };
    let scores = TraceScore::all(&trace.all_scores());
    for score in scores
        .iter()
        .filter(|score| score.leads && !score.latest.is_signal())
    {
        let name = &score.latest.name;
        run.facts
            .scores
            .extend(score.number().map(|number| (name.clone(), number)));
        let label = score.label.as_ref().filter(|_| score.number().is_none());
        run.facts.unscored.extend(label.map(|label| {
            (
                name.clone(),
                format!("it is the label `{label}`, which has no mean"),
            )
        }));
        let reason = score
            .latest
            .reason
            .as_ref()
            .and_then(|reason| pieces.text(reason));
        run.text
            .reasons
            .extend(reason.map(|reason| (name.clone(), reason.to_owned())));
    }
    Some(run)
}
