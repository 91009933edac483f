//! From the movements to one word. It speaks of the application: other traffic, or another judge, is no regression.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::behaviour::{Aspect, BehaviourShift};
use crate::factors::{Class, Factor};
use crate::movement::Tested;
use crate::{Family, Movement, Rules, Sample, Status};

const MIN_SESSIONS: usize = 10;
/// A score's interval that reaches further than this many tolerances from its estimate says next to nothing.
const WIDEST: f64 = 7.5;
/// The size of the change, in tolerances, that the number of traces that is asked for would find four times in five.
const SOUGHT: f64 = 2.5;
/// Errors from an estimate to the end of its interval, and to where it is found four times in five.
const REACH: f64 = 1.96;
const REACH_WITH_POWER: f64 = 2.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Regressed,
    Improved,
    Unchanged,
    NotComparable,
    InsufficientData,
}

/// Why the data cannot tell.
#[derive(Clone, Debug)]
pub(crate) enum Doubt {
    /// With how many traces a side would do, and that in words.
    TooFew(u64, String),
    /// These movements, by their places, may be losses beyond their tolerances.
    Loss(Vec<usize>),
    /// The answers are of another kind, and no score says whether they are as good.
    UnscoredShift,
    /// It is cheaper or faster, and no score says whether it is as good.
    UnscoredSaving,
    /// Traffic that the baseline lacks does worse, and the application was changed for it too. With that traffic's name.
    NewTraffic(String),
}

pub(crate) struct Judged {
    pub verdict: Verdict,
    pub doubt: Option<Doubt>,
    /// The doubt that there would be, had nothing got worse.
    pub other_doubt: Option<Doubt>,
    /// The places of the scores on which the verdict rests.
    pub main: Vec<usize>,
    /// A score rose, and it is only assumed that this is good.
    pub doubtful_rise: Option<String>,
}

pub(crate) fn is_thin(movement: &Movement, rules: &Rules) -> bool {
    (movement.baseline.traces.min(movement.candidate.traces) as u64) < rules.min_traces
}

/// A judge's, or else people's, the outcome and the signals that the rules name.
fn main_scores(tested: &[Tested], rules: &Rules) -> Vec<usize> {
    let usable = tested.iter().enumerate().filter(
        |(
            _,
            Tested {
                metric, movement, ..
            },
        )| {
            movement.decides
                && (metric.is_assessment() || (metric.score.is_some() && rules.names(&metric.name)))
                && movement.within.is_none()
                && movement.interval.is_some()
        },
    );
    let standing = |tested: &Tested| (!is_thin(&tested.movement, rules), tested.metric.is_judged());
    let best = usable.clone().map(|(_, tested)| standing(tested)).max();
    usable
        .filter(|(_, tested)| Some(standing(tested)) == best)
        .map(|(place, _)| place)
        .collect()
}

pub(crate) fn judge(
    sample: &Sample,
    factors: &[Factor],
    tested: &[Tested],
    shifts: &[&BehaviourShift],
    rules: &Rules,
) -> Judged {
    let with = |status| {
        tested
            .iter()
            .map(|tested| &tested.movement)
            .filter(move |movement| movement.decides && movement.status == status)
    };
    let main = main_scores(tested, rules);
    let may_be_loss = |(
        place,
        Tested {
            metric, movement, ..
        },
    ): &(usize, &Tested)| {
        let is_open = matches!(movement.status, Status::CannotTell | Status::TrafficMix)
            && metric.caveat.is_none();
        let Some([estimate, worst]) = movement.worsening().filter(|_| movement.decides && is_open)
        else {
            return false;
        };
        // Most of the many other metrics are too noisy ever to rule a loss out. They count when they point to one.
        let points_to_loss = estimate > metric.tolerance
            && estimate > worst - estimate
            && metric.weight >= 1.0
            && !is_thin(movement, rules);
        if main.contains(place) {
            worst > metric.tolerance
        } else {
            points_to_loss
        }
    };
    let losses: Vec<_> = tested
        .iter()
        .enumerate()
        .filter(may_be_loss)
        .map(|(place, _)| place)
        .collect();
    let has_other_answers = shifts.iter().any(|shift| match shift.aspect {
        Aspect::Length => shift.candidate < shift.baseline / 2.0,
        aspect => aspect.is_of_answers() && shift.candidate - shift.baseline > 0.25,
    });
    let saves = with(Status::Better)
        .any(|movement| matches!(movement.family, Family::Cost | Family::Latency));
    let doubt = match too_few(sample, tested, rules) {
        Some((needed, words)) => Some(Doubt::TooFew(needed, words)),
        None if main.is_empty() && has_other_answers => Some(Doubt::UnscoredShift),
        None if !losses.is_empty() => Some(Doubt::Loss(losses)),
        None if let Some(name) = new_traffic(factors, tested) => Some(Doubt::NewTraffic(name)),
        None => (main.is_empty() && saves).then_some(Doubt::UnscoredSaving),
    };
    // A rise that may be for the worse is no improvement, and nothing beside it is a reason to keep the release.
    let doubtful_rise = with(Status::Better)
        .find(|movement| movement.direction_is_assumed)
        .map(|movement| movement.name.clone());
    let verdict = match () {
        () if with(Status::Worse).next().is_some() => Verdict::Regressed,
        () if with(Status::NotComparable).any(|movement| !movement.is_signal) => {
            Verdict::NotComparable
        }
        () if doubt.is_some() => Verdict::InsufficientData,
        () if with(Status::Better).next().is_some() && doubtful_rise.is_none() => Verdict::Improved,
        () => Verdict::Unchanged,
    };
    Judged {
        verdict,
        other_doubt: doubt.clone().filter(|_| verdict == Verdict::Regressed),
        doubt: doubt.filter(|_| verdict == Verdict::InsufficientData),
        main,
        doubtful_rise,
    }
}

