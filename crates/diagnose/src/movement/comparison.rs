//! One metric's change, with its interval and its test.

use tellwhy_model::{difference_interval, share_interval};

use super::Traffic;
use crate::Looks;
use crate::metrics::Metric;
use crate::statistics::{Difference, Series};

pub(crate) struct Comparison {
    pub change: f64,
    pub interval: [f64; 2],
    /// Only for a mean.
    pub like_for_like: Option<(f64, [f64; 2])>,
    /// For like traffic. For a quantile, it is of the share of traces above that quantile of both
    /// cohorts together.
    pub test: Difference,
    /// The plain change is beyond chance, and most of it goes with a real change in the traffic.
    pub is_by_traffic: bool,
    pub is_constant: bool,
}

impl Comparison {
    pub(crate) fn of(
        metric: &Metric,
        series: &Series,
        traffic: &Traffic,
        looks: Looks,
    ) -> Option<Self> {
        let above = metric.quantile.map(|quantile| {
            let threshold = Series::quantiles(series.points.iter())(quantile);
            series.map(|point| (point.value > threshold).into())
        });
        let tested = above.as_ref().unwrap_or(series);
        let plain = tested.difference(&[])?;
        let alike_in = traffic.columns(tested);
        let test = if alike_in.is_empty() {
            plain
        } else {
            tested.difference(&alike_in)?
        };

        let values = metric.values_of(series);
        // The intervals of shares and quantiles allow for sessions by themselves.
        let reach = plain.reach(looks) * plain.widening;
        let is_share = series
            .points
            .iter()
            .all(|point| point.value == 0.0 || point.value == 1.0);
        let each_side = |interval: &dyn Fn(usize) -> [f64; 2]| {
            difference_interval((values[0], interval(0)), (values[1], interval(1)))
        };
        let interval = match metric.quantile {
            Some(quantile) => {
                each_side(&|side| quantile_interval(series, side, quantile, values[side], reach))
            }
            None if is_share => each_side(&|side| {
                share_interval(values[side], series.independent_size(side), reach)
            }),
            None => plain.interval(looks),
        };
        // A rare event's interval is lopsided, and keeps that shape.
        let like_interval = if is_share {
            interval.map(|end| end - plain.estimate + test.estimate)
        } else {
            test.interval(looks)
        };
        Some(Self {
            change: values[1] - values[0],
            interval,
            like_for_like: metric
                .quantile
                .is_none()
                .then_some((test.estimate, like_interval)),
            is_by_traffic: traffic.has_shifted
                && plain.p(looks) < 0.05
                && test.estimate / plain.estimate < 0.6,
            is_constant: series
                .points
                .windows(2)
                .all(|pair| pair[0].value == pair[1].value),
            test,
        })
    }
}

/// Woodruff's: the interval of the share below the quantile, read back through the distribution.
fn quantile_interval(
    series: &Series,
    side: usize,
    quantile: f64,
    value: f64,
    reach: f64,
) -> [f64; 2] {
    let size = series
        .map(|point| (point.value <= value).into())
        .independent_size(side);

    let at = Series::quantiles(series.side(side));
    let count = series.counts()[side] as f64;
    // The error of a small share is lopsided.
    let [low, high] = share_interval(quantile, size, reach);
    // Beyond the slowest that was seen, the tail is taken to fall off as it did before.
    let beyond =
        (1.0 / (count + 1.0) / (1.0 - high)).ln().max(0.0) * (at(0.95) - at(0.75)) / 5_f64.ln();
    [at(low), at(high) + beyond]
}
