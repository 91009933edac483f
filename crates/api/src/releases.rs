//! Each service's releases.

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub service: Option<String>,
    pub environment: Option<String>,
    /// Null for the traces that name none.
    pub release: Option<String>,
    pub first_time: Time,
    pub last_time: Time,
    /// Like those two, but that a few stray traces do not move them. Releases are in the order of `began_time`.
    pub began_time: Time,
    pub ended_time: Time,
    pub traces: u64,
    #[serde(default)]
    pub is_live: bool,
}

impl Release {
    pub fn is_beside(&self, other: &Self) -> bool {
        (&self.service, &self.environment) == (&other.service, &other.environment)
    }
}
