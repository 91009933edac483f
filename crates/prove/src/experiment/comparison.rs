//! One question to two arms: is the first better than the second, by a good part of the regression?

use std::collections::BTreeMap;

use super::estimate::Estimate;
use super::trials::{Arm, Trials};
use crate::{Measured, Plan};

/// No verdict rests on fewer traces.
const LEAST_TRACES: usize = 12;
/// Of the effect that is looked for: one below the first share is ruled out, and one below the second is no cause.
const CLEARED_BELOW: f64 = 1.0 / 2.0;
const NEGLIGIBLE: f64 = 1.0 / 6.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Status {
    Open,
    /// It is surely smaller than a cause that has been found, and waits to see if anything is left to explain.
    Paused,
    Shown,
    RuledOut,
    /// The traces or the budget ran out.
    Unfinished,
    /// Too few of its answers have a score, for this reason.
    Stuck(String),
}

pub(super) struct Comparison {
    pub arms: [Arm; 2],
    /// The size of the effect that is looked for.
    pub target: f64,
    pub draws: usize,
    pub estimate: Option<Estimate>,
    pub status: Status,
    /// With this it makes no decision, and stops at so many draws.
    pub fixed_draws: Option<usize>,
}

impl Comparison {
    pub(super) fn new(better: Arm, worse: Arm, target: f64) -> Self {
        Self {
            arms: [better, worse],
            target,
            draws: 0,
            estimate: None,
            status: Status::Open,
            fixed_draws: None,
        }
    }

    pub(super) fn needs_levels(&self) -> bool {
        self.fixed_draws.is_some()
    }

    pub(super) fn last_draw(&self, trials: &Trials) -> usize {
        let most = self.arms.each_ref().map(|arm| trials.max_draws(arm));
        self.fixed_draws
            .unwrap_or(usize::MAX)
            .min(most[0])
            .min(most[1])
    }

    /// Takes in every draw that is known by now. `tests` is how many comparisons may each name a cause. With
    /// `must_end`, it gets no more draws.
    pub(super) fn update(&mut self, trials: &Trials, plan: &Plan, tests: usize, must_end: bool) {
        while trials.is_known(self.arms.each_ref(), self.draws, self.needs_levels()) {
            self.draws += 1;
        }
        self.estimate = self.estimated(trials, plan);
        let decisive = self
            .estimate
            .filter(|estimate| estimate.traces >= LEAST_TRACES.min(trials.traces(&self.arms[1])));
        let decisive = decisive.filter(|_| self.fixed_draws.is_none());
        let is_over = must_end || self.draws >= self.last_draw(trials);
        let is_small = |estimate: Estimate| estimate.mean < NEGLIGIBLE * self.target;
        self.status = match (decisive, self.obstacle(trials)) {
            (_, Some(obstacle)) => Status::Stuck(obstacle),
            (Some(estimate), _) if estimate.mean > estimate.reach(tests) && !is_small(estimate) => {
                Status::Shown
            }
            (Some(estimate), _) if self.is_below_half() && (is_small(estimate) || is_over) => self
                .imbalance(trials)
                .map_or(Status::RuledOut, Status::Stuck),
            _ if is_over => Status::Unfinished,
            _ => Status::Open,
        };
    }

    pub(super) fn is_below_half(&self) -> bool {
        self.estimate
            .is_some_and(|estimate| estimate.interval()[1] < CLEARED_BELOW * self.target)
    }

    /// Whether it looks harmless, and cannot be the partner of a cause with this effect.
    pub(super) fn may_pause_beside(&self, effect: f64, trials: &Trials) -> bool {
        self.imbalance(trials).is_none()
            && self.estimate.is_some_and(|estimate| {
                estimate.interval()[1] < effect.min(self.target)
                    && estimate.mean < 2.0 * NEGLIGIBLE * self.target
            })
    }

    fn estimated(&self, trials: &Trials, plan: &Plan) -> Option<Estimate> {
        let [better, worse] = &self.arms;
        let value = |arm, draw| Some(plan.goal.sign() * trials.result(arm, draw)?.value?);
        let spread = (2.0 * plan.deviations[1]).max(plan.regression);
        if !better.is_paired_with(worse) {
            let level = |arm| {
                Estimate::of(
                    &self.by_trace(trials, arm, |draw| value(arm, draw)),
                    spread / 2.0,
                )
            };
            return Some(level(better)?.less(level(worse)?));
        }
        let difference = |draw| match trials.id(better, draw)? == trials.id(worse, draw)? {
            true => Some(0.0),
            false => Some(value(better, draw)? - value(worse, draw)?),
        };
        Estimate::of(&self.by_trace(trials, better, difference), spread)
    }

