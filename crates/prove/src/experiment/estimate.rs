//! A difference between two arms, with intervals that hold however often it is looked at.

use tellwhy_diagnose::{sequence_reach, single_reach};

/// The intervals are narrowest at about eight times this many traces.
const TUNED_SIZE: f64 = 7.0;
const LEVEL: f64 = 0.05;
const LEAST_TRACES: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub mean: f64,
    error: f64,
    pub traces: usize,
}

impl Estimate {
    /// A few values that happen to be alike show no spread, as passes and failures often do. So one more is imagined, at
    /// the distance `spread` from the mean.
    pub(super) fn of(values: &[f64], spread: f64) -> Option<Self> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares = values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            + spread.powi(2);
        (values.len() >= LEAST_TRACES).then(|| Self {
            mean,
            error: (squares / (count - 1.0) / count).sqrt(),
            traces: values.len(),
        })
    }

    /// Of two arms on different traces.
    pub(super) fn less(self, other: Self) -> Self {
        Self {
            mean: self.mean - other.mean,
            error: self.error.hypot(other.error),
            traces: self.traces.min(other.traces),
        }
    }

    /// Half the width of the interval that holds for `tests` such estimates at once.
    pub(super) fn reach(self, tests: usize) -> f64 {
        self.error * sequence_reach(self.traces as f64 - 1.0, TUNED_SIZE, LEVEL / tests as f64)
    }

    /// For a number of traces that was fixed beforehand.
    pub(super) fn interval_at_one_look(self) -> [f64; 2] {
        let reach = self.error * single_reach(self.traces as f64 - 1.0);
        [self.mean - reach, self.mean + reach]
    }

    pub(super) fn interval(self) -> [f64; 2] {
        [self.mean - self.reach(1), self.mean + self.reach(1)]
    }
}
