//! Finds the few factors that explain one metric's change.
//!
//! The metric is fitted on the traffic, and factors are then added greedily while they earn their
//! place by the extended BIC. The cohort is one of them: it stands for whatever changed in every
//! trace. Each column's part in the change is its coefficient times the change in its share, so the
//! parts sum to the change (Gelbach's decomposition).

use crate::Sample;
use crate::factors::{CauseKind, Class, Factor};
use crate::mechanisms::CUT_OFF;
use crate::metrics::{Family, Metric};
use crate::movement::Traffic;
use crate::statistics::{Fit, Series};

/// More traces than this add time, and no certainty.
const MAX_POINTS: usize = 30_000;
const MAX_STEPS: usize = 12;
const MAX_FACTORS: usize = 1500;
const MAX_CROSSED: usize = 16;
/// Columns that agree this well, and fit about as well, cannot be told apart.
const ALIKE: f64 = 0.85;
const GAIN_THAT_TELLS: f64 = 8.0;
/// Of two changes on different traces, each of which would do, one must fit this much better to be preferred.
const GAIN_THAT_CHOOSES: f64 = 4.0;

/// The traces that have a factor, or that are of the candidate; perhaps only those of one segment.
pub(crate) struct Column<'a> {
    /// None for the cohort.
    pub factor: Option<&'a Factor>,
    pub segment: Option<&'a Factor>,
    places: Vec<u32>,
    shift: f64,
    /// The more columns there are of its sort, the better one must fit.
    penalty: f64,
}

/// A column that was chosen, and those that would have done as well.
#[derive(Clone)]
pub(crate) struct Found<'a> {
    pub factors: Vec<&'a Factor>,
    pub is_whole_cohort: bool,
    /// It did not earn its place, and was taken for lack of a better.
    pub is_weak: bool,
    pub segment: Option<&'a Factor>,
    pub rows: Vec<u32>,
    /// Its part in the change, positive in the direction of the change.
    pub part: f64,
}

impl Found<'_> {
    /// What happens as often as before only takes noise out of the fit.
    pub(super) fn has_changed(&self) -> bool {
        self.is_whole_cohort || self.factors.iter().any(|factor| factor.z.abs() > 2.0)
    }

    pub(super) fn candidate_rows(&self, sample: &Sample) -> Vec<u32> {
        let rows = self.rows.iter().copied();
        rows.filter(|row| sample.rows[*row as usize].side == 1)
            .collect()
    }
}

pub(crate) struct Explanation<'a> {
    pub found: Vec<Found<'a>>,
    /// Each level of the traffic, with its part.
    pub traffic: Vec<(&'a Factor, f64)>,
    pub change: f64,
    /// The observations that were fitted.
    pub series: Series,
}

pub(crate) fn explain<'a>(
    sample: &Sample,
    metric: &Metric,
    effect: f64,
    factors: &'a [Factor],
    traffic: &Traffic<'a>,
) -> Explanation<'a> {
    let with_blocks = || {
        metric
            .series
            .points
            .iter()
            .filter(|point| sample.rows[point.row as usize].has_blocks)
    };
    let step = [0, 1].map(|side| {
        with_blocks()
            .filter(|point| point.side == side)
            .count()
            .div_ceil(MAX_POINTS / 2)
            .max(1)
    });
    let points = with_blocks().filter(|point| {
        ((point.row.wrapping_mul(0x9e37_79b9) >> 8) as usize).is_multiple_of(step[point.side])
    });
    // Times are multiplied, not added to, and their tails would drown the rest.
    let series = Series::new(points.clone().copied()).map(|point| {
        if metric.quantile.is_some() {
            point.value.ln_1p()
        } else {
            point.value
        }
    });
    let sign = effect.signum();
    let means = series.means();

    let mut fit = Fit::new(&series);
    let levels = traffic.within(&series);
    let columns = columns(sample, &series, metric, factors, &levels);
    // Traffic that differs wholly between the cohorts explains nothing that the cohort does not.
    let mut with_cohort = Fit::new(&series);
    with_cohort.add(&columns[0].places);
    let levels: Vec<_> = levels
        .iter()
        .filter_map(|(level, places)| {
            Some((
                *level,
                shift(&series, places),
                with_cohort.add(places).and_then(|_| fit.add(places))?,
            ))
        })
        .collect();
    let wanted = if metric.quantile.is_some() {
        with_cohort.coefficients().get(1).copied().unwrap_or(0.0)
    } else {
        effect
    }
    .abs();

    let mut chosen: Vec<Chosen> = Vec::new();
    while chosen.len() < MAX_STEPS {
        let coefficients = fit.coefficients();
        let explained: f64 = chosen
            .iter()
            .map(|one| (sign * coefficients[one.number] * columns[one.column].shift).max(0.0))
            .sum();
        // The change is known to be real, so the best account of it is taken even if it is a weak
        // one.
        let least_part = (explained < wanted / 2.0 && chosen.iter().all(|one| !one.was_forced))
            .then_some(wanted / 4.0);
        let Some(next) = choose(&mut fit, &series, &columns, sign, least_part) else {
            break;
        };
        chosen.push(next);
    }
    let is_cohort_in = chosen.iter().any(|one| one.alike.contains(&0));
    let remainder = fit
        .add(&columns[0].places)
        .filter(|number| !is_cohort_in && sign * fit.effect(*number).t() > 3.0);
    let is_like_cohort = |at: &usize| correlation(&series, &columns[0], &columns[*at]) >= ALIKE;
    chosen.extend(remainder.map(|number| Chosen {
        column: 0,
        number,
        alike: (0..columns.len()).filter(is_like_cohort).collect(),
        was_forced: false,
    }));

    let coefficients = fit.coefficients();
    let found = chosen.iter().map(|one| {
        let column = &columns[one.column];
        let alike = || one.alike.iter().map(|at| &columns[*at]);
        // A column that is nearly the cohort shares its part with it.
        let rest = if one.column != 0
            && one.alike.contains(&0)
            && chosen.iter().all(|other| other.column != 0)
        {
            coefficients.get(levels.len() + chosen.len() + 1).copied()
        } else {
            None
        };
        Found {
            factors: alike().filter_map(|column| column.factor).collect(),
            is_weak: one.was_forced,
            is_whole_cohort: alike().any(|column| column.factor.is_none()),
            segment: alike()
                .find_map(|column| column.segment)
                .filter(|_| !one.alike.contains(&0)),
            rows: column
                .places
                .iter()
                .map(|place| series.points[*place as usize].row)
                .collect(),
            part: sign * (coefficients[one.number] * column.shift + rest.unwrap_or(0.0)),
        }
    });
    Explanation {
        found: found.collect(),
        series: Series::new(points.copied()),
        traffic: levels
            .iter()
            .map(|(level, shift, number)| (*level, sign * coefficients[*number] * shift))
            .collect(),
        change: sign * (means[1] - means[0]),
    }
}

