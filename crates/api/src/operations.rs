//! What backing up, erasing, repricing and rotating keys report.

use serde::{Deserialize, Serialize};
use tellwhy_model::Money;
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Copied {
    /// Each was read back, and has its checksum.
    pub files: u64,
    pub bytes: u64,
    /// How many of the files were there from an earlier attempt.
    pub already_there: u64,
    /// How many traces the copy lacks, because they are set aside as damaged.
    pub damaged_traces: u64,
    /// How many encryption keys are damaged, in the copy as in the store.
    #[serde(default)]
    pub damaged_keys: u64,
    /// Where the master key that opens a backup was saved. Null if it comes from `TELLWHY_MASTER_KEY`.
    #[serde(default)]
    pub key_file: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Erased {
    pub traces: u64,
    /// Of datasets.
    pub items: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Repriced {
    /// How many traces were billed differently.
    pub changed_traces: u64,
    /// What that added to the bill. It may be below zero.
    pub change_usd: Money,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rotated {
    /// True if the new master key is in the folder's `master.key`. Otherwise it must go in `TELLWHY_MASTER_KEY`.
    pub in_file: bool,
    pub resealed_segments: u64,
}
