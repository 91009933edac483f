//! Holds a user's monitor against the traces: as they are now, or as they were.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_api::{Measured, MeasuredRow};
use tellwhy_model::{Condition, Time};
use tellwhy_monitors::{Figure, Metric, Monitor, Window};
use tellwhy_store::{Measuring, Reader};
use utoipa::ToSchema;

use crate::error::{ApiError, Code};

/// A preview goes back this far, or as many windows, but not more than the most.
const PREVIEWED: Duration = Duration::from_secs(30 * 86_400);
const LEAST_WINDOWS: u32 = 6;
const MOST_WINDOWS: u32 = 1000;
const MOST_FIRINGS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MonitorPreview {
    /// How far back it looked. It took one window after another, while a running monitor's moves with the clock.
    pub since: Time,
    /// The latest first. Windows that follow one another are one firing.
    pub firings: Vec<Firing>,
    /// Whether earlier ones are left out.
    pub more: bool,
    /// The metric in each window.
    pub measured: Measured,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Firing {
    pub since: Time,
    pub until: Time,
    pub group: Option<String>,
    /// Of its first window.
    pub summary: String,
    /// The filters that find its traces.
    pub traces: Vec<String>,
}

pub(crate) struct Watch<'a> {
    reader: &'a Reader,
    monitor: &'a Monitor,
    pub metric: Metric,
    pub window: Window,
    filter: Vec<Condition>,
    /// The baseline's figure of each group, and its version of the score.
    pinned: HashMap<Option<String>, Figure>,
    pinned_version: Option<String>,
}

fn parsed(filter: &[String]) -> Vec<Condition> {
    filter
        .iter()
        .filter_map(|condition| condition.parse().ok())
        .collect()
}

fn before(time: Time, by: Duration) -> Time {
    Time(time.0.saturating_sub(by.as_nanos() as i64))
}

impl<'a> Watch<'a> {
    pub(crate) async fn new(reader: &'a Reader, monitor: &'a Monitor) -> Result<Self, ApiError> {
        let (metric, window) = monitor
            .checked()
            .map_err(|fault| Code::Invalid.because(fault))?;
        let mut watch = Self {
            reader,
            monitor,
            metric,
            window,
            filter: parsed(&monitor.filter),
            pinned: HashMap::new(),
            pinned_version: None,
        };
        if !monitor.baseline.is_empty() {
            let baseline = watch.measure(parsed(&monitor.baseline), None).await?;
            watch.pinned = baseline
                .rows
                .iter()
                .map(|row| (row.group.clone(), row.figure()))
                .collect();
            watch.pinned_version = baseline.version;
        }
        Ok(watch)
    }

    async fn measure(
        &self,
        more: Vec<Condition>,
        step: Option<Window>,
    ) -> Result<Measured, ApiError> {
        let filter = [self.filter.clone(), more].concat();
        let measuring = Measuring {
            metric: &self.metric,
            filter: &filter,
            by: self.monitor.by.as_deref(),
            step,
        };
        Ok(Box::pin(self.reader.measure(measuring)).await?)
    }

    /// The first moment of the window that ends at that time.
    fn start_before(&self, end: Time) -> Time {
        match self.window {
            Window::Length(length) => before(end, length),
            Window::Calendar(calendar) => calendar
                .around(end, self.reader.zone())
                .map_or(end, |[since, _]| since),
        }
    }

    /// With no traces a sum is 0, which may be under a floor.
    fn fills_gaps(&self) -> bool {
        self.metric.is_sum() && self.monitor.by.is_none()
    }

    fn firing(
        &self,
        measured: &Measured,
        row: Option<&MeasuredRow>,
        [since, until]: [Time; 2],
    ) -> Option<Firing> {
        let group = row.and_then(|row| row.group.clone());
        // The traces that lack the dimension are nobody's.
        if self.monitor.by.is_some() && group.is_none() {
            return None;
        }
        let pinned = self
            .pinned
            .get(&group)
            .copied()
            .filter(|_| measured.version == self.pinned_version);
        let figure = row.map(MeasuredRow::figure).unwrap_or_default();
        let breach = self.monitor.breach(
            &self.metric,
            figure,
            pinned,
            &self.reader.settings().diagnose,
        )?;
        let whose = self
            .monitor
            .by
            .as_ref()
            .zip(group.as_ref())
            .map(|(by, group)| format!(" for {by} {group}"));
        let when = match self.window {
            Window::Length(_) => format!("over {}", self.monitor.window.trim()),
            Window::Calendar(calendar) => {
                format!("in {}", calendar.label(since, self.reader.zone()))
            }
        };
        let of_group = row
            .and_then(|row| row.filter.last())
            .filter(|_| group.is_some());
        Some(Firing {
            since,
            until,
            summary: format!(
                "{}{} {when} is {breach}.",
                self.metric,
                whose.unwrap_or_default()
            ),
            traces: self
                .monitor
                .filter
                .iter()
                .chain(of_group)
                .cloned()
                .collect(),
            group,
        })
    }

