//! The rate of success and the cost of one, where only some outcomes are known. The bill has the
//! same definitions, in `store/src/query/bill/successes.rs`.

use std::collections::{HashMap, HashSet};

use crate::metrics::point;
use crate::sample::{Row, Sample};
use crate::statistics::{Point, Series};

#[derive(Clone, Copy, Default)]
struct Stratum {
    traces: f64,
    /// The weight of its known outcomes.
    known: f64,
}

/// A trace that failed is never judged, and is known to be no success.
fn outcome(row: &Row, has_failed: bool) -> Option<(bool, f64)> {
    match has_failed {
        true => Some((row.success.is_some_and(|(success, _)| success), 1.0)),
        false => row.success,
    }
}

/// For each row, what it cost. Where sessions succeed, the last trace of each stands for it, and the others are `None`.
fn costs(sample: &Sample) -> Vec<Option<Cost>> {
    let cost = |row: &Row| match row.facts.spending {
        Some(spending) => Cost::Known(spending.total + row.facts.evaluation_cost),
        None if row.facts.is_unpriced => Cost::Unpriced,
        None => Cost::Unbilled,
    };
    let mut costs: Vec<_> = sample.rows.iter().map(|row| Some(cost(row))).collect();
    let mut latest = HashMap::new();
    for (place, row) in sample
        .rows
        .iter()
        .enumerate()
        .filter(|_| sample.is_success_of_sessions)
    {
        if let Some(earlier) = latest.insert((row.side, row.cluster), place) {
            costs[place] = costs[earlier].take().map(|so_far| so_far.plus(cost(row)));
        }
    }
    costs
}

#[derive(Clone, Copy)]
enum Cost {
    Known(f64),
    Unpriced,
    Unbilled,
}

impl Cost {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(own), Self::Known(more)) => Self::Known(own + more),
            (Self::Unbilled, only) | (only, Self::Unbilled) => only,
            _ => Self::Unpriced,
        }
    }
}

/// Each known outcome, weighted to stand for its intent's traces and for a part of its feature's
/// other ones. Also gives the traces that they stand for: a feature with no outcomes is left out.
fn weighted(sample: &Sample, is_among: impl Fn(u32) -> bool) -> (Series, Vec<u32>) {
    let rows = || {
        (0..)
            .zip(&sample.rows)
            .filter(|(number, _)| is_among(*number))
    };
    let has_failed = |row: &Row| row.facts.failed && !sample.is_success_of_sessions;
    let outcome = |row: &Row| outcome(row, has_failed(row));
    let feature_of = |row: &Row| (row.side, row.feature, has_failed(row));
    let mut intents = HashMap::<_, Stratum>::new();
    let mut has_outcomes = [false; 2];
    for (_, row) in rows() {
        let stratum = intents.entry((feature_of(row), row.intent)).or_default();
        stratum.traces += 1.0;
        stratum.known += outcome(row).map_or(0.0, |(_, weight)| weight);
        has_outcomes[row.side] |= row.success.is_some() && !has_failed(row);
    }
    // Here the traces are those of the intents with no known outcome.
    let mut features = HashMap::<_, Stratum>::new();
    for (_, row) in rows() {
        let stratum = features.entry(feature_of(row)).or_default();
        stratum.traces += f64::from(intents[&(feature_of(row), row.intent)].known == 0.0);
        stratum.known += outcome(row).map_or(0.0, |(_, weight)| weight);
    }
    let unknown: HashSet<_> = features
        .iter()
        .filter(|(_, stratum)| stratum.known == 0.0)
        .map(|((side, feature, _), _)| (*side, *feature))
        .collect();
    let counted = || {
        rows().filter(|(_, row)| {
            has_outcomes[row.side] && !unknown.contains(&(row.side, row.feature))
        })
    };
    let points = counted().filter_map(|(number, row)| {
        let (success, weight) = outcome(row)?;
        let strata = [
            intents[&(feature_of(row), row.intent)],
            features[&feature_of(row)],
        ];
        let stands_for: f64 = strata
            .iter()
            .map(|stratum| stratum.traces / stratum.known)
            .sum();
        Some(point(number, row, success.into(), weight * stands_for))
    });
    (
        Series::new(points),
        counted().map(|(number, _)| number).collect(),
    )
}

pub(crate) fn rate(sample: &Sample) -> Series {
    let costs = costs(sample);
    weighted(sample, |row| costs[row as usize].is_some()).0
}

/// The mean cost of a trace over the rate of success, as values whose mean is that ratio and whose
/// variance is the ratio's.
pub(crate) fn cost_of_one(sample: &Sample) -> Series {
    let costs = costs(sample);
    let cost = |row: u32| match costs[row as usize] {
        Some(Cost::Known(dollars)) => Some(dollars),
        _ => None,
    };
    let is_billed = |row: u32| matches!(costs[row as usize], Some(Cost::Known(_) | Cost::Unpriced));
    let (outcomes, rows) = weighted(sample, is_billed);
    let rates = outcomes.means();
    let ratios = [0, 1].map(|side| {
        let costs = || {
            rows.iter()
                .filter(|row| sample.rows[**row as usize].side == side)
                .filter_map(|row| cost(*row))
        };
        costs().sum::<f64>() / costs().count() as f64 / rates[side]
    });
    let residual = |point: &Point| {
        let cost = cost(point.row)?;
        let value = (cost - ratios[point.side] * point.value) / rates[point.side];
        value.is_finite().then_some(Point { value, ..*point })
    };
    let residuals = Series::new(outcomes.points.iter().filter_map(residual));
    let centres = residuals.means();
    residuals.map(|point| ratios[point.side] + point.value - centres[point.side])
}
