//! The prompts that a team keeps, with their versions and labels.

use serde::{Deserialize, Serialize};
use tellwhy_diff::Words;
use tellwhy_model::Time;
use tellwhy_prompts::{Definition, Label, PromptExtras};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PromptList {
    pub prompts: Vec<PromptSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PromptSummary {
    pub name: String,
    /// These three are of its latest version.
    pub version: u32,
    pub model: String,
    pub time: Time,
    pub labels: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PromptVersion {
    pub name: String,
    /// From 1. It never changes.
    pub version: u32,
    pub time: Time,
    pub author: String,
    /// What its author said of it.
    pub message: Option<String>,
    /// Those that point at it now.
    pub labels: Vec<String>,
    /// Those that it reads.
    pub variables: Vec<String>,
    /// It has only its `model`, because the key may not read text.
    pub is_withheld: bool,
    #[serde(flatten)]
    pub definition: Definition,
    #[serde(flatten)]
    pub extras: PromptExtras,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FetchedPrompt {
    #[serde(flatten)]
    pub prompt: PromptVersion,
    /// Where a label splits the traffic, and no `session` was given.
    pub canary: Option<CanaryPrompt>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CanaryPrompt {
    pub share: f64,
    #[serde(flatten)]
    pub prompt: PromptVersion,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PromptHistory {
    pub name: String,
    pub labels: Vec<Label>,
    /// The latest first, here and in `moves`.
    pub versions: Vec<PromptChange>,
    /// Whether the limit left some versions out.
    pub more: bool,
    pub moves: Vec<Label>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PromptChange {
    #[serde(flatten)]
    pub prompt: PromptVersion,
    /// Its model, parameters and messages, against the version before it.
    pub words: Vec<Words>,
}
