//! Long work that outlasts a crash.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Erase,
    Reprice,
    Prove,
    Experiment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    /// A job that a crash broke off is in this state too, until it is taken up again.
    Running,
    /// Something stopped it, and it will be tried again.
    Waiting,
    Done,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Job {
    pub id: String,
    pub kind: JobKind,
    pub state: JobState,
    pub who: String,
    pub created_time: Time,
    pub updated_time: Time,
    /// Its progress, in steps.
    pub done: u64,
    pub total: u64,
    /// Why it is waiting.
    pub note: Option<String>,
}
