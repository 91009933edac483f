//! Whether a rollout may go on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Diagnosis, Looks, Movement, Rules, Status, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Gate {
    pub passed: bool,
    /// False if more traces may change the answer.
    pub decided: bool,
    /// Why it did not pass, a sentence each.
    pub reasons: Vec<String>,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
}

impl Gate {
    /// At one look, it passes if the data are enough and show no regression. At repeated looks that would pass at the
    /// first, so then every interval must lie within its tolerance.
    pub fn decide(diagnosis: Diagnosis, rules: &Rules, looks: Looks) -> Self {
        let deciding = || diagnosis.metrics.iter().filter(|movement| movement.decides);
        let with = |status| {
            deciding()
                .filter(move |movement| movement.status == status)
                .map(|movement| movement.summary.clone())
        };
        let (decided, reasons): (_, Vec<_>) = match diagnosis.verdict {
            Verdict::Regressed => (true, with(Status::Worse).collect()),
            Verdict::NotComparable => (true, with(Status::NotComparable).collect()),
            Verdict::InsufficientData => {
                (false, diagnosis.summary.iter().take(1).cloned().collect())
            }
            Verdict::Unchanged | Verdict::Improved => {
                let open: Vec<_> = deciding()
                    .filter_map(|movement| doubt(movement, rules, looks))
                    .collect();
                (open.is_empty(), open)
            }
        };
        let misspelt = rules.misspellings(
            &diagnosis
                .metrics
                .iter()
                .map(|movement| movement.name.as_str())
                .collect::<Vec<_>>(),
        );
        let decided = decided || !misspelt.is_empty();
        let reasons = [misspelt, reasons].concat();
        Self {
            passed: decided && reasons.is_empty(),
            decided,
            reasons,
            diagnosis,
        }
    }
}

fn doubt(movement: &Movement, rules: &Rules, looks: Looks) -> Option<String> {
    let [estimate, worst] = movement.worsening()?;
    let tolerance = movement.tolerance.get();
    // A far tail, or a few people's scores, would take for ever to pin down. They can still fail
    // the gate.
    let is_thin = movement.name == "latency_p99"
        || (movement.baseline.traces.min(movement.candidate.traces) as u64) < rules.min_traces;
    let is_in_doubt = match looks {
        Looks::Repeated => worst > tolerance && !is_thin,
        // A large loss that is not yet sure is too little data, and not a pass.
        Looks::Once => {
            movement.baseline.version.is_some()
                && !is_thin
                && estimate > 3.0 * tolerance
                && estimate > worst - estimate
        }
    };
    let [worst, tolerance] = [worst, tolerance].map(|amount| movement.unit.show(amount));
    (is_in_doubt && movement.status != Status::TrafficMix).then(|| {
        format!(
            "{} may still be worse by {worst}, against a tolerance of {tolerance}.",
            crate::unit::capitalised(&movement.title())
        )
    })
}
