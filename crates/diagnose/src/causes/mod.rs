//! Why the metrics moved. [`search`] finds factors for one metric, and this file ranks them over
//! all that moved.

mod changed;
mod describe;
mod evidence;
mod judge;
mod search;
mod suspects;

use crate::factors::{Class, Factor};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::changed::Changed;
pub(crate) use self::changed::phrase;
use self::describe::Describer;
pub use self::evidence::Evidence;
use crate::factors::CauseKind;
use crate::matching::Questions;
use crate::metrics::{Family, Metric};
use crate::movement::{Status, Tested, Traffic};
use crate::{CostSplit, Rules};

/// A smaller share of a change is not named.
const MIN_SHARE: f64 = 0.15;
const MAX_EXPLAINED: usize = 6;
/// The next step for a change that did good.
pub(crate) const KEEP: &str = "Keep it.";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cause {
    pub kind: CauseKind,
    pub summary: String,
    /// What the data say of it, a sentence each.
    pub details: Vec<String>,
    /// The metric that it does most to explain, and its share of that one's change, given the other causes.
    pub metric: String,
    pub share: Option<f64>,
    /// The one segment that it touches, such as `tenant=acme`.
    pub within: Option<String>,
    /// Changes that always go together.
    pub changes: Vec<Changed>,
    /// Other changes that are on the same traces, any of which may be the real cause.
    pub inseparable: Vec<Changed>,
    /// The deliberate change that it came with, if it is not one itself.
    pub goes_with: Option<Changed>,
    /// What would tell them apart.
    pub experiment: Option<String>,
    pub evidence: Option<Evidence>,
    pub next: String,
}

impl Cause {
    fn new(kind: CauseKind, what: String, metric: &Metric, changes: Vec<Changed>) -> Self {
        Self {
            kind,
            summary: format!("{}: {what}.", suspects::title(kind)),
            details: Vec::new(),
            metric: metric.name.clone(),
            share: None,
            within: None,
            next: suspects::next_step(kind, &changes),
            changes,
            inseparable: Vec::new(),
            goes_with: None,
            experiment: None,
            evidence: None,
        }
    }

    /// Two flags are two causes. Two bad documents, or two signs of one loop, are one.
    fn key(&self) -> (CauseKind, Option<&str>) {
        let is_by_name = matches!(
            self.kind,
            CauseKind::Flag | CauseKind::Sampling | CauseKind::Other
        );
        (
            self.kind,
            self.changes
                .first()
                .filter(|_| is_by_name)
                .map(|changed| changed.name.as_str()),
        )
    }
}

/// The causes, best first, and the changes that are none.
pub(crate) fn find(
    tested: &[Tested],
    questions: &Questions,
    traffic: &Traffic,
    split: Option<&CostSplit>,
    rules: &Rules,
) -> (Vec<Cause>, Vec<Changed>) {
    let with = |status| {
        tested
            .iter()
            .filter(move |tested| tested.movement.decides && tested.movement.status == status)
    };
    let has_regressed = with(Status::Worse).next().is_some();
    let mut moved: Vec<_> = with(if has_regressed {
        Status::Worse
    } else {
        Status::Better
    })
    .chain(with(Status::TrafficMix))
    .collect();
    moved.sort_by(|a, b| b.metric.weight.total_cmp(&a.metric.weight));
    // Every quantile is explained by the same fit, and cost per outcome by its two halves.
    moved.dedup_by_key(|tested| {
        if tested.metric.family == Family::Latency {
            tested.metric.name.split('_').next()
        } else {
            Some(&*tested.metric.name)
        }
        .map(str::to_owned)
    });
    if moved.len() > 1 {
        moved.retain(|tested| tested.metric.name != "cost_per_outcome");
    }

    let deliberate = changed::all(questions.factors);
    let mut ranked: Vec<(f64, Cause)> = Vec::new();
    for tested in moved.into_iter().take(MAX_EXPLAINED) {
        let explanation = search::explain(tested.metric, tested.effect, questions.factors, traffic);
        let describer = Describer {
            tested,
            questions,
            deliberate: &deliberate,
            split: split.filter(|_| {
                with(tested.movement.status).any(|other| other.metric.family == Family::Cost)
            }),
        };
        // A movement that is only just beyond chance must not outrank a plain one.
        let sureness = tested
            .movement
            .p
            .filter(|_| tested.movement.status != Status::TrafficMix)
            .map_or(1.0, |p| (-p.log10() / 6.0).clamp(0.3, 1.0));
        let importance = sureness * tested.metric.weight
            / if has_regressed && tested.movement.status == Status::TrafficMix {
                20.0
            } else {
                1.0
            };
        for cause in describer.causes(explanation, traffic.has_shifted) {
            let weight = importance * cause.share.unwrap_or(0.0);
            match ranked
                .iter_mut()
                .find(|(_, known)| known.key() == cause.key())
            {
                Some((sum, known)) => {
                    *sum += weight;
                    known.details.extend(
                        cause
                            .details
                            .into_iter()
                            .take(usize::from(tested.metric.family != Family::Quality)),
                    );
                }
                None => ranked.push((weight, cause)),
            }
        }
    }
    ranked.extend(
        judge::changes(questions.sample, tested, rules)
            .into_iter()
            .map(|cause| (if has_regressed { 0.0 } else { f64::MAX }, cause)),
    );
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut causes: Vec<Cause> = Vec::new();
    for (_, cause) in ranked {
        // The documents that a new retriever finds or loses are how it does harm, and no second
        // cause.
        let brought_it = |known: &&mut Cause| {
            (known.kind, cause.kind) == (CauseKind::Retriever, CauseKind::Document)
                && cause
                    .goes_with
                    .as_ref()
                    .is_some_and(|change| known.changes.contains(change))
        };
        match causes.iter_mut().find(brought_it) {
            Some(retriever) => retriever.details.push(cause.summary),
            None => causes.push(cause),
        }
    }
    let is_named = |changed: &Changed| {
        causes
            .iter()
            .any(|cause| cause.changes.contains(changed) || cause.inseparable.contains(changed))
    };
    // The blocks that came with a template's version are that change.
    let versions: Vec<_> = deliberate
        .iter()
        .filter(|(factor, _)| (factor.kind, factor.class) == (CauseKind::Template, Class::Setting))
        .map(|(factor, _)| factor.shift().abs())
        .collect();
    let is_versioned = |factor: &Factor| {
        (factor.kind, factor.class) == (CauseKind::Template, Class::Content)
            && versions
                .iter()
                .any(|shift| (shift - factor.shift().abs()).abs() < 0.03)
    };
    // Where a score cannot be compared, nothing is known to be harmless.
    let is_measured = with(Status::NotComparable).all(|tested| tested.movement.is_signal);
    let others = deliberate
        .into_iter()
        .filter(|(factor, changed)| is_measured && !is_named(changed) && !is_versioned(factor))
        .map(|(_, changed)| changed)
        .collect();
    (causes, others)
}
