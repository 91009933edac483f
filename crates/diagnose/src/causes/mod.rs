//! Why the metrics moved. [`search`] finds factors for one metric, [`suspects`] weighs those that the data cannot tell
//! apart, [`describe`] puts them in words, and this file ranks them over all that moved.

mod advice;
mod changed;
mod describe;
mod equals;
mod evidence;
mod judge;
mod search;
mod suspects;
mod traffic_mix;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::changed::Changed;
pub(crate) use self::changed::phrase;
use self::describe::Describer;
pub use self::evidence::Evidence;
use crate::behaviour::BehaviourShift;
use crate::factors::{CauseKind, Class, Factor};
use crate::matching::Questions;
use crate::metrics::{Family, Metric};
use crate::movement::{Status, Tested, Traffic};
use crate::{CostSplit, Rules};

/// A smaller share of a change is not named.
const MIN_SHARE: f64 = 0.15;
const MAX_EXPLAINED: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cause {
    pub kind: CauseKind,
    pub summary: String,
    /// What the data say of it, a sentence each.
    pub details: Vec<String>,
    /// The metric that it does most to explain.
    pub metric: String,
    /// Its share of that one's change, given the other causes. Causes that the data cannot tell apart have none, and
    /// their order means nothing.
    pub share: Option<f64>,
    /// Those of all the metrics that it explains.
    #[serde(default)]
    pub families: Vec<Family>,
    /// The one segment that it touches, such as `tenant=acme`.
    pub within: Option<String>,
    /// Changes that always go together.
    pub changes: Vec<Changed>,
    /// Other changes that came with it, any of which may be the real cause.
    pub inseparable: Vec<Changed>,
    /// The deliberate change that it came with, if it is not one itself.
    pub goes_with: Option<Changed>,
    /// What would tell it from its equals.
    pub experiment: Option<String>,
    pub evidence: Option<Evidence>,
    pub next: String,
}

impl Cause {
    fn new(kind: CauseKind, what: String, metric: &Metric, changes: Vec<Changed>) -> Self {
        Self {
            kind,
            summary: format!("{}: {what}.", advice::title(kind, &changes)),
            details: Vec::new(),
            metric: metric.name.clone(),
            share: None,
            families: vec![metric.family],
            within: None,
            next: advice::next_step(kind, &changes),
            changes,
            inseparable: Vec::new(),
            goes_with: None,
            experiment: None,
            evidence: None,
        }
    }

    fn key(&self) -> (CauseKind, Option<&str>) {
        suspects::key(self.kind, self.changes.first())
    }
}

/// All that is known of two cohorts, beside their metrics.
pub(crate) struct Inquiry<'a> {
    pub questions: &'a Questions<'a>,
    pub traffic: &'a Traffic<'a>,
    pub split: Option<&'a CostSplit>,
    pub shifts: &'a [&'a BehaviourShift],
    /// The answers shifted, or a signal that is read from them moved.
    pub has_other_answers: bool,
    pub rules: &'a Rules,
}

/// Causes that stay together in the list, with their weight.
type Ranked = Vec<(f64, Vec<Cause>)>;

