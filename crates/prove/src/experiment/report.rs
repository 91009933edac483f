//! The proof as it stands.

use super::comparison::{Comparison, Status};
use super::{Design, Experiment};
use crate::{
    Fix, Outcome, Proof, ProvedCause, ProvedMetric, ReplayedPair, ScoredAnswer, SuspectVerdict,
};

const PAIRS: usize = 3;
/// A smaller change in cost or latency is called none.
const SAME: f64 = 0.03;
/// A smaller change in latency is the network's.
const JITTER_MS: f64 = 20.0;

impl Experiment<'_> {
    /// Its calls, its cost and its cohorts are for the lab to add.
    pub(crate) fn proof(&self, is_over: bool) -> Proof {
        let judged = self.suspects();
        let guilty = judged
            .iter()
            .filter(|(suspect, _)| suspect.verdict == SuspectVerdict::Cause);
        let causes: Vec<_> = guilty
            .map(|(suspect, by_elimination)| ProvedCause {
                kind: suspect.kind,
                summary: suspect.summary.clone(),
                by_elimination: *by_elimination,
            })
            .collect();
        let is_decidable = |(suspect, _): &(crate::Suspect, _)| {
            suspect.verdict != SuspectVerdict::NotReplayable && suspect.effect.is_some()
        };
        let outcome = match causes.is_empty() {
            false => Outcome::Proved,
            true if self.is_not_reproduced() => Outcome::NotReproduced,
            true if self.obstacle().is_some() && !judged.iter().any(is_decidable) => {
                Outcome::NotReplayable
            }
            true => Outcome::Undecided,
        };
        let goal = &self.plan.goal;
        let movement = &goal.movement;
        let over_budget = self
            .trials
            .is_over_budget
            .then(|| "The budget ran out before the proof was whole. With higher limits, it would go further.".to_owned());
        let notes = [self.reproduction(), self.interaction(), over_budget];
        Proof {
            outcome: is_over.then_some(outcome),
            summary: goal
                .sentences()
                .into_iter()
                .chain(notes.into_iter().flatten())
                .collect(),
            metric: movement.baseline.value.zip(movement.candidate.value).map(
                |(baseline, candidate)| ProvedMetric {
                    name: movement.name.clone(),
                    unit: movement.unit,
                    lower_is_better: movement.lower_is_better,
                    baseline,
                    candidate,
                    regression: movement.unit.amount(self.plan.regression),
                    stands_in_for: goal
                        .stands_in_for
                        .as_ref()
                        .map(|outside| outside.name.clone()),
                },
            ),
            suspects: judged.into_iter().map(|(suspect, _)| suspect).collect(),
            causes,
            fix: self.fix.and_then(|fix| self.fix(&self.comparisons[fix])),
            pairs: if is_over { self.pairs() } else { Vec::new() },
            left_out: self.plan.left_out.clone(),
            ..Proof::default()
        }
    }

    fn obstacle(&self) -> Option<&String> {
        match &self.comparisons[self.gap?].status {
            Status::Stuck(obstacle) => Some(obstacle),
            _ => None,
        }
    }

    fn reproduction(&self) -> Option<String> {
        if let Some(obstacle) = self.obstacle() {
            return Some(format!(
                "The cohorts cannot be compared by replay. {obstacle}"
            ));
        }
        let gap = &self.comparisons[self.gap?];
        let unit = self.plan.goal.movement.unit;
        let [baseline, candidate] = gap
            .levels(&self.trials, |result| result.value)?
            .map(|level| unit.show(level));
        let figures = format!(
            "sent again, the candidate's calls get {candidate} and the baseline's {baseline} ({} traces each)",
            gap.estimate?.traces
        );
        Some(if self.has(self.provider, &Status::Shown) {
            format!("The same requests get worse answers than they did: {figures}.")
        } else if self.is_not_reproduced() {
            format!(
                "Not reproduced: {figures}. The fault has passed, or lies in what a replay does not run, such as the code after the call."
            )
        } else if gap.status != Status::Shown {
            format!("So far, {figures}.")
        } else if self.has(self.provider, &Status::RuledOut) {
            format!("Reproduced: {figures}. There is no sign that the provider has changed.")
        } else {
            format!("Reproduced: {figures}.")
        })
    }

    /// Whether several causes add up.
    fn interaction(&self) -> Option<String> {
        let together = self.comparisons[self.together?].estimate?;
        let evidence = || self.shown().map(|place| &self.evidence[&place]);
        let sum: f64 = evidence()
            .filter_map(|evidence| self.effect_if_shown(evidence.comparison))
            .sum();
        let gain = self.plan.goal.movement.unit.show_change(together.mean);
        let is_less_than_sum = together.mean < 0.7 * sum && self.plan.regression < 0.7 * sum;
        Some(
            match (
                is_less_than_sum,
                evidence().all(|evidence| evidence.design == Design::Alone),
            ) {
                (true, true) => format!(
                    "The causes do harm only together, so undoing any one is enough. Undoing them all gives {gain}."
                ),
                (true, false) => format!(
                    "Each cause is enough for the harm, so all must be undone. That gives {gain}."
                ),
                (false, _) => format!(
                    "Each cause does its own part of the harm. Undoing them all gives {gain}."
                ),
            },
        )
    }

    fn fix(&self, comparison: &Comparison) -> Option<Fix> {
        let estimate = comparison.estimate?;
        let [after, before] = comparison.levels(&self.trials, |result| result.value)?;
        let change = |of, least: f64| {
            let [after, before] = comparison.levels(&self.trials, of)?;
            let difference = Some(after - before).filter(|difference| difference.abs() >= least);
            (before > 0.0).then(|| difference.unwrap_or(0.0) / before)
        };
        let cost_change = change(|result| result.dollars, 0.0);
        let latency_change = change(|result| result.latency_ms, JITTER_MS);
        let in_words = |change: Option<f64>, what: &str, same: f64| {
            change.map(|change| match change.abs() < same {
                true => format!("about the same {what}"),
                false => format!(
                    "{:.0}% {} {what}",
                    100.0 * change.abs(),
                    if change > 0.0 { "more" } else { "less" }
                ),
            })
        };
        // A few calls' times differ by more than their tokens do.
        let prices = [
            in_words(cost_change, "cost", SAME),
            in_words(latency_change, "latency", 5.0 * SAME),
        ];
        let prices: Vec<_> = prices.into_iter().flatten().collect();
        let unit = self.plan.goal.movement.unit;
        let interval = estimate.interval_at_one_look();
        let [low, high] = interval.map(|end| unit.show_change(end));
        Some(Fix {
            summary: format!(
                "The fix, on {} fresh traces: {} → {} (95% interval of the gain {low} to {high}){}{}.",
                estimate.traces,
                unit.show(before),
                unit.show(after),
                if prices.is_empty() { "" } else { ", at " },
                prices.join(" and ")
            ),
            traces: estimate.traces as u64,
            before,
            after,
            interval,
            cost_change,
            latency_change,
        })
    }

    /// Those that the fix helps most.
    fn pairs(&self) -> Vec<ReplayedPair> {
        let of_causes = self.shown().map(|place| self.evidence[&place].comparison);
        let mut comparisons = self
            .fix
            .into_iter()
            .chain(of_causes)
            .map(|id| &self.comparisons[id]);
        let Some(Comparison { arms, draws, .. }) =
            comparisons.find(|comparison| comparison.estimate.is_some())
        else {
            return Vec::new();
        };
        let answer = |side: usize, draw| {
            Some(ScoredAnswer {
                replay_id: self.trials.id(&arms[side], draw)?.clone(),
                text: None,
                value: self.trials.result(&arms[side], draw)?.value?,
            })
        };
        let each = (0..self.trials.traces(&arms[0]).min(*draws)).filter_map(|draw| {
            Some(ReplayedPair {
                trace_id: self.trials.trace_id(&arms[0], draw),
                question: None,
                undone: answer(0, draw)?,
                unchanged: answer(1, draw)?,
            })
        });
        let gain = |pair: &ReplayedPair| {
            self.plan.goal.sign() * (pair.undone.value - pair.unchanged.value)
        };
        let mut pairs: Vec<_> = each.filter(|pair| gain(pair) > 0.0).collect();
        pairs.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
        pairs.truncate(PAIRS);
        pairs
    }
}
