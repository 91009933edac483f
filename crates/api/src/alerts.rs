//! Alerts.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::Diagnosis;
use tellwhy_model::{Time, sha256};
use utoipa::ToSchema;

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
    JudgeFailing,
    /// Quality or cost has got worse over weeks.
    Drift,
    TrafficStopped,
    /// One of the project's own monitors.
    Monitor,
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
    /// The proof that it started.
    pub proof_id: Option<String>,
    /// The monitor that raised it.
    #[serde(default)]
    pub monitor: Option<String>,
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
            proof_id: None,
            monitor: None,
        }
    }
}
