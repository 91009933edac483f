//! The diagnosis and the proof of one incident, in memory.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tellwhy_diagnose::{Looks, Sample, Side};
use tellwhy_model::{Clock, ProjectHasher, Records, Time, TraceId};
use tellwhy_prove::{Brief, Goal, Lab, Measured, Plan, Proof, Subject, Trial, Unprovable};
use tellwhy_providers::Endpoint;
use tellwhy_replay::{Answered, Recorded, Step, Unreplayable};
use tellwhy_settle::Rules;
use tellwhy_templates::{Cut, Learner};

use crate::{Harm, Incident, grade_in};

pub struct Run {
    /// Its `calls` are those to the model.
    pub proof: Proof,
    pub expected_calls: u64,
}

struct MemoryLab<'a> {
    incident: &'a Incident,
    subjects: HashMap<TraceId, Result<Arc<Subject>, Unreplayable>>,
    calls: AtomicU64,
    max_calls: u64,
}

impl Incident {
    /// With so many traces a release.
    pub fn prove(&self, traces: usize, max_calls: u64) -> Result<Run, Unprovable> {
        let rules = Rules {
            hasher: ProjectHasher::new(b"bench"),
            metadata_keys: Default::default(),
            mapped: Vec::new(),
            signals: tellwhy_quality::Signals::new(Default::default())
                .expect("the default settings are valid"),
        };
        let cohorts = self
            .traffic(traces, ["faithfulness@1", "stand-in"])
            .map(|traces| {
                let each = traces.into_iter().map(|spans| {
                    Answered::settle(
                        spans[0].trace_id,
                        Records {
                            spans,
                            logs: Vec::new(),
                        },
                        &rules,
                        Clock {
                            arrived: Time::now(),
                        },
                    )
                });
                each.collect::<Vec<_>>()
            });
        let all = || {
            let sides = [Side::Baseline, Side::Candidate].into_iter().zip(&cohorts);
            sides.flat_map(|(side, traces)| traces.iter().map(move |settled| (side, settled)))
        };
        let mut learner = Learner::default();
        all().for_each(|(side, settled)| learner.add(settled.prompts(), &format!("{side:?}")));
        let templates = learner.finish();
        let mut sample = Sample::default();
        sample.is_recut = true;
        all().for_each(|(side, settled)| {
            sample.add_trace(
                side,
                &templates
                    .recut(settled.prompts(), &rules.hasher, Cut::Sections)
                    .0,
            )
        });
        let diagnosis = tellwhy_diagnose::diagnose(sample, &Default::default(), Looks::Once);

        let goal = Goal::of(&diagnosis, None, |_, _| true)?;
        let subjects = all().map(|(_, settled)| {
            let recorded = Recorded::of(settled.prompts(), Step::Answering, &templates);
            let subject = |recorded: Recorded| {
                Arc::new(Subject {
                    value: grade_in(&recorded.reply.text),
                    recorded,
                    tenant: None,
                })
            };
            (settled.trace.id, recorded.map(subject))
        });
        let lab = MemoryLab {
            incident: self,
            subjects: subjects.collect(),
            calls: AtomicU64::new(0),
            max_calls,
        };
        let ids = cohorts
            .each_ref()
            .map(|traces| traces.iter().map(|settled| settled.trace.id).collect());
        let Ok(plan) = futures::executor::block_on(Plan::make(
            Brief::new(goal, &diagnosis, ids, max_calls),
            rules.hasher.clone(),
            &lab,
        ));
        let plan = plan?;
        let Ok(proof) = futures::executor::block_on(plan.run(&lab));
        Ok(Run {
            proof: Proof {
                calls: lab.calls.into_inner().min(max_calls),
                ..proof
            },
            expected_calls: plan.expected_answers(),
        })
    }
}

impl MemoryLab<'_> {
    fn answer(&self, trial: &Trial) -> Option<String> {
        let Some(request) = &trial.request else {
            return Some(trial.subject.recorded.reply.text.clone());
        };
        let number = self.calls.fetch_add(1, Ordering::Relaxed);
        let endpoint = Endpoint {
            url: "http://stand-in".into(),
            ..Endpoint::default()
        };
        let mut rng = self.incident.rng(&format!("call {number}"));
        (number < self.max_calls).then(|| {
            self.incident.answer(
                &endpoint.write(request).body,
                self.incident.harm != Harm::Passing,
                &mut rng,
            )
        })
    }
}

impl Lab for MemoryLab<'_> {
    type Error = Infallible;

    async fn load(
        &self,
        ids: Vec<TraceId>,
    ) -> Result<Vec<Result<Arc<Subject>, Unreplayable>>, Infallible> {
        Ok(ids.iter().map(|id| self.subjects[id].clone()).collect())
    }

    async fn measure(&self, trials: Vec<Trial>) -> Result<Vec<Option<Measured>>, Infallible> {
        let measured = |answer: String| Measured {
            value: grade_in(&answer),
            ..Measured::default()
        };
        Ok(trials
            .iter()
            .map(|trial| self.answer(trial).map(measured))
            .collect())
    }

    async fn show(&self, _: Proof) -> Result<(), Infallible> {
        Ok(())
    }
}
