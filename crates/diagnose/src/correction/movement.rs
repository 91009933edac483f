//! A corrected score, compared between two cohorts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Corrected, MIN_LABELS};
use crate::statistics::Difference;
use crate::unit::capitalised;
use crate::{Looks, Rules, Status, Unit};

/// A cohort is compared by its labels only if their sample was drawn from this share of it.
const MIN_COVERED: f64 = 0.8;
/// Two-sided, as for the judge's own scores.
const LEVEL: f64 = 0.015;

/// A score's change between two cohorts, as people would see it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CorrectedMovement {
    pub name: String,
    /// `too_few` unless both cohorts have enough labels.
    pub status: Status,
    pub summary: String,
    pub baseline: Option<Corrected>,
    pub candidate: Option<Corrected>,
    pub change: Option<f64>,
    /// 95%.
    pub interval: Option<[f64; 2]>,
}

impl CorrectedMovement {
    pub fn between(name: &str, sides: [Option<Corrected>; 2], rules: &Rules, looks: Looks) -> Self {
        let [baseline, candidate] = sides;
        let title = name.replace('_', " ");
        let mut movement = Self {
            name: name.to_owned(),
            status: Status::TooFew,
            summary: format!(
                "{} cannot be corrected: each cohort needs {MIN_LABELS} labels of a random sample that was drawn from most of it.",
                capitalised(&title)
            ),
            baseline,
            candidate,
            change: None,
            interval: None,
        };
        let both = movement.baseline.as_ref().zip(movement.candidate.as_ref());
        let Some((before, after)) = both.filter(|(before, after)| {
            before.scale == after.scale
                && before.covered_share.min(after.covered_share) >= MIN_COVERED
        }) else {
            return movement;
        };
        let error = before.standard_error.hypot(after.standard_error);
        let difference = Difference {
            estimate: after.mean - before.mean,
            error,
            pooled_error: error,
            freedom: before.labels.min(after.labels) as f64 - 2.0,
            widening: 1.0,
        };
        let interval @ [low, high] = difference.interval(looks);
        let width = after.scale[1] - after.scale[0];
        let tolerance = rules
            .scores
            .get(name)
            .copied()
            .unwrap_or(rules.score * width);
        let (loss, worst) = match rules.is_lower_better(name) {
            true => (difference.estimate, high),
            false => (-difference.estimate, -low),
        };
        let is_sure = difference.p(looks) < LEVEL && loss.abs() >= tolerance;
        let (status, ending) = match () {
            () if is_sure && loss > 0.0 => (Status::Worse, "It got worse."),
            () if is_sure => (Status::Better, "It got better."),
            () if worst > tolerance => (Status::CannotTell, "A loss is not ruled out."),
            () => (Status::Unchanged, "A loss is ruled out."),
        };
        let summary = format!(
            "Corrected by {} and {} labels, {title} went from {} to {} (95% interval of the change: {} to {}). {ending}",
            before.labels,
            after.labels,
            Unit::Score.show(before.mean),
            Unit::Score.show(after.mean),
            Unit::Score.show_change(low),
            Unit::Score.show_change(high),
        );
        movement.summary = summary;
        movement.status = status;
        movement.change = Some(difference.estimate);
        movement.interval = Some(interval);
        movement
    }
}
