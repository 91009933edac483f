//! Whether a request went wrong, which an error that a retry put right does not mean.

use std::collections::HashMap;

use crate::{Fingerprint, Span, SpanId, SpanKind, Time, Trace, Tree};

/// Spans with the same one are attempts at the same thing. Another model may take over from one that failed.
fn task(span: &Span) -> (SpanKind, &str) {
    match span.kind {
        SpanKind::Llm => (span.kind, ""),
        _ => (span.kind, span.actor_name()),
    }
}

impl Span {
    /// As the application numbered it, from 0.
    pub fn retry_count(&self) -> Option<u64> {
        self.call.as_ref()?.retry_count
    }
}

impl Trace {
    /// For each span that is a call to a model, which attempt it is, from 1. Libraries do not number
    /// theirs, so a call is also the next attempt after one that has failed with the same prompt,
    /// or under the same parent.
    pub fn attempts(&self) -> Vec<Option<u64>> {
        struct Failed {
            attempt: u64,
            end: Time,
            prompt: Option<Fingerprint>,
            parent: Option<SpanId>,
            kind: SpanKind,
        }
        /// How many failures back a call looks for its own.
        const REACH: usize = 100;
        let mut open: Vec<Failed> = Vec::new();
        let number = |span: &Span| {
            span.charge.as_ref().filter(|charge| charge.model_call)?;
            let latest = |test: &dyn Fn(&Failed) -> bool| {
                let near = open.iter().enumerate().rev().take(REACH);
                let mut ended =
                    near.filter(|(_, failed)| failed.kind == span.kind && failed.end <= span.start);
                ended.find_map(|(place, failed)| test(failed).then_some(place))
            };
            let earlier =
                latest(&|failed| failed.prompt.is_some() && failed.prompt == span.prompt_hash)
                    .or_else(|| latest(&|failed| failed.parent == span.parent))
                    .map(|place| open.remove(place).attempt);
            let attempt = span
                .retry_count()
                .or(earlier)
                .unwrap_or(0)
                .saturating_add(1);
            open.extend(span.error.then_some(Failed {
                attempt,
                end: span.end,
                prompt: span.prompt_hash,
                parent: span.parent,
                kind: span.kind,
            }));
            Some(attempt)
        };
        self.spans.iter().map(number).collect()
    }

    /// Whether a span of the application failed, and no later attempt at it or at a span above it succeeded.
    pub fn has_lasting_error(&self) -> bool {
        if !self.error() {
            return false;
        }
        let mut last_success = HashMap::<_, Time>::new();
        for span in self.spans.iter().filter(|span| !span.error) {
            last_success.insert(task(span), span.start);
        }
        let tree = Tree::of(&self.spans);
        let mut is_put_right = vec![false; self.spans.len()];
        for &place in &tree.order {
            let span = &self.spans[place];
            let is_retried = span.error
                && last_success
                    .get(&task(span))
                    .is_some_and(|start| *start > span.start);
            // A client library retries within its call.
            let is_handled = |parent: usize| {
                is_put_right[parent]
                    || (self.spans[parent].kind.is_model_call() && !self.spans[parent].error)
            };
            is_put_right[place] =
                span.parent.is_some() && (is_retried || tree.parent[place].is_some_and(is_handled));
        }
        let mut each = self.spans.iter().zip(is_put_right).zip(self.evaluates());
        each.any(|((span, is_put_right), evaluates)| span.error && !is_put_right && !evaluates)
    }
}
