//! What is different in the candidate, in words: `temperature 0.2 → 0.3`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::factors::{CauseKind, Class, Factor};
use crate::unit::percent;

/// Each is paired with what it replaced by a pass over all factors.
const MAX_LISTED: usize = 200;
pub(super) const OTHER_HITS: &str = "the same questions find other documents";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Changed {
    pub kind: CauseKind,
    /// The setting, the flag, the service, the tool, the document or the block's source.
    pub name: String,
    /// For a block, a tool schema or a document, its hash.
    pub from: Option<String>,
    pub to: Option<String>,
    /// Of the traces of each cohort, the share that has what is new, or else what went.
    pub baseline_share: f64,
    pub candidate_share: f64,
    pub summary: String,
    /// Why it cannot be a cause, where the data show that.
    #[serde(default)]
    pub cleared_by: Option<String>,
}

/// What a trace that has the factor has.
pub(crate) fn phrase(factor: &Factor) -> String {
    match factor.class {
        Class::Content | Class::Mechanism => subject(factor),
        _ => format!("{} {}", subject(factor), factor.value)
            .trim_end()
            .to_owned(),
    }
}

fn subject(factor: &Factor) -> String {
    let Factor {
        kind,
        class,
        name,
        value,
        ..
    } = factor;
    match (class, kind, name.as_str()) {
        (Class::Mechanism, CauseKind::ToolResult, _) => format!("the tool {name} returns {value}"),
        (Class::Mechanism, ..) => name.clone(),
        (Class::Loss, CauseKind::Document, _) => {
            format!("document {name} is no longer found for the questions that found it")
        }
        (Class::Loss, _, "") => OTHER_HITS.into(),
        (Class::Loss, ..) => name.clone(),
        (Class::Release, ..) => format!("the release of {name}"),
        (Class::Question, ..) => "the question with the hash".into(),
        (_, CauseKind::Flag, _) => format!("flag {name}"),
        (_, CauseKind::ToolSchema, _) => format!("the schema of the tool {name}"),
        (_, CauseKind::Document, "retrieved") => format!("the passage {value}"),
        (_, CauseKind::Document, _) => format!("document {name}"),
        (Class::Content, _, "system") => "a block of the system prompt".into(),
        (Class::Content, _, "user" | tellwhy_model::Factor::INSTRUCTIONS) => {
            "a fixed block of the user's message".into()
        }
        (Class::Content, _, "label") => "a document's label".into(),
        (Class::Content, ..) => "a tool's result".into(),
        _ => name.replace('_', " "),
    }
}

impl Changed {
    /// Pairs the factor with the value of the same name that went as it came, or came as it went.
    pub(crate) fn of(factor: &Factor, factors: &[Factor]) -> Self {
        let is_symptom = matches!(factor.class, Class::Mechanism | Class::Loss);
        let is_opposite = |other: &&Factor| {
            let is_named = !is_symptom && factor.name != "retrieved";
            let is_about_as_far = factor.class != Class::Content
                || (0.5..2.0).contains(&(-other.shift() / factor.shift()));
            is_named
                && (other.kind, other.class, &other.name)
                    == (factor.kind, factor.class, &factor.name)
                && other.shift() * factor.shift() < 0.0
                && is_about_as_far
        };
        let gap = |other: &Factor| ((other.shift() + factor.shift()).abs() * 1e6) as u64;
        let opposite = factors.iter().filter(is_opposite).min_by_key(|other| {
            (
                gap(other),
                other.value.len().abs_diff(factor.value.len()),
                &other.value,
            )
        });
        let (from, to) = if factor.shift() < 0.0 {
            (Some(factor), opposite)
        } else {
            (opposite, Some(factor))
        };
        let shown = to.unwrap_or(factor);
        let what = subject(factor);
        let is_hashed = factor.class == Class::Content || factor.value.starts_with("text:");
        let [old, new] = [from, to].map(|side| side.map(|side| side.value.clone()));
        let words = match (&old, &new) {
            _ if is_symptom && factor.shift() < 0.0 => format!("this became rarer: {what}"),
            _ if is_symptom => what,
            (Some(_), Some(_)) if is_hashed && shown.shares[0] >= Factor::PRESENT => {
                format!("{what} gave way to another that the baseline had too")
            }
            (Some(_), Some(_)) if is_hashed => format!("{what} was edited"),
            (Some(old), Some(new)) => format!("{what} {old} → {new}"),
            (_, None) => format!(
                "{} {}",
                phrase(factor),
                if factor.shares[1] > 0.0 {
                    "is rarer"
                } else {
                    "is gone"
                }
            ),
            (None, _) if factor.shares[0] > 0.0 => format!("{} is commoner", phrase(factor)),
            (None, _) => format!("{} is new", if is_hashed { what } else { phrase(factor) }),
        };
        Self {
            kind: factor.kind,
            name: factor.name.clone(),
            from: old,
            to: new,
            baseline_share: shown.shares[0],
            candidate_share: shown.shares[1],
            summary: words,
            cleared_by: None,
        }
    }

    /// Something that is seen in the candidate as a whole.
    pub(super) fn symptom(kind: CauseKind, summary: &str) -> Self {
        Self {
            kind,
            name: String::new(),
            from: None,
            to: None,
            baseline_share: 0.0,
            candidate_share: 1.0,
            summary: summary.into(),
            cleared_by: None,
        }
    }

    pub(super) fn is_rarer(&self) -> bool {
        self.candidate_share < self.baseline_share
    }

    /// Such as `on 45% of the candidate`.
    pub(crate) fn reach(&self) -> String {
        let [before, after] = [self.baseline_share, self.candidate_share].map(percent);
        if self.baseline_share < 0.005 {
            format!("on {after} of the candidate")
        } else {
            format!("on {before} → {after} of traces")
        }
    }
}

/// Versions, settings and fixed blocks whose share moved beyond chance. Documents and tool results come and go anyway.
pub(crate) fn all(factors: &[Factor]) -> Vec<(&Factor, Changed)> {
    let is_deliberate = |factor: &&Factor| match (factor.class, factor.kind) {
        (Class::Content, kind) => matches!(kind, CauseKind::Template | CauseKind::ToolSchema),
        (Class::Release, _) => factor.shift().abs() < 0.9,
        (class, _) => class == Class::Setting,
    };
    let has_moved = |factor: &&Factor| {
        factor.shift().abs() >= 0.9 || (factor.z.abs() > 4.0 && factor.shift().abs() >= 0.05)
    };
    let mut moved: Vec<_> = factors
        .iter()
        .filter(is_deliberate)
        .filter(has_moved)
        .collect();
    moved.sort_by_key(|factor| {
        (
            factor.kind,
            factor.class,
            &factor.name,
            factor.shift() < 0.0,
            &factor.value,
        )
    });
    let mut changes: Vec<(&Factor, Changed)> = Vec::new();
    for factor in moved.into_iter().take(2 * MAX_LISTED) {
        let changed = Changed::of(factor, factors);
        if changes.len() < MAX_LISTED && changes.iter().all(|(_, known)| *known != changed) {
            changes.push((factor, changed));
        }
    }
    changes
}
