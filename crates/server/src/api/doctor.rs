//! `GET /doctor`

pub use tellwhy_api::{Checkup, ServiceGrade};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;
use tellwhy_model::Condition;

/// For this many services, the largest, it finds out why they have no scores.
const MOST_TRIED: usize = 10;

/// Each service's level in the trace contract, with what to add and what was sent wrong
#[utoipa::path(
    get, path = "/doctor", operation_id = "getCheckup",
    params(("where" = Option<Vec<String>>, Query), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = Checkup), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Checkup> {
    let reader = read.begin(&["where"]).await?;
    let filter = read.filter("where")?;
    answer(async {
        let mut checkup = reader.checkup(&filter).await?;
        for grade in checkup.services.iter_mut().take(MOST_TRIED) {
            if let Some(scores) = grade
                .missing
                .iter_mut()
                .find(|missing| missing.name == "scores")
            {
                let service =
                    Condition::equal("service", grade.service.as_deref().unwrap_or_default());
                scores.note = reader
                    .why_unscored(&[&filter[..], &[service]].concat())
                    .await?;
            }
        }
        Ok::<_, tellwhy_store::Error>(checkup)
    })
    .await
}
