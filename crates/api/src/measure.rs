//! One metric, over time or by group.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::Amount;
use tellwhy_model::Time;
use tellwhy_monitors::{Figure, MetricUnit};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Measured {
    pub metric: String,
    pub unit: MetricUnit,
    /// Whether it is 0 where there is no row. If not, it is unknown there.
    pub is_sum: bool,
    /// Of a score, the one version that is counted.
    pub version: Option<String>,
    /// The earliest first, and then the greatest.
    pub rows: Vec<MeasuredRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MeasuredRow {
    /// These two are null with no `step`.
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Its value of `by`.
    pub group: Option<String>,
    pub value: Amount,
    /// How many traces it rests on.
    pub traces: u64,
    /// Its standard error, where it is a mean.
    pub error: Option<f64>,
    /// These four are of `cost_usd`, as in a bill.
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    /// Added to the filter that was given, these find its traces.
    pub filter: Vec<String>,
}

impl MeasuredRow {
    pub fn figure(&self) -> Figure {
        Figure {
            value: self.value.get(),
            traces: self.traces,
            error: self.error,
        }
    }
}
