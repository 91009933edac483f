//! The answers that the store gives, as they go over the wire. Their comments are the API's
//! reference, and programs depend on their names.
//!
//! This crate knows nothing of how an answer is made or stored.

mod alerts;
mod api_keys;
mod audit;
mod bill;
mod cache;
mod comments;
mod dashboards;
mod datasets;
mod disagreements;
mod doctor;
mod experiments;
mod fields;
mod findings;
mod groups;
mod judging;
mod measure;
mod operations;
mod people;
mod prompts;
mod releases;
mod reviews;
mod scores;
mod series;
mod sql;
mod templates;
mod tools;
mod topics;
mod traces;
mod verify;

pub use alerts::{Alert, AlertKind};
pub use api_keys::{ApiKey, NewKey, ShownKey};
pub use audit::AuditLog;
pub use bill::{Bill, BillPeriod, BillRow, JudgeBill, Outlier, ReplayBill, UnpricedModel};
pub use cache::{CacheGroup, CacheReport, PrefixBreaker};
pub use comments::{Comment, CommentList, NewComment};
pub use dashboards::{Chart, ChartShape, Dashboard, Dashboards, SavedView};
pub use datasets::{Dataset, DatasetEdit, DatasetEdited, DatasetList, DatasetNotes, DatasetPage};
pub use disagreements::{
    Disagreements, JudgeAndPeople, NewRubricTrial, Opinion, RubricTrial, TriedTrace,
};
pub use doctor::{Checkup, Missing, Problem, ServiceGrade};
pub use experiments::{
    ComparedRow, Experiment, ExperimentComparison, ExperimentList, ExperimentRow, ExperimentRows,
    ExperimentState,
};
pub use fields::{Field, FieldValue};
pub use findings::{Finding, FindingHead};
pub use groups::{Group, GroupScore, Groups};
pub use judging::{JudgeFailure, Pick, Plan, Rubrics};
pub use measure::{Measured, MeasuredRow};
pub use operations::{Copied, Erased, Repriced, Rotated};
pub use people::{
    Acceptance, BrowserSession, Grant, Invitation, InvitationKind, InvitationLink, Member,
    Membership, NewInvitation, OpenedInvitation, People, Person,
};
pub use prompts::{
    CanaryPrompt, FetchedPrompt, PromptChange, PromptHistory, PromptList, PromptSummary,
    PromptVersion,
};
pub use releases::Release;
pub use reviews::{
    DisputedItem, JudgedScore, NewReview, NextItem, PairResult, Preferred, Queue, QueueFill,
    QueueFilled, QueueList, QueueProgress, QueueReport, QueueSettings, ReviewItem, Reviewed,
    ReviewerCount, StandingSample,
};
pub use scores::{
    Bar, Calibrated, Calibrations, LabelCount, ScoreList, ScoreSummary, ScoreVersion,
};
pub use series::{Point, ScorePoint, Series};
pub use sql::SqlRows;
pub use tools::{Path, PathCohort, PathEdge, PathUse, Paths, ToolRow, Tools};
pub use topics::{Topic, TopicExample, Topics, Trend};
pub use traces::{ScoreReason, SessionSummary, TraceList, TraceSummary};
pub use verify::{DamagedKey, DamagedSegment, MissingData, Verified};

pub use templates::{Template, TemplateList, TemplateVersion, VersionScore};
