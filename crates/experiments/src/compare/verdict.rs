//! What all the metrics come to, and whether that passes as a gate.

use tellwhy_diagnose::{Rules, Status, Unit, Verdict};

use super::{ComparedMetric, Comparison};

/// As for a release's gate, in tolerances: a score passes if it is estimated to be no worse than
/// the first, and cannot be worse than the second.
const LIKELY_LOSS: f64 = 2.0;
const POSSIBLE_LOSS: f64 = 4.0;

/// `gaps` say where too much is missing for any verdict but a regression.
pub(super) fn decided(
    metrics: Vec<ComparedMetric>,
    notes: Vec<String>,
    gaps: Vec<String>,
    rules: &Rules,
) -> Comparison {
    let deciding = || metrics.iter().filter(|metric| metric.decides);
    let any = |status| deciding().any(|metric| metric.status == status);
    let is_in_doubt = |metric: &&ComparedMetric| {
        let sign = if metric.is_lower_better { 1.0 } else { -1.0 };
        let worst = metric
            .interval
            .map_or(f64::INFINITY, |[low, high]| (sign * low).max(sign * high));
        let may_be_large = sign * metric.change > LIKELY_LOSS * metric.tolerance
            || worst > POSSIBLE_LOSS * metric.tolerance;
        metric.status == Status::TooFew || (metric.status == Status::CannotTell && may_be_large)
    };
    let has_scores = deciding().any(|metric| metric.unit == Unit::Score);
    let mut reasons: Vec<_> = deciding()
        .filter(|metric| metric.status == Status::Worse || is_in_doubt(metric))
        .map(|metric| metric.summary.clone())
        .collect();
    let missing = rules
        .require
        .iter()
        .filter(|name| deciding().all(|metric| metric.name != **name));
    reasons.extend(
        missing.map(|name| format!("The rules require {name}, which the two do not share.")),
    );
    reasons.extend((!has_scores).then(|| "The two share no score on any item.".into()));
    reasons.extend(gaps);
    let verdict = match () {
        _ if any(Status::Worse) => Verdict::Regressed,
        _ if !has_scores => Verdict::NotComparable,
        _ if !reasons.is_empty() => Verdict::InsufficientData,
        _ if any(Status::Better) => Verdict::Improved,
        _ if any(Status::CannotTell) => Verdict::InsufficientData,
        _ => Verdict::Unchanged,
    };
    let needed_items = deciding()
        .filter_map(|metric| metric.needed_items)
        .max()
        .filter(|_| verdict == Verdict::InsufficientData);
    let mut summary: Vec<_> = metrics
        .iter()
        .map(|metric| metric.summary.clone())
        .collect();
    summary.extend(
        needed_items.map(|items| format!("It would take about {items} more items to tell.")),
    );
    summary.extend(notes);
    Comparison {
        verdict,
        summary,
        passed: reasons.is_empty(),
        reasons,
        items: 0,
        needed_items,
        metrics,
        pairs: Vec::new(),
    }
}
