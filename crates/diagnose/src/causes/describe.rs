//! From the factors that were found for one metric to causes that a person can act on.

use super::changed::OTHER_HITS;
use super::evidence::Split;
use super::search::{Explanation, Found};
use super::{Cause, Changed, MIN_SHARE, phrase, suspects};
use crate::CostSplit;
use crate::factors::{CauseKind, Class, Factor};
use crate::matching::Questions;
use crate::metrics::Family;
use crate::movement::{Status, Tested};
use crate::time::MovedStage;
use crate::unit::{capitalised, listed, percent};

const MAX_NAMED: usize = 3;
/// This many documents that went wrong together are the retriever's doing, if that changed.
const MANY_DOCUMENTS: usize = 3;

pub(super) struct Describer<'a> {
    pub tested: &'a Tested<'a>,
    pub questions: &'a Questions<'a>,
    pub deliberate: &'a [(&'a Factor, Changed)],
    /// Only if the cost moved too.
    pub split: Option<&'a CostSplit>,
}

impl Describer<'_> {
    pub(super) fn causes(&self, explanation: Explanation, has_traffic_shifted: bool) -> Vec<Cause> {
        let is_by_traffic = self.tested.movement.status == Status::TrafficMix;
        let mut parts: Vec<(f64, Cause)> = Vec::new();
        // What happens as often as before only takes noise out of the fit.
        let has_changed = |found: &&Found| {
            found.is_whole_cohort || found.factors.iter().any(|factor| factor.z.abs() > 2.0)
        };
        let mut found: Vec<_> = explanation
            .found
            .iter()
            .filter(has_changed)
            .filter(|_| !is_by_traffic)
            .collect();
        found.sort_by(|a, b| b.part.total_cmp(&a.part));
        for found in found {
            let cause = self.cause(found);
            match parts
                .iter_mut()
                .find(|(_, known)| known.key() == cause.key())
            {
                Some((part, known)) => {
                    *part += found.part;
                    known.changes.extend(
                        cause
                            .changes
                            .into_iter()
                            .filter(|changed| found.part > 0.0 && !known.changes.contains(changed))
                            .collect::<Vec<_>>(),
                    );
                }
                None => parts.push((found.part, cause)),
            }
        }
        let by_traffic: f64 = explanation.traffic.iter().map(|(_, part)| part).sum();
        parts.extend(
            self.traffic(&explanation.traffic)
                .filter(|_| has_traffic_shifted)
                .map(|cause| (by_traffic, cause)),
        );

        let whole = explanation
            .change
            .max(parts.iter().map(|(part, _)| part.max(0.0)).sum());
        let mut causes: Vec<_> = parts
            .into_iter()
            .map(|(part, cause)| self.finished(cause, part / whole))
            .filter(|cause| cause.share >= Some(MIN_SHARE))
            .collect();
        if causes.is_empty() && !is_by_traffic {
            let rows = self
                .tested
                .metric
                .series
                .side(1)
                .map(|point| point.row)
                .collect();
            let factors = self
                .deliberate
                .iter()
                .filter(|(factor, _)| factor.shift().abs() >= 0.9)
                .map(|(factor, _)| *factor)
                .collect();
            causes.push(self.finished(
                self.cause(&Found {
                    factors,
                    is_whole_cohort: true,
                    segment: None,
                    rows,
                    part: 0.0,
                }),
                1.0,
            ));
        }
        causes
    }

    fn cause(&self, found: &Found) -> Cause {
        let metric = self.tested.metric;
        let factors = self.questions.factors;
        let split = Split::new(metric, |row| found.rows.binary_search(&row).is_ok());
        let by_cost = self.split.and_then(CostSplit::main_cause);
        let stage = (metric.family == Family::Latency && !metric.name.starts_with("ttft"))
            .then(|| MovedStage::of(self.questions.sample))
            .flatten();
        let by_time = stage
            .as_ref()
            .and_then(|stage| Some(Changed::symptom(stage.kind?, &stage.words)))
            .filter(|_| found.is_whole_cohort && by_cost.is_none());
        let hint = by_cost.or(by_time.as_ref().map(|changed| changed.kind));
        let hits = self
            .questions
            .changed_hits(split.with.iter().map(|point| point.row));

        let mut members = found.factors.clone();
        members.sort_by_key(|factor| {
            (
                factor.class,
                factor.shift() < 0.0,
                &factor.name,
                &factor.value,
            )
        });
        let mut changes: Vec<(Class, Changed)> = Vec::new();
        // The cohorts' own releases say nothing.
        for factor in members
            .into_iter()
            .filter(|factor| factor.class != Class::Release || !found.is_whole_cohort)
            .take(60)
        {
            let changed = Changed::of(factor, factors);
            if changes.iter().all(|(_, known)| *known != changed) {
                changes.push((factor.class, changed));
            }
        }
        if found.is_whole_cohort {
            let has = |kind| changes.iter().any(|(_, changed)| changed.kind == kind);
            let by_hits = hits
                .filter(|hits| hits.is_beyond_usual && !has(CauseKind::Retriever))
                .map(|_| Changed::symptom(CauseKind::Retriever, OTHER_HITS));
            let by_cost = by_cost
                .filter(|kind| metric.family == Family::Cost && !has(*kind))
                .and_then(|kind| Some(Changed::symptom(kind, CostSplit::symptom(kind)?)));
            let symptoms = by_hits.into_iter().chain(by_cost).chain(by_time);
            changes.extend(
                symptoms
                    .map(|changed| (Class::Mechanism, changed))
                    .collect::<Vec<_>>(),
            );
        }
        let has_worse_hits = found
            .factors
            .iter()
            .any(|factor| (factor.kind, factor.class) == (CauseKind::Retriever, Class::Mechanism));
        let is_retrieval_cleared = found.is_whole_cohort
            && metric.family == Family::Quality
            && !has_worse_hits
            && hits.is_some_and(|hits| hits.are_often_the_same);
        changes.sort_by_key(|(class, changed)| match (class, changed.kind) {
            (Class::Loss, kind) => suspects::LAST - usize::from(kind == CauseKind::Document),
            (_, CauseKind::Retriever) if is_retrieval_cleared => suspects::LAST - 2,
            _ => suspects::rank(changed, metric, hint),
        });
        let first = changes
            .first()
            .map(|(_, changed)| (changed.kind, changed.name.clone()));
        let kind = first.as_ref().map_or(CauseKind::Other, |(kind, _)| *kind);
        let is_own = |changed: &Changed| {
            changed.kind == kind
                && (!matches!(kind, CauseKind::Flag | CauseKind::Sampling)
                    || first
                        .as_ref()
                        .is_some_and(|(_, name)| *name == changed.name))
        };
        let (own, rivals): (Vec<_>, Vec<_>) = changes
            .into_iter()
            .partition(|(_, changed)| is_own(changed));
        let is_by_hand = own.iter().any(|(class, changed)| {
            *class <= Class::Content && changed.kind != CauseKind::Document
        });
        let is_unversioned =
            kind == CauseKind::Template && own.iter().all(|(class, _)| *class == Class::Content);
        let mut own: Vec<_> = own
            .into_iter()
            .filter(|(class, _)| !is_by_hand || *class <= Class::Content)
            .map(|(_, changed)| changed)
            .collect();

        let within = found
            .segment
            .map(|segment| format!("{}={}", segment.name, segment.value));
        let what = match own.first() {
            None => "nothing that the traces record has changed with it".to_owned(),
            Some(first) => format!(
                "{}{}, {}",
                summaries(&own),
                if is_unversioned {
                    " with no new version"
                } else {
                    ""
                },
                first.reach()
            ),
        };
        let behind = self.behind(found).filter(|_| !is_by_hand);
        own.extend(behind.clone());
        let mut cause = Cause::new(
            kind,
            what + &within
                .as_ref()
                .map(|segment| format!("; it is clearest for {segment}"))
                .unwrap_or_default(),
            metric,
            own,
        );
        cause.details.extend(
            split
                .contrast(metric)
                .filter(|_| !found.is_whole_cohort || within.is_some()),
        );
        if matches!(
            kind,
            CauseKind::Retriever | CauseKind::Document | CauseKind::Truncation
        ) {
            cause.details.extend(
                hits.filter(|hits| hits.changed > 0.0)
                    .map(|hits| hits.to_string()),
            );
        }
        cause.details.extend(stage.map(|stage| {
            format!(
                "{}, which is {} of the change in time.",
                capitalised(&stage.words),
                stage.share
            )
        }));
        if let Some(behind) = behind {
            cause
                .details
                .push(format!("It goes with this change: {}.", behind.summary));
            cause.goes_with = Some(behind.clone());
            if behind.kind != kind {
                cause.next = format!(
                    "{} If it must stay: {}",
                    suspects::next_step(behind.kind, &[behind]),
                    cause.next
                );
            }
        }
        cause.inseparable = rivals
            .into_iter()
            .filter(|(class, changed)| {
                *class == Class::Setting
                    || (*class == Class::Content
                        && changed.kind != CauseKind::Other
                        && changed.kind != CauseKind::Document)
            })
            .map(|(_, changed)| changed)
            .collect();
        if let Some(first) = cause
            .changes
            .first()
            .filter(|_| !cause.inseparable.is_empty())
        {
            cause.details.push(format!(
                "The data cannot tell it from what changed on the same traces: {}.",
                summaries(&cause.inseparable)
            ));
            let undone = if is_by_hand {
                first
            } else {
                &cause.inseparable[0]
            };
            cause.experiment = Some(format!(
                "On a random half of the traffic, undo this alone: {}. If that half goes back to the baseline, it is the cause.",
                undone.summary
            ));
        } else if found.is_whole_cohort && is_by_hand {
            cause.details.push(
                "It came with the whole release, so a change that the traces do not record would look the same.".into(),
            );
        }
        Cause {
            within,
            evidence: split.pair(self.tested.effect.signum(), self.questions),
            ..cause
        }
    }

    /// The change that most of the traces with a symptom have, and that the candidate's others
    /// mostly lack. Or else one of the symptom's own kind.
    fn behind(&self, found: &Found) -> Option<Changed> {
        let rows = &self.questions.sample.rows;
        let with: Vec<_> = found
            .rows
            .iter()
            .filter(|row| rows[**row as usize].side == 1)
            .collect();
        let lifts = self
            .deliberate
            .iter()
            .filter(|(factor, _)| factor.shift() > 0.0)
            .map(|(factor, changed)| {
                let share = with.iter().filter(|row| factor.holds(***row)).count() as f64
                    / with.len() as f64;
                let is_akin = found
                    .factors
                    .first()
                    .is_some_and(|first| first.kind == factor.kind)
                    && share > 0.7;
                (
                    share - factor.shares[1] + if is_akin { 0.3 } else { 0.0 },
                    changed,
                )
            });
        lifts
            .filter(|(lift, _)| *lift >= 0.25 && with.len() >= 10)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, changed)| changed.clone())
    }

    fn traffic(&self, levels: &[(&Factor, f64)]) -> Option<Cause> {
        let metric = self.tested.metric;
        // Coefficients are relative to the level that was left out, so the one to name is found by
        // its own mean.
        let overall = metric.series.means()[0];
        let pull = |level: &Factor| {
            let places = metric.series.places(&level.rows);
            let own = crate::statistics::Series::mean(
                places
                    .iter()
                    .map(|place| &metric.series.points[*place as usize]),
            );
            self.tested.effect.signum() * (own - overall) * level.shift().max(0.0)
        };
        let all = self
            .questions
            .factors
            .iter()
            .filter(|factor| factor.class == Class::Segment && factor.z > 2.0)
            .chain(levels.iter().map(|(level, _)| *level));
        let (_, level) = all
            .map(|level| (pull(level), level))
            .filter(|(pull, _)| *pull > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        let what = format!(
            "{} went from {} to {} of the traffic",
            phrase(level),
            percent(level.shares[0]),
            percent(level.shares[1])
        );
        let split = Split::new(metric, |row| level.holds(row));
        let cause = Cause::new(
            CauseKind::TrafficMix,
            what,
            metric,
            vec![Changed::of(level, self.questions.factors)],
        );
        Some(Cause {
            details: split.contrast(metric).into_iter().collect(),
            evidence: split.pair(self.tested.effect.signum(), self.questions),
            ..cause
        })
    }

    fn finished(&self, mut cause: Cause, share: f64) -> Cause {
        let retriever: Vec<_> = self
            .deliberate
            .iter()
            .filter(|(factor, _)| factor.kind == CauseKind::Retriever)
            .map(|(_, changed)| changed.clone())
            .collect();
        let named: Vec<_> = cause
            .changes
            .iter()
            .filter(|changed| changed.kind == CauseKind::Document)
            .map(|changed| &changed.name)
            .collect();
        if cause.kind == CauseKind::Document && named.len() > 1 {
            let documents = format!("Documents behind it: {}.", listed(&named));
            if let Some(first) = retriever.first().filter(|_| named.len() >= MANY_DOCUMENTS) {
                let what = format!("{}, {}", summaries(&retriever), first.reach());
                cause = Cause {
                    evidence: cause.evidence,
                    ..Cause::new(CauseKind::Retriever, what, self.tested.metric, retriever)
                };
            }
            cause.details.push(documents);
        }
        if self.tested.movement.status == Status::Better && cause.kind != CauseKind::TrafficMix {
            cause.next = super::KEEP.into();
        }
        let amount = if share >= 0.95 {
            "all".into()
        } else {
            percent(share)
        };
        cause.details.insert(
            0,
            format!(
                "It accounts for {amount} of the change in {}.",
                self.tested.movement.title()
            ),
        );
        Cause {
            share: Some(share),
            ..cause
        }
    }
}

fn summaries(changes: &[Changed]) -> String {
    let mut words: Vec<_> = changes
        .iter()
        .map(|changed| changed.summary.clone())
        .collect();
    words.dedup();
    let more = words.len().saturating_sub(MAX_NAMED);
    words.truncate(MAX_NAMED);
    words.extend((more > 0).then(|| format!("{more} more")));
    listed(&words)
}
