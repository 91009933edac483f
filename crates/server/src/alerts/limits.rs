//! Alerts that come of a plain count: budgets, a burst of spending, hung traces and a failing judge.

use std::time::Duration;

use tellwhy_api::{Alert, AlertKind};
use tellwhy_diagnose::{Family, Looks, Unit};
use tellwhy_model::{Condition, Time};

use super::{AlertCheck, DAY, before, between, written};
use crate::error::ApiError;
use crate::explain::Cohorts;

pub(super) const SPENDING: &str = "spending";
const HUNG: &str = "hung traces";
const JUDGE: &str = "the judge";
const SUBJECTS: [&str; 5] = ["daily budget", "monthly budget", SPENDING, HUNG, JUDGE];
/// Fewer failures in a row may be the fault of one trace.
const JUDGE_FAILURES: u64 = 3;
/// A window's spending is a burst at this many times that of any window in the week before, and at
/// least this many dollars.
const BURST: (f64, f64) = (2.0, 1.0);
const WEEK: Duration = Duration::from_secs(7 * 86_400);

/// An alert that is due, and the stretch of time that it is about.
type Passed = Option<(Alert, Time)>;

impl AlertCheck<'_> {
    pub(super) async fn limits(&self, open: &[String]) -> Result<Vec<Alert>, ApiError> {
        let mut alerts = Vec::new();
        for subject in SUBJECTS
            .into_iter()
            .filter(|subject| open.iter().all(|open| open != subject))
        {
            let Some((mut alert, since)) = self.passed(subject).await? else {
                continue;
            };
            if ![HUNG, JUDGE].contains(&subject) && self.reader.alert(&alert.id).await.is_err() {
                let cohorts = Cohorts {
                    baseline: between(before(since, self.now.since(since)), since),
                    candidate: between(since, self.now),
                    ..Cohorts::default()
                };
                (alert.traces, alert.diagnosis) = (
                    written(&cohorts.candidate),
                    Some(
                        self.diagnose(cohorts, Looks::Once)
                            .await?
                            .about(&[Family::Cost]),
                    ),
                );
            }
            alerts.push(alert);
        }
        Ok(alerts)
    }

    pub(super) async fn limit_resolution(&self, alert: &Alert) -> Result<Option<String>, ApiError> {
        let still = self
            .passed(&alert.subject)
            .await?
            .filter(|(now, _)| alert.kind != AlertKind::Budget || now.id == alert.id);
        let reason = match alert.kind {
            AlertKind::JudgeFailing => {
                "It no longer fails. `tellwhy judge` scores the traces that it missed."
            }
            _ => "It is within its limit again.",
        };
        Ok(still.is_none().then(|| reason.into()))
    }

    async fn passed(&self, subject: &str) -> Result<Passed, ApiError> {
        let settings = &self.reader.settings().alerts;
        let today = self.reader.zone().local(self.now).date();
        match subject {
            SPENDING => self.burst().await,
            HUNG => self.hung().await,
            JUDGE => self.failing_judge().await,
            "daily budget" => self.budget(subject, settings.daily_usd, today).await,
            _ => {
                self.budget(subject, settings.monthly_usd, today.first_of_month())
                    .await
            }
        }
    }

    async fn budget(
        &self,
        subject: &str,
        limit: Option<f64>,
        first_day: jiff::civil::Date,
    ) -> Result<Passed, ApiError> {
        let Some((limit, since)) = limit.zip(self.reader.zone().parse(&first_day.to_string()))
        else {
            return Ok(None);
        };
        let spent: f64 = self
            .reader
            .spent(self.now, self.now.since(since), 1)
            .await?
            .iter()
            .map(|totals| totals.cost_usd.dollars())
            .sum();
        let words = format!(
            "{} has been spent since {first_day}, over the {subject} of {}.",
            Unit::Dollars.show(spent),
            Unit::Dollars.show(limit)
        );
        Ok((spent > limit).then(|| {
            (
                Alert::new(
                    AlertKind::Budget,
                    subject.into(),
                    &format!("{first_day} {limit}"),
                    words,
                ),
                since,
            )
        }))
    }

    async fn burst(&self) -> Result<Passed, ApiError> {
        let count = (WEEK.as_secs_f64() / self.window.as_secs_f64()).clamp(4.0, 10_000.0) as u32;
        let windows = self.reader.spent(self.now, self.window, count).await?;
        let [latest, earlier @ ..] = &windows[..] else {
            return Ok(None);
        };
        // The window next to it may hold the burst's beginning.
        let spent = latest.cost_usd.dollars();
        let usual = earlier
            .iter()
            .filter(|totals| totals.ago > 1)
            .map(|totals| totals.cost_usd.dollars())
            .fold(0.0, f64::max);
        // Until a whole day has been seen, a busy hour cannot be told from a burst.
        let has_history = earlier.last().is_some_and(|oldest| {
            self.window * oldest.ago as u32 >= DAY.min(self.window * (count / 2))
        });
        let words = format!(
            "{} was spent in the latest window, against at most {} in any of the week before.",
            Unit::Dollars.show(spent),
            Unit::Dollars.show(usual)
        );
        let is_burst =
            latest.ago == 0 && has_history && spent >= BURST.1 && spent > BURST.0 * usual;
        Ok(is_burst.then(|| {
            (
                Alert::new(
                    AlertKind::CostSpike,
                    SPENDING.into(),
                    &self.occasion(),
                    words,
                ),
                before(self.now, self.window),
            )
        }))
    }

    async fn failing_judge(&self) -> Result<Passed, ApiError> {
        let failure = self.reader.judge_failure().await?;
        Ok(failure
            .filter(|failure| failure.calls >= JUDGE_FAILURES)
            .map(|failure| {
                let words = format!(
                    "The judge gives no scores: {}. Its last {} calls failed.",
                    failure.cause, failure.calls
                );
                let alert = Alert {
                    traces: written(&[Condition::equal("since", failure.since)]),
                    ..Alert::new(
                        AlertKind::JudgeFailing,
                        JUDGE.into(),
                        &failure.since.to_string(),
                        words,
                    )
                };
                (alert, failure.since)
            }))
    }

    async fn hung(&self) -> Result<Passed, ApiError> {
        let settings = &self.reader.settings().alerts;
        let until = before(
            self.now,
            Duration::from_secs_f64(settings.hung_minutes * 60.0),
        );
        let since = before(until, self.window);
        let windows = self.reader.totals(&[], until, self.window, 1).await?;
        // Where no root ever comes, as when it is sent elsewhere, nothing is hung.
        let Some(totals) = windows.first().filter(|totals| {
            totals.incomplete >= settings.hung_traces.max(1)
                && totals.incomplete * 200 >= totals.traces
        }) else {
            return Ok(None);
        };
        if self
            .reader
            .totals(&[Condition::equal("complete", true)], self.now, WEEK, 1)
            .await?
            .is_empty()
        {
            return Ok(None);
        }
        let words = format!(
            "{} of {} traces have had no root for {} minutes.",
            totals.incomplete, totals.traces, settings.hung_minutes
        );
        let traces = written(
            &[
                between(since, until),
                vec![Condition::equal("complete", false)],
            ]
            .concat(),
        );
        Ok(Some((
            Alert {
                traces,
                ..Alert::new(AlertKind::HungTraces, HUNG.into(), &self.occasion(), words)
            },
            since,
        )))
    }
}
