//! A judge's mean, corrected by people's labels of a random sample: prediction-powered inference.
//!
//! The labels' mean is moved by how far the judge's mean on the labelled traces lies from its mean
//! on all of them, times the slope of label on score. A biased judge thus costs nothing, and a good
//! one narrows the interval.

mod movement;
mod periods;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::movement::CorrectedMovement;
use self::periods::weighed_by_period;

/// With fewer, the slope and the interval cannot be trusted.
pub const MIN_LABELS: usize = 20;

/// A trace that the judge has scored, and that could have been drawn for a label.
#[derive(Clone, Copy, Debug)]
pub struct JudgedTrace {
    /// The same for the traces of one session.
    pub cluster: u64,
    pub score: f64,
    /// How many traces its score stands for.
    pub weight: f64,
    /// Whether it is in the sample, with a label yet or not.
    pub is_drawn: bool,
    /// People's label, and how many traces that stands for.
    pub label: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Corrected {
    /// What people would give on average, and its 95% interval.
    pub mean: f64,
    pub interval: [f64; 2],
    /// The judge's own mean, on the same traces.
    pub judge_mean: f64,
    /// The 95% interval that the labels would give alone.
    pub labels_interval: [f64; 2],
    pub labels: u64,
    /// The scored traces that it holds for: those from which the labels were drawn.
    pub traces: u64,
    /// Their share of all the scored traces.
    pub covered_share: f64,
    /// The two ends of the scale that `mean` is on.
    pub scale: [f64; 2],
    pub standard_error: f64,
}

impl Corrected {
    /// `traces` are in the order in which they came, and are some of `all` scored ones. `None` with too few labels.
    pub fn of(traces: &[JudgedTrace], all: u64, scale: [f64; 2]) -> Option<Self> {
        let traces = weighed_by_period(traces);
        let labelled = || {
            let with_label = traces
                .iter()
                .filter_map(|trace| Some((trace, trace.label?)));
            with_label.map(|(trace, (label, weight))| (trace.score, label, weight))
        };
        let labels = labelled().count();
        if labels < MIN_LABELS {
            return None;
        }
        let weight: f64 = traces.iter().map(|trace| trace.weight).sum();
        let over_labels = |of: &dyn Fn(f64, f64) -> f64| {
            let terms = labelled().map(|(score, label, weight)| weight * of(score, label));
            terms.sum::<f64>() / weight
        };
        let scores = traces.iter().map(|trace| trace.weight * trace.score);
        let judge_mean = scores.sum::<f64>() / weight;
        let score_mean = over_labels(&|score, _| score);
        let label_mean = over_labels(&|_, label| label);
        let variance = over_labels(&|score, _| (score - score_mean).powi(2));
        let covariance = over_labels(&|score, label| (score - score_mean) * (label - label_mean));
        // A judge that hardly varies among the labelled traces shows no slope worth following.
        let spreads = traces
            .iter()
            .map(|one| one.weight * (one.score - judge_mean).powi(2));
        let least_variance = spreads.sum::<f64>() / weight / 2.0;
        let slope = covariance / variance.max(least_variance).max(1e-18);

        // Unequal weights make the labels count as fewer.
        let size = weight.powi(2) / labelled().map(|(.., weight)| weight.powi(2)).sum::<f64>();
        let size = size.max(4.0);
        let estimate = |slope: f64| {
            let mut clusters = foldhash::HashMap::<u64, f64>::default();
            for trace in &traces {
                let of_label = trace.label.map_or(0.0, |(label, weight)| {
                    weight * (label - label_mean - slope * (trace.score - score_mean))
                });
                let of_score = trace.weight * slope * (trace.score - judge_mean);
                *clusters.entry(trace.cluster).or_default() += (of_label + of_score) / weight;
            }
            let mut influences: Vec<_> = clusters.into_values().map(|sum| sum * sum).collect();
            influences.sort_unstable_by(f64::total_cmp);
            // Where the judge has not yet been wrong it may still be, so one miss is allowed for.
            let unseen = ((scale[1] - scale[0]) / size).powi(2);
            let error = (influences.iter().sum::<f64>() * size / (size - 2.0) + unseen).sqrt();
            let mean = label_mean + slope * (judge_mean - score_mean);
            let reach = crate::single_reach(size - 2.0) * error;
            let on_scale = |value: f64| value.max(scale[0]).min(scale[1]);
            (
                on_scale(mean),
                [mean - reach, mean + reach].map(on_scale),
                error,
            )
        };
        let (mean, interval, standard_error) = estimate(slope);
        Some(Self {
            mean,
            interval,
            judge_mean,
            labels_interval: estimate(0.0).1,
            labels: labels as u64,
            traces: traces.len() as u64,
            covered_share: traces.len() as f64 / all.max(1) as f64,
            scale,
            standard_error,
        })
    }
}
