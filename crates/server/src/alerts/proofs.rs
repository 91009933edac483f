//! With a budget for it, an alert whose cause is uncertain starts a proof.

use tellwhy_api::{Alert, AlertKind};
use tellwhy_diagnose::Diagnosis;
use tellwhy_store::{Admin, Reader};

use crate::App;
use crate::error::{ApiError, Code};
use crate::explain::Cohorts;
use crate::prove::{self, Asked, Planned};

fn is_uncertain(diagnosis: &Diagnosis) -> bool {
    diagnosis
        .causes
        .first()
        .is_none_or(|cause| cause.share.is_none())
}

pub(super) async fn start(app: &App, reader: &Reader, admin: &Admin) -> Result<(), ApiError> {
    if reader.settings().replay.alerts_daily_usd.is_none() {
        return Ok(());
    }
    for alert in reader.open_alerts().await? {
        let Some(asked) = question_of(&alert) else {
            continue;
        };
        let planned = match prove::plan(app, reader, asked).await {
            Err(refusal) if refusal.code == Code::Invalid => Planned::refused(&refusal.error),
            planned => planned?,
        };
        let proof = prove::start(app, reader, planned, Some(&alert.id)).await?;
        admin.set_proof(alert, proof.id).await?;
    }
    Ok(())
}

fn question_of(alert: &Alert) -> Option<Asked> {
    let diagnosis = alert
        .diagnosis
        .as_ref()
        .filter(|diagnosis| alert.proof_id.is_none() && is_uncertain(diagnosis))?;
    let score = match alert.kind {
        AlertKind::QualityDrop => None,
        AlertKind::CostSpike => Some("cost"),
        AlertKind::LatencyRise => Some("latency"),
        _ => return None,
    };
    Some(Asked {
        cohorts: Cohorts::of(diagnosis),
        score: score.map(str::to_owned),
        max_calls: None,
        budget_usd: None,
        alert: Some(alert.id.clone()),
    })
}
