//! `GET /calibrate`

pub use tellwhy_api::{Calibrated, Calibrations};
use tellwhy_model::Condition;

use super::read::{Read, answer};
use crate::error::{ApiResult, Code, ErrorBody};

/// Hold a score against people's labels or outcomes
#[utoipa::path(
    get, path = "/calibrate", operation_id = "calibrate",
    params(
        ("score" = String, Query),
        ("against" = Option<Vec<String>>, Query, description = "What makes a trace good: `outcome`, a score's name, or a filter"),
        ("where" = Option<Vec<String>>, Query),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Calibrations), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Calibrations> {
    let reader = read.begin(&["score", "against", "where"]).await?;
    let score = read
        .one("score")
        .ok_or_else(|| Code::Invalid.because("name the `score` to calibrate"))?;
    let against = read.all("against").map(|truth| match truth {
        "outcome" => Ok(Condition::equal(truth, true)),
        _ => truth
            .parse()
            .or_else(|_| format!("score.{}>=0.5", truth.trim_start_matches("score.")).parse())
            .map_err(|error| Code::Invalid.because(error)),
    });
    answer(reader.calibrate(
        score,
        &against.collect::<Result<Vec<_>, _>>()?,
        &read.filter("where")?,
    ))
    .await
}
