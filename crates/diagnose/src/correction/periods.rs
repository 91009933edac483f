//! Labelling goes by fits and starts, and lags behind traffic. So the labels of a period stand for that period alone.

use super::JudgedTrace;

const MOST_HALVINGS: u32 = 3;
/// Twice the log of the likelihood ratio, from which the share of the sample that has labels is taken to have changed.
const SURE_CHANGE: f64 = 12.0;
/// A stretch with no such change is still divided, into at most this many periods, for changes too small to be sure of.
const MOST_PERIODS: usize = 4;
const LABELS_A_PERIOD: usize = 15;
/// Fewer labels say too little of their period.
const MIN_LABELS: usize = 5;

fn labels(traces: &[JudgedTrace]) -> usize {
    traces.iter().filter(|trace| trace.label.is_some()).count()
}

/// The weights of each period's labels are made to sum to its traces'. A period with too few labels is left out.
pub(super) fn weighed_by_period(traces: &[JudgedTrace]) -> Vec<JudgedTrace> {
    let periods = stretches(traces, MOST_HALVINGS)
        .into_iter()
        .flat_map(|stretch| {
            let periods = (labels(stretch) / LABELS_A_PERIOD).clamp(1, MOST_PERIODS);
            stretch.chunks(stretch.len().div_ceil(periods).max(1))
        });
    let mut weighed = Vec::new();
    for period in periods.filter(|period| labels(period) >= MIN_LABELS) {
        let of_traces: f64 = period.iter().map(|trace| trace.weight).sum();
        let of_labels: f64 = period.iter().filter_map(|trace| Some(trace.label?.1)).sum();
        let scaled = |(label, weight): (f64, f64)| (label, weight * of_traces / of_labels);
        weighed.extend(period.iter().map(|trace| JudgedTrace {
            label: trace.label.map(scaled),
            ..*trace
        }));
    }
    weighed
}

/// Cuts where the share of the drawn traces that have a label changes, and then looks in each part again.
fn stretches(traces: &[JudgedTrace], halvings: u32) -> Vec<&[JudgedTrace]> {
    let drawn: Vec<_> = (0..traces.len())
        .filter(|place| traces[*place].is_drawn)
        .collect();
    let all = labels(traces);
    let mut best = (SURE_CHANGE, None);
    let mut before = 0;
    for (count, pair) in (1..).zip(drawn.windows(2)) {
        before += usize::from(traces[pair[0]].label.is_some());
        let apart = likelihood(before, count) + likelihood(all - before, drawn.len() - count);
        let change = 2.0 * (apart - likelihood(all, drawn.len()));
        if change > best.0 {
            best = (change, Some((pair[0] + pair[1]).div_ceil(2)));
        }
    }
    match best.1.filter(|_| halvings > 0) {
        Some(cut) => [&traces[..cut], &traces[cut..]]
            .map(|part| stretches(part, halvings - 1))
            .concat(),
        None => vec![traces],
    }
}

/// Its log, if each of the drawn traces had the same chance of a label.
fn likelihood(labelled: usize, drawn: usize) -> f64 {
    let counts = [labelled, drawn.saturating_sub(labelled)]
        .into_iter()
        .filter(|count| *count > 0);
    counts
        .map(|count| count as f64 * (count as f64 / drawn as f64).ln())
        .sum()
}
