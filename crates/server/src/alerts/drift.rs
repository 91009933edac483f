//! Alerts for quality or cost that has got worse over weeks.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tellwhy_api::{Alert, AlertKind};
use tellwhy_diagnose::{Family, Looks};
use tellwhy_model::Time;
use tellwhy_store::ProjectId;

use super::comparisons::{is_worse, place_of};
use super::{AlertCheck, DAY, Standing, before};
use crate::drift::{Drifted, History};
use crate::error::ApiError;

/// It reads months of traces. So it is looked for this often, or when a project has grown by a tenth.
const EVERY: Duration = Duration::from_secs(3600);
const LATEST_ALERTS: usize = 500;

/// When each project was last looked at, and its revision then.
#[derive(Default)]
pub(crate) struct DriftLooks(Mutex<HashMap<ProjectId, (Time, i64)>>);

impl AlertCheck<'_> {
    /// `None` if it is not time to look.
    pub(super) async fn drifts(&self, looks: &DriftLooks) -> Result<Option<Standing>, ApiError> {
        let project = self.reader.caller().project;
        let revision = self.reader.revision().await?;
        let (time, seen) = looks.0.lock().get(&project).copied().unwrap_or_default();
        if revision == seen || (self.now.since(time) < EVERY && revision - seen < seen / 10) {
            return Ok(None);
        }
        let mut standing = Standing::default();
        for history in History::all(&self.releases, &[]) {
            for drifted in history.drifts(self.reader).await? {
                let place = place_of(&history.release);
                let subject = format!(
                    "{} drift of {place}",
                    if drifted.is_of_cost {
                        "cost"
                    } else {
                        "quality"
                    }
                );
                standing
                    .due
                    .extend(self.alert_of(drifted, &history, &subject).await?);
                standing.subjects.push(subject);
            }
        }
        looks.0.lock().insert(project, (self.now, revision));
        Ok(Some(standing))
    }

    /// `None` if an alert has told of it already, or the diagnosis puts it down to other questions.
    async fn alert_of(
        &self,
        drifted: Drifted,
        history: &History,
        subject: &str,
    ) -> Result<Option<Alert>, ApiError> {
        let place = place_of(&history.release);
        let (family, sudden) = match drifted.is_of_cost {
            true => (Family::Cost, AlertKind::CostSpike),
            false => (Family::Quality, AlertKind::QualityDrop),
        };
        let has_told = |alert: &Alert| {
            let is_its_own = alert.subject == subject
                || (alert.kind == sudden && alert.subject.ends_with(&format!(" of {place}")));
            // A sudden loss that went away again was another one.
            let is_about_it = alert.kind == AlertKind::Drift
                || alert
                    .resolution
                    .as_ref()
                    .is_none_or(|how| how.starts_with("Resolved by"));
            is_its_own && is_about_it && alert.fired_time >= before(drifted.began, DAY)
        };
        if self
            .reader
            .alerts(LATEST_ALERTS)
            .await?
            .iter()
            .any(has_told)
        {
            return Ok(None);
        }
        let diagnosis = self
            .diagnose(drifted.cohorts, Looks::Once)
            .await?
            .about(&[family]);
        if !diagnosis
            .metrics
            .iter()
            .any(|movement| is_worse(movement) && movement.family == family)
        {
            return Ok(None);
        }
        let summary = format!("{place}: {}", drifted.words)
            .trim_start_matches(": ")
            .to_owned();
        Ok(Some(Alert {
            service: history.release.service.clone(),
            traces: [diagnosis.candidate.clone(), diagnosis.both.clone()].concat(),
            diagnosis: Some(diagnosis),
            ..Alert::new(
                AlertKind::Drift,
                subject.to_owned(),
                &drifted.began.to_string(),
                summary,
            )
        }))
    }
}
