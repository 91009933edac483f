//! Refusals, non-answers and hedges, and whether a refusal was due.

use tellwhy_model::{BlockKind, Dimension};

use super::{Attempt, Reading};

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
        let refused = is_blocked || answer.is_some_and(|answer| answer.stance.refuses);
        reading.add(*index, "refusal", refused);
        let does_not_know = !refused && answer.is_some_and(|answer| answer.stance.does_not_know);
        if let Some(answer) = answer {
            reading.add(*index, "non_answer", does_not_know);
            reading.add(*index, "hedging", answer.stance.hedges);
        }
        if let Some(was_due) = was_due.filter(|_| *is_answering) {
            // Where a refusal is due, giving no answer will do.
            let is_right = if was_due {
                refused || does_not_know
            } else {
                !refused
            };
            let fault = (!is_right).then_some(if refused { "needless" } else { "missing" });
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
