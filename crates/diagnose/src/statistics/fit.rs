//! Weighted least squares on yes-or-no columns, grown one column at a time. Column 0 is the
//! intercept.

use super::{Difference, Series};

/// A point's columns are the bits of one number.
const MAX_COLUMNS: usize = 128;

#[derive(Clone)]
pub(crate) struct Fit<'a> {
    series: &'a Series,
    columns_of: Vec<u128>,
    /// The rows of `L`, where `L Lᵀ = XᵀWX`.
    cholesky: Vec<Vec<f64>>,
    /// `L⁻¹ XᵀWy`
    projected: Vec<f64>,
    /// The weighted sum of squared residuals.
    unexplained: f64,
    centre: f64,
}

fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(lowest)
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl<'a> Fit<'a> {
    pub(crate) fn new(series: &'a Series) -> Self {
        let points = &series.points;
        let weight: f64 = series.weights.iter().sum();
        let centre = points
            .iter()
            .map(|point| point.weight * point.value)
            .sum::<f64>()
            / weight;
        let unexplained = points
            .iter()
            .map(|point| point.weight * (point.value - centre).powi(2))
            .sum();
        Self {
            series,
            columns_of: vec![1; points.len()],
            cholesky: vec![vec![weight.sqrt()]],
            projected: vec![0.0],
            unexplained,
            centre,
        }
    }

    /// The next row of `L`, and of `projected`. `None` if the other columns already make up this
    /// one.
    fn extension(&self, column: &[u32]) -> Option<(Vec<f64>, f64)> {
        let mut row = vec![0.0; self.cholesky.len()];
        let mut with_value = 0.0;
        for &at in column {
            let point = &self.series.points[at as usize];
            bits(self.columns_of[at as usize]).for_each(|other| row[other] += point.weight);
            with_value += point.weight * (point.value - self.centre);
        }
        let weight = row[0];
        self.solve_forward(&mut row);
        let left = weight - dot(&row, &row);
        (left > weight * 1e-7 && row.len() < MAX_COLUMNS).then(|| {
            let projected = (with_value - dot(&row, &self.projected)) / left.sqrt();
            row.push(left.sqrt());
            (row, projected)
        })
    }

    /// How much the column would lower the deviance, and what its coefficient would be.
    pub(crate) fn trial(&self, column: &[u32]) -> Option<(f64, f64)> {
        let (row, projected) = self.extension(column)?;
        // A perfect fit leaves only rounding, which nothing is to explain.
        let floor =
            1e-9 * (self.unexplained + dot(&self.projected, &self.projected)) + f64::MIN_POSITIVE;
        let gain = self.series.size()
            * ((self.unexplained + floor)
                / ((self.unexplained - projected.powi(2)).max(0.0) + floor))
                .ln();
        Some((gain, projected / row.last()?))
    }

    /// Gives its number.
    pub(crate) fn add(&mut self, column: &[u32]) -> Option<usize> {
        let (row, projected) = self.extension(column)?;
        let number = self.cholesky.len();
        column
            .iter()
            .for_each(|at| self.columns_of[*at as usize] |= 1 << number);
        self.cholesky.push(row);
        self.projected.push(projected);
        self.unexplained = (self.unexplained - projected.powi(2)).max(0.0);
        Some(number)
    }

    fn solve_forward(&self, vector: &mut [f64]) {
        for (at, row) in self.cholesky.iter().enumerate() {
            vector[at] = (vector[at] - dot(&row[..at], vector)) / row[at];
        }
    }

    fn solve_backward(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (at, row) in self.cholesky.iter().enumerate().rev() {
            vector[at] /= row[at];
            (0..at).for_each(|earlier| vector[earlier] -= row[earlier] * vector[at]);
        }
        vector
    }

    pub(crate) fn coefficients(&self) -> Vec<f64> {
        self.solve_backward(self.projected.clone())
    }

    /// A column's coefficient, with an error that allows for the weights and for clusters.
    pub(crate) fn effect(&self, column: usize) -> Difference {
        let coefficients = self.coefficients();
        let points = &self.series.points;
        let mut unit = vec![0.0; coefficients.len()];
        unit[column] = 1.0;
        self.solve_forward(&mut unit);
        let inverse = self.solve_backward(unit);

        // For each cluster: its pull on the coefficient, and the pull that it could have.
        let mut clusters = vec![(0.0, 0.0); self.series.clusters];
        let mut squared_leverage = 0.0;
        let mut residuals_and_levers = Vec::with_capacity(points.len());
        for (point, columns) in points.iter().zip(&self.columns_of) {
            let (fitted, lever) = bits(*columns).fold((self.centre, 0.0), |(fitted, lever), at| {
                (fitted + coefficients[at], lever + inverse[at])
            });
            let cluster = &mut clusters[point.cluster as usize];
            *cluster = (
                cluster.0 + point.weight * lever * (point.value - fitted),
                cluster.1 + (point.weight * lever).powi(2),
            );
            squared_leverage += (point.weight * lever).powi(2);
            residuals_and_levers.push([point.value - fitted, point.weight * lever]);
        }
        let count = clusters.len() as f64;
        let columns = coefficients.len() as f64;
        let small_sample = count / (count - columns).max(count / 2.0);
        // Satterthwaite's: a few heavy clusters count as few.
        let effective = squared_leverage.powi(2)
            / clusters
                .iter()
                .map(|(_, leverage)| leverage.powi(2))
                .sum::<f64>();
        let by_sessions = small_sample * clusters.iter().map(|(pull, _)| pull.powi(2)).sum::<f64>();
        let pooled =
            small_sample * squared_leverage * self.unexplained / self.cholesky[0][0].powi(2);
        let mut freedom = (effective / small_sample).max(1.0);

        let components = self
            .series
            .groups
            .each_ref()
            .map(|groups| groups.component(&residuals_and_levers));
        let by_groups: f64 = components.iter().map(|component| component.variance).sum();
        // The error by sessions rests on the same few groups, so their freedom bounds that of the sum.
        for component in components
            .iter()
            .filter(|component| component.variance > 0.0)
        {
            freedom = freedom.min(
                component.freedom
                    * ((by_sessions + by_groups) / (2.0 * component.variance))
                        .max(1.0)
                        .powi(2),
            );
        }
        Difference {
            estimate: coefficients[column],
            error: (by_sessions + by_groups).sqrt(),
            pooled_error: (pooled + by_groups).sqrt(),
            freedom,
            widening: (1.0 + by_groups / by_sessions.max(f64::MIN_POSITIVE)).sqrt(),
        }
    }
}
