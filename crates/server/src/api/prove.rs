//! `/prove` and `/proofs`

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use tellwhy_api::{FindingHead, Plan};
use tellwhy_prove::{Proof, ProofState};
use utoipa::ToSchema;

use super::change::{Body, Change};
use super::read::{Read, answer, conditions, in_time};
use super::traces::DEFAULT_LIMIT;
use crate::App;
use crate::error::{ApiError, ApiResult, Code, ErrorBody};
use crate::explain::Cohorts;
use crate::prove::{self, Asked};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProofRequest {
    pub baseline: Vec<String>,
    pub candidate: Vec<String>,
    #[serde(rename = "where")]
    pub both: Vec<String>,
    /// A score's name, `cost` or `latency`. By default, the diagnosis's first regression.
    pub score: Option<String>,
    /// The judge's calls count too.
    pub max_calls: Option<u64>,
    pub budget_usd: Option<f64>,
    /// Without it, nothing is spent.
    pub yes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProofPlan {
    /// If it cannot be started, it is `done`, and its summary says why.
    pub proof: Proof,
    /// Where there are too few scores, those that are lacking. Send its picks to `POST /judge`, and ask again.
    pub judging: Option<Plan>,
    /// The id of the latest proof of these cohorts.
    pub latest: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProofList {
    pub proofs: Vec<FindingHead>,
}

/// A proof's suspects, and about what it would take. Nothing is spent
#[utoipa::path(
    get, path = "/prove", operation_id = "planProof",
    params(
        ("baseline" = Option<Vec<String>>, Query, description = "A filter such as `release=v12`"),
        ("candidate" = Option<Vec<String>>, Query),
        ("where" = Option<Vec<String>>, Query, description = "A filter on both"),
        ("score" = Option<String>, Query),
        ("max_calls" = Option<u64>, Query),
        ("budget_usd" = Option<f64>, Query),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = ProofPlan), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn plan(State(app): State<App>, read: Read) -> ApiResult<ProofPlan> {
    let reader = read
        .begin(&[
            "baseline",
            "candidate",
            "where",
            "score",
            "max_calls",
            "budget_usd",
        ])
        .await?;
    let asked = Asked {
        cohorts: read.cohorts()?,
        score: read.one("score").map(str::to_owned),
        max_calls: read.number("max_calls")?,
        budget_usd: read.number("budget_usd")?,
        alert: None,
    };
    answer(async {
        let mut planned = prove::plan(&app, &reader, asked).await?;
        let shown: Vec<_> = planned
            .proof
            .passages_mut()
            .flat_map(|passage| passage.examples)
            .collect();
        reader.log_replay("read_proof", shown).await?;
        let proof = planned.proof;
        let latest = reader
            .proofs_of([&proof.baseline, &proof.candidate, &proof.both], 1)
            .await?
            .pop();
        Ok::<_, ApiError>(ProofPlan {
            proof,
            judging: planned.judging,
            latest: latest.map(|head| head.id),
        })
    })
    .await
}

/// Start a proof, or go on with the same one if it was broken off
///
/// It answers at once. Ask `GET /proofs/{id}` until the state is no longer `running`.
#[utoipa::path(
    post, path = "/prove", operation_id = "startProof", request_body = ProofRequest,
    params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = Proof), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn start(
    State(app): State<App>,
    read: Read,
    body: Body<ProofRequest>,
) -> ApiResult<Proof> {
    let Json(request) = body?;
    if !request.yes {
        return Err(Code::NeedsConfirmation.because(
            "a proof spends money; `GET /prove` says about how much, and `\"yes\": true` starts it",
        ));
    }
    let reader = read.begin(&[]).await?;
    let asked = Asked {
        cohorts: Cohorts {
            baseline: conditions(&request.baseline)?,
            candidate: conditions(&request.candidate)?,
            both: conditions(&request.both)?,
            note: None,
        },
        score: request.score,
        max_calls: request.max_calls,
        budget_usd: request.budget_usd,
        alert: None,
    };
    let planned = in_time(prove::plan(&app, &reader, asked)).await?;
    Ok(Json(prove::start(&app, &reader, planned, None).await?))
}

/// The proofs of two cohorts, the latest first
#[utoipa::path(
    get, path = "/proofs", operation_id = "listProofs",
    params(
        ("baseline" = Option<Vec<String>>, Query, description = "These three as a diagnosis gives them"),
        ("candidate" = Option<Vec<String>>, Query),
        ("where" = Option<Vec<String>>, Query),
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = ProofList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<ProofList> {
    let reader = read
        .begin(&["baseline", "candidate", "where", "limit"])
        .await?;
    let filters = read.cohorts()?.completed(&reader).await?.written();
    let proofs = reader
        .proofs_of(
            filters.each_ref().map(Vec::as_slice),
            read.limit(DEFAULT_LIMIT)?,
        )
        .await?;
    Ok(Json(ProofList { proofs }))
}

/// One proof as it stands, with what text its traces still have
#[utoipa::path(
    get, path = "/proofs/{id}", operation_id = "getProof",
    params(("id" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Proof), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, id: Result<Path<String>, PathRejection>) -> ApiResult<Proof> {
    answer(prove::read(&read.begin(&[]).await?, &id?)).await
}

/// Stop a proof. What it has found stays
#[utoipa::path(
    post, path = "/proofs/{id}/cancel", operation_id = "cancelProof",
    params(("id" = String, Path), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Proof), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn cancel(
    Change(admin): Change,
    read: Read,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<Proof> {
    let Path(id) = id?;
    let reader = read.begin(&[]).await?;
    // Reading it first shows that the job is a proof.
    if reader.proof(&id).await?.0.state == ProofState::Running {
        admin.cancel_job(&id).await?;
    }
    answer(prove::read(&reader, &id)).await
}