    /// Repeats of one trace are not independent, so each trace gives one mean.
    fn by_trace(&self, trials: &Trials, arm: &Arm, of: impl Fn(usize) -> Option<f64>) -> Vec<f64> {
        let mut sums = BTreeMap::<usize, (f64, f64)>::new();
        for (draw, value) in (0..self.draws).filter_map(|draw| Some((draw, of(draw)?))) {
            let (sum, count) = sums.entry(draw % trials.traces(arm)).or_default();
            *sum += value;
            *count += 1.0;
        }
        sums.into_values().map(|(sum, count)| sum / count).collect()
    }

    /// Each arm's mean of something. Of paired arms, only the draws count that have it in both.
    pub(super) fn levels(
        &self,
        trials: &Trials,
        of: fn(&Measured) -> Option<f64>,
    ) -> Option<[f64; 2]> {
        let is_paired = self.arms[0].is_paired_with(&self.arms[1]);
        let [first, second] = [0, 1].map(|side| {
            let value = |side: usize, draw| of(trials.result(&self.arms[side], draw)?);
            let values = self.by_trace(trials, &self.arms[side], |draw| {
                value(side, draw).filter(|_| !is_paired || value(1 - side, draw).is_some())
            });
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        });
        Some([first?, second?])
    }

    fn results<'a>(&self, trials: &'a Trials, arm: &Arm) -> Vec<&'a Measured> {
        (0..self.draws)
            .filter_map(|draw| trials.result(arm, draw))
            .collect()
    }

    pub(super) fn diverged(&self, trials: &Trials) -> usize {
        self.results(trials, &self.arms[0])
            .iter()
            .filter(|result| result.has_diverged)
            .count()
    }

    fn obstacle(&self, trials: &Trials) -> Option<String> {
        self.arms.iter().find_map(|arm| {
            let results = self.results(trials, arm);
            let count = |holds: fn(&Measured) -> bool| results.iter().filter(|result| holds(result)).count();
            // What is left when most calls fail or diverge is no fair sample. A signal may well apply to few answers.
            let is_mostly = |holds| results.len() >= 8 && 4 * count(holds) > 3 * results.len();
            if is_mostly(|result| result.failure.is_some()) {
                let failure = results.iter().find_map(|result| result.failure.as_ref())?;
                Some(format!("The calls fail: {failure}."))
            } else if is_mostly(|result| result.has_diverged) {
                Some("The model then asks for tool calls that the traces have no result of, and no tool is executed.".into())
            } else {
                (results.len() >= 40 && count(|result| result.value.is_some()) == 0).then(|| "The answers get no score.".into())
            }
        })
    }

    /// Where one arm loses many more answers than the other, the effect may lie in just those. So it is not cleared.
    fn imbalance(&self, trials: &Trials) -> Option<String> {
        let has_more = |holds: fn(&Measured) -> bool| {
            let [own, other] = self.arms.each_ref().map(|arm| {
                self.results(trials, arm)
                    .into_iter()
                    .filter(|result| holds(result))
                    .count()
            });
            (own > 2 * other + 2 && 10 * own > self.draws).then_some(own)
        };
        let draws = self.draws;
        let diverged = has_more(|result| result.has_diverged)
            .map(|count| format!("With it undone, the model takes another path in {count} of {draws} replays, and no tool is executed."));
        diverged.or_else(|| {
            has_more(|result| result.failure.is_some())
                .map(|count| format!("With it undone, {count} of {draws} calls fail."))
        })
    }

    /// About how many more calls would decide it, if the estimate stays.
    pub(super) fn needed_calls(&self, tests: usize) -> Option<u64> {
        let estimate = self.estimate?;
        let to_show = estimate.reach(tests) / estimate.mean.max(f64::MIN_POSITIVE);
        let to_clear = estimate.reach(1)
            / (CLEARED_BELOW * self.target - estimate.mean).max(f64::MIN_POSITIVE);
        let more = self.draws as f64 * (to_show.min(to_clear).powi(2) - 1.0);
        Some((2.0 * more.max(8.0)) as u64)
    }
}
