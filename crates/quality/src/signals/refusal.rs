//! Refusals and hedges, and whether a refusal was due.

use tellwhy_model::{BlockKind, Dimension};

use super::{Attempt, Reading};
use crate::language;

/// Finish reasons by which a provider says that it refused.
const BLOCKED: &[&str] = &[
    "refusal",
    "content_filter",
    "content-filter",
    "safety",
    "prohibited_content",
    "guardrail_intervened",
];

pub(super) fn extract(reading: &mut Reading, attempts: &[Attempt]) {
    let was_due = was_due(reading);
    for Attempt {
        index,
        span,
        answers,
        is_answering,
        ..
    } in attempts
    {
        let reason = span
            .call
            .as_ref()
            .and_then(|call| call.finish_reason.as_ref());
        let is_blocked =
            reason.is_some_and(|reason| BLOCKED.contains(&reason.to_lowercase().as_str()));
        let answer = answers.first().filter(|_| {
            span.output
                .iter()
                .all(|block| block.kind != BlockKind::ToolCall)
        });
        if answer.is_none() && !is_blocked {
            continue;
        }
        let refused =
            is_blocked || answer.is_some_and(|answer| language::is_refusal(&answer.prose));
        reading.add(*index, "refusal", refused);
        if let Some(answer) = answer {
            reading.add(*index, "hedging", language::is_hedged(&answer.prose));
        }
        if let Some(was_due) = was_due.filter(|_| *is_answering) {
            let fault =
                (refused != was_due).then_some(if refused { "needless" } else { "missing" });
            reading.add_with(*index, "refusal_correct", fault.is_none(), fault);
        }
    }
}

fn was_due(reading: &Reading) -> Option<bool> {
    reading
        .hints
        .iter()
        .find_map(|hints| hints.refusal_expected)
        .or_else(|| {
            let intent = reading.dimensions.get(&Dimension::Intent)?;
            let settings = &reading.signals.settings;
            let is_any_other =
                settings.answer_intents.is_empty() && !settings.refuse_intents.is_empty();
            let is_due = settings.refuse_intents.contains(intent);
            (is_due || is_any_other || settings.answer_intents.contains(intent)).then_some(is_due)
        })
}
