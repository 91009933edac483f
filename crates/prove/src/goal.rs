//! Which metric of a diagnosis is to be proved, and how a new answer gets it.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Diagnosis, Family, Movement, Status, Unit, Verdict};
use tellwhy_model::did_you_mean;

use crate::Outcome;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub movement: Movement,
    pub measure: Measure,
    /// The score from outside that fell too.
    pub stands_in_for: Option<Movement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    Signal,
    Rubric { id: String, judge: String },
    Cost,
    Tokens,
    Latency,
}

/// Why there is nothing to run.
#[derive(Clone, Debug)]
pub struct Unprovable {
    pub outcome: Outcome,
    pub summary: Vec<String>,
    /// Whether more scores by the judge could change that.
    pub lacks_scores: bool,
}

impl Unprovable {
    pub(crate) fn not_replayable(summary: Vec<String>) -> Self {
        Self {
            outcome: Outcome::NotReplayable,
            summary,
            lacks_scores: false,
        }
    }
}

impl Goal {
    /// The metric's name in the diagnosis. The error is for one that it lacks.
    pub fn metric_named(diagnosis: &Diagnosis, given: &str) -> Result<String, String> {
        let mut known: Vec<_> = diagnosis
            .metrics
            .iter()
            .map(|movement| movement.name.as_str())
            .collect();
        known.dedup();
        let name = match given.trim().to_lowercase().as_str() {
            "cost" if known.contains(&"tokens_per_trace") => "tokens_per_trace",
            "cost" => "cost_per_trace",
            "latency" => "latency_p50",
            _ => given.trim(),
        };
        let found = known.iter().find(|known| known.eq_ignore_ascii_case(name));
        found.map(|name| (*name).to_owned()).ok_or_else(|| {
            format!(
                "the cohorts have no score `{given}`; {}",
                did_you_mean(name, &known)
            )
        })
    }

    /// `can_judge` is given a rubric's id and a judge's model.
    pub fn of(
        diagnosis: &Diagnosis,
        wanted: Option<&str>,
        can_judge: impl Fn(&str, &str) -> bool,
    ) -> Result<Self, Unprovable> {
        let mut worse: Vec<_> = diagnosis
            .metrics
            .iter()
            .filter(|movement| movement.status == Status::Worse)
            .collect();
        worse.sort_by(|a, b| {
            let rank = |one: &Movement| (one.family, one.within.is_some(), one.is_signal);
            rank(a)
                .cmp(&rank(b))
                .then(a.p.unwrap_or(1.0).total_cmp(&b.p.unwrap_or(1.0)))
        });
        let is_wanted =
            |movement: &Movement| wanted.map_or(movement.decides, |name| movement.name == name);
        let Some(fallen) = worse.iter().copied().find(|movement| is_wanted(movement)) else {
            return Err(nothing_worse(diagnosis, wanted));
        };
        let goal = |movement: &Movement| {
            Some(Self {
                measure: measure(movement, &can_judge)?,
                movement: movement.clone(),
                stands_in_for: None,
            })
        };
        let of_its_family = || {
            worse
                .iter()
                .copied()
                .filter(|other| other.family == fallen.family)
        };
        if let Some(own) = of_its_family()
            .filter(|other| is_wanted(other))
            .find_map(goal)
        {
            return Ok(own);
        }
        let stand_in = of_its_family().find_map(goal).ok_or_else(|| Unprovable {
            lacks_scores: fallen.family == Family::Quality,
            ..Unprovable::not_replayable(vec![
                fallen.summary.clone(),
                match fallen.family {
                    Family::Quality => format!("A new answer cannot be given a score of {}, and no signal or rubric of tellwhy's got worse with it. Score both cohorts by a rubric, as with `tellwhy judge`, and try again.", fallen.name),
                    _ => "A replay can prove a change in a score, in cost or in latency. `tellwhy diagnose` has what is known of this one.".into(),
                },
            ])
        })?;
        Ok(Self {
            stands_in_for: Some(fallen.clone()),
            ..stand_in
        })
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        let outside = self.stands_in_for.iter().flat_map(|outside| {
            [
                outside.summary.clone(),
                format!(
                    "A new answer cannot be given that score, so {} is its stand-in.",
                    self.movement.name
                ),
            ]
        });
        outside.chain([self.movement.summary.clone()]).collect()
    }

    /// 1 if more is better, and else -1.
    pub(crate) fn sign(&self) -> f64 {
        if self.movement.lower_is_better {
            -1.0
        } else {
            1.0
        }
    }
}

fn measure(movement: &Movement, can_judge: &impl Fn(&str, &str) -> bool) -> Option<Measure> {
    match (movement.family, movement.unit) {
        (Family::Quality, _) if movement.is_signal => {
            tellwhy_replay::is_answer_signal(&movement.name).then_some(Measure::Signal)
        }
        (Family::Quality, _) => {
            let (id, judge) = movement.candidate.version.as_ref()?.split_once(" by ")?;
            can_judge(id, judge).then(|| Measure::Rubric {
                id: id.to_owned(),
                judge: judge.to_owned(),
            })
        }
        (Family::Cost, Unit::Tokens) => Some(Measure::Tokens),
        (Family::Cost, _) if movement.name == "cost_per_trace" => Some(Measure::Cost),
        (Family::Latency, _) if movement.name.starts_with("latency") => Some(Measure::Latency),
        _ => None,
    }
}

fn nothing_worse(diagnosis: &Diagnosis, wanted: Option<&str>) -> Unprovable {
    let named = diagnosis
        .metrics
        .iter()
        .find(|movement| Some(movement.name.as_str()) == wanted);
    let is_open = match named {
        None if wanted.is_some() => true,
        Some(movement) => matches!(
            movement.status,
            Status::CannotTell | Status::TooFew | Status::NotComparable
        ),
        None => matches!(
            diagnosis.verdict,
            Verdict::InsufficientData | Verdict::NotComparable
        ),
    };
    let said = named
        .map(|movement| &movement.summary)
        .or(diagnosis.summary.first());
    let (outcome, conclusion) = match is_open {
        true => (
            Outcome::TooFewScores,
            "No regression is shown, so there is nothing to prove yet. More scores could show one.",
        ),
        false => (
            Outcome::NothingRegressed,
            "Nothing regressed, so there is nothing to prove.",
        ),
    };
    Unprovable {
        outcome,
        summary: said
            .cloned()
            .into_iter()
            .chain([conclusion.to_owned()])
            .collect(),
        lacks_scores: is_open,
    }
}
