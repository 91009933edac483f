//! A metric that moved because other requests came.

use super::describe::Describer;
use super::evidence::Split;
use super::{Cause, Changed, phrase};
use crate::factors::{CauseKind, Class, Factor};
use crate::statistics::Series;
use crate::unit::percent;

impl Describer<'_> {
    pub(super) fn traffic(&self) -> Option<Cause> {
        let metric = self.tested.metric;
        let questions = self.inquiry.questions;
        // Coefficients are relative to the level that was left out, so the one to name is found by its own mean.
        let overall = metric.series.means()[0];
        let pull = |level: &Factor| {
            let places = metric.series.places(&level.rows);
            let own = Series::mean(
                places
                    .iter()
                    .map(|place| &metric.series.points[*place as usize]),
            );
            self.tested.effect.signum() * (own - overall) * level.shift().max(0.0)
        };
        let risen = questions
            .factors
            .iter()
            .filter(|factor| factor.class == Class::Segment && factor.z > 2.0);
        let all = risen.chain(self.explanation.traffic.iter().map(|(level, _)| *level));
        let (_, level) = all
            .map(|level| (pull(level), level))
            .filter(|(pull, _)| *pull > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        let what = format!(
            "{} went from {} to {} of the traffic",
            phrase(level),
            percent(level.shares[0]),
            percent(level.shares[1])
        );
        let split = Split::new(&metric.series, |row| level.holds(row));
        let cause = Cause::new(
            CauseKind::TrafficMix,
            what,
            metric,
            vec![Changed::of(level, questions.factors)],
        );
        Some(Cause {
            details: split.contrast(metric).into_iter().collect(),
            evidence: split.pair(self.tested.effect.signum(), questions),
            ..cause
        })
    }
}
