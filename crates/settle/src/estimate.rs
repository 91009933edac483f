//! Estimates the counts that a call does not report, as a stream often does not.

use std::collections::HashSet;

use tellwhy_model::{Block, SpanKind, Trace, Usage};

use crate::blocks::MEDIA_LENGTH;
use crate::content::{Count, Counts};
use crate::text::PieceInterner;

/// What a chat format adds around each message, and before the reply.
const TOKENS_A_MESSAGE: u64 = 4;
const TOKENS_A_REPLY: u64 = 3;

pub(crate) fn fill_missing_counts(trace: &mut Trace, raw: &[Counts], interner: &mut PieceInterner) {
    // The tokenizer is slow to load, so it is spared the wrappers of calls that have their counts.
    let counted = trace.spans.iter().zip(raw).filter(|(span, counts)| {
        span.kind == SpanKind::Llm && counts.get(Count::Input).is_some_and(|count| count > 0)
    });
    let wrappers: HashSet<_> = counted.filter_map(|(span, _)| span.parent).collect();

    for (span, counts) in trace.spans.iter_mut().zip(raw) {
        let Some(call) = span
            .call
            .as_mut()
            .filter(|_| span.kind.is_model_call() && !wrappers.contains(&span.id))
        else {
            continue;
        };
        let reported = call.usage.or(call.estimate).unwrap_or_default();
        let refused = span.error && span.output.is_empty();
        // Some libraries write zeros for "not known".
        let lacks_input = reported.input == 0 && !span.input.is_empty();
        let lacks_output = reported.output == 0
            && !span.output.is_empty()
            && (counts.get(Count::Output).is_none() || counts.are_estimates || lacks_input);
        if refused || call.model().is_none() || !(lacks_input || lacks_output) {
            continue;
        }
        let messages = span.input.chunk_by(|a, b| a.message == b.message).count() as u64;
        let framing = if span.kind == SpanKind::Llm {
            messages * TOKENS_A_MESSAGE + TOKENS_A_REPLY
        } else {
            0
        };
        call.usage = call.usage.filter(|usage| *usage != Usage::default());
        call.estimate = Some(Usage {
            input: if lacks_input {
                tokens(&span.input, interner) + framing
            } else {
                reported.input
            },
            output: if lacks_output {
                tokens(&span.output, interner)
            } else {
                reported.output
            },
            ..reported
        });
    }
}

fn tokens(blocks: &[Block], interner: &mut PieceInterner) -> u64 {
    blocks
        .iter()
        .map(|block| {
            if block.kind.is_media() {
                MEDIA_LENGTH / 4
            } else {
                interner.tokens(block.text.piece)
            }
        })
        .sum()
}
