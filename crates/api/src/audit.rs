//! A page of the audit log.

use serde::{Deserialize, Serialize};
use tellwhy_model::AuditEntry;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditLog {
    pub entries: Vec<AuditEntry>,
    /// Whether the limit left some out.
    pub more: bool,
    /// Everyone who is in the whole log, and every action in it.
    pub who: Vec<String>,
    pub actions: Vec<String>,
}
