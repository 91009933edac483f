//! Terms with weights.

use crate::Term;

/// In the order of its terms, and of length 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vector(pub Vec<(Term, f32)>);

impl Vector {
    /// A term that comes several times has the sum of its weights.
    pub(crate) fn new(mut weights: Vec<(Term, f32)>) -> Self {
        weights.sort_by_key(|(term, _)| *term);
        let same_term = weights.chunk_by(|a, b| a.0 == b.0);
        let sums: Vec<(Term, f32)> = same_term
            .map(|same| (same[0].0, same.iter().map(|(_, weight)| weight).sum()))
            .collect();
        let length = sums
            .iter()
            .map(|(_, weight)| weight * weight)
            .sum::<f32>()
            .sqrt()
            .max(f32::MIN_POSITIVE);
        Self(
            sums.into_iter()
                .map(|(term, weight)| (term, weight / length))
                .collect(),
        )
    }

    pub(crate) fn weight(&self, term: Term) -> f32 {
        let place = self.0.binary_search_by_key(&term, |(term, _)| *term);
        place.map_or(0.0, |place| self.0[place].1)
    }

    pub(crate) fn cosine(&self, other: &Self) -> f32 {
        self.0
            .iter()
            .map(|(term, weight)| weight * other.weight(*term))
            .sum()
    }

    /// Its weightiest terms among those that pass, the weightiest first.
    pub(crate) fn top(&self, most: usize, passes: impl Fn(Term) -> bool) -> Vec<(Term, f32)> {
        let mut top: Vec<_> = self
            .0
            .iter()
            .copied()
            .filter(|(term, _)| passes(*term))
            .collect();
        top.sort_by(|a, b| b.1.total_cmp(&a.1));
        top.truncate(most);
        top
    }
}
