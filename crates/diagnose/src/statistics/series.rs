//! One metric's observations, on both sides.

use super::groups::{GROUPINGS, Groups};
use std::sync::Arc;
use std::sync::OnceLock;

use super::{Difference, Fit};

const NO_PLACE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// Of the sample.
    pub row: u32,
    pub side: usize,
    /// Its session.
    pub cluster: u32,
    pub groups: [u32; GROUPINGS],
    pub value: f64,
    pub weight: f64,
}

pub(crate) struct Series {
    /// In order of their rows. Their clusters are numbered from 0.
    pub points: Vec<Point>,
    pub clusters: usize,
    /// Of each side.
    pub weights: [f64; 2],
    size: f64,
    pub(super) groups: Arc<[Groups; GROUPINGS]>,
    /// Made when first needed, since most series are small parts of a large sample.
    place_of_row: OnceLock<Vec<u32>>,
}

impl Series {
    pub(crate) fn new(points: impl IntoIterator<Item = Point>) -> Self {
        let mut numbers = foldhash::HashMap::default();
        let renumbered = points.into_iter().map(|point| {
            let next = numbers.len() as u32;
            Point {
                cluster: *numbers.entry(point.cluster).or_insert(next),
                ..point
            }
        });
        let points: Vec<_> = renumbered.collect();
        let weights = [0, 1].map(|side| {
            points
                .iter()
                .filter(|point| point.side == side)
                .map(|point| point.weight)
                .sum()
        });
        Self {
            size: effective_size(points.iter()),
            groups: Arc::new(std::array::from_fn(|grouping| {
                Groups::of(&points, grouping)
            })),
            weights,
            points,
            clusters: numbers.len(),
            place_of_row: OnceLock::new(),
        }
    }

    /// How many equal weights these are worth.
    pub(crate) fn size(&self) -> f64 {
        self.size
    }

    pub(crate) fn side(&self, side: usize) -> impl Iterator<Item = &Point> + Clone {
        self.points.iter().filter(move |point| point.side == side)
    }

    pub(crate) fn map(&self, change: impl Fn(&Point) -> f64) -> Self {
        let points = self
            .points
            .iter()
            .map(|point| Point {
                value: change(point),
                ..*point
            })
            .collect();
        Self {
            points,
            place_of_row: OnceLock::new(),
            groups: self.groups.clone(),
            ..*self
        }
    }

    pub(crate) fn counts(&self) -> [usize; 2] {
        [0, 1].map(|side| self.side(side).count())
    }

    pub(crate) fn count_clusters<'a>(&self, points: impl Iterator<Item = &'a Point>) -> usize {
        let mut seen = vec![false; self.clusters];
        points
            .filter(|point| !std::mem::replace(&mut seen[point.cluster as usize], true))
            .count()
    }

    pub(crate) fn sessions(&self) -> [usize; 2] {
        [0, 1].map(|side| self.count_clusters(self.side(side)))
    }

    pub(crate) fn mean<'a>(points: impl Iterator<Item = &'a Point>) -> f64 {
        let (sum, weight) = points.fold((0.0, 0.0), |(sum, weight), point| {
            (sum + point.weight * point.value, weight + point.weight)
        });
        sum / weight
    }

    pub(crate) fn means(&self) -> [f64; 2] {
        [0, 1].map(|side| Self::mean(self.side(side)))
    }

    /// The places of the points that have these rows, which are in order.
    pub(crate) fn places(&self, rows: &[u32]) -> Vec<u32> {
        let place_of_row = self.place_of_row.get_or_init(|| {
            let mut places = vec![
                NO_PLACE;
                self.points
                    .iter()
                    .map(|point| point.row as usize + 1)
                    .max()
                    .unwrap_or(0)
            ];
            (0..)
                .zip(&self.points)
                .for_each(|(place, point)| places[point.row as usize] = place);
            places
        });
        rows.iter()
            .filter_map(|row| place_of_row.get(*row as usize).copied())
            .filter(|place| *place != NO_PLACE)
            .collect()
    }

    pub(crate) fn candidate_places(&self) -> Vec<u32> {
        (0..)
            .zip(&self.points)
            .filter(|(_, point)| point.side == 1)
            .map(|(place, _)| place)
            .collect()
    }

    /// The candidate's mean less the baseline's, among traces that are alike in the given columns.
    pub(crate) fn difference(&self, alike_in: &[Vec<u32>]) -> Option<Difference> {
        let mut fit = Fit::new(self);
        let cohort = fit.add(&self.candidate_places())?;
        alike_in.iter().for_each(|column| _ = fit.add(column));
        Some(fit.effect(cohort))
    }

    /// How many independent observations one side is worth, for a share.
    pub(crate) fn independent_size(&self, side: usize) -> f64 {
        let share = Self::mean(self.side(side));
        let weight = self.weights[side];
        let mut pulls = vec![0.0; self.clusters];
        self.side(side).for_each(|point| {
            pulls[point.cluster as usize] += point.weight * (point.value - share) / weight
        });
        effective_size(self.side(side))
            .min(share * (1.0 - share) / pulls.iter().map(|pull| pull * pull).sum::<f64>())
    }

    /// Gives the value below which any share of the points lie. Their weights are taken to be
    /// equal.
    pub(crate) fn quantiles<'a>(points: impl Iterator<Item = &'a Point>) -> impl Fn(f64) -> f64 {
        let mut values: Vec<f64> = points.map(|point| point.value).collect();
        values.sort_unstable_by(f64::total_cmp);
        move |share| {
            let last = values.len().saturating_sub(1);
            let place = (share * (values.len() + 1) as f64 - 1.0).clamp(0.0, last as f64);
            let at = |place: f64| values.get(place as usize).copied().unwrap_or(f64::NAN);
            at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
        }
    }
}

fn effective_size<'a>(points: impl Iterator<Item = &'a Point>) -> f64 {
    let (sum, squares) = points.fold((0.0, 0.0), |(sum, squares), point| {
        (sum + point.weight, squares + point.weight.powi(2))
    });
    sum * sum / squares
}
