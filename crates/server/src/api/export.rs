//! `GET /export`

use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;
use tellwhy_store::{Error, ExportFormat};

use super::read::{Read, in_time};
use crate::ErrorBody;
use crate::error::{ApiError, Code};

/// Download traces as lines of OTLP JSON, or a table's rows as Parquet or JSON lines. A fault midway breaks the connection
#[utoipa::path(
    get, path = "/export", operation_id = "export",
    params(
        ("format" = Option<String>, Query, description = "`otlp` (the default), `parquet` or `jsonl`"),
        ("table" = Option<String>, Query, description = "`traces` (the default), `spans`, `scores` or `judgements`"),
        ("where" = Option<Vec<String>>, Query),
        ("search" = Option<String>, Query, description = "Only the traces that hold this text"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = String, content_type = "application/octet-stream"), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn run(read: Read) -> Result<impl IntoResponse, ApiError> {
    let table = read.one("table").unwrap_or("traces");
    let (format, media) = match read.one("format").unwrap_or("otlp") {
        "otlp" if read.one("table").is_some() => {
            return Err(
                Code::Invalid.because("OTLP holds whole traces; a table goes with another format")
            );
        }
        "otlp" => (ExportFormat::Otlp, "application/jsonl"),
        "jsonl" => (ExportFormat::JsonLines(table), "application/jsonl"),
        "parquet" => (
            ExportFormat::Parquet(table),
            "application/vnd.apache.parquet",
        ),
        _ => return Err(Code::Invalid.because("`format` is otlp, parquet or jsonl")),
    };
    let export = in_time(
        read.begin_searchable(&["format", "table", "where"])
            .await?
            .export(&read.filter("where")?, format),
    )
    .await?;
    let pages = futures::stream::try_unfold(export, |mut export| async move {
        let page = export
            .next()
            .await
            .inspect_err(|error| tracing::error!("an export failed: {error}"))?;
        Ok::<_, Error>(page.map(|page| (page, export)))
    });
    Ok(([(header::CONTENT_TYPE, media)], Body::from_stream(pages)))
}
