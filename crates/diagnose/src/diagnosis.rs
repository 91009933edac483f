//! The verdict, with what moved and why.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tellwhy_diff::Matched;
use utoipa::ToSchema;

use crate::matching::Questions;
use crate::movement::{self, Tested, Traffic};
use crate::screening::{SetAside, screen};
use crate::unit::{capitalised, listed};
use crate::{
    Cause, Changed, CostSplit, Family, Looks, Movement, Rules, Sample, Status, causes, factors,
    metrics,
};

const MIN_SESSIONS: usize = 10;
/// A score is not called unchanged while its interval reaches further than this many tolerances from its estimate.
const WIDEST: f64 = 7.5;
/// The size of the change, in tolerances, that the number of traces that is asked for would find four times in five.
const SOUGHT: f64 = 2.5;

/// It speaks of the application: other traffic, or another judge, is no regression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Regressed,
    Improved,
    Unchanged,
    NotComparable,
    InsufficientData,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Diagnosis {
    pub verdict: Verdict,
    /// What moved and what did not, a sentence each.
    pub summary: Vec<String>,
    /// The filters that chose the cohorts.
    pub baseline: Vec<String>,
    pub candidate: Vec<String>,
    #[serde(rename = "where")]
    pub both: Vec<String>,
    /// How many traces of each were compared.
    pub traces: [usize; 2],
    /// How many each has. Of a large cohort, a sample is compared.
    #[serde(default)]
    pub all_traces: [u64; 2],
    /// Values that would have decided a comparison by themselves.
    #[serde(default)]
    pub set_aside: Vec<SetAside>,
    /// With too few, about how many each side needs. If the scores are what is lacking, they must be scored ones.
    pub needed_traces: Option<u64>,
    /// The best first. It is empty when nothing needs explaining.
    pub causes: Vec<Cause>,
    /// Changes with no measurable effect.
    pub also_changed: Vec<Changed>,
    pub metrics: Vec<Movement>,
    pub cost: Option<CostSplit>,
    pub matched: Option<Matched>,
}

pub fn diagnose(mut sample: Sample, rules: &Rules, looks: Looks) -> Diagnosis {
    let set_aside = screen(&mut sample);
    let sample = &sample;
    let factors = factors::all(sample);
    let metrics = metrics::all(sample, &factors, rules);
    let traffic = Traffic::of(sample, &factors);
    let questions = Questions::new(sample, &factors);
    let cost = CostSplit::of(sample);
    let tested = movement::test_all(&metrics, &factors, &traffic, rules, looks);

    let any = |status| {
        tested.iter().any(|Tested { movement, .. }| {
            movement.decides
                && movement.status == status
                && (status != Status::NotComparable || !movement.is_signal)
        })
    };
    let lack = lack(sample, &tested, rules);
    // A rise that may be for the worse is no improvement, and nothing beside it is a reason to keep
    // the release.
    let better = || {
        tested
            .iter()
            .map(|tested| &tested.movement)
            .filter(|movement| movement.decides && movement.status == Status::Better)
    };
    let doubtful_rise = better()
        .find(|movement| movement.direction_is_assumed)
        .map(|movement| movement.name.clone());
    let verdict = match lack {
        _ if any(Status::Worse) => Verdict::Regressed,
        _ if any(Status::NotComparable) => Verdict::NotComparable,
        Some(_) => Verdict::InsufficientData,
        None if better().any(|movement| !movement.direction_is_assumed)
            && doubtful_rise.is_none() =>
        {
            Verdict::Improved
        }
        None => Verdict::Unchanged,
    };
    let is_open = verdict == Verdict::InsufficientData;
    let (mut causes, also_changed) = causes::find(
        if is_open { &[] } else { &tested },
        &questions,
        &traffic,
        cost.as_ref(),
        rules,
    );
    if let Some(name) = doubtful_rise {
        for cause in causes.iter_mut().filter(|cause| cause.next == causes::KEEP) {
            cause.next = format!(
                "Say whether more {name} is better, with `higher_is_better` or `lower_is_better`, and compare again."
            );
        }
    }
    let (needed_traces, shortfall) = lack.filter(|_| is_open).unzip();

    let metrics: Vec<_> = tested.into_iter().map(|tested| tested.movement).collect();
    let all_traces = sample
        .volume
        .unwrap_or(sample.sizes().map(|size| size as u64));
    let sampled = (all_traces != sample.sizes().map(|size| size as u64)).then(|| {
        format!(
            "The cohorts have {} and {} traces, of which a sample was compared.",
            all_traces[0], all_traces[1]
        )
    });
    let notes = set_aside
        .iter()
        .map(|values| values.summary.clone())
        .chain(sampled)
        .chain(environments(&factors));
    let summary = shortfall
        .into_iter()
        .chain(summary(&metrics, is_open))
        .chain(notes)
        .collect();
    let (baseline, candidate, both) = Default::default();
    Diagnosis {
        verdict,
        summary,
        baseline,
        candidate,
        both,
        traces: sample.sizes(),
        all_traces,
        set_aside,
        needed_traces,
        causes,
        also_changed,
        metrics,
        cost,
        matched: questions.matched(),
    }
}

