//! The answers that the store gives, as they go over the wire. Their comments are the API's
//! reference, and programs depend on their names.
//!
//! This crate knows nothing of how an answer is made or stored.

mod alerts;
mod api_keys;
mod audit;
mod bill;
mod cache;
mod datasets;
mod doctor;
mod experiments;
mod fields;
mod findings;
mod groups;
mod judging;
mod operations;
mod prompts;
mod releases;
mod scores;
mod series;
mod sql;
mod templates;
mod traces;
mod verify;

pub use alerts::{Alert, AlertKind};
pub use api_keys::{ApiKey, NewKey, ShownKey};
pub use audit::AuditLog;
pub use bill::{Bill, BillRow, JudgeBill, Outlier, UnpricedModel};
pub use cache::{CacheGroup, CacheReport, PrefixBreaker};
pub use datasets::{Dataset, DatasetEdit, DatasetEdited, DatasetList, DatasetPage};
pub use doctor::{Checkup, Missing, Problem, ServiceGrade};
pub use experiments::{
    ComparedRow, Experiment, ExperimentComparison, ExperimentList, ExperimentRow, ExperimentRows,
    ExperimentState,
};
pub use fields::{Field, FieldValue};
pub use findings::{Finding, FindingHead};
pub use groups::{Group, GroupScore, Groups};
pub use judging::{JudgeFailure, Pick, Plan, Rubrics};
pub use operations::{Copied, Erased, Repriced, Rotated};
pub use prompts::{
    CanaryPrompt, FetchedPrompt, PromptChange, PromptHistory, PromptList, PromptSummary,
    PromptVersion,
};
pub use releases::Release;
pub use scores::{
    Bar, Calibrated, Calibrations, LabelCount, ScoreList, ScoreSummary, ScoreVersion,
};
pub use series::{Point, ScorePoint, Series};
pub use sql::SqlRows;
pub use traces::{SessionSummary, TraceList, TraceSummary};
pub use verify::{DamagedKey, DamagedSegment, MissingData, Verified};

pub use templates::{Template, TemplateList, TemplateVersion, VersionScore};
