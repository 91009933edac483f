//! In how many calls of each cohort a thing occurs.

use std::collections::{BTreeMap, BTreeSet};

use super::Cohorts;
use crate::Subject;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Baseline,
    Candidate,
}

pub(super) const SIDES: [Side; 2] = [Side::Baseline, Side::Candidate];

pub(super) struct Tally<K> {
    counts: BTreeMap<K, [usize; 2]>,
    sizes: [usize; 2],
}

impl Side {
    pub(super) fn other(self) -> Self {
        SIDES[1 - self as usize]
    }
}

impl<K: Ord> Tally<K> {
    pub(super) fn of<I: IntoIterator<Item = K>>(
        cohorts: Cohorts,
        things: impl Fn(&Subject, Side) -> I,
    ) -> Self {
        let mut counts = BTreeMap::<K, [usize; 2]>::new();
        for side in SIDES {
            for subject in cohorts[side as usize] {
                for thing in things(subject, side).into_iter().collect::<BTreeSet<_>>() {
                    counts.entry(thing).or_default()[side as usize] += 1;
                }
            }
        }
        Self {
            counts,
            sizes: cohorts.map(<[_]>::len),
        }
    }

    pub(super) fn things(&self) -> impl Iterator<Item = &K> {
        self.counts.keys()
    }

    pub(super) fn count(&self, thing: &K, side: Side) -> usize {
        self.counts
            .get(thing)
            .map_or(0, |counts| counts[side as usize])
    }

    pub(super) fn share(&self, thing: &K, side: Side) -> f64 {
        self.count(thing, side) as f64 / self.sizes[side as usize].max(1) as f64
    }

    /// Whether this side has it, and the other hardly does.
    pub(super) fn is_mostly_of(&self, thing: &K, side: Side) -> bool {
        self.share(thing, side.other()) <= self.share(thing, side) / 4.0
    }

    /// By how much its share is higher on this side. Zero if that may be chance.
    pub(super) fn lead(&self, thing: &K, side: Side) -> f64 {
        let lead = self.share(thing, side) - self.share(thing, side.other());
        let [before, after] = self.sizes.map(|size| size.max(1) as f64);
        let pooled = SIDES
            .map(|side| self.count(thing, side))
            .iter()
            .sum::<usize>() as f64
            / (before + after);
        let error = (pooled * (1.0 - pooled) * (1.0 / before + 1.0 / after)).sqrt();
        if lead > 3.3 * error { lead } else { 0.0 }
    }

    /// The thing that leads most on this side, if any leads beyond chance.
    pub(super) fn leader(&self, side: Side) -> Option<&K> {
        let leads = self.things().map(|thing| (thing, self.lead(thing, side)));
        let (thing, _) = leads
            .filter(|(_, lead)| *lead > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(thing)
    }
}

/// From 0 to 1, by the words that two texts share.
pub(super) fn likeness(a: &str, b: &str) -> f64 {
    let pieces = |text: &str| -> BTreeSet<String> {
        match text.split_whitespace().count() {
            // A script with no spaces.
            1 => text.chars().map(String::from).collect(),
            _ => text
                .split(|character: char| !character.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
                .collect(),
        }
    };
    let [a, b] = [a, b].map(pieces);
    2.0 * a.intersection(&b).count() as f64 / (a.len() + b.len()).max(1) as f64
}
