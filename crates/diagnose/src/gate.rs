//! Whether a rollout may go on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::unit::capitalised;
use crate::verdict::{self, Doubt};
use crate::{Diagnosis, Family, Looks, Movement, Rules, Status, Verdict};

/// At one look, a score blocks if it is estimated to be worse by more than the first, or may be by more than the
/// second. Both are in tolerances.
const LIKELY_LOSS: f64 = 2.0;
const POSSIBLE_LOSS: f64 = 4.0;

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
    /// At one look, it passes if the data show no regression and rule out a large one. At repeated looks that would
    /// pass too early, so then every interval must lie within its tolerance.
    pub fn decide(diagnosis: Diagnosis, rules: &Rules, looks: Looks) -> Self {
        Self::without(&[], diagnosis, rules, looks)
    }

    /// Each score that people's labels correct is decided by them, in place of the judge.
    pub fn decide_by_labels(diagnosis: Diagnosis, rules: &Rules, looks: Looks) -> Self {
        let mut corrected = diagnosis.corrected.clone();
        corrected.retain(|movement| !rules.ignore.contains(&movement.name));
        let names: Vec<_> = corrected
            .iter()
            .map(|movement| movement.name.as_str())
            .collect();
        let mut gate = Self::without(&names, diagnosis, rules, looks);
        let is_blocked = gate.decided && !gate.passed;
        let open = corrected
            .iter()
            .filter(|movement| matches!(movement.status, Status::CannotTell | Status::TooFew));
        let mut open: Vec<_> = open.map(|movement| movement.summary.clone()).collect();
        if corrected.is_empty() {
            open.push("No judged score has labels from a random sample; make a review queue with a sample.".into());
        }
        if !open.is_empty() && !is_blocked {
            gate.passed = false;
            gate.decided = false;
            gate.reasons.extend(open);
        }
        gate
    }

    /// The judge has no say in the scores that are `left_out`.
    fn without(left_out: &[&str], diagnosis: Diagnosis, rules: &Rules, looks: Looks) -> Self {
        let deciding = || {
            diagnosis
                .metrics
                .iter()
                .enumerate()
                .filter(|(_, movement)| {
                    movement.decides && !left_out.contains(&movement.name.as_str())
                })
        };
        let with = |status| {
            deciding()
                .filter(move |(_, movement)| movement.status == status)
                .map(|(_, movement)| movement.summary.clone())
        };
        let by_labels = diagnosis.corrected.iter().filter(|movement| {
            movement.status == Status::Worse && !rules.ignore.contains(&movement.name)
        });
        let losses: Vec<_> = with(Status::Worse)
            .chain(by_labels.map(|movement| movement.summary.clone()))
            .collect();
        let unlike: Vec<_> = with(Status::NotComparable).collect();
        let is_unlike = deciding()
            .any(|(_, movement)| movement.status == Status::NotComparable && !movement.is_signal);
        let doubt = diagnosis.doubt.as_ref().or(diagnosis.other_doubt.as_ref());
        let (decided, reasons): (_, Vec<_>) = match (diagnosis.verdict, doubt) {
            (Verdict::Regressed, _) if !losses.is_empty() => (true, losses),
            _ if is_unlike => (true, unlike),
            // The labels have cleared the only loss, and the summary does not speak of what else is open.
            (Verdict::Regressed, Some(Doubt::TooFew(_, words))) => (false, vec![words.clone()]),
            (Verdict::Regressed, Some(Doubt::NewTraffic(name))) => (
                false,
                vec![format!("The traffic with {name} is new, and does worse.")],
            ),
            (_, Some(Doubt::TooFew(..) | Doubt::UnscoredShift | Doubt::NewTraffic(_))) => {
                (false, diagnosis.summary.iter().take(1).cloned().collect())
            }
            (_, doubt) => {
                let is_loss = |place: &usize| matches!(doubt, Some(Doubt::Loss(places)) if places.contains(place));
                let open = deciding().filter(|(place, movement)| match looks {
                    Looks::Once => is_loss(place) && may_be_large(movement),
                    Looks::Repeated => is_open(movement, rules),
                });
                let open: Vec<_> = open
                    .filter_map(|(_, movement)| {
                        Some(format!(
                            "{} {}.",
                            capitalised(&movement.title),
                            movement.doubt()?
                        ))
                    })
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

fn may_be_large(movement: &Movement) -> bool {
    let tolerance = movement.tolerance.get();
    let is_large = |[estimate, worst]: [f64; 2]| {
        estimate > LIKELY_LOSS * tolerance || worst > POSSIBLE_LOSS * tolerance
    };
    movement.family == Family::Quality && movement.worsening().is_some_and(is_large)
}

fn is_open(movement: &Movement, rules: &Rules) -> bool {
    // A far tail, or a few people's scores, would take for ever to pin down. They can still fail the gate.
    let is_thin = movement.name == "latency_p99" || verdict::is_thin(movement, rules);
    let may_be_worse = movement
        .worsening()
        .is_some_and(|[_, worst]| worst > movement.tolerance.get());
    may_be_worse && !is_thin && movement.status != Status::TrafficMix
}
