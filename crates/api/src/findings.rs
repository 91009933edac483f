//! Diffs, diagnoses and proofs that were kept.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Diagnosis, Verdict};
use tellwhy_diff::TraceDiff;
use tellwhy_model::{Time, TraceId};
use tellwhy_prove::Proof;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingHead {
    pub id: String,
    /// `diff`, `diagnosis` or `proof`.
    pub kind: String,
    pub time: Time,
    pub summary: String,
    /// The two that were compared; of a diagnosis, those of each cause's evidence; of a proof, those of its pairs.
    pub trace_ids: Vec<TraceId>,
    /// Those of the candidate, or of the first cause's.
    pub template: Option<String>,
    pub template_version: Option<String>,
    pub retriever_version: Option<String>,
    /// Of a diagnosis or a proof, the filters of the baseline, of the candidate and of both.
    #[serde(default)]
    pub cohorts: Option<[Vec<String>; 3]>,
    /// Of a diagnosis.
    #[serde(default)]
    pub verdict: Option<Verdict>,
}

/// It has one of `diff`, `diagnosis` and `proof`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    #[serde(flatten)]
    pub head: FindingHead,
    pub diff: Option<TraceDiff>,
    pub diagnosis: Option<Diagnosis>,
    pub proof: Option<Proof>,
}
