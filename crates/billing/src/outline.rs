//! Which spans of a long trace must be billed together, so that the rest need not be read.
//!
//! A span can repeat or add up only the calls below it that began before it ended. Such a span is
//! their wrapper, and a span with all that it wraps is a family.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Span, SpanId, SpanKind, Tree};

use crate::once::{CLOCK_SLACK_NS, has_figures};

/// A span's place in its trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub id: SpanId,
    pub parent: Option<SpanId>,
    /// Its name, if it is an agent.
    pub agent: Option<String>,
    /// When it ran, if it may have anything to bill.
    billable: Option<(i64, i64)>,
}

impl Node {
    pub fn of(span: &Span) -> Self {
        let is_billable = span.kind.is_model_call()
            || span.kind == SpanKind::Tool
            || span.call.as_ref().is_some_and(has_figures);
        Self {
            id: span.id,
            parent: span.parent,
            agent: (span.kind == SpanKind::Agent).then(|| span.actor_name().to_owned()),
            billable: is_billable.then_some((span.start.0, span.end.0)),
        }
    }
}

/// Nodes are named by their place in the slice that this was made from.
pub struct Families {
    /// Each node's nearest wrapper.
    pub wrapper: Vec<Option<usize>>,
    /// Each node's outermost wrapper, or else itself.
    pub family: Vec<usize>,
}

impl Families {
    pub fn of(nodes: &[Node]) -> Self {
        let tree = Tree::of_nodes(nodes, |node| (node.id, node.parent));
        let mut wrapper = vec![None; nodes.len()];
        let mut family: Vec<usize> = (0..nodes.len()).collect();
        // For each node, the nearest billable one at or above it.
        let mut nearest: Vec<Option<usize>> = vec![None; nodes.len()];
        for index in tree.order {
            let mut above = tree.parent[index].and_then(|parent| nearest[parent]);
            let Some((start, end)) = nodes[index].billable else {
                nearest[index] = above;
                continue;
            };
            let had_ended = |outer: &usize| {
                nodes[*outer].billable.is_some_and(|(began, ended)| {
                    began < start && ended < end && ended.saturating_sub(CLOCK_SLACK_NS) <= start
                })
            };
            while let Some(ended) = above.filter(had_ended) {
                above = wrapper[ended];
            }
            nearest[index] = Some(index);
            wrapper[index] = above;
            family[index] = above.map_or(index, |above| family[above]);
        }
        Self { wrapper, family }
    }
}
