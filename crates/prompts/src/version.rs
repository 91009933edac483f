//! What a version has beside the request that it defines.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::Time;
use utoipa::ToSchema;

use crate::Definition;

/// tellwhy keeps these for the application, and sends none of them to a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct PromptExtras {
    /// The application's own settings.
    pub config: Json,
    pub tags: Vec<String>,
    /// Whether Langfuse's clients get its one message as a text prompt.
    pub is_text: bool,
}

/// A version that was made in another tool.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImportedVersion {
    /// Its `model` may be empty.
    pub definition: Definition,
    pub extras: PromptExtras,
    pub message: Option<String>,
    pub time: Option<Time>,
    pub author: Option<String>,
    /// A label that someone has moved here is left where it is.
    pub labels: Vec<String>,
}