    /// The worst first.
    pub(crate) async fn breaches_now(&self) -> Result<Vec<Firing>, ApiError> {
        let now = self.reader.now();
        let bounds = [self.start_before(now), now];
        let measured = self
            .measure(vec![Condition::equal("since", bounds[0])], None)
            .await?;
        let gap = (measured.rows.is_empty() && self.fills_gaps()).then_some(None);
        let rows = measured.rows.iter().map(Some).chain(gap);
        let mut firings: Vec<_> = rows
            .filter_map(|row| self.firing(&measured, row, bounds))
            .collect();
        if self.monitor.above.is_none()
            && !self
                .metric
                .is_lower_better(&self.reader.settings().diagnose)
        {
            firings.reverse();
        }
        Ok(firings.into_iter().map(Firing::with_times).collect())
    }

    pub(crate) async fn preview(&self) -> Result<MonitorPreview, ApiError> {
        let now = self.reader.now();
        let since = match self.window {
            Window::Length(length) => {
                let start = before(
                    now,
                    PREVIEWED.clamp(length * LEAST_WINDOWS, length * MOST_WINDOWS),
                );
                Time(start.0 - start.0.rem_euclid(length.as_nanos() as i64))
            }
            Window::Calendar(_) => {
                let earlier =
                    (0..LEAST_WINDOWS).fold(now, |time, _| Time(self.start_before(time).0 - 1));
                self.start_before(earlier.min(before(now, PREVIEWED)))
            }
        };
        let measured = self
            .measure(vec![Condition::equal("since", since)], Some(self.window))
            .await?;
        let mut windows: Vec<_> = measured
            .rows
            .iter()
            .filter_map(|row| Some(([row.since?, row.until?], Some(row))))
            .collect();
        if let (Window::Length(length), Some(([first, _], _)), true) =
            (self.window, windows.first().copied(), self.fills_gaps())
        {
            let length = length.as_nanos() as i64;
            let had: HashMap<_, _> = windows
                .iter()
                .map(|([since, _], row)| (*since, *row))
                .collect();
            let starts = (first.0..now.0).step_by(length as usize).map(Time);
            windows = starts
                .map(|since| {
                    (
                        [since, Time(since.0 + length)],
                        had.get(&since).copied().flatten(),
                    )
                })
                .collect();
        }
        // A window that has just begun has little in it yet.
        windows.retain(|([_, until], _)| {
            *until <= now || !self.metric.is_sum() || self.monitor.below.is_none()
        });

        let mut firings: Vec<Firing> = Vec::new();
        let mut latest = HashMap::<Option<String>, usize>::new();
        for firing in windows
            .into_iter()
            .filter_map(|(bounds, row)| self.firing(&measured, row, bounds))
        {
            let goes_on = |place: &&usize| {
                firings[**place].until == firing.since && matches!(self.window, Window::Length(_))
            };
            match latest.get(&firing.group).filter(goes_on) {
                Some(&place) => firings[place].until = firing.until,
                None => {
                    latest.insert(firing.group.clone(), firings.len());
                    firings.push(firing);
                }
            }
        }
        let more = firings.len() > MOST_FIRINGS;
        let firings = firings
            .into_iter()
            .rev()
            .take(MOST_FIRINGS)
            .map(Firing::with_times)
            .collect();
        Ok(MonitorPreview {
            since,
            firings,
            more,
            measured,
        })
    }
}

impl Firing {
    fn with_times(mut self) -> Self {
        self.traces.extend([
            format!("since={}", self.since),
            format!("until={}", self.until),
        ]);
        self
    }
}
