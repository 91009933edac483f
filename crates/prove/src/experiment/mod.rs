//! The experiment: which arms are compared, and in what order.

mod comparison;
mod estimate;
mod report;
mod trials;
mod verdicts;

use std::collections::BTreeMap;

use tellwhy_diagnose::CauseKind;

use self::comparison::{Comparison, Status};
use self::trials::{Arm, Trials, Wanted};
use crate::changes::Undone;
use crate::{Lab, Measure, Plan, Proof};

/// How many more traces each open comparison gets in a round.
const DRAWS_A_ROUND: usize = 6;
/// For a figure that decides nothing.
const DRAWS_FOR_A_FIGURE: usize = 24;

/// A place in [`Experiment::comparisons`].
type Id = usize;

/// How a suspect was last put to the test.
#[derive(Clone, Copy, PartialEq)]
enum Design {
    Alone,
    /// Put back, with all the others undone.
    Last,
    /// Undone on top of the causes that were found.
    AfterCauses,
    /// Undone together with all the others, on top of the causes.
    WithTheRest,
}

struct Evidence {
    comparison: Id,
    design: Design,
}

pub(crate) struct Experiment<'a> {
    plan: &'a Plan,
    trials: Trials<'a>,
    /// How much of the budget may be used by the end of this step.
    share: f64,
    /// Until the end, the comparisons with the baseline run beside the others, and hold none of them up.
    waits_for_baseline: bool,
    comparisons: Vec<Comparison>,
    /// By a change's place in the plan.
    evidence: BTreeMap<usize, Evidence>,
    /// The baseline again, against the control.
    gap: Option<Id>,
    /// The baseline's recorded answers, against its new ones.
    provider: Option<Id>,
    /// The baseline's stored scores, against new scores of the same answers.
    judge: Option<Id>,
    /// All undone, against the causes undone.
    rest: Option<Id>,
    /// The baseline's context, against the candidate's.
    context: Option<Id>,
    /// The baseline again, against all undone.
    inputs: Option<Id>,
    /// The causes undone together, against the control.
    together: Option<Id>,
    /// Of the template's edits, those that halving has led to.
    guilty_passages: Undone,
    fix: Option<Id>,
}

fn candidate(undone: &Undone) -> Arm {
    Arm::Candidate(undone.clone())
}

