//! Holds a score against the truth: people's labels, or outcomes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const BINS: usize = 10;

/// A trace whose truth is known.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Labelled {
    pub truth: bool,
    /// None if it is not in the score's sample.
    pub value: Option<f64>,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Calibration {
    /// Traces that have both the score and the truth.
    pub pairs: usize,
    /// The reliability curve: tenths of the scale, without the empty ones.
    pub bins: Vec<Bin>,
    /// The mean gap between a bin's score and its share of good traces.
    pub calibration_error: f64,
    pub brier: f64,
    /// The chance that a good trace scores above a bad one. It needs both.
    pub auc: Option<f64>,
    pub at_half: Threshold,
    /// The one that agrees most beyond chance. It was chosen on these same pairs, so its figures are a little high.
    pub best: Threshold,
    pub tracking: Tracking,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Bin {
    pub from: f64,
    pub to: f64,
    pub pairs: usize,
    pub mean_score: f64,
    pub good_share: f64,
    pub interval: [f64; 2],
}

/// What comes of calling a trace good from this score up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Threshold {
    pub threshold: f64,
    pub agreement: f64,
    pub interval: [f64; 2],
    /// Cohen's: 0 is chance, and 1 is full agreement.
    pub kappa: f64,
}

/// Whether the scored sample has the share of good traces that all the traces have.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tracking {
    pub known: usize,
    pub known_share: f64,
    pub sample_share: f64,
    pub interval: [f64; 2],
    pub tracks: bool,
}

#[derive(Clone, Copy)]
struct Pair {
    value: f64,
    good: f64,
    weight: f64,
}

fn mean(pairs: &[Pair], of: impl Fn(&Pair) -> f64) -> f64 {
    pairs.iter().map(|pair| pair.weight * of(pair)).sum::<f64>() / total(pairs)
}

fn total(pairs: &[Pair]) -> f64 {
    pairs.iter().map(|pair| pair.weight).sum()
}

/// Unequal weights make a sample count as a smaller one.
fn interval(share: f64, pairs: &[Pair]) -> [f64; 2] {
    tellwhy_model::share_interval(share, total(pairs) / mean(pairs, |pair| pair.weight), 1.96)
}

/// `None` if no trace has the score. Scores are from 0 to 1, and higher for a better trace.
pub fn calibrate(traces: &[Labelled]) -> Option<Calibration> {
    let pairs = traces.iter().filter_map(|trace| {
        Some(Pair {
            value: trace.value?,
            good: trace.truth.into(),
            weight: trace.weight,
        })
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by(|a, b| a.value.total_cmp(&b.value));
    let (thresholds, auc) = sweep(&pairs);
    let best = thresholds.iter().copied().reduce(|best, next| {
        // Where the truth is all good or all bad, no threshold does better than chance.
        let is_tied = (next.kappa - best.kappa).abs() < 1e-9;
        let is_better = if is_tied {
            next.agreement > best.agreement
        } else {
            next.kappa > best.kappa
        };
        if is_better { next } else { best }
    })?;
    let at_half = thresholds
        .iter()
        .copied()
        .find(|at| at.threshold >= 0.5)
        .or(thresholds.last().copied())?;

    // A value on an edge belongs to the bin above, however it was rounded when it was scaled.
    let bin_of = |pair: &Pair| ((pair.value * BINS as f64 + 1e-9) as usize).min(BINS - 1);
    let groups = || pairs.chunk_by(|a, b| bin_of(a) == bin_of(b));
    let bins = groups().map(|group| {
        let [from, to] = [0, 1].map(|edge| (bin_of(&group[0]) + edge) as f64 / BINS as f64);
        let good_share = mean(group, |pair| pair.good);
        Bin {
            from,
            to,
            pairs: group.len(),
            mean_score: mean(group, |pair| pair.value),
            good_share,
            interval: interval(good_share, group),
        }
    });
    let known_share =
        traces.iter().filter(|trace| trace.truth).count() as f64 / traces.len() as f64;
    let sample_share = mean(&pairs, |pair| pair.good);
    let [low, high] = interval(sample_share, &pairs);
    Some(Calibration {
        pairs: pairs.len(),
        bins: bins.collect(),
        calibration_error: groups()
            .map(|group| total(group) * mean(group, |pair| pair.value - pair.good).abs())
            .sum::<f64>()
            / total(&pairs),
        brier: mean(&pairs, |pair| (pair.value - pair.good).powi(2)),
        auc,
        at_half: Threshold {
            threshold: 0.5,
            ..at_half
        },
        best,
        tracking: Tracking {
            known: traces.len(),
            known_share,
            sample_share,
            interval: [low, high],
            tracks: (low - 1e-9..=high + 1e-9).contains(&known_share),
        },
    })
}

/// Each score that occurs as a threshold, then one above them all; and the AUC. The pairs are sorted.
fn sweep(pairs: &[Pair]) -> (Vec<Threshold>, Option<f64>) {
    let all = total(pairs);
    let good = mean(pairs, |pair| pair.good);
    let size = all / mean(pairs, |pair| pair.weight);
    let at = |threshold, good_below: f64, bad_below: f64| {
        let agreement = (good - good_below + bad_below).clamp(0.0, 1.0);
        let called_bad = good_below + bad_below;
        let chance = good * (1.0 - called_bad) + (1.0 - good) * called_bad;
        let kappa = if chance < 1.0 - 1e-9 {
            (agreement - chance) / (1.0 - chance)
        } else {
            0.0
        };
        Threshold {
            threshold,
            agreement,
            interval: tellwhy_model::share_interval(agreement, size, 1.96),
            kappa,
        }
    };
    let mut thresholds = Vec::new();
    let mut good_below = 0.0;
    let mut bad_below = 0.0;
    let mut wins = 0.0;
    for tied in pairs.chunk_by(|a, b| a.value == b.value) {
        thresholds.push(at(tied[0].value, good_below, bad_below));
        let share = total(tied) / all;
        let good_part = mean(tied, |pair| pair.good);
        wins += share * good_part * (bad_below + share * (1.0 - good_part) / 2.0);
        good_below += share * good_part;
        bad_below += share * (1.0 - good_part);
    }
    thresholds.extend(
        pairs
            .last()
            .map(|highest| at(highest.value.next_up(), good_below, bad_below)),
    );
    (
        thresholds,
        (good > 1e-9 && good < 1.0 - 1e-9).then(|| wins / (good * (1.0 - good))),
    )
}
