//! Alerts as they are kept. The server decides when one fires and resolves.

pub(crate) mod table;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::Diagnosis;
use tellwhy_model::{Time, sha256};
use utoipa::ToSchema;

use self::table::AlertTable;
use crate::{Admin, Error, Reader, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    QualityDrop,
    CostSpike,
    ErrorRise,
    LatencyRise,
    DiffShift,
    Budget,
    HungTraces,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Alert {
    pub id: String,
    pub kind: AlertKind,
    /// What is watched. While one alert about it is open, no other fires.
    pub subject: String,
    pub service: Option<String>,
    pub summary: String,
    pub fired_time: Time,
    pub resolved_time: Option<Time>,
    pub resolution: Option<String>,
    /// The filters that find its traces.
    pub traces: Vec<String>,
    /// As it was when the alert fired, without text. A list leaves it out.
    pub diagnosis: Option<Diagnosis>,
}

/// Something that the webhook has yet to be told.
pub struct Notice {
    pub alert: Alert,
    pub is_resolution: bool,
    pub attempts: u32,
}

impl Alert {
    /// One `occasion` of a subject fires once, for good. [`Admin::fire`] gives it its time.
    pub fn new(kind: AlertKind, subject: String, occasion: &str, summary: String) -> Self {
        let id = hex::encode(&sha256(format!("{subject}\0{occasion}").as_bytes())[..4]);
        let (service, resolved_time, resolution, traces, diagnosis) = Default::default();
        Self {
            id,
            kind,
            subject,
            service,
            summary,
            fired_time: Time::default(),
            resolved_time,
            resolution,
            traces,
            diagnosis,
        }
    }
}

impl Reader {
    /// The open ones first, and then the latest.
    pub async fn alerts(&self, limit: usize) -> Result<Vec<Alert>> {
        AlertTable(&self.inner.catalog)
            .alerts(self.caller.project, limit)
            .await
    }

    pub async fn open_alerts(&self) -> Result<Vec<Alert>> {
        AlertTable(&self.inner.catalog)
            .open_alerts(self.caller.project)
            .await
    }

    pub async fn alert(&self, id: &str) -> Result<Alert> {
        let alert = AlertTable(&self.inner.catalog)
            .alert(self.caller.project, id)
            .await?;
        alert.ok_or_else(|| {
            Error::NotFound(format!(
                "there is no alert `{id}`; `tellwhy alerts` lists them"
            ))
        })
    }
}

impl Admin {
    /// False if it has fired before.
    pub async fn fire(&self, alert: &Alert) -> Result<bool> {
        AlertTable(&self.inner().catalog)
            .add_alert(
                self.caller.project,
                &Alert {
                    fired_time: self.store.now(),
                    ..alert.clone()
                },
            )
            .await
    }

    /// With no reason, a person has resolved it.
    pub async fn resolve(&self, alert: Alert, reason: Option<String>) -> Result<Alert> {
        if alert.resolved_time.is_some() {
            return Ok(alert);
        }
        if reason.is_none() {
            self.log("resolve_alert", &alert.id).await?;
        }
        let alert = Alert {
            resolved_time: Some(self.store.now()),
            resolution: reason.or_else(|| Some(format!("Resolved by {}.", self.caller.name))),
            ..alert
        };
        AlertTable(&self.inner().catalog)
            .resolve_alert(self.caller.project, &alert)
            .await?;
        Ok(alert)
    }

    /// Those whose next attempt is due.
    pub async fn notices(&self) -> Result<Vec<Notice>> {
        let rows = AlertTable(&self.inner().catalog)
            .untold_alerts(self.caller.project)
            .await?;
        rows.into_iter()
            .map(|(body, told, attempts)| {
                Ok(Notice {
                    alert: serde_json::from_str(&body)?,
                    is_resolution: told > 0,
                    attempts: attempts as u32,
                })
            })
            .collect()
    }

    /// With no time to try again after, it is done with.
    pub async fn note_attempt(&self, notice: &Notice, again_after: Option<Duration>) -> Result<()> {
        let told = i64::from(notice.is_resolution);
        let (told, attempts, next) = again_after.map_or((told + 1, 0, 0), |pause| {
            (
                told,
                i64::from(notice.attempts) + 1,
                self.store.now().0 + pause.as_nanos() as i64,
            )
        });
        AlertTable(&self.inner().catalog)
            .set_told(self.caller.project, &notice.alert.id, told, attempts, next)
            .await
    }
}
