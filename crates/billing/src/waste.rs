//! Attempts whose answers were thrown away.

use std::collections::HashMap;

use tellwhy_model::{SpanKind, Trace};

/// An attempt with a `retry_count` of n takes the place of the latest earlier one with n - 1.
pub(crate) fn mark_retried(trace: &mut Trace) {
    let mut awaited = HashMap::<u64, usize>::new();
    let calls = trace
        .spans
        .iter_mut()
        .rev()
        .filter(|span| span.kind == SpanKind::Llm);
    for charge in calls
        .filter_map(|span| span.charge.as_mut())
        .filter(|charge| charge.model_call)
    {
        let attempt = charge.retry_count.unwrap_or(0);
        if let Some(retries) = awaited.get_mut(&attempt).filter(|retries| **retries > 0) {
            *retries -= 1;
            charge.wasted = true;
        }
        if let Some(previous) = attempt.checked_sub(1) {
            *awaited.entry(previous).or_default() += 1;
        }
    }
}
