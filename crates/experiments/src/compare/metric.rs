//! Whether one score, or the cost or the latency, has moved.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Status, Unit, capitalised};
use utoipa::ToSchema;

use crate::estimate::Estimate;
use crate::run::mean;

/// With fewer, even items that all moved one way could be chance.
const MIN_ITEMS: usize = 6;
/// With this many, scores that are the same on every item are called unchanged.
const MIN_IDENTICAL: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ComparedMetric {
    /// A score, `cost_per_trace`, `latency`, or `error_rate` where that rose.
    pub name: String,
    pub unit: Unit,
    pub status: Status,
    pub decides: bool,
    pub is_lower_better: bool,
    pub baseline: f64,
    pub candidate: f64,
    /// The candidate less the baseline, and its 95% interval.
    pub change: f64,
    pub interval: Option<[f64; 2]>,
    pub tolerance: f64,
    pub items: u64,
    pub worse_items: u64,
    pub better_items: u64,
    pub needed_items: Option<u64>,
    pub summary: String,
}

/// `values` are each item's on the two sides. `width` is that of their scale.
pub(super) fn tested(
    name: &str,
    unit: Unit,
    is_lower_better: bool,
    values: &[[f64; 2]],
    (tolerance, width): (f64, f64),
) -> Option<ComparedMetric> {
    let changes: Vec<_> = values.iter().map(|[old, new]| new - old).collect();
    let estimate = Estimate::of(&changes, width)?;
    let sign = if is_lower_better { 1.0 } else { -1.0 };
    let loss = sign * estimate.mean;
    let reach = estimate.reach.unwrap_or(f64::INFINITY);
    let is_identical =
        estimate.is_constant && loss.abs() < 1e-12 && estimate.items >= MIN_IDENTICAL;
    let status = match () {
        _ if estimate.items < MIN_ITEMS => Status::TooFew,
        _ if loss > reach.max(tolerance) => Status::Worse,
        _ if -loss > reach.max(tolerance) => Status::Better,
        _ if loss + reach <= tolerance || is_identical => Status::Unchanged,
        _ => Status::CannotTell,
    };
    // The interval narrows with the root of the number of items, until it shows the change or rules a loss out.
    let wanted_reach = loss.abs().max(tolerance - loss).max(tolerance / 2.0);
    let enough = (estimate.items as f64 * (reach / wanted_reach).powi(2))
        .min(1e7)
        .ceil() as u64;
    let needed_items = match status {
        Status::TooFew => Some((MIN_IDENTICAL - estimate.items) as u64),
        Status::CannotTell if estimate.is_constant => {
            Some(MIN_IDENTICAL.saturating_sub(estimate.items).max(1) as u64)
        }
        Status::CannotTell => Some(enough.saturating_sub(estimate.items as u64).max(1)),
        _ => None,
    };
    let [baseline, candidate] =
        [0, 1].map(|side| mean(values.iter().map(|pair| pair[side])).unwrap_or_default());
    // A score cannot move further than its scale is wide.
    let furthest = if matches!(unit, Unit::Score | Unit::Share) {
        width.max(estimate.mean.abs())
    } else {
        f64::INFINITY
    };
    let interval = estimate
        .interval()
        .map(|ends| ends.map(|end| end.clamp(-furthest, furthest)));
    let shown_interval = interval.map(|ends| {
        let [low, high] = ends.map(|end| unit.show_change(end));
        format!(", 95% interval {low} to {high}")
    });
    let verb = match status {
        Status::Worse | Status::Better if estimate.mean < 0.0 => "fell",
        Status::Worse | Status::Better => "rose",
        Status::Unchanged => "is unchanged:",
        _ => "may have changed:",
    };
    let title = capitalised(&name.replace("cost_per_trace", "cost").replace('_', " "));
    let [old, new] = [baseline, candidate].map(|mean| unit.show(mean));
    let items = match estimate.items {
        1 => "1 item".to_owned(),
        items => format!("{items} items"),
    };
    let summary = match is_identical {
        true => format!("{title} is the same on each of {items}, with a mean of {old}."),
        false => format!(
            "{title} {verb} {old} → {new} ({}{}; {items}).",
            unit.show_change(estimate.mean),
            shown_interval.unwrap_or_default()
        ),
    };
    let count = |is_so: fn(f64) -> bool| {
        changes
            .iter()
            .filter(|change| is_so(sign * **change))
            .count() as u64
    };
    Some(ComparedMetric {
        summary,
        name: name.to_owned(),
        unit,
        status,
        decides: true,
        is_lower_better,
        baseline,
        candidate,
        change: estimate.mean,
        interval,
        tolerance,
        items: estimate.items as u64,
        worse_items: count(|loss| loss > 1e-12),
        better_items: count(|loss| loss < -1e-12),
        needed_items,
    })
}
