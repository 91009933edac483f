//! What a filter can name.

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Field {
    pub name: String,
    /// `text`, `integer`, `float`, `decimal`, `boolean` or `timestamp`.
    pub kind: String,
    pub meaning: String,
    /// For a score.
    pub lower_is_better: bool,
    /// For a score: its two ends, in the version that was given last.
    pub scale: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldValue {
    pub value: String,
    pub traces: u64,
    pub first_time: Time,
    pub last_time: Time,
}
