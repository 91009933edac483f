//! Whether a request went wrong, which an error that a retry put right does not mean.

use std::collections::HashMap;

use crate::{Span, SpanKind, Time, Trace, Tree};

/// Spans with the same one are attempts at the same thing. Another model may take over from one that failed.
fn task(span: &Span) -> (SpanKind, &str) {
    match span.kind {
        SpanKind::Llm => (span.kind, ""),
        _ => (span.kind, span.actor_name()),
    }
}

impl Trace {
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
