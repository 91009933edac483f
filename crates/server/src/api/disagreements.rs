//! `GET /disagreements` and `POST /rubric-trial`

use axum::Json;
use axum::extract::State;
pub use tellwhy_api::{Disagreements, NewRubricTrial, Opinion, RubricTrial};

use super::change::Body;
use super::read::{Read, conditions, in_time};
use crate::App;
use crate::error::{ApiResult, Code, ErrorBody};

/// The traces on which a judge and reviewers differ
#[utoipa::path(
    get, path = "/disagreements", operation_id = "listDisagreements",
    params(("score" = String, Query), 
        ("where" = Option<Vec<String>>, Query), ("limit" = Option<usize>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Disagreements), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<Disagreements> {
    let reader = read.begin(&["score", "where", "limit"]).await?;
    let score = read
        .one("score")
        .ok_or_else(|| Code::Invalid.because("name the `score`"))?;
    let mut found = in_time(reader.judge_and_people(score, &read.filter("where")?)).await?;
    found
        .traces
        .truncate(read.limit(50)?.min(found.differing as usize));
    Ok(Json(found))
}

/// Try an edited rubric on traces that reviewers have labelled, within the judge's budget
#[utoipa::path(
    post, path = "/rubric-trial", operation_id = "tryRubric", request_body = NewRubricTrial,
    responses((status = 200, body = RubricTrial), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn trial(
    State(app): State<App>,
    read: Read,
    body: Body<NewRubricTrial>,
) -> ApiResult<RubricTrial> {
    let Json(trial) = body?;
    let reader = read.begin(&[]).await?;
    let filter = conditions(&trial.filter)?;
    // What has been paid for is recorded, even if the caller goes away.
    let tried = tokio::spawn(async move {
        crate::rubric_trial::run(&app, &reader, &trial.text, &filter, trial.limit).await
    });
    Ok(Json(tried.await??))
}
