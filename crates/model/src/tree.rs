//! The shape of a trace, whatever its parent ids say.

use std::collections::HashMap;

use crate::{Span, SpanId};

/// Spans are named by their place in the slice that the tree was built from.
#[derive(Debug)]
pub struct Tree {
    pub parent: Vec<Option<usize>>,
    pub depth: Vec<usize>,
    /// Every span once, each before its children.
    pub order: Vec<usize>,
}

impl Tree {
    /// A span whose parent is missing stands at the top, after the true roots. So does one span of
    /// each cycle.
    pub fn of(spans: &[Span]) -> Self {
        Self::of_nodes(spans, |span| (span.id, span.parent))
    }

    /// `ids` gives a node's own id and its parent's.
    pub fn of_nodes<T>(spans: &[T], ids: impl Fn(&T) -> (SpanId, Option<SpanId>)) -> Self {
        let places: HashMap<_, _> = spans
            .iter()
            .enumerate()
            .map(|(place, span)| (ids(span).0, place))
            .collect();
        let mut parent: Vec<_> = spans
            .iter()
            .map(|span| places.get(&ids(span).1?).copied())
            .collect();
        break_cycles(&mut parent);

        let mut children = vec![Vec::new(); spans.len()];
        let mut tops = Vec::new();
        for (place, parent) in parent.iter().enumerate() {
            parent
                .map_or(&mut tops, |parent| &mut children[parent])
                .push(place);
        }
        tops.sort_by_key(|top| ids(&spans[*top]).1.is_some());

        let mut depth = vec![0; spans.len()];
        let mut order = Vec::with_capacity(spans.len());
        let mut stack: Vec<_> = tops.into_iter().rev().collect();
        while let Some(place) = stack.pop() {
            depth[place] = parent[place].map_or(0, |parent| depth[parent] + 1);
            order.push(place);
            stack.extend(children[place].iter().rev());
        }
        Self {
            parent,
            depth,
            order,
        }
    }
}

fn break_cycles(parent: &mut [Option<usize>]) {
    let mut reached_from = vec![None; parent.len()];
    for start in 0..parent.len() {
        let mut next = Some(start);
        while let Some(place) = next {
            if let Some(walk) = reached_from[place] {
                if walk == start {
                    parent[place] = None;
                }
                break;
            }
            reached_from[place] = Some(start);
            next = parent[place];
        }
    }
}
