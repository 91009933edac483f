//! The answers that the store gives, as they go over the wire. Their comments are the API's
//! reference, and programs depend on their names.
//!
//! This crate knows nothing of how an answer is made or stored.

mod alerts;
mod api_keys;
mod bill;
mod cache;
mod doctor;
mod fields;
mod findings;
mod judging;
mod operations;
mod releases;
mod scores;
mod series;
mod sql;
mod traces;
mod verify;

pub use alerts::{AlertKind, Alert};
pub use api_keys::{ApiKey, NewKey, ShownKey};
pub use operations::{Copied, Erased, Repriced, Rotated};
pub use findings::{FindingHead, Finding};
pub use judging::{Plan, Pick, Rubrics};
pub use verify::{Verified, DamagedSegment, DamagedKey, MissingData};
pub use bill::{Bill, BillRow, JudgeBill, UnpricedModel, Outlier};
pub use cache::{CacheReport, CacheGroup, PrefixBreaker};
pub use scores::{ScoreSummary, Calibrations, Calibrated};
pub use doctor::{Checkup, ServiceGrade, Missing, Problem};
pub use fields::{Field, FieldValue};
pub use releases::{Release};
pub use series::{Series, Point, ScorePoint};
pub use sql::{SqlRows};
pub use traces::{TraceSummary, TraceList, SessionSummary};
