//! Figures over time.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, Time};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Series {
    /// A point is about the traces that began from its time, for this long. A stretch with none has no point.
    pub step_seconds: i64,
    pub points: Vec<Point>,
    /// The same over all of the time.
    pub total: Option<Point>,
    pub scores: Vec<ScorePoint>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Point {
    #[schema(required)]
    pub time: Time,
    #[schema(required)]
    pub traces: u64,
    #[schema(required)]
    pub errors: u64,
    /// With the four counts, it is of the calls that were made in this time, whenever their traces began.
    pub cost_usd: Option<Money>,
    #[schema(required)]
    pub unpriced_calls: u64,
    #[schema(required)]
    pub estimated_calls: u64,
    #[schema(required)]
    pub incomplete_calls: u64,
    #[schema(required)]
    pub upper_bound_calls: u64,
    /// These are approximate.
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub ttft_p50_ms: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScorePoint {
    pub time: Time,
    pub name: String,
    pub version: String,
    pub is_signal: bool,
    pub mean: f64,
    pub scores: u64,
}
