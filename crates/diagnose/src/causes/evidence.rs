//! What shows a cause: the traces that have it beside those that do not, and one pair to read.

use serde::{Deserialize, Serialize};
use tellwhy_diff::TraceDiff;
use tellwhy_model::TraceId;
use utoipa::ToSchema;

use crate::factors::Class;
use crate::matching::Questions;
use crate::metrics::Metric;
use crate::statistics::{Point, Series};

/// How many of the worst traces are tried for a partner.
const TRIED: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    /// It lacks the cause, and the candidate has it.
    pub baseline: TraceId,
    pub candidate: TraceId,
    pub same_question: bool,
    /// It is made when the diagnosis is read, so that its text is only what the reader may see then.
    pub diff: Option<TraceDiff>,
}

/// The candidate's points that have the cause, and the points of each side that lack it.
pub(super) struct Split<'a> {
    pub with: Vec<&'a Point>,
    without: [Vec<&'a Point>; 2],
}

impl<'a> Split<'a> {
    pub(super) fn new(series: &'a Series, has_cause: impl Fn(u32) -> bool) -> Self {
        let side = |side, wanted| {
            series
                .side(side)
                .filter(|point| has_cause(point.row) == wanted)
                .collect()
        };
        Self {
            with: side(1, true),
            without: [side(0, false), side(1, false)],
        }
    }

    /// The share of a change that is left to the cause, if the rest of the candidate surely moved too.
    pub(super) fn greatest_share(&self, change: f64) -> f64 {
        let [before, after] = self.without.each_ref().map(|points| {
            let mean = Series::mean(points.iter().copied());
            let variance = points
                .iter()
                .map(|point| (point.value - mean).powi(2))
                .sum::<f64>()
                / (points.len() as f64).powi(2);
            (mean, variance)
        });
        let rest = after.0 - before.0;
        let is_sure = self.without[1].len() >= 15 && rest.abs() > 3.0 * (before.1 + after.1).sqrt();
        if is_sure { 1.0 - rest / change } else { 1.0 }
    }

    pub(super) fn contrast(&self, metric: &Metric) -> Option<String> {
        let [with, without] = [&self.with, &self.without[1]].map(|points| {
            let points = || points.iter().copied();
            let value = if metric.quantile.is_some() {
                Series::quantiles(points())(0.5)
            } else {
                Series::mean(points())
            };
            (points().count() >= 3)
                .then(|| format!("{} ({} traces)", metric.unit.show(value), points().count()))
        });
        let name = if metric.quantile.is_some() {
            "a median of".into()
        } else {
            metric.words()
        };
        Some(format!(
            "Those traces have {name} {}, and the rest of the candidate {}.",
            with?, without?
        ))
    }

    /// A trace that moved far, and a usual one of the baseline that is as like it as can be found.
    pub(super) fn pair(&self, sign: f64, questions: &Questions) -> Option<Evidence> {
        let mut moved = self.with.clone();
        let mut usual = self.without[0].clone();
        moved.sort_by(|a, b| (sign * b.value).total_cmp(&(sign * a.value)));
        // The very worst are often bad for reasons of their own.
        let extreme = moved.len() / 10;
        moved.rotate_left(extreme);
        let typical = Series::quantiles(usual.iter().copied())(0.5);
        usual.sort_by(|a, b| {
            (a.value - typical)
                .abs()
                .total_cmp(&(b.value - typical).abs())
        });

        let rows = &questions.sample.rows;
        let segments = |row: u32| {
            rows[row as usize]
                .factors
                .iter()
                .filter(|factor| questions.factors[**factor as usize].class == Class::Segment)
                .copied()
                .collect::<Vec<_>>()
        };
        let keys: [&dyn Fn(u32) -> Option<Vec<u32>>; 3] = [
            &|row| Some(vec![questions.of(row)?]),
            &|row| Some(segments(row)),
            &|_| Some(Vec::new()),
        ];
        keys.iter().enumerate().find_map(|(level, key)| {
            let partners: foldhash::HashMap<_, _> = usual
                .iter()
                .rev()
                .filter_map(|point| Some((key(point.row)?, point.row)))
                .collect();
            let (baseline, candidate) = moved
                .iter()
                .take(TRIED)
                .find_map(|point| Some((*partners.get(&key(point.row)?)?, point.row)))?;
            Some(Evidence {
                baseline: rows[baseline as usize].id,
                candidate: rows[candidate as usize].id,
                same_question: level == 0,
                diff: None,
            })
        })
    }
}
