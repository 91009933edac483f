//! A regression in one tenant, one intent or one part of a rollout may be lost in the mean of all.

use std::cmp::Reverse;

use super::{Comparison, Traffic};
use crate::Looks;
use crate::causes::phrase;
use crate::factors::{Class, Factor};
use crate::metrics::{Family, Metric, is_testable};
use crate::statistics::Series;

const MAX_SEGMENTS: usize = 24;
const MAX_NEW_FACTORS: usize = 16;

pub(super) struct Part<'a> {
    pub name: String,
    factor: &'a Factor,
    pub compared: Comparison,
    pub may_count: bool,
}

impl Part<'_> {
    pub(super) fn series(&self, metric: &Metric) -> Series {
        series(metric, self.factor)
    }
}

/// A segment is compared with itself, and the traces with something new with all the baseline.
fn series(metric: &Metric, factor: &Factor) -> Series {
    let points = &metric.series.points;
    let mut chosen: Vec<_> = metric
        .series
        .places(&factor.rows)
        .into_iter()
        .map(|place| points[place as usize])
        .collect();
    if factor.class != Class::Segment {
        chosen.retain(|point| point.side == 1);
        chosen.extend(metric.series.side(0));
        chosen.sort_by_key(|point| point.row);
    }
    Series::new(chosen)
}

pub(super) fn compare<'a>(
    metric: &Metric,
    overall: &Comparison,
    factors: &'a [Factor],
    traffic: &Traffic<'a>,
    looks: Looks,
) -> Vec<Part<'a>> {
    if metric.weight < 1.0 {
        return Vec::new();
    }
    let largest = |mut factors: Vec<&'a Factor>, most: usize| {
        factors.sort_by_key(|factor| (Reverse(factor.rows.len()), &factor.name, &factor.value));
        factors.into_iter().take(most)
    };
    let segments = traffic
        .levels
        .iter()
        .copied()
        .filter(|level| level.class == Class::Segment);
    let is_new = |factor: &&Factor| {
        factor.class <= Class::Content
            && factor.shares[0] < factor.shares[1] / 10.0
            && (0.03..0.8).contains(&factor.shares[1])
    };
    let is_main = metric.weight > 1.0 && metric.family != Family::Cost;
    let new = factors.iter().filter(is_new).filter(|_| is_main);

    let chosen =
        largest(segments.collect(), MAX_SEGMENTS).chain(largest(new.collect(), MAX_NEW_FACTORS));
    let each = chosen.filter_map(|factor| {
        let series = Some(series(metric, factor)).filter(is_testable)?;
        let compared = Comparison::of(metric, &series, traffic, looks)
            .filter(|compared| !compared.is_constant)?;
        Some(match factor.class {
            Class::Segment => Part {
                name: format!("{}={}", factor.name, factor.value),
                factor,
                compared,
                may_count: true,
            },
            // What is new may only mark traces that were always hard. Then the whole does not move.
            _ => {
                let may_count = overall.test.t() * compared.test.estimate.signum() > 1.0
                    && overall.change.abs() >= metric.tolerance / 2.0;
                Part {
                    name: format!("traces with {}", phrase(factor)),
                    factor,
                    compared,
                    may_count,
                }
            }
        })
    });
    each.collect()
}
