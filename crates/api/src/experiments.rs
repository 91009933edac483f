//! Experiments, and their runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_diff::Words;
use tellwhy_experiments::{Comparison, Item, Run, Totals};
use tellwhy_model::Money;
use tellwhy_model::Time;
use tellwhy_prompts::Definition;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExperimentState {
    /// The user's own function is running, and its SDK sends the answers.
    #[default]
    Open,
    Running,
    /// An error has stopped it, and it will be tried again.
    Waiting,
    Done,
    /// A budget or a failing endpoint has stopped it. It can be resumed, as a cancelled one can.
    Stopped,
    Cancelled,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Experiment {
    pub id: String,
    /// Of several with one name, the name stands for the latest.
    pub name: String,
    pub time: Time,
    pub who: String,
    pub state: ExperimentState,
    /// Why it has stopped, or is waiting.
    pub note: Option<String>,
    pub dataset: String,
    pub dataset_version: u32,
    pub split: Option<String>,
    /// It runs on only this many of the first items.
    pub first: Option<u64>,
    /// How many it runs on, each `repeat` times.
    pub items: u64,
    pub repeat: u32,
    /// `NAME@VERSION`, if it runs a prompt that is kept.
    pub prompt: Option<String>,
    /// Null if the task is the user's own function.
    pub model: Option<String>,
    /// For each score that the server gives, how it does.
    pub evaluators: BTreeMap<String, String>,
    /// What `totals.spent_usd` may come to. It holds when the experiment is resumed with no budget of its own.
    pub budget_usd: Option<Money>,
    pub job_id: Option<String>,
    pub totals: Totals,
    /// Its runs are read from the traces that a Langfuse client made, so only that client can run them again.
    #[serde(default)]
    pub is_traced: bool,
    /// Those that its client gave to the experiment as a whole: each a number or a label.
    #[serde(default)]
    pub own_scores: BTreeMap<String, serde_json::Value>,
    /// Left out of a list, and for a key that may not read text.
    pub definition: Option<Definition>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentList {
    /// The latest first.
    pub experiments: Vec<Experiment>,
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentRows {
    /// Those that failed first, and then the worst.
    pub rows: Vec<ExperimentRow>,
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentRow {
    pub item: Item,
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExperimentComparison {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub baseline: Experiment,
    pub candidate: Experiment,
    /// One for each item, the worst regression first.
    pub rows: Vec<ComparedRow>,
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ComparedRow {
    pub item: Item,
    /// How much worse its scores got, as a share of their scales. Below zero, they got better.
    pub loss: f64,
    pub baseline: Vec<Run>,
    pub candidate: Vec<Run>,
    /// The first answer of each, word by word.
    pub words: Vec<Words>,
}
