//! Finds the day on which a service began to get worse, where no release marks it.

use tellwhy_diagnose::capitalised;
use tellwhy_model::{Calendar, Condition, Time};
use tellwhy_monitors::{Day, Drift, Metric, Window};
use tellwhy_store::{Measuring, Reader};

use crate::error::{ApiError, Code};
use crate::explain::Cohorts;
use crate::releases::{is_production, within_environment};

const DAY: i64 = 86_400_000_000_000;
const HISTORY_DAYS: i64 = 90;
const LEAST_DAYS: i64 = 13;
const MOST_SCORES: usize = 8;

/// A service in one environment, that has sent for long enough to drift.
pub(crate) struct History {
    pub release: tellwhy_api::Release,
    filter: Vec<Condition>,
    since: Time,
    last: Time,
}

pub(crate) struct Drifted {
    pub cohorts: Cohorts,
    pub began: Time,
    /// Such as `Faithfulness has drifted from 0.81 to 0.51, beginning about 2026-05-11.`
    pub words: String,
    pub is_of_cost: bool,
}

impl History {
    /// Those in production first.
    pub(crate) fn all(releases: &[tellwhy_api::Release], both: &[Condition]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for release in releases {
            let own = || releases.iter().filter(|other| other.is_beside(release));
            let first = own()
                .map(|other| other.began_time)
                .min()
                .unwrap_or_default();
            let last = own()
                .map(|other| other.ended_time)
                .max()
                .unwrap_or_default();
            if last.0 - first.0 < (LEAST_DAYS - 1) * DAY
                || all.iter().any(|known| known.release.is_beside(release))
            {
                continue;
            }
            let service =
                Condition::equal("service", release.service.as_deref().unwrap_or_default());
            let place = [service]
                .into_iter()
                .chain(within_environment(release, releases));
            all.push(Self {
                release: release.clone(),
                filter: both
                    .iter()
                    .cloned()
                    .chain(place.filter(|condition| !both.contains(condition)))
                    .collect(),
                // A release begins after its first few traces, which may be strays.
                since: Time((first.0 - DAY).max(last.0 - HISTORY_DAYS * DAY) / DAY * DAY),
                last,
            });
        }
        all.sort_by_key(|history| !is_production(&history.release));
        all
    }

    fn split_at(&self, time: Time, note: String) -> Cohorts {
        Cohorts {
            baseline: vec![
                Condition::equal("since", self.since),
                Condition::equal("until", time),
            ],
            candidate: vec![Condition::equal("since", time)],
            both: self.filter.clone(),
            note: Some(note),
        }
    }

    /// That of the first score that has one, and that of the cost.
    pub(crate) async fn drifts(&self, reader: &Reader) -> Result<Vec<Drifted>, ApiError> {
        let filter = [&self.filter[..], &[Condition::equal("since", self.since)]].concat();
        let mut scores = reader.assessed_scores(&filter, MOST_SCORES).await?;
        scores.retain(|name| !reader.settings().diagnose.ignore.contains(name));
        let mut drifts = Vec::new();
        for metric in scores
            .into_iter()
            .map(Metric::Score)
            .chain([Metric::SuccessRate])
        {
            drifts.extend(self.drift(reader, &filter, &metric).await?);
            if !drifts.is_empty() {
                break;
            }
        }
        drifts.extend(self.drift(reader, &filter, &Metric::CostPerTrace).await?);
        Ok(drifts)
    }

    async fn drift(
        &self,
        reader: &Reader,
        filter: &[Condition],
        metric: &Metric,
    ) -> Result<Option<Drifted>, ApiError> {
        let step = Some(Window::Calendar(Calendar::Day));
        let rows = Box::pin(reader.measure(Measuring {
            metric,
            filter,
            by: None,
            step,
        }))
        .await?
        .rows;
        let days = rows.iter().map(|row| Day {
            // Where the clocks change, a day is an hour longer or shorter.
            number: (row.since.unwrap_or_default().0 - rows[0].since.unwrap_or_default().0
                + DAY / 2)
                / DAY,
            mean: row.value.get(),
            traces: row.traces,
            error: row.error,
        });
        let days: Vec<_> = days.collect();
        let rules = &reader.settings().diagnose;
        let usual = days.iter().map(|day| day.mean).sum::<f64>() / days.len().max(1) as f64;
        let found = Drift::find(
            &days,
            metric.tolerance(usual, rules),
            metric.is_lower_better(rules),
        );
        Ok(found.map(|drift| {
            let began = rows[drift.began].since.unwrap_or_default();
            let [before, latest] =
                [drift.before, drift.latest].map(|value| metric.unit().written().show(value));
            let name = capitalised(
                &metric
                    .to_string()
                    .trim_start_matches("score.")
                    .replace('_', " "),
            );
            let words = format!(
                "{name} has drifted from {before} to {latest}, beginning about {}.",
                Calendar::Day.label(began, reader.zone())
            );
            Drifted {
                cohorts: self.split_at(
                    began,
                    format!("{words} The times before and after are compared."),
                ),
                began,
                words,
                is_of_cost: *metric == Metric::CostPerTrace,
            }
        }))
    }
}

impl Cohorts {
    /// As [`Self::completed`]. Where there are no two releases, they are the times before and after a drift began, or
    /// else the latest week and the time before it.
    pub(crate) async fn completed_or_drifted(self, reader: &Reader) -> Result<Self, ApiError> {
        let is_open = self.baseline.is_empty() && self.candidate.is_empty();
        let both = self.both.clone();
        let refusal = match self.completed(reader).await {
            Err(refusal) if is_open && refusal.code == Code::Invalid => refusal,
            completed => return completed,
        };
        let histories = History::all(&reader.releases(&both, false).await?, &both);
        for history in &histories {
            if let Some(drifted) = history.drifts(reader).await?.into_iter().next() {
                return Ok(drifted.cohorts);
            }
        }
        let note = "There are no two releases, and no drift was found. The latest week is compared with the time before it.";
        histories
            .first()
            .map(|history| history.split_at(Time(history.last.0 - 7 * DAY), note.into()))
            .ok_or(refusal)
    }
}
