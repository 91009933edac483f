//! The arms' results, trace by trace. Each distinct request is sent once, whichever arms share it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tellwhy_model::{TraceId, sha256};

use crate::changes::Undone;
use crate::{Lab, Measured, Plan, Subject, Trial};

/// When a pool's traces are used up, they are sent again, up to this many times in all.
const MAX_PASSES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Arm {
    /// The baseline's scores, as they are stored.
    BaselineAsScored,
    /// The baseline's recorded answers, scored now.
    BaselineRescored,
    BaselineAgain,
    /// The candidate's calls with some edits undone. With none, it is the control.
    Candidate(Undone),
    /// Likewise, on the traces that were kept back.
    Fresh(Undone),
}

/// The results of all arms. A draw is a place in an arm's pool of traces, and past its end a repeat.
pub(super) struct Trials<'a> {
    plan: &'a Plan,
    /// For each arm and draw, its trial's id. `None` where the trace cannot be in the arm.
    ids: BTreeMap<Arm, Vec<Option<String>>>,
    results: HashMap<String, Measured>,
    /// How many requests have been sent.
    pub sent: u64,
    pub is_over_budget: bool,
}

/// Two arms, up to a draw.
pub(super) struct Wanted<'a> {
    pub arms: [&'a Arm; 2],
    pub draws: std::ops::Range<usize>,
    /// Whether both answers are needed even where the requests are the same.
    pub needs_levels: bool,
}

impl Arm {
    fn pool(&self) -> usize {
        match self {
            Self::Candidate(_) => 1,
            Self::Fresh(_) => 2,
            _ => 0,
        }
    }

    pub(super) fn is_paired_with(&self, other: &Self) -> bool {
        self.pool() == other.pool()
    }

    fn undone(&self) -> Option<&Undone> {
        match self {
            Self::Candidate(undone) | Self::Fresh(undone) => Some(undone),
            _ => None,
        }
    }
}

