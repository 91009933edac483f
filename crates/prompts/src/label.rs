//! Which version of a prompt an application gets.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Time, sha256};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = PromptLabel)]
pub struct Label {
    pub label: String,
    /// Null where the label was removed, which only a history shows.
    pub version: Option<u32>,
    pub canary: Option<Canary>,
    /// Whether this move took an earlier one back.
    pub is_rollback: bool,
    /// When it was moved here, and by whom.
    pub time: Time,
    pub who: String,
}

/// Another version, which a share of the sessions get.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Canary {
    pub version: u32,
    /// Over 0 and under 1.
    pub share: f64,
}

impl Label {
    /// A session keeps its version, also when the canary's share is raised. The SDKs draw in the same way.
    pub fn version_for(&self, prompt: &str, session: &str) -> Option<u32> {
        let is_drawn = |canary: &Canary| {
            let hash = sha256(format!("{prompt}:{}:{session}", canary.version).as_bytes());
            let draw = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
            f64::from(draw) < canary.share * 2_f64.powi(32)
        };
        let canary = self.canary.filter(is_drawn);
        canary.map(|canary| canary.version).or(self.version)
    }
}
