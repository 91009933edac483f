//! A context that is never closed makes each call the child of the one before. Such a parent wraps
//! nothing.

use tellwhy_model::{Dimension, Span, SpanKind, Tree};

use super::nested::same_counts;
use super::{CLOCK_SLACK_NS, has_figures};

/// The tree of a trace, in which no call is below another that only came before it.
pub(super) fn true_tree(spans: &[Span]) -> Tree {
    let mut tree = Tree::of(spans);
    let reports =
        |span: &Span| span.kind.is_model_call() || span.call.as_ref().is_some_and(has_figures);
    // For each span, the nearest one at or above it that reports a call.
    let mut nearest: Vec<Option<usize>> = vec![None; spans.len()];
    for &index in &tree.order {
        let span = &spans[index];
        let above = |parent: Option<usize>| parent.and_then(|parent| nearest[parent]);
        if reports(span)
            && let Some(outer) =
                above(tree.parent[index]).filter(|outer| is_another_call(&spans[*outer], span))
        {
            tree.parent[index] = tree.parent[outer];
        }
        nearest[index] = if reports(span) {
            Some(index)
        } else {
            above(tree.parent[index])
        };
    }
    tree
}

fn is_another_call(outer: &Span, inner: &Span) -> bool {
    let (Some(first), Some(second)) = (&outer.call, &inner.call) else {
        return false;
    };
    if first.response_id.is_some() && first.response_id == second.response_id {
        return false;
    }
    let prompts_differ = outer
        .prompt_hash
        .zip(inner.prompt_hash)
        .is_some_and(|(a, b)| a != b);
    let counts_differ = first
        .usage
        .zip(second.usage)
        .is_some_and(|(a, b)| !same_counts(a, b));
    // A library does not wrap its own span in another of the same name.
    let is_same_site =
        outer.scope == inner.scope && outer.name == inner.name && outer.kind == inner.kind;
    let has_same_clock =
        outer.dimensions.get(&Dimension::Service) == inner.dimensions.get(&Dimension::Service);

    // A span that had ended cannot know what a later call used.
    let came_after =
        inner.start > outer.start && inner.start.0 >= outer.end.0.saturating_sub(CLOCK_SLACK_NS);
    let is_sum = !outer.kind.is_model_call() && outer.kind != inner.kind;
    match came_after && has_same_clock && !outer.redated && !inner.redated {
        true => {
            !is_sum
                && (is_same_site
                    || counts_differ
                    || (prompts_differ && (first.usage.is_some() || outer.scope == inner.scope)))
        }
        false => is_same_site && outer.kind == SpanKind::Llm && prompts_differ && counts_differ,
    }
}