impl<'a> Experiment<'a> {
    pub(crate) fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            trials: Trials::new(plan),
            share: 0.6,
            waits_for_baseline: false,
            comparisons: Vec::new(),
            evidence: BTreeMap::new(),
            gap: None,
            provider: None,
            judge: None,
            rest: None,
            context: None,
            inputs: None,
            together: None,
            guilty_passages: Undone::new(),
            fix: None,
        }
    }

    pub(crate) async fn run<L: Lab>(mut self, lab: &L) -> Result<Proof, L::Error> {
        self.undo_each(lab).await?;
        self.follow_up(lab).await?;

        // What was put off for the later steps gets the budget that they left.
        let known = self.causes_undone();
        let of_suspects = self.evidence.values().map(|evidence| evidence.comparison);
        for id in of_suspects.chain([self.context, self.inputs].into_iter().flatten()) {
            if self.comparisons[id].status == Status::Unfinished {
                self.comparisons[id].status = Status::Open;
            }
        }
        self.waits_for_baseline = true;
        self.decide(&[], lab).await?;
        if self.causes_undone() != known {
            self.follow_up(lab).await?;
        }
        self.share = f64::INFINITY;
        self.try_the_fix(lab).await?;
        self.check_the_judge(lab).await?;
        Ok(self.proof(true))
    }

    async fn follow_up<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        if !self.has_nothing_to_explain() {
            self.explain_the_rest(lab).await?;
            self.share = self.share.max(0.8);
            self.examine_inputs(lab).await?;
            self.share = 0.92;
            self.find_sentences(lab).await?;
        }
        Ok(())
    }

    /// Each suspect against the control, and beside that the baseline again.
    async fn undo_each<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        let control = Undone::new();
        let regression = self.plan.regression;
        self.gap = Some(self.add(Comparison::new(
            Arm::BaselineAgain,
            candidate(&control),
            regression,
        )));
        // A recorded latency includes the application's own network.
        if self.plan.goal.measure != Measure::Latency {
            self.provider = Some(self.add(Comparison::new(
                Arm::BaselineRescored,
                Arm::BaselineAgain,
                regression,
            )));
        }
        let mut pausable = Vec::new();
        for (place, change) in self
            .plan
            .changes
            .list
            .iter()
            .enumerate()
            .filter(|(_, change)| !change.edits.is_empty())
        {
            let comparison = self.add(Comparison::new(
                candidate(&change.edits),
                candidate(&control),
                regression,
            ));
            self.evidence.insert(
                place,
                Evidence {
                    comparison,
                    design: Design::Alone,
                },
            );
            pausable.extend((!change.is_omission).then_some(comparison));
        }
        self.decide(&pausable, lab).await
    }

    /// While undoing everything gains more than undoing the causes, the other suspects are tried again, against that
    /// remainder. Putting each back last finds changes that are each enough for the harm.
    async fn explain_the_rest<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        loop {
            let [causes, all] = [self.causes_undone(), self.all_undone()];
            let edits = |place: &usize| &self.plan.changes.list[*place].edits;
            let others =
                self.evidence.keys().copied().filter(|place| {
                    edits(place).is_subset(&all) && !edits(place).is_subset(&causes)
                });
            let others: Vec<_> = others.collect();
            if others.is_empty() {
                self.rest = None;
                return Ok(());
            }
            let rest = self.add(Comparison::new(
                candidate(&all),
                candidate(&causes),
                self.plan.regression,
            ));
            self.rest = Some(rest);
            self.decide(&[], lab).await?;
            let Some(remainder) = self.effect_if_shown(rest) else {
                return self.close_paused(&others, rest, lab).await;
            };
            for design in [Design::Last, Design::AfterCauses] {
                for place in &others {
                    let own = &self.plan.changes.list[*place].edits;
                    let [better, worse] = match design {
                        Design::Last => [all.clone(), &all - own],
                        _ => [&causes | own, causes.clone()],
                    };
                    let target = remainder.min(self.plan.regression);
                    let comparison = self.add(Comparison::new(
                        candidate(&better),
                        candidate(&worse),
                        target,
                    ));
                    self.evidence
                        .insert(*place, Evidence { comparison, design });
                }
                self.decide(&[], lab).await?;
                if self.causes_undone() != causes {
                    break;
                }
            }
            if self.causes_undone() == causes {
                return Ok(());
            }
        }
    }

    /// Those that were paused are cleared with the rest, or else go on by themselves.
    async fn close_paused<L: Lab>(
        &mut self,
        places: &[usize],
        rest: Id,
        lab: &L,
    ) -> Result<(), L::Error> {
        let is_nothing_left = self.comparisons[rest].status == Status::RuledOut;
        for (_, evidence) in self
            .evidence
            .iter_mut()
            .filter(|(place, _)| places.contains(place))
        {
            let own = &mut self.comparisons[evidence.comparison];
            match own.status {
                Status::Paused if is_nothing_left && own.is_below_half() => {
                    own.status = Status::RuledOut
                }
                Status::Paused if is_nothing_left => {
                    *evidence = Evidence {
                        comparison: rest,
                        design: Design::WithTheRest,
                    }
                }
                Status::Paused => own.status = Status::Open,
                _ => {}
            }
        }
        self.decide(&[], lab).await
    }

    /// What no edit undoes lies in the context, in the tools' results or in the questions.
    async fn examine_inputs<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        let all = self.all_undone();
        let regression = self.plan.regression;
        let swapped = self
            .plan
            .changes
            .context
            .map(|edit| &all | &Undone::from([edit]));
        let has_context_suspect = self.context_suspects().next().is_some();
        if let Some(swapped) = swapped.as_ref().filter(|_| has_context_suspect) {
            self.context = Some(self.add(Comparison::new(
                candidate(swapped),
                candidate(&all),
                regression,
            )));
            self.decide(&[], lab).await?;
        }
        let is_context = self
            .context
            .and_then(|context| self.effect_if_shown(context))
            .is_some();
        let undone = swapped.as_ref().filter(|_| is_context).unwrap_or(&all);
        let inputs = self.add(Comparison::new(
            Arm::BaselineAgain,
            candidate(undone),
            regression,
        ));
        self.inputs = Some(inputs);
        self.decide(&[], lab).await?;

        if let Some(swapped) =
            swapped.filter(|_| self.context.is_none() && self.effect_if_shown(inputs).is_some())
        {
            self.context = Some(self.add(Comparison::new(
                candidate(&swapped),
                candidate(&all),
                regression,
            )));
            self.decide(&[], lab).await?;
        }
        Ok(())
    }

    /// Halves a guilty template's passages, and goes on with each half that has a good part of the effect.
    async fn find_sentences<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        let is_template = |place: usize| self.plan.changes.list[place].kind == CauseKind::Template;
        let Some((place, evidence)) = self.evidence.iter().find(|(place, _)| is_template(**place))
        else {
            return Ok(());
        };
        let whole = &self.comparisons[evidence.comparison];
        let (Some(effect), Arm::Candidate(around)) = (
            self.effect_if_shown(evidence.comparison),
            whole.arms[1].clone(),
        ) else {
            return Ok(());
        };
        self.guilty_passages
            .clone_from(&self.plan.changes.list[*place].edits);
        let mut open = vec![(
            self.guilty_passages.clone(),
            effect.min(self.plan.regression),
        )];
        while let Some((passages, target)) = open.pop() {
            if passages.len() < 2 {
                continue;
            }
            let first: Undone = passages.iter().copied().take(passages.len() / 2).collect();
            let halves = [&passages - &first, first];
            let ids = halves.each_ref().map(|half| {
                self.add(Comparison::new(
                    candidate(&(&around | half)),
                    candidate(&around),
                    target,
                ))
            });
            self.decide(&ids, lab).await?;
            // If neither half helps by itself, each has a sentence that is enough for the harm, and all stay guilty.
            if ids.iter().all(|id| self.effect_if_shown(*id).is_none()) {
                continue;
            }
            for (half, id) in halves.into_iter().zip(ids) {
                match (self.effect_if_shown(id), &self.comparisons[id].status) {
                    (Some(effect), _) => open.push((half, effect.min(target))),
                    (_, Status::Paused | Status::RuledOut) => {
                        self.guilty_passages = &self.guilty_passages - &half
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    async fn try_the_fix<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        let control = Undone::new();
        let mut fix = self.causes_undone();
        let figure = |better, worse, draws| Comparison {
            fixed_draws: Some(draws),
            ..Comparison::new(better, worse, self.plan.regression)
        };
        let together = (self.shown().count() > 1)
            .then(|| figure(candidate(&fix), candidate(&control), DRAWS_FOR_A_FIGURE));

        let passages = self
            .plan
            .changes
            .list
            .iter()
            .flat_map(|change| &change.passages);
        for (edit, _) in passages.filter(|(edit, _)| !self.guilty_passages.contains(edit)) {
            fix.remove(edit);
        }
        fix.extend(
            self.context
                .and_then(|context| self.effect_if_shown(context))
                .and(self.plan.changes.context),
        );
        let fresh = (!fix.is_empty()).then(|| {
            figure(
                Arm::Fresh(fix),
                Arm::Fresh(control),
                self.plan.pools[2].len(),
            )
        });
        self.together = together.map(|comparison| self.add(comparison));
        self.fix = fresh.map(|comparison| self.add(comparison));
        self.decide(&[], lab).await
    }

    /// A judge that has drifted lowers the candidate's scores, and no call shows it.
    async fn check_the_judge<L: Lab>(&mut self, lab: &L) -> Result<(), L::Error> {
        if matches!(self.plan.goal.measure, Measure::Rubric { .. }) && self.is_not_reproduced() {
            self.judge = Some(self.add(Comparison::new(
                Arm::BaselineAsScored,
                Arm::BaselineRescored,
                self.plan.regression,
            )));
            self.decide(&[], lab).await?;
        }
        Ok(())
    }

    fn add(&mut self, comparison: Comparison) -> Id {
        self.comparisons.push(comparison);
        self.comparisons.len() - 1
    }

    /// How many comparisons may each name a cause: the suspects, the provider and the inputs.
    fn tests(&self) -> usize {
        self.plan
            .changes
            .list
            .iter()
            .filter(|change| !change.edits.is_empty())
            .count()
            + 2
    }

    /// Runs rounds until no comparison is open. The `pausable` ones may wait once one of them, or the provider, is
    /// shown to be a cause.
    async fn decide<L: Lab>(&mut self, pausable: &[Id], lab: &L) -> Result<(), L::Error> {
        let is_first_stage = self.rest.is_none() && self.inputs.is_none();
        loop {
            let tests = self.tests();
            let has_used_share = self.has_used_its_share();
            for (id, comparison) in self
                .comparisons
                .iter_mut()
                .enumerate()
                .filter(|(_, comparison)| comparison.status == Status::Open)
            {
                // Those with the baseline get what the last steps leave.
                let is_of_baseline =
                    [self.gap, self.provider].contains(&Some(id)) && !self.waits_for_baseline;
                comparison.update(
                    &self.trials,
                    self.plan,
                    tests,
                    self.trials.is_over_budget || (has_used_share && !is_of_baseline),
                );
            }
            let rivals = pausable
                .iter()
                .copied()
                .chain(self.provider.filter(|_| is_first_stage));
            let largest = rivals
                .filter_map(|id| self.effect_if_shown(id))
                .fold(f64::NEG_INFINITY, f64::max);
            let is_pointless = self.judge.is_none() && self.has_nothing_to_explain();
            for (id, comparison) in self
                .comparisons
                .iter_mut()
                .enumerate()
                .filter(|(_, comparison)| comparison.status == Status::Open)
            {
                if is_pointless {
                    comparison.status = Status::Unfinished;
                } else if pausable.contains(&id)
                    && comparison.may_pause_beside(largest, &self.trials)
                {
                    comparison.status = Status::Paused;
                }
            }
            lab.show(self.proof(false)).await?;

            let open = self
                .comparisons
                .iter()
                .filter(|comparison| comparison.status == Status::Open);
            let wanted: Vec<_> = open
                .map(|comparison| {
                    // Looks grow further apart, since late ones change little.
                    let more = DRAWS_A_ROUND.max(comparison.draws / 10);
                    Wanted {
                        arms: comparison.arms.each_ref(),
                        draws: comparison.draws
                            ..(comparison.draws + more).min(comparison.last_draw(&self.trials)),
                        needs_levels: comparison.needs_levels(),
                    }
                })
                .collect();
            let of_baseline = [self.gap, self.provider]
                .into_iter()
                .filter(|id| self.has(*id, &Status::Open))
                .count();
            if wanted.len()
                == if self.waits_for_baseline {
                    0
                } else {
                    of_baseline
                }
            {
                return Ok(());
            }
            self.trials.run(&wanted, lab).await?;
        }
    }

    /// A close call on one suspect must not use up what the later steps need.
    fn has_used_its_share(&self) -> bool {
        let has_inputs_to_examine = self.context.is_none()
            && self.inputs.is_none()
            && self
                .plan
                .changes
                .list
                .iter()
                .any(|change| change.acts_on_inputs);
        let has_later_steps = has_inputs_to_examine || self.shown().next().is_some();
        has_later_steps && self.trials.sent as f64 > self.share * self.plan.max_answers as f64
    }

    fn has(&self, comparison: Option<Id>, status: &Status) -> bool {
        comparison.is_some_and(|id| self.comparisons[id].status == *status)
    }

    fn effect_if_shown(&self, id: Id) -> Option<f64> {
        let comparison = &self.comparisons[id];
        comparison
            .estimate
            .filter(|_| comparison.status == Status::Shown)
            .map(|estimate| estimate.mean)
    }

    /// The places of the changes that an edit has shown to be causes.
    fn shown(&self) -> impl Iterator<Item = usize> {
        let each = self
            .evidence
            .iter()
            .filter(|(_, evidence)| self.effect_if_shown(evidence.comparison).is_some());
        each.map(|(place, _)| *place)
    }

    fn causes_undone(&self) -> Undone {
        self.shown()
            .flat_map(|place| self.plan.changes.list[place].edits.iter().copied())
            .collect()
    }

    /// As like the baseline as edits can make a call. A new document stays if the answers seem to need it, since it may
    /// stand for one that the baseline had.
    fn all_undone(&self) -> Undone {
        let mut all = self.causes_undone();
        for (place, evidence) in &self.evidence {
            let change = &self.plan.changes.list[*place];
            let own = &self.comparisons[evidence.comparison];
            let is_needed = change.is_omission
                && own
                    .estimate
                    .is_none_or(|estimate| estimate.mean < -self.plan.regression / 3.0);
            if !is_needed && !matches!(own.status, Status::Stuck(_)) {
                all.extend(&change.edits);
            }
        }
        all
    }

    /// The candidate's calls do as well as the baseline's, and those as well as they did.
    fn has_nothing_to_explain(&self) -> bool {
        let is_provider_cleared =
            self.provider.is_none() || self.has(self.provider, &Status::RuledOut);
        self.has(self.gap, &Status::RuledOut)
            && is_provider_cleared
            && self.shown().next().is_none()
    }
}
