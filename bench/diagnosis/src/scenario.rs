//! One seeded comparison: a planted cause or none, among harmless changes, settled as the server
//! settles it.

use fastrand::Rng;
use tellwhy_billing::Prices;
use tellwhy_demo::{Change, Harm, Release, Rollout, Traffic};
use tellwhy_diagnose::{CauseKind, Sample, Side, Verdict};
use tellwhy_model::{Records, Time};
use tellwhy_settle::Rules;

/// Each change that is planted, and what must be said of it.
pub const PLANTED: [(Change, CauseKind, Verdict); 15] = [
    (Change::Retriever, CauseKind::Retriever, Verdict::Regressed),
    (Change::Document, CauseKind::Document, Verdict::Regressed),
    (
        Change::Truncation,
        CauseKind::Truncation,
        Verdict::Regressed,
    ),
    (Change::Template, CauseKind::Template, Verdict::Regressed),
    (Change::SilentEdit, CauseKind::Template, Verdict::Regressed),
    (Change::Model, CauseKind::Model, Verdict::Regressed),
    (Change::Temperature, CauseKind::Sampling, Verdict::Regressed),
    (Change::Flag, CauseKind::Flag, Verdict::Regressed),
    (
        Change::ToolSchema,
        CauseKind::ToolSchema,
        Verdict::Regressed,
    ),
    (Change::ToolLoop, CauseKind::ToolLoop, Verdict::Regressed),
    (Change::Retries, CauseKind::Retries, Verdict::Regressed),
    (Change::Cache, CauseKind::Cache, Verdict::Regressed),
    (
        Change::TrafficMix,
        CauseKind::TrafficMix,
        Verdict::Unchanged,
    ),
    (Change::Judge, CauseKind::Judge, Verdict::NotComparable),
    (Change::SearchService, CauseKind::Other, Verdict::Regressed),
];

const HARMLESS: [Change; 10] = [
    Change::Retriever,
    Change::Document,
    Change::Template,
    Change::SilentEdit,
    Change::Model,
    Change::Temperature,
    Change::Flag,
    Change::OtherFlag,
    Change::ToolSchema,
    Change::SearchService,
];
const START: i64 = 1_780_000_000_000_000_000;

pub struct Scenario {
    traffic: Traffic,
    candidate: Release,
}

fn within(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

impl Scenario {
    pub fn new(seed: u64, planted: Option<Change>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut traffic = Traffic::new(rng.u64(..));
        traffic.session_length = [1.0, 2.0, 5.0][rng.usize(..3)];
        traffic.noise = within(&mut rng, 0.08, 0.16);
        traffic.is_harm_visible = rng.bool();

        let mut harmless: Vec<_> = HARMLESS
            .into_iter()
            .filter(|change| Some(*change) != planted)
            .collect();
        rng.shuffle(&mut harmless);
        harmless.truncate(rng.usize(2..=5));
        let mut rollouts: Vec<_> = harmless
            .into_iter()
            .map(|change| {
                Rollout::harmless(
                    change,
                    if rng.bool() {
                        1.0
                    } else {
                        within(&mut rng, 0.2, 0.8)
                    },
                )
            })
            .collect();
        rollouts.extend(planted.map(|change| plant(change, &mut rng)));
        Self {
            traffic,
            candidate: Release {
                name: "v13",
                rollouts,
            },
        }
    }

    /// Adds this many traces to each side.
    pub fn grow(&mut self, sample: &mut Sample, traces: usize, rules: &Rules, prices: &Prices) {
        for (side, release) in [
            (Side::Baseline, &Release::plain("v12")),
            (Side::Candidate, &self.candidate),
        ] {
            for _ in 0..traces {
                let spans = self.traffic.request(release, Time(START));
                let mut trace = tellwhy_settle::settle(
                    spans[0].trace_id,
                    Records {
                        spans,
                        logs: Vec::new(),
                    },
                    rules,
                    tellwhy_model::Clock {
                        arrived: tellwhy_model::Time::now(),
                    },
                )
                .trace;
                tellwhy_billing::bill(&mut [&mut trace], prices, &Default::default());
                sample.add_trace(side, &trace);
            }
        }
    }
}

/// A cause is on part of the release, since on all of it nothing could tell it from the harmless
/// changes that are too.
fn plant(change: Change, rng: &mut Rng) -> Rollout {
    let share = within(rng, 0.3, 0.7);
    let loss = within(rng, 0.2, 0.35);
    match change {
        Change::ToolLoop | Change::Retries => Rollout::harmless(change, share),
        Change::Cache => Rollout::harmless(change, within(rng, 0.4, 1.0)),
        Change::TrafficMix => Rollout::harmless(change, share),
        Change::Judge => Rollout::harmful(change, 1.0, loss / 2.0),
        // It is in about a third of the prompts.
        Change::Document => Rollout::harmful(change, 1.0, loss),
        _ if rng.f64() < 0.25 => {
            let only = rng.choice(["lakeside-gear", "summit-supply", "returns", "products"]);
            Rollout {
                change,
                share: share.max(0.5),
                harm: Some(Harm {
                    loss: loss + 0.1,
                    only,
                }),
            }
        }
        _ => Rollout::harmful(change, share, loss),
    }
}