/// Why the data cannot show that nothing got worse, and how many traces a side would.
fn lack(sample: &Sample, tested: &[Tested], rules: &Rules) -> Option<(u64, String)> {
    let overall = || {
        tested
            .iter()
            .filter(|tested| tested.movement.within.is_none())
    };
    let is_enough = |Tested {
                         movement, metric, ..
                     }: &Tested| {
        let sides = [&movement.baseline, &movement.candidate];
        let is_narrow = movement.worsening().is_some_and(|[estimate, worst]| {
            metric.score.is_none() || worst - estimate <= WIDEST * metric.tolerance.max(0.02)
        });
        is_narrow
            && sides
                .iter()
                .all(|side| side.traces as u64 >= rules.min_traces && side.sessions >= MIN_SESSIONS)
    };
    if let Some(name) = rules
        .require
        .iter()
        .find(|name| overall().all(|tested| tested.metric.name != **name))
    {
        return Some((
            rules.min_traces,
            format!(
                "No trace has {name}, which is required. Each side needs at least {} that do.",
                rules.min_traces
            ),
        ));
    }
    let judged: Vec<_> = overall()
        .filter(|tested| tested.movement.decides && tested.metric.is_judged())
        .collect();
    let short = judged
        .first()
        .copied()
        .filter(|_| !judged.iter().any(|tested| is_enough(tested)))
        .or_else(|| {
            overall().find(|tested| {
                (tested.metric.family == Family::Errors
                    || rules.require.contains(&tested.metric.name))
                    && !is_enough(tested)
            })
        });
    let Some(Tested {
        metric, movement, ..
    }) = short
    else {
        return sample.rows.is_empty().then(|| {
            (
                rules.min_traces,
                format!(
                    "There are no traces. Each side needs at least {}.",
                    rules.min_traces
                ),
            )
        });
    };

    let points = &metric.series.points;
    let means = metric.series.means();
    let variance = points
        .iter()
        .map(|point| (point.value - means[point.side]).powi(2))
        .sum::<f64>()
        / points.len().saturating_sub(2).max(1) as f64;
    let sought = SOUGHT * metric.tolerance;
    let a_session = points.len() as f64 / metric.series.clusters as f64;
    let for_power = if metric.score.is_some() && sought > 0.0 {
        2.0 * 2.8_f64.powi(2) * variance / sought.powi(2)
    } else {
        0.0
    };
    let needed = (for_power.max(a_session * MIN_SESSIONS as f64).ceil() as u64)
        .max(rules.min_traces)
        .max(metric.series.counts().into_iter().min().unwrap_or(0) as u64 + 1);
    let before = &movement.baseline;
    let after = &movement.candidate;
    let what = if metric.family == Family::Errors {
        "traces".to_owned()
    } else {
        format!("traces with {}", metric.name)
    };
    let sessions = if a_session > 1.0 {
        format!(" (in {} and {} sessions)", before.sessions, after.sessions)
    } else {
        String::new()
    };
    Some((
        needed,
        format!(
            "There are {} and {} {what}{sessions}, which is too few to tell. Each side needs about {needed}.",
            before.traces, after.traces
        ),
    ))
}

fn summary(metrics: &[Movement], is_open: bool) -> Vec<String> {
    let has_moved = |movement: &&Movement| {
        movement.decides && !matches!(movement.status, Status::Unchanged | Status::TooFew)
    };
    let mut moved: Vec<_> = metrics.iter().filter(has_moved).collect();
    moved.sort_by_key(|movement| {
        (
            movement.status != Status::Worse,
            movement.is_signal,
            movement.family,
        )
    });
    let mut sentences: Vec<_> = moved
        .iter()
        .map(|movement| movement.summary.clone())
        .collect();

    let assumed = moved.iter().filter(|movement| {
        movement.direction_is_assumed && matches!(movement.status, Status::Worse | Status::Better)
    });
    sentences.extend(assumed.map(|movement| movement.name.as_str()).collect::<BTreeSet<_>>().into_iter().map(|name| {
        format!("A higher {name} is only assumed to be better; put it in `higher_is_better` or `lower_is_better` in the rules.")
    }));
    let is_steady = |family: &Family| {
        moved.iter().all(|movement| movement.family != *family)
            && metrics
                .iter()
                .any(|movement| movement.family == *family && movement.status == Status::Unchanged)
    };
    let names = [
        (Family::Quality, "quality"),
        (Family::Latency, "latency"),
        (Family::Cost, "cost"),
        (Family::Errors, "the error rate"),
    ];
    let steady: Vec<_> = names
        .iter()
        .filter(|(family, _)| is_steady(family) && !is_open)
        .map(|(_, name)| *name)
        .collect();
    if !steady.is_empty() {
        sentences.push(format!(
            "{} {} unchanged.",
            capitalised(&listed(&steady)),
            if steady.len() == 1 { "is" } else { "are" }
        ));
    }
    if !is_open
        && metrics
            .iter()
            .all(|movement| movement.family != Family::Quality || movement.is_signal)
    {
        sentences.push(
            "No judge has scored these traces, so of their quality only the signals are known."
                .into(),
        );
    }
    sentences
}

/// Says so if a cohort has traces of an environment that the other lacks, since that may be all that differs.
fn environments(factors: &[factors::Factor]) -> Option<String> {
    let of_side = |side: usize| {
        let environments = factors.iter().filter(|factor| {
            factor.class == factors::Class::Segment && factor.name == "environment"
        });
        environments
            .filter(|factor| factor.shares[side] > 0.0)
            .map(|factor| factor.value.as_str())
            .collect::<BTreeSet<_>>()
    };
    let [baseline, candidate] = [0, 1].map(of_side);
    let named = |names: BTreeSet<&str>| {
        if names.is_empty() {
            "no environment".into()
        } else {
            listed(&Vec::from_iter(names))
        }
    };
    (baseline != candidate).then(|| {
        format!(
            "The baseline is of {}, and the candidate of {}.",
            named(baseline),
            named(candidate)
        )
    })
}
