//! `GET /diagnose` and `POST /gate`

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Diagnosis, Gate, Looks, Rules};
use utoipa::ToSchema;

use super::change::Body;
use super::read::{Read, answer, conditions};
use crate::App;
use crate::error::{ApiError, ApiResult, Code, ErrorBody};
use crate::explain::{Cohorts, with_evidence};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GateRequest {
    pub baseline: Vec<String>,
    pub candidate: Vec<String>,
    #[serde(rename = "where")]
    pub both: Vec<String>,
    /// A rules file, in TOML. What it leaves out is as the project's `diagnose` settings have it.
    pub rules: Option<String>,
    /// Set this if the same gate is asked again until it has `decided`.
    pub repeated: bool,
    /// Decide each judged score by its mean as people's labels correct it. Without enough labels, the gate is not `decided`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub corrected: bool,
}

/// What moved between two cohorts, and why
///
/// With no cohorts, it compares the two latest releases. If there are no two, it compares the times before and after a drift began.
#[utoipa::path(
    get, path = "/diagnose", operation_id = "diagnose",
    params(
        ("baseline" = Option<Vec<String>>, Query, description = "A filter such as `release=v12`"),
        ("candidate" = Option<Vec<String>>, Query),
        ("where" = Option<Vec<String>>, Query, description = "A filter on both"),
        ("keep" = Option<bool>, Query, description = "With `false`, it is not stored as a finding"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Diagnosis), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Diagnosis> {
    let reader = read
        .begin(&["baseline", "candidate", "where", "keep"])
        .await?;
    answer(async {
        let diagnosis = read
            .cohorts()?
            .completed_or_drifted(&reader)
            .await?
            .diagnose_with_labels(&reader, &reader.settings().diagnose, Looks::Once)
            .await?;
        with_evidence(&reader, diagnosis, read.one("keep") != Some("false")).await
    })
    .await
}

/// Whether a rollout may go on
#[utoipa::path(
    post, path = "/gate", operation_id = "gate", request_body = GateRequest,
    params(
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Gate), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn gate(
    State(app): State<App>,
    read: Read,
    body: Body<GateRequest>,
) -> ApiResult<Gate> {
    let Json(request) = body?;
    let reader = read.begin(&[]).await?;
    let rules = rules_with(&reader, request.rules.as_deref())?;
    let cohorts = Cohorts {
        baseline: conditions(&request.baseline)?,
        candidate: conditions(&request.candidate)?,
        both: conditions(&request.both)?,
        note: None,
    };
    let looks = if request.repeated {
        Looks::Repeated
    } else {
        Looks::Once
    };
    answer(async {
        let decide = if request.corrected {
            Gate::decide_by_labels
        } else {
            Gate::decide
        };
        let mut gate = decide(
            cohorts
                .completed(&reader)
                .await?
                .diagnose_with_labels(&reader, &rules, looks)
                .await?,
            &rules,
            looks,
        );
        if app
            .store
            .missing_data(reader.caller().project)
            .await?
            .is_some()
        {
            gate.passed = false;
            gate.decided = true;
            gate.reasons.push(crate::missing_data::WARNING.to_owned());
        }
        gate.diagnosis = with_evidence(&reader, gate.diagnosis, gate.decided).await?;
        Ok::<_, ApiError>(gate)
    })
    .await
}

/// The project's rules, with those of a file in TOML over them.
pub(super) fn rules_with(
    reader: &tellwhy_store::Reader,
    file: Option<&str>,
) -> Result<Rules, ApiError> {
    rules(&reader.settings().diagnose, file.unwrap_or_default())
        .map_err(|fault| Code::Invalid.because(format_args!("the rules cannot be used: {fault}")))
}

fn rules(project: &Rules, file: &str) -> Result<Rules, Box<dyn std::error::Error>> {
    // Read as rules first, for an error that names its line.
    toml::from_str::<Rules>(file)
        .map_err(|fault| tellwhy_model::toml_fault(file, fault.span(), fault.message()))?
        .check()?;
    let mut merged = serde_json::to_value(project)?;
    json_patch::merge(&mut merged, &toml::from_str(file)?);
    Ok(serde_json::from_value(merged)?)
}
