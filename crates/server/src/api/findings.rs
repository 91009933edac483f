//! `/findings`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::{Finding, FindingHead};
use tellwhy_store::FindingQuery;
use utoipa::ToSchema;

use super::read::{Read, first_of};
use super::traces::DEFAULT_LIMIT;
use crate::error::{ApiResult, ErrorBody};
use crate::explain;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingList {
    pub findings: Vec<FindingHead>,
    /// Whether the limit left some out.
    pub more: bool,
}

/// The diffs, diagnoses and proofs that have been made, the latest first
#[utoipa::path(
    get, path = "/findings", operation_id = "listFindings",
    params(
        ("trace" = Option<String>, Query),
        ("template" = Option<String>, Query, description = "A template's id or version"),
        ("retriever_version" = Option<String>, Query),
        ("limit" = Option<usize>, Query, description = "50 by default"),
    ),
    responses((status = 200, body = FindingList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<FindingList> {
    let reader = read
        .begin(&["trace", "template", "retriever_version", "limit"])
        .await?;
    let trace = match read.one("trace").map(|id| (id, id.parse())) {
        Some((beginning, Err(_))) => Some(reader.resolve(beginning).await?),
        whole => whole.and_then(|(_, id)| id.ok()),
    };
    let query = FindingQuery {
        trace,
        template: read.one("template"),
        retriever_version: read.one("retriever_version"),
    };
    let limit = read.limit(DEFAULT_LIMIT)?;
    let (findings, more) = first_of(reader.findings(query, limit + 1).await?, limit);
    Ok(Json(FindingList { findings, more }))
}

/// One of them, with what text its traces still have
#[utoipa::path(
    get, path = "/findings/{id}", operation_id = "getFinding",
    params(
        ("id" = String, Path),
    ),
    responses((status = 200, body = Finding), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(
    read: Read,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<Finding> {
    let Path(id) = id?;
    let reader = read.begin(&[]).await?;
    let mut finding = reader.finding(&id).await?;
    if let Some(diagnosis) = finding.diagnosis.take() {
        finding.diagnosis = Some(explain::with_evidence(&reader, diagnosis, false).await?);
    }
    if finding.proof.is_some() {
        finding.proof = Some(crate::prove::read(&reader, &finding.head.id).await?);
    }
    if let Some(kept) = &mut finding.diff
        && let Some(pair) = explain::pair(
            &reader,
            [&kept.baseline, &kept.candidate].map(|side| side.trace_id),
        )
        .await?
        && pair
            .iter()
            .all(|stored| stored.text == tellwhy_model::TextState::Kept)
    {
        let (diff, [baseline, candidate]) = explain::diff(pair).await?;
        *kept = tellwhy_diff::TraceDiff {
            report: reader
                .report(&id, [&baseline, &candidate])
                .await?
                .unwrap_or(diff.report),
            ..diff
        };
    }
    Ok(Json(finding))
}
