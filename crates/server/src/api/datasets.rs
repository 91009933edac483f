//! `/datasets`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::BytesRejection;
use axum::http::header;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use tellwhy_api::{Dataset, DatasetEdited, DatasetList, DatasetPage};
use tellwhy_experiments::NewItem;
use tellwhy_store::Reader;
use utoipa::ToSchema;

use super::change::{Body, Deleted, Name};
use super::read::{Read, conditions};
use crate::error::{ApiError, ApiResult, Code, ErrorBody};
use crate::experiments::sources;

pub const MAX_FILE_BYTES: usize = 128 << 20;
pub const MAX_PAGE: usize = 1000;
const USUAL_TRACES: usize = 200;
const MAX_TRACES: usize = 5000;

/// One edit. It may have any of these.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ItemChanges {
    #[schema(value_type = Vec<NewItem>)]
    pub items: Vec<Value>,
    /// Each is a trace's id, or `TRACE:SPAN`, or the beginnings of those.
    pub traces: Vec<String>,
    /// The latest traces that this filter finds. An empty list finds all.
    #[serde(rename = "where")]
    pub filter: Option<Vec<String>>,
    /// The latest traces that hold this text, among those of any `where`.
    pub search: Option<String>,
    /// A proof's id: its candidate's traces that do worse than the baseline's mean, the worst first.
    pub proof: Option<String>,
    /// How many traces to take by `where` or `proof`: 200 by default, and up to 5,000.
    pub limit: Option<usize>,
    /// Take each trace's answer as the expected one.
    pub answer_is_expected: bool,
    /// For the new items that name none.
    pub split: Option<String>,
    /// The ids of items to remove.
    pub remove: Vec<String>,
    /// In place of the dataset's own.
    pub description: Option<String>,
    pub metadata: Value,
    /// When the edit was made, if that was in another tool. It leaves an item that has changed or gone since.
    pub time: Option<tellwhy_model::Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Sharing {
    /// Whether a key with the role `app` may read the items that came from traces.
    pub is_shared: bool,
}

/// List the datasets
#[utoipa::path(
    get, path = "/datasets", operation_id = "listDatasets", params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = DatasetList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<DatasetList> {
    Ok(Json(DatasetList {
        datasets: read.begin_at_once(&[]).await?.datasets().await?,
    }))
}

/// A page of a dataset's items
#[utoipa::path(
    get, path = "/datasets/{name}", operation_id = "getDataset",
    params(
        ("name" = String, Path),
        ("version" = Option<u32>, Query, description = "By default, the latest. Give it when paging, so that no edit shifts the pages"),
        ("split" = Option<String>, Query),
        ("offset" = Option<usize>, Query),
        ("limit" = Option<usize>, Query, description = "100 by default, and up to 1,000"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = DatasetPage), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, name: Name) -> ApiResult<DatasetPage> {
    let reader = read
        .begin_at_once(&["version", "split", "offset", "limit"])
        .await?;
    let dataset = reader.dataset(&name?, read.number("version")?).await?;
    let (offset, limit) = read.page(100, MAX_PAGE)?;
    Ok(Json(
        reader
            .dataset_page(dataset, read.one("split"), offset, limit)
            .await?,
    ))
}

