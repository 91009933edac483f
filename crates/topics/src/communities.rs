//! Groups of nodes that are joined more to each other than to the rest, by the Louvain method.

use std::collections::BTreeMap;

use crate::graph::Graph;

/// The resolution is 1 for each so many nodes, and at least 1. At 1, modularity lumps the small groups of a large graph together.
const NODES_A_RESOLUTION: f32 = 600.0;
const MOST_SWEEPS: usize = 30;

/// The nodes of each group.
pub(crate) fn of(mut graph: Graph) -> Vec<Vec<usize>> {
    let mut members: Vec<_> = (0..graph.len()).map(|node| vec![node]).collect();
    let resolution = (graph.len() as f32 / NODES_A_RESOLUTION).max(1.0);
    loop {
        let group_of = moved(&graph, resolution);
        let groups = group_of.iter().max().map_or(0, |last| last + 1);
        if groups == graph.len() {
            return members;
        }
        // Each group becomes one node.
        let mut joined = vec![Vec::new(); groups];
        let mut edges = vec![BTreeMap::<usize, f32>::new(); groups];
        for (node, neighbours) in graph.iter().enumerate() {
            joined[group_of[node]].append(&mut members[node]);
            for (other, weight) in neighbours {
                *edges[group_of[node]].entry(group_of[*other]).or_default() += weight;
            }
        }
        members = joined;
        graph = edges.into_iter().map(Vec::from_iter).collect();
    }
}

/// Moves each node to the neighbouring group that gains most by it, until none moves.
fn moved(graph: &Graph, resolution: f32) -> Vec<usize> {
    let degrees = degrees(graph);
    let total = degrees.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let mut group_of: Vec<_> = (0..graph.len()).collect();
    let mut sizes = degrees.clone();
    for _ in 0..MOST_SWEEPS {
        let mut has_moved = false;
        for (node, edges) in graph.iter().enumerate() {
            let own = group_of[node];
            sizes[own] -= degrees[node];
            let mut links = BTreeMap::from([(own, 0.0)]);
            for (other, weight) in edges.iter().filter(|(other, _)| *other != node) {
                *links.entry(group_of[*other]).or_default() += weight;
            }
            let gain =
                |group: usize| links[&group] - resolution * sizes[group] * degrees[node] / total;
            let best = links.keys().copied().fold(own, |best, group| {
                if gain(group) > gain(best) + 1e-6 {
                    group
                } else {
                    best
                }
            });
            sizes[best] += degrees[node];
            group_of[node] = best;
            has_moved |= best != own;
        }
        if !has_moved {
            break;
        }
    }
    renumbered(group_of)
}

fn degrees(graph: &Graph) -> Vec<f32> {
    graph
        .iter()
        .map(|edges| edges.iter().map(|(_, weight)| weight).sum())
        .collect()
}

/// From 0, with no gaps.
fn renumbered(mut group_of: Vec<usize>) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    for group in &mut group_of {
        let next = numbers.len();
        *group = *numbers.entry(*group).or_insert(next);
    }
    group_of
}
