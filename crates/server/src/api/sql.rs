//! `POST /sql`

use axum::Json;
use axum::extract::State;

use axum::http::header;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
pub use tellwhy_api::SqlRows;
use utoipa::ToSchema;

use super::change::Body;
use super::read::{Read, conditions, in_time};
use crate::error::{ApiError, Code};
use crate::{App, ErrorBody};

pub const DEFAULT_MAX_ROWS: usize = 100_000;
const MAX_SQL_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SqlRequest {
    pub sql: String,
    /// The most rows to give: 100,000 by default.
    pub limit: Option<usize>,
    /// With a filter, the tables hold only the traces that it finds.
    #[serde(default, rename = "where")]
    pub filter: Vec<String>,
}

/// Run read-only SQL over `traces`, `spans`, `scores` and `judgements`
#[utoipa::path(
    post, path = "/sql", operation_id = "runSql",
    params(("wait" = Option<bool>, Query)),
    request_body = SqlRequest,
    responses((status = 200, body = SqlRows), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(
    State(app): State<App>,
    read: Read,
    request: Body<SqlRequest>,
) -> Result<impl IntoResponse, ApiError> {
    let Json(request) = request?;
    if request.sql.len() > MAX_SQL_BYTES {
        return Err(Code::TooLarge.because("the query is over the limit of 1 MiB"));
    }
    let job = read
        .begin(&[])
        .await?
        .sql_job(
            &request.sql,
            &conditions(&request.filter)?,
            request.limit.unwrap_or(DEFAULT_MAX_ROWS),
        )
        .await?;
    Ok((
        [(header::CONTENT_TYPE, "application/json")],
        in_time(app.sql_workers.run(&job)).await?,
    ))
}
