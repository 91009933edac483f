//! From an estimate and its error to an interval and a p-value.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Repeated looks lose least at about eight times this many independent traces.
const TUNED_SIZE: f64 = 100.0;

/// How often the same question is asked of data that grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looks {
    Once,
    /// Intervals and p-values then hold at every look at once (a normal mixture's confidence
    /// sequence).
    Repeated,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub estimate: f64,
    pub error: f64,
    /// The error if both sides vary alike. A small side that happens to show no variance needs it.
    pub pooled_error: f64,
    pub freedom: f64,
    /// How many times larger the error is for repeated users and questions.
    pub widening: f64,
}

impl Difference {
    pub(crate) fn t(&self) -> f64 {
        self.estimate / self.error.max(self.pooled_error).max(1e-300)
    }

    fn student(&self) -> Option<StudentsT> {
        StudentsT::new(0.0, 1.0, self.freedom).ok()
    }

    /// Two-sided.
    pub(crate) fn p(&self, looks: Looks) -> f64 {
        let tail = self
            .student()
            .filter(|_| !self.t().is_nan())
            .map_or(0.5, |student| student.cdf(-self.t().abs().min(1e6)));
        if looks == Looks::Once {
            return 2.0 * tail;
        }
        let z = Normal::standard().inverse_cdf(tail.clamp(1e-300, 0.5));
        let size = self.freedom / TUNED_SIZE;
        ((1.0 + size).sqrt() * (-z * z * size / (2.0 * (1.0 + size))).exp()).min(1.0)
    }

    /// How many errors the 95% interval reaches on each side.
    pub(crate) fn reach(&self, looks: Looks) -> f64 {
        match looks {
            Looks::Once => single_reach(self.freedom),
            Looks::Repeated => sequence_reach(self.freedom, TUNED_SIZE, 0.05),
        }
    }

    pub(crate) fn interval(&self, looks: Looks) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.estimate + sign * self.reach(looks) * self.error)
    }
}

/// How many errors a 95% interval reaches on each side, at one look.
pub fn single_reach(freedom: f64) -> f64 {
    as_student(1.959_964, freedom)
}

/// How many errors a confidence sequence reaches on each side, if it may miss with the chance `level` over all looks.
/// It is narrowest at about eight times `tuned_size` observations.
pub fn sequence_reach(freedom: f64, tuned_size: f64, level: f64) -> f64 {
    let size = freedom / tuned_size;
    as_student(
        ((1.0 + 1.0 / size) * (size.ln_1p() - 2.0 * level.ln())).sqrt(),
        freedom,
    )
}

/// Fisher's expansion of Student's quantile. The exact one is slow to find this far out.
fn as_student(z: f64, freedom: f64) -> f64 {
    z + (z.powi(3) + z) / (4.0 * freedom)
        + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
}

/// Holm's correction of p-values for their number, each with a weight for how much it matters.
pub(crate) fn holm(tests: &[(f64, f64)]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..tests.len()).collect();
    order.sort_by(|a, b| (tests[*a].0 / tests[*a].1).total_cmp(&(tests[*b].0 / tests[*b].1)));
    let mut corrected = vec![1.0; tests.len()];
    let mut weight_left = tests.iter().map(|(_, weight)| weight).sum::<f64>();
    let mut highest = 0.0_f64;
    for at in order {
        let (p, weight) = tests[at];
        highest = highest.max((p * weight_left / weight).min(1.0));
        corrected[at] = highest;
        weight_left -= weight;
    }
    corrected
}
