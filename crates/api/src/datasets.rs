//! Datasets, and their versions.

use serde::{Deserialize, Serialize};
use tellwhy_experiments::Item;
use tellwhy_model::Time;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DatasetList {
    pub datasets: Vec<Dataset>,
}

/// A dataset as it is in one version.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Dataset {
    pub id: String,
    pub name: String,
    pub version: u32,
    pub latest_version: u32,
    pub item_count: u64,
    /// How many of the items came from traces.
    pub from_traces: u64,
    /// How many items each split has.
    pub splits: std::collections::BTreeMap<String, u64>,
    /// Whether a key with the role `app` may read the items that came from traces.
    pub is_shared: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct DatasetNotes {
    pub description: Option<String>,
    pub metadata: serde_json::Value,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DatasetPage {
    #[serde(flatten)]
    pub dataset: Dataset,
    /// They are empty for a key that may not read text.
    #[serde(flatten)]
    pub notes: DatasetNotes,
    pub items: Vec<Item>,
    /// Whether there are items after these. A page of large items may be shorter than its limit.
    pub more: bool,
    /// The latest 100, the latest first.
    pub edits: Vec<DatasetEdit>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct DatasetEdit {
    /// The one that it made. If it changed nothing, the one that there was.
    pub version: u32,
    pub time: Time,
    pub who: String,
    pub added: u64,
    pub changed: u64,
    pub removed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DatasetEdited {
    pub name: String,
    #[serde(flatten)]
    pub edit: DatasetEdit,
    /// Items that were there already, just so.
    pub unchanged: u64,
    pub item_count: u64,
    /// What was left out or redacted, a sentence for each reason.
    pub left_out: Vec<String>,
}
