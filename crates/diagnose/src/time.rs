//! Which stage a change in latency is in.

use tellwhy_model::Facts;

use crate::unit::percent;
use crate::{CauseKind, Sample, Unit};

/// A stage is named if it has this much of the change.
const MOST: f64 = 0.6;
/// What each of the stages points to. A model call may be slower for many reasons.
const KINDS: [Option<CauseKind>; 5] = [
    None,
    Some(CauseKind::Retriever),
    Some(CauseKind::Other),
    Some(CauseKind::Other),
    Some(CauseKind::Other),
];

pub(crate) struct MovedStage {
    pub kind: Option<CauseKind>,
    /// Such as `the mean time in retrieval went from 80 ms to 900 ms`.
    pub words: String,
    pub share: String,
}

impl MovedStage {
    pub(crate) fn of(sample: &Sample) -> Option<Self> {
        let mut means = [[0.0; 2]; 5];
        let sizes = sample.sizes();
        for row in &sample.rows {
            for (mean, time) in means.iter_mut().zip(row.facts.stage_ms) {
                mean[row.side] += f64::from(time) / sizes[row.side] as f64;
            }
        }
        let change: f64 = means.iter().map(|[before, after]| after - before).sum();
        let shares = means.map(|[before, after]| (after - before) / change);
        let stage = (0..shares.len())
            .max_by(|a, b| shares[*a].total_cmp(&shares[*b]))
            .filter(|at| shares[*at] >= MOST)?;
        let [before, after] = means[stage].map(|mean| Unit::Milliseconds.show(mean));
        Some(Self {
            kind: KINDS[stage],
            words: format!(
                "the mean time in {} went from {before} to {after}",
                Facts::STAGES[stage]
            ),
            share: percent(shares[stage].min(1.0)),
        })
    }
}