/// With nothing like it in the baseline, no statistic tells whether it is hard, or a change has made it so.
fn new_traffic(factors: &[Factor], tested: &[Tested]) -> Option<String> {
    // A change that reaches little else came with that traffic, as a new feature's own prompt does.
    const REACH_BEYOND: f64 = 0.25;
    let is_fall = |Tested {
                       metric, movement, ..
                   }: &&Tested| {
        let change = movement.change.map_or(0.0, |change| change.get());
        movement.status == Status::TrafficMix
            && movement.decides
            && metric.is_assessment()
            && (change > 0.0) == movement.lower_is_better
    };
    let fall = tested.iter().find(is_fall)?;
    let series = &fall.metric.series;
    let is_worse = |new: &Factor| {
        let places = series.places(&new.rows);
        let mean = places
            .iter()
            .map(|place| series.points[*place as usize].value)
            .sum::<f64>()
            / places.len() as f64;
        let worse_by = (series.means()[0] - mean)
            * if fall.movement.lower_is_better {
                -1.0
            } else {
                1.0
            };
        worse_by * new.shares[1] > fall.metric.tolerance
    };
    let is_changed = |new: &Factor| {
        factors.iter().any(|other| {
            other.is_deliberate() && other.shift().abs() > (new.shares[1] + REACH_BEYOND).min(0.95)
        })
    };
    let mut new = factors.iter().filter(|factor| {
        factor.class == Class::Segment
            && factor.shares[0] < Factor::PRESENT / 2.0
            && factor.shares[1] > Factor::PRESENT
    });
    new.find(|new| is_worse(new) && is_changed(new))
        .map(|new| format!("{}={}", new.name, new.value))
}

/// About how many traces a side would rule a loss out, if there is none.
pub(crate) fn needed_to_rule_out(movement: &Movement) -> Option<u64> {
    let [estimate, worst] = movement.worsening()?;
    let traces = movement.baseline.traces.min(movement.candidate.traces) as f64;
    let growth = ((worst - estimate) / REACH * REACH_WITH_POWER / movement.tolerance.get()).powi(2);
    growth
        .is_finite()
        .then(|| (traces * growth.max(2.0)).ceil() as u64)
}

/// Why the data can show next to nothing, and how many traces a side would.
fn too_few(sample: &Sample, tested: &[Tested], rules: &Rules) -> Option<(u64, String)> {
    let overall = || {
        tested
            .iter()
            .filter(|tested| tested.movement.within.is_none())
    };
    let is_enough = |Tested {
                         movement, metric, ..
                     }: &Tested| {
        let is_narrow = movement.worsening().is_some_and(|[estimate, worst]| {
            metric.score.is_none() || worst - estimate <= WIDEST * metric.tolerance.max(0.02)
        });
        is_narrow
            && !is_thin(movement, rules)
            && movement.baseline.sessions.min(movement.candidate.sessions) >= MIN_SESSIONS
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
    let is_required = |tested: &Tested| {
        tested.metric.name == "error_rate" || rules.require.contains(&tested.metric.name)
    };
    let short = judged
        .first()
        .copied()
        .filter(|_| !judged.iter().any(|tested| is_enough(tested)));
    let Some(Tested {
        metric, movement, ..
    }) = short.or_else(|| overall().find(|tested| is_required(tested) && !is_enough(tested)))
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
    let squares: f64 = points
        .iter()
        .map(|point| (point.value - means[point.side]).powi(2))
        .sum();
    let variance = squares / points.len().saturating_sub(2).max(1) as f64;
    let sought = SOUGHT * metric.tolerance;
    let a_session = points.len() as f64 / metric.series.clusters as f64;
    let for_power = if metric.score.is_some() && sought > 0.0 {
        2.0 * REACH_WITH_POWER.powi(2) * variance / sought.powi(2)
    } else {
        0.0
    };
    let fewest = metric.series.counts().into_iter().min().unwrap_or(0) as u64;
    let needed = (for_power.max(a_session * MIN_SESSIONS as f64).ceil() as u64)
        .max(rules.min_traces)
        .max(fewest + 1);

    let before = &movement.baseline;
    let after = &movement.candidate;
    let what = if metric.name == "error_rate" {
        "traces".to_owned()
    } else {
        format!("traces with {}", metric.name)
    };
    let sessions = if a_session > 1.0 {
        format!(" (in {} and {} sessions)", before.sessions, after.sessions)
    } else {
        String::new()
    };
    let doubt = movement
        .doubt()
        .filter(|_| movement.status == Status::CannotTell && metric.score.is_some());
    let doubt = doubt
        .map(|doubt| format!(" It {doubt}."))
        .unwrap_or_default();
    Some((
        needed,
        format!(
            "There are {} and {} {what}{sessions}, which is too few to tell.{doubt} Each side needs about {needed}.",
            before.traces, after.traces
        ),
    ))
}
