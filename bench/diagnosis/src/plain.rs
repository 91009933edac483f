//! The same questions for plain applications, whose templates must be inferred and whose changes are often on all
//! traffic.

use fastrand::Rng;
use tellwhy_demo::{PlainApp, PlainChange, PlainRollout};
use tellwhy_diagnose::{Cause, CauseKind, Diagnosis, Looks, Sample, Side, Verdict, diagnose};
use tellwhy_model::{Clock, Records, Time};
use tellwhy_templates::{Cut, Learner, Prompts};

use crate::{Bench, percent};

const TRACES: i64 = 300;
const RUNS_OF_A_KIND: f64 = 40.0;
const QUIET_RUNS: f64 = 400.0;
const START: i64 = 1_780_000_000_000_000_000;
const DAY: i64 = 86_400_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    /// On 30 to 70% of the release, among harmless changes.
    Part,
    /// On all of it, among harmless changes that are too. The traces show which did the harm.
    AllWithEvidence,
    /// On all of it, and the harmless changes are on parts.
    AllAlone,
    /// On all of it, with harmless changes that no data can tell from it.
    Inseparable,
}

#[rustfmt::skip]
const PLANTED: [(PlainChange, Reach); 22] = {
    use {PlainChange::*, Reach::*};
    [
        (SystemEdit, Part), (UserEdit, Part), (Model, Part), (Temperature, Part), (MaxTokens, Part), (ToolEdit, Part),
        (EmptyResults, Part), (ToolErrors, Part), (Search, Part),
        (MaxTokens, AllWithEvidence), (EmptyResults, AllWithEvidence), (ToolErrors, AllWithEvidence), (Document, AllWithEvidence),
        (SystemEdit, AllAlone), (UserEdit, AllAlone), (ToolEdit, AllAlone), (Provider, AllAlone),
        (SystemEdit, Inseparable), (Model, Inseparable), (Temperature, Inseparable), (Search, Inseparable), (Provider, Inseparable),
    ]
};
const HARMLESS: [PlainChange; 6] = {
    use PlainChange::*;
    [
        SystemEdit,
        UserEdit,
        Model,
        Temperature,
        MaxTokens,
        OtherToolEdit,
    ]
};

/// Whether the cause is that change.
fn names(cause: &Cause, change: PlainChange) -> bool {
    let is = |kind, name: &str| {
        cause.kind == kind && cause.changes.iter().any(|changed| changed.name == name)
    };
    match change {
        PlainChange::SystemEdit => is(CauseKind::Template, "system"),
        PlainChange::UserEdit => is(CauseKind::Template, "instructions"),
        PlainChange::Model => cause.kind == CauseKind::Model,
        PlainChange::Temperature => is(CauseKind::Sampling, "temperature"),
        PlainChange::MaxTokens => is(CauseKind::Sampling, "max_tokens"),
        PlainChange::ToolEdit => is(CauseKind::ToolSchema, "find_order"),
        PlainChange::OtherToolEdit => is(CauseKind::ToolSchema, "book_repair"),
        PlainChange::EmptyResults | PlainChange::ToolErrors => {
            is(CauseKind::ToolResult, "find_order")
        }
        PlainChange::Document => cause.kind == CauseKind::Document,
        PlainChange::Search => cause.kind == CauseKind::Retriever,
        PlainChange::Provider => cause.kind == CauseKind::Provider,
    }
}

fn rollouts(planted: Option<(PlainChange, Reach)>, rng: &mut Rng) -> Vec<PlainRollout> {
    let mut harmless: Vec<_> = HARMLESS
        .into_iter()
        .filter(|change| planted.is_none_or(|(planted, _)| planted != *change))
        .collect();
    rng.shuffle(&mut harmless);
    harmless.truncate(rng.usize(2..=4));
    let reach = planted.map(|(_, reach)| reach);
    let each = harmless.into_iter().map(|change| {
        let is_on_all =
            reach == Some(Reach::Inseparable) || (reach != Some(Reach::AllAlone) && rng.bool());
        PlainRollout {
            change,
            share: if is_on_all {
                1.0
            } else {
                0.2 + 0.5 * rng.f64()
            },
            loss: 0.0,
        }
    });
    let mut rollouts: Vec<_> = each.collect();
    let share = if reach == Some(Reach::Part) {
        0.3 + 0.4 * rng.f64()
    } else {
        1.0
    };
    rollouts.extend(planted.map(|(change, _)| PlainRollout {
        change,
        share,
        loss: 0.2 + 0.15 * rng.f64(),
    }));
    rollouts
}

