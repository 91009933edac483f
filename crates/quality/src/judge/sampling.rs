//! Which traces are judged. A trace's draw comes from its id alone, so a larger sample holds every
//! smaller one.

use tellwhy_model::{TraceId, sha256};

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub rate: f64,
    /// How many traces of each stratum are wanted at the least.
    pub floor: u64,
}

impl Sampling {
    /// How many traces this one stands for, if it is in the sample. `stratum` is the number of
    /// traces of its intent.
    pub fn weight(self, trace: TraceId, stratum: u64) -> Option<f64> {
        let chance = self
            .rate
            .max(self.floor as f64 / stratum.max(1) as f64)
            .min(1.0);
        // Hashed, since ids may be counted up, or have been sampled by their own bits.
        let draw = u32::from_be_bytes(sha256(&trace.0).first_chunk().copied().unwrap_or_default());
        (f64::from(draw) < chance * 2_f64.powi(32)).then(|| 1.0 / chance)
    }
}