struct Chosen {
    column: usize,
    /// In the fit.
    number: usize,
    /// Itself first.
    alike: Vec<usize>,
    was_forced: bool,
}

/// Adds the best column that earns its place, or else the best that has at least `least_part`.
fn choose(
    fit: &mut Fit,
    series: &Series,
    columns: &[Column],
    sign: f64,
    least_part: Option<f64>,
) -> Option<Chosen> {
    let trials = columns.iter().enumerate().filter_map(|(at, column)| {
        fit.trial(&column.places)
            .map(|(gain, coefficient)| (at, gain, coefficient))
    });
    let mut trials: Vec<_> = trials.collect();
    trials.sort_by(|a, b| (b.1 - columns[b.0].penalty).total_cmp(&(a.1 - columns[a.0].penalty)));
    let price = series.size().ln() + 2.0;
    // The deviance takes traces as independent, so a column must also hold up with sessions allowed
    // for.
    let holds_up = |at: usize| {
        let mut trial = fit.clone();
        trial.add(&columns[at].places).is_some_and(|number| {
            trial.effect(number).t().powi(2) > (price + columns[at].penalty) * 0.6
        })
    };
    let earned = trials
        .iter()
        .take(3)
        .find(|(at, gain, _)| gain - columns[*at].penalty > price && holds_up(*at));
    let forced = || {
        trials.iter().find(|(at, _, coefficient)| {
            least_part.is_some_and(|least| sign * coefficient * columns[*at].shift >= least)
        })
    };
    let &(best, best_gain, _) = earned.or_else(forced)?;

    let is_alike = |(at, gain, _): &&(usize, f64, f64)| {
        *at != best
            && *gain > best_gain / 4.0
            && correlation(series, &columns[best], &columns[*at])
                >= if *gain > best_gain - GAIN_THAT_TELLS {
                    ALIKE
                } else {
                    0.985
                }
    };
    let number = fit.add(&columns[best].places)?;
    let is_change = |at: usize| {
        columns[at].segment.is_none() && columns[at].factor.is_none_or(Factor::is_deliberate)
    };
    let would_do = |(at, gain, coefficient): &&(usize, f64, f64)| {
        let is_close = *at != best
            && *gain > best_gain - GAIN_THAT_CHOOSES
            && sign * coefficient * columns[*at].shift > 0.0;
        is_close
            && is_change(best)
            && is_change(*at)
            && fit
                .trial(&columns[*at].places)
                .is_none_or(|(left, _)| left < price)
    };
    let others = trials
        .iter()
        .filter(|trial| is_alike(trial) || would_do(trial));
    let alike = std::iter::once(best)
        .chain(others.map(|(at, ..)| *at))
        .collect();
    Some(Chosen {
        column: best,
        number,
        alike,
        was_forced: earned.is_none(),
    })
}

