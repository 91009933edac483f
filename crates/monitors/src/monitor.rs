//! A limit that a user has set on a metric.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::Rules;
use tellwhy_model::{Condition, Time, words_of};
use utoipa::ToSchema;

use crate::{Metric, MetricUnit, Window};

/// The question is asked again at every look, so a difference must be this many of its errors.
const SURE: f64 = 3.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Monitor {
    /// Such as `cost_usd`, `error_rate`, `latency_p95` or `score.faithfulness`.
    pub metric: String,
    /// Which traces are watched.
    #[serde(rename = "where")]
    pub filter: Vec<String>,
    /// Each value of this, such as `tenant`, is watched by itself.
    pub by: Option<String>,
    /// The latest stretch of this length, such as `1h`, or this `day`, `week` or `month` so far.
    pub window: String,
    /// It fires under this floor,
    pub below: Option<f64>,
    /// or over this ceiling,
    pub above: Option<f64>,
    /// or when it is clearly worse than for the traces of this filter, such as `release=v12`.
    pub baseline: Vec<String>,
    /// A mean or a percentile of fewer traces is not looked at.
    pub min_traces: u64,
    /// Where its alerts are posted, in place of the project's webhook. It is never shown.
    pub webhook: String,
    /// Until then it does not fire.
    pub muted_until: Option<Time>,
}

impl Default for Monitor {
    fn default() -> Self {
        Self {
            metric: String::new(),
            filter: Vec::new(),
            by: None,
            window: "1h".into(),
            below: None,
            above: None,
            baseline: Vec::new(),
            min_traces: 10,
            webhook: String::new(),
            muted_until: None,
        }
    }
}

/// A metric over some traces.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figure {
    pub value: f64,
    pub traces: u64,
    /// Its standard error, where it is a mean.
    pub error: Option<f64>,
}

impl Monitor {
    /// Its metric and its window, if all of it makes sense.
    pub fn checked(&self) -> Result<(Metric, Window), String> {
        let metric: Metric = self.metric.parse()?;
        let window: Window = self.window.parse()?;
        let parsed = |filter: &[String]| {
            filter
                .iter()
                .map(|one| one.parse::<Condition>().map_err(|fault| fault.0))
                .collect::<Result<Vec<_>, _>>()
        };
        parsed(&self.baseline)?;
        let is_time = |field: &str| {
            ["since", "until", "hour", "day", "week", "month"]
                .contains(&field.trim().to_lowercase().as_str())
        };
        let by = self.by.as_deref().unwrap_or_default();
        let words = words_of(by);
        let last_word = words
            .iter()
            .map(String::as_str)
            .rfind(|word| *word != "id")
            .unwrap_or_default();
        let faults = [
            (
                is_time(by)
                    || parsed(&self.filter)?
                        .iter()
                        .any(|condition| is_time(&condition.field)),
                "its time is its `window`, so `where` and `by` have none",
            ),
            (
                metric.unit() == MetricUnit::Share
                    && [self.below, self.above]
                        .iter()
                        .flatten()
                        .any(|limit| *limit > 1.0),
                "its metric is a share, from 0 to 1; write 5% as 0.05",
            ),
            (
                self.below.is_none() && self.above.is_none() && self.baseline.is_empty(),
                "give it a floor (`below`), a ceiling (`above`) or a `baseline`",
            ),
            (
                self.below
                    .zip(self.above)
                    .is_some_and(|(floor, ceiling)| floor > ceiling),
                "its floor (`below`) is over its ceiling (`above`), so it would always fire",
            ),
            (
                metric.is_sum() && !self.baseline.is_empty(),
                "a sum grows with the time that it is over, and so has no baseline; watch a mean, such as cost_per_trace",
            ),
            (
                metric.is_sum() && self.below.is_some() && matches!(window, Window::Calendar(_)),
                "a sum is under any floor when a day, a week or a month begins; give a window such as 24h",
            ),
            (
                [
                    "user",
                    "enduser",
                    "uid",
                    "email",
                    "session",
                    "conversation",
                    "trace",
                ]
                .contains(&last_word),
                "an alert outlasts the erasure of a user, so it may not name one; watch by tenant or by an attribute",
            ),
        ];
        match faults.into_iter().find(|(holds, _)| *holds) {
            Some((_, fault)) => Err(fault.into()),
            None => Ok((metric, window)),
        }
    }

    pub fn is_muted(&self, now: Time) -> bool {
        self.muted_until.is_some_and(|until| now < until)
    }

    /// How the figure is out of bounds, such as `0.61, under the floor of 0.70`.
    pub fn breach(
        &self,
        metric: &Metric,
        figure: Figure,
        pinned: Option<Figure>,
        rules: &Rules,
    ) -> Option<String> {
        let is_enough = |figure: &Figure| metric.is_sum() || figure.traces >= self.min_traces;
        let show = |value| metric.unit().written().show(value);
        let is_worse = |pinned: &Figure| {
            let sign = if metric.is_lower_better(rules) {
                1.0
            } else {
                -1.0
            };
            let loss = sign * (figure.value - pinned.value);
            // A few traces may happen to be alike, so they are taken to vary at least as the baseline's do.
            let usual = pinned.error.unwrap_or(0.0);
            let own = figure
                .error
                .unwrap_or(0.0)
                .max(usual * (pinned.traces as f64 / figure.traces as f64).sqrt());
            loss > metric.tolerance(pinned.value, rules) && loss > SURE * own.hypot(usual)
        };
        let how = match (self.below, self.above, pinned.filter(is_enough)) {
            _ if !is_enough(&figure) => return None,
            (Some(floor), ..) if figure.value < floor => {
                format!("under the floor of {}", show(floor))
            }
            (_, Some(ceiling), _) if figure.value > ceiling => {
                format!("over the ceiling of {}", show(ceiling))
            }
            (.., Some(pinned)) if is_worse(&pinned) => {
                format!("against {} for the baseline", show(pinned.value))
            }
            _ => return None,
        };
        Some(format!("{}, {how}", show(figure.value)))
    }
}
