//! Traces of one user are alike, and so are traces of one question, also across sessions.
//!
//! That matters only as far as a user or a question weighs more in one cohort than in the other. So the likeness is
//! estimated as a variance component, and added to the error by that imbalance. Clustering by them outright would
//! count a real harm to a few questions as noise.

use super::Point;

/// Users, and questions.
pub(crate) const GROUPINGS: usize = 2;
pub(crate) const NO_GROUP: u32 = u32::MAX;

/// The points of one grouping, by group and within that by session. Groups with one session are left out.
pub(super) struct Groups(Vec<(u32, u32, u32)>);

/// A variance, with its degrees of freedom.
pub(super) struct Component {
    pub variance: f64,
    pub freedom: f64,
}

impl Groups {
    pub(super) fn of(points: &[Point], grouping: usize) -> Self {
        let each = (0..)
            .zip(points)
            .map(|(place, point)| (point.groups[grouping], point.cluster, place));
        let mut members: Vec<_> = each.filter(|(group, ..)| *group != NO_GROUP).collect();
        members.sort_unstable();
        let groups = members.chunk_by(|a, b| a.0 == b.0);
        Self(
            groups
                .filter(|group| group[0].1 != group[group.len() - 1].1)
                .flatten()
                .copied()
                .collect(),
        )
    }

    /// What the grouping adds to the variance of an estimate, given each point's residual and its lever on that.
    pub(super) fn component(&self, points: &[[f64; 2]]) -> Component {
        // Each is a sum of products, over the pairs of a group's points that are in different sessions.
        let [mut residuals, mut levers, mut pairs, mut squared_pairs] = [0.0; 4];
        for group in self.0.chunk_by(|a, b| a.0 == b.0) {
            let mut sums = [0.0; 3];
            let mut within_sessions = [0.0; 3];
            for session in group.chunk_by(|a, b| a.1 == b.1) {
                let sum = |of: usize| {
                    session
                        .iter()
                        .map(|(.., place)| points[*place as usize][of])
                        .sum::<f64>()
                };
                for (at, own) in [sum(0), sum(1), session.len() as f64]
                    .into_iter()
                    .enumerate()
                {
                    sums[at] += own;
                    within_sessions[at] += own * own;
                }
            }
            let across = |at: usize| sums[at] * sums[at] - within_sessions[at];
            residuals += across(0);
            levers += across(1);
            pairs += across(2);
            squared_pairs += across(2).powi(2);
        }
        // Two unusual traces that happen to share a question must not pass for a likeness greater than all the spread
        // that there is. A larger group is that much better evidence.
        let spread = points
            .iter()
            .map(|[residual, _]| residual.powi(2))
            .sum::<f64>()
            / points.len() as f64;
        let largest = self.0.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max();
        let most_alike = spread * (largest.unwrap_or(1) - 1) as f64;
        let variance = (residuals / pairs).max(0.0).min(most_alike) * levers.max(0.0);
        let freedom = (pairs * pairs / squared_pairs - 2.0).max(1.0);
        // Fitting the two means took a part of what the groups differ by.
        Component {
            variance: variance * (freedom + 2.0) / freedom,
            freedom,
        }
    }
}