impl Bench {
    /// Each release has a day of its own. The templates are learnt from both, as the server learns them.
    fn diagnose_plain(&self, seed: u64, rollouts: &[PlainRollout]) -> Diagnosis {
        let mut app = PlainApp::new(seed);
        let mut traces = Vec::new();
        for (release, side, rollouts) in
            [(1, Side::Baseline, &[][..]), (2, Side::Candidate, rollouts)]
        {
            for number in 0..TRACES {
                let spans = app.request(
                    release,
                    rollouts,
                    Time(START + release as i64 * DAY + number * DAY / TRACES),
                );
                let mut settled = tellwhy_settle::settle(
                    spans[0].trace_id,
                    Records {
                        spans,
                        logs: Vec::new(),
                    },
                    &self.settling,
                    Clock {
                        arrived: Time::now(),
                    },
                );
                tellwhy_billing::bill(&mut [&mut settled.trace], &self.prices, &Default::default());
                let (records, pieces) = settled.skeleton.restore(
                    settled
                        .text
                        .map(|text| text.pieces.iter().map(str::to_owned).collect()),
                );
                traces.push((side, settled.trace, pieces, records));
            }
        }
        let prompts = || {
            traces.iter().map(|(side, trace, pieces, records)| {
                (
                    *side,
                    Prompts {
                        trace,
                        pieces,
                        records,
                    },
                )
            })
        };
        let mut learner = Learner::default();
        prompts().for_each(|(side, prompts)| learner.add(prompts, &format!("{side:?}")));
        let templates = learner.finish();
        let mut sample = Sample::default();
        sample.is_recut = true;
        prompts().for_each(|(side, prompts)| {
            sample.add_trace(
                side,
                &templates
                    .recut(prompts, &self.settling.hasher, Cut::Sections)
                    .0,
            )
        });
        diagnose(sample, &Default::default(), Looks::Once)
    }

    /// A change is ordered undone if any cause with a share names it, or goes with it.
    pub fn plain_incidents(&self) {
        println!(
            "\n| Planted | On | First cause right, or among the equals | A harmless change ordered undone |\n|---|---|--:|--:|"
        );
        let [mut separable, mut inseparable, mut ordered] = [[0; 2]; 3];
        for (block, (change, reach)) in PLANTED.into_iter().enumerate() {
            let seeds = self.seeds(100 + block, RUNS_OF_A_KIND);
            let [mut right, mut wrong] = [0; 2];
            for seed in seeds.clone() {
                let rollouts = rollouts(Some((change, reach)), &mut Rng::with_seed(!seed));
                let found = self.diagnose_plain(seed, &rollouts);
                let is_unrecorded = |cause: &Cause| {
                    change == PlainChange::Provider && cause.kind == CauseKind::Other
                };
                let is_right = found.verdict == Verdict::Regressed
                    && match reach {
                        Reach::Inseparable => found
                            .causes
                            .iter()
                            .any(|cause| names(cause, change) || is_unrecorded(cause)),
                        _ => found
                            .causes
                            .first()
                            .is_some_and(|cause| names(cause, change)),
                    };
                let is_harmless = |cause: &Cause| {
                    rollouts
                        .iter()
                        .any(|other| other.change != change && names(cause, other.change))
                };
                let is_wrong = found.causes.iter().any(|cause| {
                    cause.share.is_some()
                        && !names(cause, change)
                        && (is_harmless(cause) || cause.goes_with.is_some())
                });
                right += usize::from(is_right);
                wrong += usize::from(is_wrong);
                if !is_right || is_wrong {
                    let causes: Vec<_> = found
                        .causes
                        .iter()
                        .map(|cause| (&cause.summary, cause.share))
                        .collect();
                    eprintln!(
                        "missed {change:?} {reach:?} with seed {seed}: {:?} {causes:.2?}",
                        found.verdict
                    );
                }
            }
            let runs = seeds.count();
            let total = if reach == Reach::Inseparable {
                &mut inseparable
            } else {
                &mut separable
            };
            *total = [total[0] + right, total[1] + runs];
            ordered = [ordered[0] + wrong, ordered[1] + runs];
            println!(
                "| {change:?} | {reach:?} | {} | {} |",
                percent(right, runs),
                percent(wrong, runs)
            );
        }
        for (what, [hits, runs]) in [
            ("Separable, first cause right", separable),
            ("Inseparable, among the equals", inseparable),
            ("A harmless change ordered undone", ordered),
        ] {
            println!("{what}: {hits} of {runs}, {}", percent(hits, runs));
        }
    }

    pub fn plain_quiet(&self) {
        let seeds = self.seeds(150, QUIET_RUNS);
        let verdicts: Vec<_> = seeds
            .map(|seed| {
                self.diagnose_plain(seed, &rollouts(None, &mut Rng::with_seed(!seed)))
                    .verdict
            })
            .collect();
        println!(
            "\n| Verdict, in {} plain runs with no harm | Share |\n|---|--:|",
            verdicts.len()
        );
        for verdict in [
            Verdict::Regressed,
            Verdict::Improved,
            Verdict::InsufficientData,
            Verdict::Unchanged,
        ] {
            println!(
                "| {verdict:?} | {} |",
                percent(
                    verdicts.iter().filter(|other| **other == verdict).count(),
                    verdicts.len()
                )
            );
        }
    }
}