impl Inquiry<'_> {
    /// The causes, best first, and the changes that are none. `shift` is a change in the answers to explain too.
    pub(crate) fn causes(
        &self,
        tested: &[Tested],
        shift: Option<&Tested>,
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
        // Every quantile is explained by the same fit, and cost per success by its two halves.
        moved.dedup_by_key(|tested| {
            if tested.metric.family == Family::Latency {
                tested.metric.name.split('_').next()
            } else {
                Some(&*tested.metric.name)
            }
            .map(str::to_owned)
        });
        if moved.len() > 1 {
            moved.retain(|tested| tested.metric.name != crate::metrics::COST_PER_SUCCESS);
        }
        moved.splice(..0, shift);

        let deliberate = changed::all(self.questions.factors);
        let mut ranked = Ranked::new();
        for tested in moved.into_iter().take(MAX_EXPLAINED) {
            let explanation = search::explain(
                self.questions.sample,
                tested.metric,
                tested.effect,
                self.questions.factors,
                self.traffic,
            );
            let has_cost_moved =
                with(tested.movement.status).any(|other| other.metric.family == Family::Cost);
            let describer = Describer {
                inquiry: self,
                tested,
                explanation: &explanation,
                deliberate: &deliberate,
                split: self.split.filter(|_| has_cost_moved),
            };
            // A movement that is only just beyond chance must not outrank a plain one.
            let is_by_traffic = tested.movement.status == Status::TrafficMix;
            let sureness = tested
                .movement
                .p
                .filter(|_| !is_by_traffic)
                .map_or(1.0, |p| (-p.log10() / 6.0).clamp(0.3, 1.0));
            let importance = sureness * tested.metric.weight
                / if has_regressed && is_by_traffic {
                    20.0
                } else {
                    1.0
                };
            // A noisier measure of the same thing may miss the cause that a better one found.
            let is_explained = ranked.iter().flat_map(|(_, causes)| causes).any(|cause| {
                cause.families.contains(&tested.metric.family)
                    && cause.kind != CauseKind::TrafficMix
            });
            for account in describer
                .accounts()
                .into_iter()
                .filter(|account| !is_explained || !account.is_by_default)
            {
                rank(&mut ranked, importance * account.share, account.causes);
            }
        }
        let judges = judge::changes(self.questions.sample, tested, self.rules);
        ranked.extend(
            judges
                .into_iter()
                .map(|cause| (if has_regressed { 0.0 } else { f64::MAX }, vec![cause])),
        );
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        let causes =
            without_retrievers_documents(ranked.into_iter().flat_map(|(_, causes)| causes));
        // Where a score cannot be compared, nothing is known to be harmless.
        let is_measured = with(Status::NotComparable).all(|tested| tested.movement.is_signal);
        let others = if is_measured {
            self.other_changes(deliberate, &causes)
        } else {
            Vec::new()
        };
        (causes, others)
    }

    fn other_changes(&self, deliberate: Vec<(&Factor, Changed)>, causes: &[Cause]) -> Vec<Changed> {
        let is_named = |changed: &Changed| {
            causes
                .iter()
                .any(|cause| cause.changes.contains(changed) || cause.inseparable.contains(changed))
        };
        // The blocks that came with a template's version are that change.
        let versions = deliberate.iter().filter(|(factor, _)| {
            (factor.kind, factor.class) == (CauseKind::Template, Class::Setting)
        });
        let versions: Vec<_> = versions.map(|(factor, _)| factor.shift().abs()).collect();
        let is_versioned = |factor: &Factor| {
            (factor.kind, factor.class) == (CauseKind::Template, Class::Content)
                && versions
                    .iter()
                    .any(|shift| (shift - factor.shift().abs()).abs() < 0.03)
        };
        let lacks_section = causes
            .iter()
            .flat_map(|cause| &cause.changes)
            .any(|changed| crate::context::is_missing_section(&changed.name));
        let is_heading = |changed: &Changed| {
            lacks_section && changed.kind == CauseKind::Template && changed.to.is_none()
        };
        let others = deliberate.into_iter().filter(|(factor, changed)| {
            !is_named(changed) && !is_heading(changed) && !is_versioned(factor)
        });
        others
            .map(|(_, changed)| Changed {
                cleared_by: suspects::cleared_by(&changed, self.questions.sample),
                ..changed
            })
            .collect()
    }
}

/// Adds one metric's account to those of the others.
fn rank(ranked: &mut Ranked, weight: f64, causes: Vec<Cause>) {
    let is_in =
        |known: &[Cause], cause: &Cause| known.iter().position(|known| known.key() == cause.key());
    let Some((sum, known)) = ranked
        .iter_mut()
        .find(|(_, known)| causes.iter().any(|cause| is_in(known, cause).is_some()))
    else {
        return ranked.push((weight, causes));
    };
    *sum += weight;
    for cause in causes {
        let Some(place) = is_in(known, &cause) else {
            continue;
        };
        let known = &mut known[place];
        if !known.families.contains(&cause.families[0]) {
            known.families.push(cause.families[0]);
            known
                .details
                .extend(cause.details.into_iter().take(usize::from(
                    cause.share.is_some() && !cause.changes.is_empty(),
                )));
        }
    }
}

/// The documents that a new retriever finds or loses are how it does harm, and no second cause.
fn without_retrievers_documents(all: impl Iterator<Item = Cause>) -> Vec<Cause> {
    let mut causes: Vec<Cause> = Vec::new();
    for cause in all {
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
    causes
}
