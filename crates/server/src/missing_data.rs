//! Every answer from incomplete data says so: in a header, and in JSON as the field `missing_data`.

use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt};
use serde_json::json;
use tellwhy_store::Caller;

use crate::App;
use crate::error::ApiError;

/// Its value is the warning.
pub const MISSING_DATA_HEADER: &str = "x-tellwhy-missing-data";

pub(crate) const WARNING: &str = "Some traces are set aside as damaged, so this answer may be incomplete; `tellwhy verify` says what to do.";

/// The field `missing_data`, which each answer about traces has while some are set aside.
#[derive(serde::Serialize, utoipa::ToSchema)]
pub(crate) struct MissingDataNote {
    /// How many. Null for a key that is bound to a tenant, since the count is of all tenants' traces.
    traces: Option<u64>,
    warning: &'static str,
}

/// This is asked after the answer is made, since a segment may be set aside while it is.
pub(crate) async fn mark(app: &App, caller: &Caller, response: Response) -> Response {
    let missing = match app.store.missing_data(caller.project).await {
        Ok(Some(missing)) => missing,
        Ok(None) => return response,
        Err(error) => return ApiError::from(error).into_response(),
    };
    let (mut parts, body) = response.into_parts();
    parts
        .headers
        .insert(MISSING_DATA_HEADER, HeaderValue::from_static(WARNING));
    if parts
        .headers
        .get(header::CONTENT_TYPE)
        .is_none_or(|media_type| media_type != "application/json")
    {
        return Response::from_parts(parts, body);
    }

    let traces = caller
        .tenant
        .is_none()
        .then_some(missing.damaged_traces + missing.unsettled_traces);
    let opening = format!(
        r#"{{"missing_data":{},"#,
        json!(MissingDataNote {
            traces,
            warning: WARNING
        })
    );

    // Every answer is an object with at least one field, and the new field goes in the place of its
    // opening brace.
    let mut is_first = true;
    let rest = body.into_data_stream().map_ok(move |chunk| {
        chunk.slice(usize::from(!chunk.is_empty() && std::mem::take(&mut is_first))..)
    });
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(
        parts,
        Body::from_stream(futures::stream::iter([Ok(Bytes::from(opening))]).chain(rest)),
    )
}
