//! What people ask about.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Time, TraceId};
use utoipa::ToSchema;

use crate::{Group, ScoreVersion};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Topics {
    /// The largest first.
    pub topics: Vec<Topic>,
    /// All that are counted, and those that have no topic: their question is like no other, or their text is gone.
    pub traces: u64,
    pub other_traces: u64,
    /// Set if the filter finds too many traces. Then only those from this time on are counted.
    pub since: Option<Time>,
    /// A trend holds the traces from this time on against those before it.
    pub recent_since: Option<Time>,
    /// What counts as a success.
    pub success: Vec<String>,
    /// The current version of each score. The one that best stands for quality comes first.
    pub scores: Vec<ScoreVersion>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Topic {
    /// Such as `t3`. It never changes, and the filter `topic=t3` finds its traces.
    pub id: String,
    /// It is text. For a key that may read none, it is the id.
    pub name: String,
    /// The ids of the topics that were merged into it.
    pub merged: Vec<String>,
    #[serde(flatten)]
    pub figures: Group,
    /// Its share of the earlier traces, and of the recent ones.
    pub shares: [f64; 2],
    /// Null unless its share has changed by more than chance.
    pub trend: Option<Trend>,
    pub examples: Vec<TopicExample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    New,
    Growing,
    Shrinking,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TopicExample {
    pub trace_id: TraceId,
    pub question: String,
}
