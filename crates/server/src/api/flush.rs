//! `POST /flush`

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use crate::App;
use crate::error::ApiResult;

/// Wait until all that has been acknowledged can be queried
#[utoipa::path(post, path = "/flush", operation_id = "flush", responses((status = 200, body = Object)))]
pub(super) async fn run(State(app): State<App>) -> ApiResult<Value> {
    app.store.settle_all().await?;
    Ok(Json(json!({})))
}
