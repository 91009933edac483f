//! `GET /traces`

pub use tellwhy_api::{TraceList, TraceSummary};

use super::read::{Read, answer};
use crate::ErrorBody;
use crate::error::ApiResult;
use tellwhy_store::Page;

pub const DEFAULT_LIMIT: usize = 50;

/// List traces, newest first
#[utoipa::path(
    get, path = "/traces", operation_id = "listTraces",
    params(
        ("where" = Option<Vec<String>>, Query, description = "A filter such as `release=v13`. Repeat it to add conditions"),
        ("search" = Option<String>, Query, description = "Text to find in prompts and answers"),
        ("sort" = Option<String>, Query, description = "A column or `score.NAME`, after `-` for the greatest first. By default the newest come first, and in a search those that said the text before those that only hold it"),
        ("whole" = Option<bool>, Query, description = "All of each question and answer, in place of its beginning"),
        ("reasons" = Option<bool>, Query, description = "Also the label and the reason of each score"),
        ("offset" = Option<usize>, Query),
        ("limit" = Option<usize>, Query, description = "50 by default"),
        ("wait" = Option<bool>, Query, description = "With `false`, what has been acknowledged is not settled first"),
    ),
    responses((status = 200, body = TraceList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<TraceList> {
    let reader = read
        .begin(&[
            "where", "search", "sort", "offset", "limit", "whole", "reasons",
        ])
        .await?;
    answer(reader.traces(
        &read.filter("where")?,
        Page {
            sort: read.one("sort"),
            offset: read.count("offset", 0)?,
            limit: read.limit(DEFAULT_LIMIT)?,
            is_whole: read.flag("whole")?,
            with_reasons: read.flag("reasons")?,
        },
    ))
    .await
}
