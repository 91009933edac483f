//! Each question, joined to those that are most like it.

use crate::Term;
use crate::vector::Vector;

const NEIGHBOURS: usize = 15;
const LEAST_LIKENESS: f32 = 0.1;

/// For each node, its neighbours with the weights of their edges. Every edge is listed at both of its ends.
pub(crate) type Graph = Vec<Vec<(usize, f32)>>;

pub(crate) fn by_terms(questions: &[Vector]) -> Graph {
    let mut having = foldhash::HashMap::<Term, Vec<(usize, f32)>>::default();
    for (place, question) in questions.iter().enumerate() {
        for (term, weight) in &question.0 {
            having.entry(*term).or_default().push((place, *weight));
        }
    }
    nearest(questions.len(), |place, likeness| {
        for (term, weight) in &questions[place].0 {
            for (other, other_weight) in &having[term] {
                likeness[*other] += weight * other_weight;
            }
        }
    })
}

/// What all of one application's questions have in common is taken out first.
pub(crate) fn by_embeddings(embeddings: &[&[f64]]) -> Graph {
    let size = embeddings.iter().map(|one| one.len()).min().unwrap_or(0);
    let mean =
        |axis: usize| embeddings.iter().map(|one| one[axis]).sum::<f64>() / embeddings.len() as f64;
    let centre: Vec<_> = (0..size).map(mean).collect();
    let centred = embeddings.iter().map(|one| {
        let offsets = || {
            one.iter()
                .zip(&centre)
                .map(|(value, centre)| value - centre)
        };
        let length = offsets()
            .map(|offset| offset * offset)
            .sum::<f64>()
            .sqrt()
            .max(f64::MIN_POSITIVE);
        offsets()
            .map(|offset| (offset / length) as f32)
            .collect::<Vec<_>>()
    });
    let centred: Vec<_> = centred.collect();
    nearest(centred.len(), |place, likeness| {
        for (other, likeness) in centred.iter().zip(likeness) {
            *likeness = centred[place].iter().zip(other).map(|(a, b)| a * b).sum();
        }
    })
}

/// `compare` writes how like one node is to each.
fn nearest(nodes: usize, compare: impl Fn(usize, &mut [f32])) -> Graph {
    let mut graph = vec![Vec::new(); nodes];
    for place in 0..nodes {
        let mut likeness = vec![0.0; nodes];
        compare(place, &mut likeness);
        let others = likeness.into_iter().enumerate();
        let mut near: Vec<_> = others
            .filter(|(other, like)| *other != place && *like >= LEAST_LIKENESS)
            .collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (other, like) in near.into_iter().take(NEIGHBOURS) {
            graph[place].push((other, like));
            graph[other].push((place, like));
        }
    }
    graph
}
