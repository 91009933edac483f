//! Alerts as they are kept. The server decides when one fires and resolves.

pub(crate) mod table;

use std::time::Duration;

use tellwhy_api::Alert;

use self::table::AlertTable;
use crate::{Admin, Error, Reader, Result};

/// Something that the webhook has yet to be told.
pub struct Notice {
    pub alert: Alert,
    pub is_resolution: bool,
    pub attempts: u32,
}

impl Reader {
    /// The open ones first, and then the latest.
    pub async fn alerts(&self, limit: usize) -> Result<Vec<Alert>> {
        AlertTable(&self.pipeline.catalog)
            .alerts(self.caller.project, limit)
            .await
    }

    pub async fn open_alerts(&self) -> Result<Vec<Alert>> {
        AlertTable(&self.pipeline.catalog)
            .open_alerts(self.caller.project)
            .await
    }

    pub async fn alert(&self, id: &str) -> Result<Alert> {
        let alert = AlertTable(&self.pipeline.catalog)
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
        AlertTable(&self.pipeline().catalog)
            .add_alert(
                self.caller.project,
                &Alert {
                    fired_time: self.store.now(),
                    ..alert.clone()
                },
            )
            .await
    }

    pub async fn set_proof(&self, alert: Alert, proof_id: Option<String>) -> Result<()> {
        AlertTable(&self.pipeline().catalog)
            .update_open_alert(self.caller.project, &Alert { proof_id, ..alert })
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
        AlertTable(&self.pipeline().catalog)
            .resolve_alert(self.caller.project, &alert)
            .await?;
        Ok(alert)
    }

    /// Those whose next attempt is due.
    pub async fn notices(&self) -> Result<Vec<Notice>> {
        let rows = AlertTable(&self.pipeline().catalog)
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
        AlertTable(&self.pipeline().catalog)
            .set_told(self.caller.project, &notice.alert.id, told, attempts, next)
            .await
    }
}
