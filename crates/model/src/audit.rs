//! Who did what.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Time;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    pub time: Time,
    pub who: String,
    pub action: String,
    pub detail: String,
}