/// Download a dataset's items as JSON lines, which can be added again
#[utoipa::path(
    get, path = "/datasets/{name}/export", operation_id = "exportDataset",
    params(("name" = String, Path), ("version" = Option<u32>, Query), ("split" = Option<String>, Query)),
    responses((status = 200, body = String, content_type = "application/jsonl"), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn export(read: Read, name: Name) -> Result<impl IntoResponse, ApiError> {
    let reader = read.begin_at_once(&["version", "split"]).await?;
    let dataset = reader.dataset(&name?, read.number("version")?).await?;
    let split = read.one("split").map(str::to_owned);
    Reader::split_size(&dataset, split.as_deref())?;
    if !reader.may_read_items(&dataset, dataset.from_traces > 0) {
        return Err(Code::Forbidden.because(
            "this key may not read all of its items; use one with the role `text` or `admin`",
        ));
    }
    let pages = futures::stream::try_unfold(
        (0, reader, dataset, split),
        |(after, reader, dataset, split)| async move {
            let items = reader
                .items_after(&dataset, split.as_deref(), after)
                .await?;
            let Some(last) = items.last().map(|stored| stored.place) else {
                return Ok::<_, tellwhy_store::Error>(None);
            };
            let mut lines = String::new();
            for item in reader.shown_items(&dataset, items).await? {
                lines += &(serde_json::to_string(&item)? + "\n");
            }
            Ok(Some((lines, (last, reader, dataset, split))))
        },
    );
    Ok((
        [(header::CONTENT_TYPE, "application/jsonl")],
        axum::body::Body::from_stream(pages),
    ))
}

/// Add, replace or remove items, in one new version
///
/// It makes the dataset if that is new. If one item is at fault, nothing is changed.
#[utoipa::path(
    post, path = "/datasets/{name}/items", operation_id = "editDataset", request_body = ItemChanges, params(("name" = String, Path)),
    responses((status = 200, body = DatasetEdited), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn edit(
    read: Read,
    name: Name,
    body: Body<ItemChanges>,
) -> ApiResult<DatasetEdited> {
    let Json(mut changes) = body?;
    let reader = read.begin(&[]).await?;
    let given = (1..)
        .zip(std::mem::take(&mut changes.items))
        .map(|(number, row)| {
            NewItem::from_row(row).map_err(|fault| {
                Code::Invalid.because(format_args!("item {number}: {fault}; nothing was changed"))
            })
        });
    let mut items = given.collect::<Result<Vec<_>, _>>()?;
    let (of_traces, left_out) = from_traces(&reader, &changes).await?;
    items.extend(of_traces);
    let time = changes.time.map(|time| time.min(reader.now()));
    let edited = reader
        .edit_dataset_at(
            &name?,
            in_split(items, changes.split),
            &changes.remove,
            time,
        )
        .await?;
    if changes.description.is_some() || !changes.metadata.is_null() {
        let notes = tellwhy_api::DatasetNotes {
            description: changes.description,
            metadata: changes.metadata,
        };
        reader.note_dataset(&edited.name, notes).await?;
    }
    Ok(Json(with_notes(edited, left_out)))
}

async fn from_traces(
    reader: &Reader,
    changes: &ItemChanges,
) -> Result<(Vec<NewItem>, Vec<String>), ApiError> {
    let is_filtered =
        changes.filter.is_some() || changes.search.is_some() || changes.proof.is_some();
    if changes.traces.is_empty() && !is_filtered {
        return Ok(Default::default());
    }
    if !reader.caller().role.reads_text() {
        return Err(Code::Forbidden.because(
            "taking items from traces reads their text, which needs the role `text` or `admin`",
        ));
    }
    let limit = changes.limit.unwrap_or(USUAL_TRACES);
    if limit.max(changes.traces.len()) > MAX_TRACES {
        return Err(Code::Invalid.because(format_args!("one edit takes up to {MAX_TRACES} traces")));
    }
    let mut calls = Vec::new();
    for written in &changes.traces {
        let (trace, span) = written
            .split_once(':')
            .map_or((written.as_str(), None), |(trace, span)| {
                (trace, Some(span.to_owned()))
            });
        calls.push((reader.resolve(trace).await?, span));
    }
    let mut notes = Vec::new();
    if is_filtered {
        let mut filter = conditions(changes.filter.iter().flatten())?;
        let mut sort = None;
        if let Some(proof) = &changes.proof {
            let (failing, order) = sources::failing_in(reader, proof).await?;
            filter.extend(failing);
            sort = Some(order);
        }
        let searching = reader.clone().searching(changes.search.as_deref()).await?;
        let (found, more) = sources::found_by(&searching, &filter, sort.as_deref(), limit).await?;
        calls.extend(found.into_iter().map(|id| (id, None)));
        notes.extend(more);
    }
    let mut seen = std::collections::HashSet::new();
    calls.retain(|call| seen.insert(call.clone()));
    let (items, left_out) = sources::items_of(reader, &calls, changes.answer_is_expected).await?;
    if items.is_empty() {
        let why = left_out
            .first()
            .map_or("The filter finds no trace.", String::as_str);
        return Err(Code::Invalid.because(format_args!("there is nothing to add. {why}")));
    }
    Ok((items, [left_out, notes].concat()))
}

fn with_notes(mut edited: DatasetEdited, notes: Vec<String>) -> DatasetEdited {
    edited.left_out.extend(notes);
    edited
}

fn in_split(mut items: Vec<NewItem>, split: Option<String>) -> Vec<NewItem> {
    for item in &mut items {
        item.split = item.split.take().or(split.clone());
    }
    items
}

/// Add the items of a file: CSV, JSON lines or a JSON array, of up to 128 MiB
#[utoipa::path(
    post, path = "/datasets/{name}/file", operation_id = "addDatasetFile",
    request_body(content = String, content_type = "application/octet-stream"),
    params(("name" = String, Path), ("split" = Option<String>, Query, description = "For the items that name none")),
    responses((status = 200, body = DatasetEdited), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn add_file(
    read: Read,
    name: Name,
    body: Result<axum::body::Bytes, BytesRejection>,
) -> ApiResult<DatasetEdited> {
    let reader = read.begin(&["split"]).await?;
    let bytes = body.map_err(|_| {
        Code::TooLarge.because(format_args!(
            "the file broke off, or is over {} MiB; add it in parts",
            MAX_FILE_BYTES >> 20
        ))
    })?;
    let items =
        tokio::task::spawn_blocking(move || tellwhy_experiments::read_items(&bytes)).await?;
    let (items, left_out) = items.map_err(|fault| {
        Code::Invalid.because(format_args!("no item was added from the file: {fault}"))
    })?;
    let items = in_split(items, read.one("split").map(str::to_owned));
    let edited = reader.edit_dataset(&name?, items, &[]).await?;
    Ok(Json(with_notes(edited, Vec::from_iter(left_out))))
}

/// Let applications' keys read the items that came from traces, or stop that
#[utoipa::path(
    patch, path = "/datasets/{name}", operation_id = "shareDataset", request_body = Sharing, params(("name" = String, Path)),
    responses((status = 200, body = Dataset), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn share(read: Read, name: Name, body: Body<Sharing>) -> ApiResult<Dataset> {
    Ok(Json(
        read.begin_at_once(&[])
            .await?
            .share_dataset(&name?, body?.is_shared)
            .await?,
    ))
}

/// Delete a dataset, with every version and its experiments
#[utoipa::path(
    delete, path = "/datasets/{name}", operation_id = "deleteDataset", params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(read: Read, name: Name) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    read.begin_at_once(&[])
        .await?
        .delete_dataset(&deleted)
        .await?;
    Ok(Json(Deleted { deleted }))
}