impl<'a> Trials<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            ids: BTreeMap::new(),
            results: HashMap::new(),
            sent: 0,
            is_over_budget: false,
        }
    }

    pub(super) fn traces(&self, arm: &Arm) -> usize {
        self.plan.pools[arm.pool()].len()
    }

    pub(super) fn max_draws(&self, arm: &Arm) -> usize {
        MAX_PASSES * self.traces(arm)
    }

    pub(super) fn trace_id(&self, arm: &Arm, draw: usize) -> TraceId {
        self.plan.pools[arm.pool()][draw % self.traces(arm)]
    }

    pub(super) fn id(&self, arm: &Arm, draw: usize) -> Option<&String> {
        self.ids.get(arm)?.get(draw)?.as_ref()
    }

    pub(super) fn result(&self, arm: &Arm, draw: usize) -> Option<&Measured> {
        self.results.get(self.id(arm, draw)?)
    }

    /// Whether the draw needs nothing more of the lab.
    pub(super) fn is_known(&self, arms: [&Arm; 2], draw: usize, needs_levels: bool) -> bool {
        let is_drawn = |arm: &&Arm| self.ids.get(*arm).is_some_and(|ids| draw < ids.len());
        arms.iter().all(is_drawn) && self.lacking(arms, draw, needs_levels).next().is_none()
    }

    fn lacking(
        &self,
        arms: [&Arm; 2],
        draw: usize,
        needs_levels: bool,
    ) -> impl Iterator<Item = &String> {
        let ids = arms.map(|arm| self.id(arm, draw));
        let is_moot = arms[0].is_paired_with(arms[1])
            && (ids.contains(&None) || (ids[0] == ids[1] && !needs_levels));
        ids.into_iter()
            .flatten()
            .filter(move |id| !is_moot && !self.results.contains_key(*id))
    }

    /// One round. Its trials go to the lab a trace at a time, so that all arms meet the same conditions.
    pub(super) async fn run<L: Lab>(
        &mut self,
        wanted: &[Wanted<'_>],
        lab: &L,
    ) -> Result<(), L::Error> {
        let cells: BTreeSet<(usize, &Arm)> = wanted
            .iter()
            .flat_map(|wanted| {
                wanted
                    .draws
                    .clone()
                    .flat_map(|draw| wanted.arms.map(|arm| (draw, arm)))
            })
            .collect();
        let traces = cells.iter().map(|(draw, arm)| self.trace_id(arm, *draw));
        let mut subjects = load(traces.collect(), lab).await?;
        let swapped = cells.iter().filter(|(_, arm)| self.swaps_context(arm));
        let donors = swapped.filter_map(|(draw, arm)| {
            self.plan
                .changes
                .donor_of(subjects.get(&self.trace_id(arm, *draw))?)
        });
        subjects.extend(load(donors.collect(), lab).await?);

        let mut trials = Vec::new();
        for (draw, arm) in cells {
            let trial = self.trial(arm, draw, &subjects);
            let id = trial.as_ref().map(|trial| trial.id.clone());
            // A result that was got before its trace was erased still counts.
            if self.result(arm, draw).is_none() {
                let ids = self.ids.entry(arm.clone()).or_default();
                ids.resize(ids.len().max(draw + 1), None);
                ids[draw] = id;
            }
            match trial {
                Some(trial) if *arm == Arm::BaselineAsScored => {
                    self.results.insert(
                        trial.id,
                        Measured {
                            value: trial.subject.value,
                            ..Measured::default()
                        },
                    );
                }
                trial => trials.extend(trial),
            }
        }
        let mut lacking = BTreeSet::new();
        for wanted in wanted {
            lacking.extend(wanted.draws.clone().flat_map(|draw| {
                self.lacking(wanted.arms, draw, wanted.needs_levels)
                    .cloned()
            }));
        }
        trials.retain(|trial| lacking.remove(&trial.id));
        self.sent += trials
            .iter()
            .filter(|trial| trial.request.is_some())
            .count() as u64;
        let ids: Vec<_> = trials.iter().map(|trial| trial.id.clone()).collect();
        for (id, measured) in ids.into_iter().zip(lab.measure(trials).await?) {
            self.is_over_budget |= measured.is_none();
            self.results.extend(measured.map(|measured| (id, measured)));
        }
        Ok(())
    }

    fn swaps_context(&self, arm: &Arm) -> bool {
        arm.undone()
            .zip(self.plan.changes.context)
            .is_some_and(|(undone, edit)| undone.contains(&edit))
    }

    fn trial(
        &self,
        arm: &Arm,
        draw: usize,
        subjects: &HashMap<TraceId, Arc<Subject>>,
    ) -> Option<Trial> {
        let subject = subjects.get(&self.trace_id(arm, draw))?;
        let changes = &self.plan.changes;
        let repeat = draw / self.traces(arm);
        let donor = self
            .swaps_context(arm)
            .then(|| changes.donor_of(subject))
            .flatten();
        let (request, borrowed) = match arm.undone() {
            Some(undone) => {
                let donor = donor.and_then(|donor| subjects.get(&donor));
                let (request, borrowed) = changes.undo(subject, undone, donor.map(Arc::as_ref))?;
                (Some(request), borrowed)
            }
            None => (
                (*arm == Arm::BaselineAgain).then(|| subject.recorded.request.clone()),
                Vec::new(),
            ),
        };
        // A recorded answer is scored once, however often its trace is drawn.
        let repeat = request.as_ref().map(|_| repeat);
        let content = serde_json::to_vec(&(
            subject.recorded.trace_id,
            repeat,
            &request,
            *arm == Arm::BaselineAsScored,
        ))
        .ok()?;
        let id = self.plan.hasher.of_digest(&sha256(&content)).to_string();
        Some(Trial {
            id,
            subject: subject.clone(),
            request,
            borrowed,
            donor,
        })
    }
}

async fn load<L: Lab>(
    ids: BTreeSet<TraceId>,
    lab: &L,
) -> Result<HashMap<TraceId, Arc<Subject>>, L::Error> {
    let loaded = lab
        .load(ids.into_iter().collect())
        .await?
        .into_iter()
        .flatten();
    Ok(loaded
        .map(|subject| (subject.recorded.trace_id, subject))
        .collect())
}
