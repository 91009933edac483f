//! Seeded services with a daily and a weekly rhythm, and users' own limits.

use fastrand::Rng;
use tellwhy_diagnose::Rules;
use tellwhy_monitors::{Day, Drift, Figure, LEAST_EXPECTED_TRACES, Monitor, days_to_compare};

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Its nights and weekends are quiet, and score lower.
struct Service {
    busiest_hour: f64,
    weekend_share: f64,
    night_share: f64,
    weekend_loss: f64,
    rng: Rng,
}

impl Service {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            busiest_hour: [2.0, 20.0, 200.0][rng.usize(..3)],
            weekend_share: [0.0, 0.3, 1.0][rng.usize(..3)],
            night_share: [0.0, 0.1][rng.usize(..2)],
            weekend_loss: 0.08 * rng.f64(),
            rng,
        }
    }

    fn traces(&mut self, hour: usize) -> u64 {
        let of_day = ((hour % 24) as f64 - 7.0) / 13.0;
        let daily = if (0.0..1.0).contains(&of_day) {
            (of_day * std::f64::consts::PI).sin()
        } else {
            0.0
        };
        let weekly = if hour / 24 % 7 < 5 {
            1.0
        } else {
            self.weekend_share
        };
        let rate = self.busiest_hour
            * daily.max(self.night_share)
            * weekly
            * (0.2 * normal(&mut self.rng)).exp();
        (rate + rate.sqrt() * normal(&mut self.rng))
            .round()
            .max(0.0) as u64
    }

    /// The days as they stand after each hour. Every day is also a little better or worse for no reason.
    fn history(
        &mut self,
        days: usize,
        loss: impl Fn(usize) -> f64,
        mut look: impl FnMut(usize, &[Day]),
    ) {
        let mut known: Vec<Day> = Vec::new();
        let mut of_the_day = 0.0;
        for hour in 0..days * 24 {
            let number = (hour / 24) as i64;
            if hour % 24 == 0 {
                of_the_day = 0.015 * normal(&mut self.rng)
                    - if number % 7 < 5 {
                        0.0
                    } else {
                        self.weekend_loss
                    };
            }
            let traces = self.traces(hour);
            if traces == 0 {
                continue;
            }
            let night_loss = if (7..20).contains(&(hour % 24)) {
                0.0
            } else {
                0.04
            };
            let mean = 0.81 + of_the_day - night_loss - loss(hour / 24)
                + 0.2 * normal(&mut self.rng) / (traces as f64).sqrt();
            let so_far = known
                .pop_if(|day| day.number == number)
                .map_or((0.0, 0), |day| (day.mean, day.traces));
            let all = so_far.1 + traces;
            known.push(Day {
                number,
                mean: (so_far.0 * so_far.1 as f64 + mean * traces as f64) / all as f64,
                traces: all,
                error: (all > 1).then(|| 0.2 / (all as f64).sqrt()),
            });
            look(hour, &known);
        }
    }
}

#[test]
fn a_steady_service_has_under_one_false_alarm_a_month() {
    const SERVICES: u64 = 36;
    const DAYS: usize = 60;
    let (mut drifts, mut silences) = (0, 0);
    for seed in 0..SERVICES {
        let mut was_firing = false;
        Service::new(seed).history(
            DAYS,
            |_| 0.0,
            |_, days| {
                let is_firing = Drift::find(days, 0.02, false).is_some();
                drifts += u32::from(is_firing && !was_firing);
                was_firing = is_firing;
            },
        );

        let mut service = Service::new(seed);
        let hours: Vec<_> = (0..DAYS * 24).map(|hour| service.traces(hour)).collect();
        let (mut last, mut has_fired) = (0, false);
        for hour in 0..hours.len() {
            if hours[hour] > 0 {
                (last, has_fired) = (hour, false);
                continue;
            }
            let then = |days: &u32| {
                (last + 1..=hour.min(last + 24))
                    .map(|silent| hours[silent - *days as usize * 24])
                    .sum::<u64>()
            };
            let least = days_to_compare(last as u32 / 24).iter().map(then).min();
            let is_firing = least.is_some_and(|least| least >= LEAST_EXPECTED_TRACES);
            silences += u32::from(is_firing && !has_fired);
            has_fired |= is_firing;
        }
    }
    let months = SERVICES as f64 * DAYS as f64 / 30.0;
    println!(
        "In {months} months: {drifts} false alarms of drift, and {silences} of stopped traffic."
    );
    assert!(f64::from(drifts + silences) / months < 0.5);
}

#[test]
fn a_slow_drift_is_found_with_the_day_that_it_began() {
    let mut delays = Vec::new();
    for seed in 0..36 {
        let (mut first, mut latest) = (None, None);
        Service::new(seed).history(
            56,
            |day| 0.005 * day.saturating_sub(28) as f64,
            |hour, days| {
                if hour % 24 == 13 {
                    latest = Drift::find(days, 0.02, false).map(|drift| days[drift.began].number);
                    first = first.or(latest.map(|_| hour / 24));
                }
            },
        );
        delays.extend(
            first
                .zip(latest)
                .map(|(first, began)| (first - 28, (began - 28).abs())),
        );
    }
    let median = |of: fn(&(usize, i64)) -> i64| {
        let mut all: Vec<_> = delays.iter().map(of).collect();
        all.sort_unstable();
        all[all.len() / 2]
    };
    let (delay, miss) = (median(|found| found.0 as i64), median(|found| found.1));
    println!(
        "Found in {} of 36, after a median of {delay} days, and dated within a median of {miss}.",
        delays.len()
    );
    assert!(delays.len() >= 24 && miss <= 8);
}

#[test]
fn four_weekly_batches_are_enough_and_a_gain_is_no_drift() {
    let weeks = |means: [f64; 4]| {
        let each = (0..).zip(means).map(|(week, mean)| Day {
            number: 7 * week,
            mean,
            traces: 50,
            error: Some(0.02),
        });
        each.collect::<Vec<_>>()
    };
    let falling = weeks([0.81, 0.66, 0.61, 0.51]);
    assert_eq!(
        Drift::find(&falling, 0.02, false).map(|drift| drift.began),
        Some(1)
    );
    assert_eq!(Drift::find(&falling, 0.02, true), None);
    assert_eq!(
        Drift::find(&weeks([0.81, 0.79, 0.82, 0.78]), 0.02, false),
        None
    );
}

#[test]
fn a_limit_needs_enough_traces_and_a_baseline_more_than_chance() {
    let monitor = Monitor {
        metric: "score.faithfulness".into(),
        below: Some(0.5),
        baseline: vec!["release=v1".into()],
        ..Monitor::default()
    };
    let (metric, _) = monitor.checked().unwrap();
    let figure = |value, traces: u64| Figure {
        value,
        traces,
        error: Some(0.2 / (traces as f64).sqrt()),
    };
    let breach = |now| monitor.breach(&metric, now, Some(figure(0.8, 1000)), &Rules::default());
    assert_eq!(breach(figure(0.1, 3)), None);
    assert_eq!(
        breach(figure(0.4, 30)).unwrap(),
        "0.40, under the floor of 0.50"
    );
    assert_eq!(breach(figure(0.72, 12)), None);
    assert_eq!(
        breach(figure(0.72, 400)).unwrap(),
        "0.72, against 0.80 for the baseline"
    );
    assert_eq!(breach(figure(0.95, 400)), None);
}
