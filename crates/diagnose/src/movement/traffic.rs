//! Who is asking, and what. A change in that moves numbers with no change in the application.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::factors::{Class, Factor};
use crate::sample::Sample;
use crate::statistics::Series;

const MAX_LEVELS: usize = 20;
/// A smaller segment is left in the remainder.
const MIN_TRACES: usize = 6;
const MIN_SESSIONS: usize = 4;
const Z_BEYOND_CHANCE: f64 = 2.8;

pub(crate) struct Traffic<'a> {
    /// The commonest values of each dimension, and then the commonest questions.
    pub levels: Vec<&'a Factor>,
    pub has_shifted: bool,
}

impl<'a> Traffic<'a> {
    pub(crate) fn of(sample: &Sample, factors: &'a [Factor]) -> Self {
        let mut by_name = BTreeMap::<_, Vec<&Factor>>::new();
        for factor in factors.iter().filter(|factor| {
            factor.rows.len() >= MIN_TRACES && factor.rows.len() < sample.rows.len()
        }) {
            // A question on one side alone may be an old one in a new template.
            if factor.class == Class::Segment
                || (factor.class == Class::Question
                    && factor.shares.iter().all(|share| *share > 0.0))
            {
                by_name
                    .entry((factor.class, &factor.name))
                    .or_default()
                    .push(factor);
            }
        }
        let levels = by_name.into_values().flat_map(|mut levels| {
            levels.sort_by_key(|level| (Reverse(level.rows.len()), &level.value));
            levels.into_iter().take(MAX_LEVELS)
        });
        let levels: Vec<_> = levels.collect();
        // A session tends to stay with one intent and tenant, so it counts once.
        let independence = (f64::from(sample.clusters) / sample.rows.len() as f64).sqrt();
        Self {
            has_shifted: levels
                .iter()
                .any(|level| level.z.abs() * independence > Z_BEYOND_CHANCE),
            levels,
        }
    }

    /// Each level with its places in the series.
    pub(crate) fn within(&self, series: &Series) -> Vec<(&'a Factor, Vec<u32>)> {
        let each = self
            .levels
            .iter()
            .map(|level| (*level, series.places(&level.rows)));
        let is_large = |places: &[u32]| {
            places.len() >= MIN_TRACES
                && series.count_clusters(places.iter().map(|place| &series.points[*place as usize]))
                    >= MIN_SESSIONS
        };
        // Each column takes a session's worth of what the error is estimated from.
        each.filter(|(level, places)| {
            is_large(places) && (level.class == Class::Segment || level.z.abs() > 2.0)
        })
        .take(series.clusters / 4)
        .collect()
    }

    pub(crate) fn columns(&self, series: &Series) -> Vec<Vec<u32>> {
        self.within(series)
            .into_iter()
            .map(|(_, places)| places)
            .collect()
    }
}
