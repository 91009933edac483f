//! A figure that gets worse over weeks, by too little for any day to show.
//!
//! The daily means are fitted with a level that turns into a line on some day. Days, and not traces, are what is
//! compared, so a busy day or a poor weekend counts as noise.

/// In days: the shortest history, the shortest baseline, and the stretch that stands for now.
const LEAST_HISTORY: i64 = 13;
const LEAST_BASELINE: i64 = 5;
const LATEST: i64 = 7;
/// In standard errors. It is looked for every hour, and on the best of many days.
const SURE: f64 = 4.5;
/// With fewer degrees of freedom, the days' own scatter is not known.
const LEAST_FREEDOM: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub struct Day {
    /// Days follow one another in these, and those with no traces are left out.
    pub number: i64,
    pub mean: f64,
    pub traces: u64,
    /// The standard error of its mean, if that is known.
    pub error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    /// The place of the first day that was worse.
    pub began: usize,
    pub before: f64,
    pub latest: f64,
}

#[derive(Clone, Copy)]
struct Point {
    day: f64,
    mean: f64,
    weight: f64,
}

impl Drift {
    /// `days` are in order. Any day's mean is taken to be off by about `tolerance`, however many traces it has.
    pub fn find(days: &[Day], tolerance: f64, is_lower_better: bool) -> Option<Self> {
        let first = days.first()?.number;
        let last = days.last()?.number;
        if last - first < LEAST_HISTORY {
            return None;
        }
        let points = weighted(days, tolerance);
        let splits = (1..days.len()).filter(|place| days[*place].number - first >= LEAST_BASELINE);
        let fits = splits.map(|place| {
            (
                place,
                misfit(&points[..place], false) + misfit(&points[place..], true),
            )
        });
        let (began, misfit) = fits.min_by(|a, b| a.1.total_cmp(&b.1))?;

        let recent = days
            .partition_point(|day| day.number <= last - LATEST)
            .max(began);
        let [(before, weight_before), (latest, weight_latest)] =
            [&points[..began], &points[recent..]].map(|points| mean_of(points, |point| point.mean));
        let freedom = days.len() as f64 - 4.0;
        let scatter = if freedom < LEAST_FREEDOM {
            1.0
        } else {
            (misfit / freedom).max(1.0)
        };
        let error = (scatter * (1.0 / weight_before + 1.0 / weight_latest)).sqrt();
        let loss = if is_lower_better {
            latest - before
        } else {
            before - latest
        };
        (loss > tolerance && loss > SURE * error).then_some(Self {
            began,
            before,
            latest,
        })
    }
}

/// Traces vary alike on all days, which a day with few of them could not show by itself.
fn weighted(days: &[Day], tolerance: f64) -> Vec<Point> {
    let known = || {
        days.iter()
            .filter_map(|day| Some((day.error?, day.traces as f64)))
    };
    let squares: f64 = known()
        .map(|(error, traces)| error * error * traces * (traces - 1.0))
        .sum();
    let variance = squares
        / known()
            .map(|(_, traces)| traces - 1.0)
            .sum::<f64>()
            .max(1.0);
    let point = |day: &Day| Point {
        day: (day.number - days[0].number) as f64,
        mean: day.mean,
        weight: 1.0 / (variance / day.traces.max(1) as f64 + tolerance * tolerance).max(1e-30),
    };
    days.iter().map(point).collect()
}

/// With the sum of the weights.
fn mean_of(points: &[Point], value: impl Fn(&Point) -> f64) -> (f64, f64) {
    let weight: f64 = points.iter().map(|point| point.weight).sum();
    (
        points
            .iter()
            .map(|point| point.weight * value(point))
            .sum::<f64>()
            / weight,
        weight,
    )
}

/// The weighted squares of what the best level, or the best line, leaves.
fn misfit(points: &[Point], may_slope: bool) -> f64 {
    let (mean, weight) = mean_of(points, |point| point.mean);
    let (middle, _) = mean_of(points, |point| point.day);
    let (spread, _) = mean_of(points, |point| (point.day - middle).powi(2));
    let (together, _) = mean_of(points, |point| (point.day - middle) * (point.mean - mean));
    let slope = if may_slope && points.len() > 2 {
        together / spread
    } else {
        0.0
    };
    weight
        * mean_of(points, |point| {
            (point.mean - mean - slope * (point.day - middle)).powi(2)
        })
        .0
}
