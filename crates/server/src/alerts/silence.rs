//! An alert for a service whose traffic has stopped.

use tellwhy_api::{Alert, AlertKind, Release};
use tellwhy_model::{Condition, Time};
use tellwhy_monitors::{LEAST_EXPECTED_TRACES, days_to_compare};

use super::comparisons::place_of;
use super::{AlertCheck, DAY, Standing, before, written};
use crate::error::ApiError;
use crate::releases::{is_production, within_environment};

/// A service that has been silent for longer is taken to be retired, or its traces to be imported history.
const NEWS_FOR_DAYS: u32 = 3;

impl AlertCheck<'_> {
    pub(super) async fn silences(&self) -> Result<Standing, ApiError> {
        let mut standing = Standing::default();
        for release in self
            .releases
            .iter()
            .filter(|release| is_production(release))
        {
            let own = || {
                self.releases
                    .iter()
                    .filter(|other| other.is_beside(release))
            };
            let first = own()
                .map(|other| other.began_time)
                .min()
                .unwrap_or_default();
            let last = own().map(|other| other.last_time).max().unwrap_or_default();
            let subject = format!("traffic of {}", place_of(release));
            if self.now.since(last) < self.window || standing.subjects.contains(&subject) {
                continue;
            }
            if self.now.since(last) < DAY * NEWS_FOR_DAYS {
                standing
                    .due
                    .extend(self.silence(release, &subject, first, last).await?);
            }
            standing.subjects.push(subject);
        }
        Ok(standing)
    }

    async fn silence(
        &self,
        release: &Release,
        subject: &str,
        first: Time,
        last: Time,
    ) -> Result<Option<Alert>, ApiError> {
        let service = Condition::equal("service", release.service.as_deref().unwrap_or_default());
        let mut filter: Vec<_> = [service]
            .into_iter()
            .chain(within_environment(release, &self.releases))
            .collect();
        let length = self.now.since(last).min(DAY);
        let end = Time(last.0 + length.as_nanos() as i64);
        let mut least = None::<u64>;
        for days in days_to_compare((last.since(first).as_secs() / DAY.as_secs()) as u32) {
            let totals = self
                .reader
                .totals(&filter, before(end, DAY * days), length, 1)
                .await?;
            let traces = totals.first().map_or(0, |totals| totals.traces);
            if traces < LEAST_EXPECTED_TRACES {
                return Ok(None);
            }
            least = least.into_iter().chain([traces]).min();
        }
        filter.push(Condition::equal("since", before(last, self.window)));
        Ok(least.map(|least| {
            let summary = format!(
                "{} has sent no trace since {} {}. On earlier days, the same hours had at least {least}.",
                place_of(release),
                self.reader.zone().local(last).strftime("%Y-%m-%d %H:%M"),
                self.reader.zone().name()
            );
            Alert {
                service: release.service.clone(),
                traces: written(&filter),
                ..Alert::new(AlertKind::TrafficStopped, subject.to_owned(), &last.to_string(), summary.trim().to_owned())
            }
        }))
    }
}
