//! An agent's trace, without its framework's own spans and state.

use tellwhy_model::{Source, SpanKind};
use tellwhy_server::api::trace::{MessageView, SpanView};

/// Each step goes under the nearest step above it. Gives how many spans were left out.
pub(super) fn keep_only_steps(spans: &mut Vec<SpanView>) -> usize {
    let all = spans.len();
    // For each depth down to the span's own, how many steps are at or above it.
    let mut steps_above: Vec<usize> = Vec::new();
    spans.retain_mut(|span| {
        steps_above.truncate(span.depth);
        span.depth = steps_above.last().copied().unwrap_or(0);
        steps_above.push(span.depth + usize::from(span.is_step));
        if matches!(
            span.kind,
            SpanKind::Chain | SpanKind::Agent | SpanKind::Other
        ) {
            let is_said = |message: &MessageView| {
                message
                    .blocks
                    .iter()
                    .any(|block| block.source != Source::Unknown)
            };
            span.input.retain(is_said);
            span.output.retain(is_said);
        }
        span.attributes.clear();
        span.is_step
    });
    all - spans.len()
}
