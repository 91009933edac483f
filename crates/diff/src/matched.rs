//! How much of the prompt changed, over requests that asked the same question in both cohorts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Matched {
    pub pairs: usize,
    /// These are of the share of a pair's blocks that differ.
    pub mean: f64,
    pub median: f64,
    pub p90: f64,
    /// The pairs that are the same, and then those with up to a fifth changed, up to two fifths, and so on.
    pub histogram: [usize; 6],
    /// The mean for two requests of the baseline that ask the same, which is what is usual.
    pub baseline_mean: Option<f64>,
    pub baseline_pairs: usize,
}

impl Matched {
    pub fn of(mut shares: Vec<f64>, within_baseline: Vec<f64>) -> Option<Self> {
        shares.sort_by(f64::total_cmp);
        let mean = |shares: &[f64]| {
            (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
        };
        let at = |quantile: f64| {
            shares
                .get((shares.len() as f64 * quantile) as usize)
                .copied()
        };
        let mut histogram = [0; 6];
        shares
            .iter()
            .for_each(|share| histogram[((share * 5.0 - 1e-9).ceil() as usize).min(5)] += 1);
        Some(Self {
            pairs: shares.len(),
            mean: mean(&shares)?,
            median: at(0.5)?,
            p90: at(0.9)?,
            histogram,
            baseline_mean: mean(&within_baseline),
            baseline_pairs: within_baseline.len(),
        })
    }
}
