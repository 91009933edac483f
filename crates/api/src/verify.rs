//! What is damaged.

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Verified {
    /// Whether every segment is whole, or has been dropped.
    pub sound: bool,
    pub segments: u64,
    pub bytes: u64,
    pub damaged: Vec<DamagedSegment>,
    /// How many segments were damaged, and are whole again.
    pub restored: u64,
    pub catalog_faults: Vec<String>,
    pub damaged_keys: Vec<DamagedKey>,
    /// Traces that were acknowledged, and wait in the inbox because something that they need is damaged.
    pub unsettled_traces: u64,
    /// Inbox files that could not be read. A power cut leaves one, before its request is acknowledged.
    pub set_aside: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DamagedSegment {
    pub project: String,
    /// Each names a file, and what is wrong with it.
    pub faults: Vec<String>,
    pub traces: u64,
    pub earliest: Time,
    pub latest: Time,
}

/// An encryption key that the master key cannot unwrap.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DamagedKey {
    pub project: String,
    /// `text`, `hash`, `settings` or `inbox`.
    pub purpose: String,
    /// For a text key.
    pub tenant: Option<String>,
}

/// What a project's answers leave out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissingData {
    /// Traces in segments that are set aside.
    pub damaged_traces: u64,
    /// Traces that could not be settled.
    pub unsettled_traces: u64,
}
