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

/// Which entries are wanted, the latest first. An empty text leaves none out.
#[derive(Clone, Debug)]
pub struct AuditQuery {
    pub since: Time,
    pub until: Time,
    pub who: String,
    pub action: String,
    /// A part of the detail, such as a trace's id or a setting's name.
    pub contains: String,
    pub offset: usize,
    pub limit: usize,
}

impl AuditQuery {
    pub fn latest(limit: usize) -> Self {
        Self {
            since: Time(0),
            until: Time(i64::MAX),
            who: String::new(),
            action: String::new(),
            contains: String::new(),
            offset: 0,
            limit,
        }
    }
}