/// The cohort comes first. Something that most traces had and then lost has the column of the
/// traces that lack it.
/// Whether more or fewer answers are cut off only because another change made them longer or shorter.
/// A new limit would move their length the other way.
fn is_cut_off_by_length(sample: &Sample, factors: &[Factor]) -> bool {
    let [before, after] = [0, 1].map(|side| {
        let rows = sample.rows.iter().filter(|row| row.side == side);
        let tokens: Vec<_> = rows
            .map(|row| row.facts.longest_output as f64)
            .filter(|tokens| *tokens > 0.0)
            .collect();
        tokens.iter().sum::<f64>() / tokens.len() as f64
    });
    let cut_off = factors.iter().find(|factor| factor.name == CUT_OFF);
    let has_followed = cut_off.is_some_and(|factor| match factor.z > 0.0 {
        true => after > 1.25 * before,
        false => before > 1.25 * after,
    });
    let changes = || {
        factors
            .iter()
            .filter(|factor| factor.is_deliberate() && factor.z.abs() > 3.0)
    };
    has_followed
        && changes().next().is_some()
        && changes().all(|factor| factor.name != "max_tokens")
}

fn columns<'a>(
    sample: &Sample,
    series: &Series,
    metric: &Metric,
    factors: &'a [Factor],
    levels: &[(&'a Factor, Vec<u32>)],
) -> Vec<Column<'a>> {
    let column = |factor, segment, places: Vec<u32>| Column {
        factor,
        segment,
        shift: shift(series, &places),
        places,
        penalty: 0.0,
    };
    let is_by_length = is_cut_off_by_length(sample, factors);
    // A trace that fails lacks all that would have come after, so what is missing says nothing of
    // errors.
    let may_explain = |factor: &&Factor| {
        factor.class <= Class::Release
            && !(is_by_length && factor.name == CUT_OFF)
            && (factor.z.abs() > 1.5 || factor.class == Class::Mechanism)
            && (metric.family != Family::Errors || factor.z > 0.0)
            && (factor.class != Class::Loss || metric.family == Family::Quality)
    };
    let mut changed: Vec<_> = factors.iter().filter(may_explain).collect();
    changed.sort_by(|a, b| {
        b.z.abs()
            .total_cmp(&a.z.abs())
            .then_with(|| (&a.name, &a.value).cmp(&(&b.name, &b.value)))
    });
    let mut columns = vec![column(None, None, series.candidate_places())];
    for factor in changed.into_iter().take(MAX_FACTORS) {
        let mut places = series.places(&factor.rows);
        if factor.shares[0] > 0.5 && factor.z < -1.5 {
            places = (0..series.points.len() as u32)
                .filter(|place| places.binary_search(place).is_err())
                .collect();
        }
        columns.extend((places.len() >= 3).then(|| column(Some(factor), None, places)));
    }

    let is_document = |column: &Column| {
        column
            .factor
            .is_some_and(|factor| factor.kind == CauseKind::Document || factor.class == Class::Loss)
    };
    let mut segments: Vec<_> = levels
        .iter()
        .filter(|(level, _)| level.class == Class::Segment)
        .collect();
    segments.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
    let mut crossed = Vec::new();
    for whole in columns
        .iter()
        .filter(|column| column.shift > 0.15 && !is_document(column))
        .take(3 * MAX_CROSSED)
    {
        for (segment, within) in segments.iter().take(2 * MAX_CROSSED) {
            let places: Vec<_> = within
                .iter()
                .copied()
                .filter(|place| whole.places.binary_search(place).is_ok())
                .collect();
            crossed
                .extend((places.len() >= 5).then(|| column(whole.factor, Some(*segment), places)));
        }
    }

    let documents = columns.iter().filter(|column| is_document(column)).count();
    let all = columns.len();
    for column in &mut columns[1..] {
        column.penalty = if is_document(column) {
            2.0 * (documents as f64).ln() + 2.0
        } else {
            ((all - documents) as f64).ln() / 2.0
        };
    }
    let penalty = 2.0 * (segments.len().max(1) as f64).ln() + (all as f64).ln();
    columns.extend(
        crossed
            .into_iter()
            .map(|column| Column { penalty, ..column }),
    );
    columns
}

/// The column's share of the candidate, less its share of the baseline.
fn shift(series: &Series, places: &[u32]) -> f64 {
    let mut weights = [0.0; 2];
    places
        .iter()
        .map(|place| &series.points[*place as usize])
        .for_each(|point| weights[point.side] += point.weight);
    weights[1] / series.weights[1] - weights[0] / series.weights[0]
}

fn correlation(series: &Series, a: &Column, b: &Column) -> f64 {
    let both = a
        .places
        .iter()
        .filter(|place| b.places.binary_search(place).is_ok())
        .count();
    let [a, b, both] = [a.places.len(), b.places.len(), both]
        .map(|count| count as f64 / series.points.len() as f64);
    ((both - a * b) / (a * (1.0 - a) * b * (1.0 - b)).sqrt()).abs()
}
