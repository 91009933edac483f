//! Images and other files. A client announces one, and then uploads it with a ticket in place of its key.
//!
//! The file becomes a record of its span, or a part of its item, and so is encrypted, expired and erased with that.

use std::collections::HashMap;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tellwhy_api::Dataset;
use tellwhy_experiments::{Item, ItemText};
use tellwhy_ingest::limits::MIB;
use tellwhy_interop::Row;
use tellwhy_interop::langfuse::{file_ids, file_references, put_files, span_id, trace_id};
use tellwhy_model::{Fragment, LogRecord, Records, SpanId, Time, TraceId, UploadReference, sha256};
use tellwhy_store::Reader;

use super::PREFIX;
use super::client::{Client, Refusal, Reply, invalid};
use super::runs::may_run_experiments;
use crate::App;
use crate::error::Code;

const MAX_BYTES: usize = 32 * MIB;
const DAY: Duration = Duration::from_secs(86_400);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Place {
    Span(TraceId, SpanId),
    /// Its dataset's name, and its id.
    Item(String, String),
    /// Its item has not been made yet.
    Waiting,
}

#[derive(Clone, Serialize, Deserialize)]
struct File {
    id: String,
    media_type: String,
    bytes: usize,
    place: Place,
    time: Time,
}

#[derive(Serialize, Deserialize)]
enum Allowed {
    Upload(File),
    Download(File),
}

/// The clients work it out in the same way.
fn id_of(digest: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD
        .encode(digest)
        .chars()
        .take(22)
        .collect()
}

async fn address(client: &Client, allowed: Allowed) -> Reply<(String, Time)> {
    let (ticket, expires) = client.reader.ticket(allowed).await?;
    Ok((format!("{}{PREFIX}/files/{ticket}", client.origin), expires))
}

async fn redeem(app: &App, ticket: &str) -> Reply<(Reader, Allowed)> {
    let (caller, allowed) = app.store.redeem(ticket).await?.ok_or_else(no_ticket)?;
    Ok((app.store.reader(caller).await?, allowed))
}

fn no_ticket() -> Refusal {
    Code::Forbidden.because("this address has expired, or was not given for this; ask /api/public/media for another").into()
}

/// A file may be in many traces. Up to 16 are remembered, so that erasing one does not lose it.
async fn note_place(reader: &Reader, file: &File) -> Reply<()> {
    let slot = sha256(format!("{:?}", file.place).as_bytes())[0] % 16;
    Ok(reader
        .hold(
            &format!("place of {}", file.id),
            &slot.to_string(),
            file,
            DAY * 400,
        )
        .await?)
}

/// The latest first.
async fn places(reader: &Reader, id: &str) -> Reply<Vec<File>> {
    let held = reader.held::<File>(&[format!("place of {id}")]).await?;
    Ok(held.into_iter().rev().map(|(file, _)| file).collect())
}

pub(super) async fn announce(client: Client, body: Body) -> Reply {
    let (body, _held) = client.object(body).await?;
    let row = Row(&body);
    let digest = row
        .text("sha256hash")
        .and_then(|hash| BASE64_STANDARD.decode(hash).ok())
        .filter(|digest| digest.len() == 32);
    let id =
        id_of(&digest.ok_or_else(|| invalid("`sha256Hash` is the file's SHA-256, in base64"))?);
    let bytes = row.number("contentlength").unwrap_or_default() as usize;
    if bytes > MAX_BYTES {
        return Err(Code::TooLarge
            .because(format_args!(
                "a file may have up to {} MiB",
                MAX_BYTES / MIB
            ))
            .into());
    }
    let place = match row.text("traceid") {
        Some(trace) => Place::Span(
            trace_id(&trace),
            row.text("observationid")
                .map_or(Fragment::ROOT, |id| span_id(&id)),
        ),
        None if row.text("datasetid").is_some() && may_run_experiments(client.reader.caller()) => {
            Place::Waiting
        }
        None => {
            return Err(invalid(
                "it needs a `traceId`, or a `datasetId` and a key with the role `app`",
            ));
        }
    };
    let media_type = row
        .text("contenttype")
        .filter(|name| name.len() < 200)
        .ok_or_else(|| invalid("it needs a `contentType`"))?;
    let file = File {
        id: id.clone(),
        media_type,
        bytes,
        place,
        time: client.reader.now(),
    };
    Ok(Json(
        json!({ "mediaId": id, "uploadUrl": address(&client, Allowed::Upload(file)).await?.0 }),
    ))
}

pub(super) async fn upload(
    State(app): State<App>,
    Path(ticket): Path<String>,
    body: Body,
) -> Reply {
    let (reader, Allowed::Upload(file)) = redeem(&app, &ticket).await? else {
        return Err(no_ticket());
    };
    app.store.check_capacity().await?;
    let held = app.intake.hold(body, MAX_BYTES).await?;
    if id_of(&sha256(&held.bytes)) != file.id {
        return Err(invalid(
            "this is not the file that was announced: its SHA-256 differs",
        ));
    }
    let base64 = BASE64_STANDARD.encode(&held.bytes);
    match file.place {
        Place::Span(trace, span) => {
            let logs = vec![LogRecord::upload(trace, span, &file.id, base64)];
            app.store
                .accept(
                    reader.caller(),
                    Records {
                        logs,
                        spans: Vec::new(),
                    },
                )
                .await?;
            note_place(
                &reader,
                &File {
                    bytes: held.bytes.len(),
                    ..file
                },
            )
            .await?;
        }
        _ => {
            reader
                .hold(&format!("bytes of {}", file.id), "", &base64, DAY)
                .await?
        }
    }
    Ok(Json(json!({})))
}

/// The upload itself has said all that this says.
pub(super) async fn confirm(_body: axum::body::Bytes) -> StatusCode {
    StatusCode::NO_CONTENT
}

async fn served(client: &Client, file: File) -> Reply<Value> {
    let (url, expires) = address(client, Allowed::Download(file.clone())).await?;
    Ok(
        json!({ "mediaId": file.id, "contentType": file.media_type, "contentLength": file.bytes, "uploadedAt": file.time, "url": url, "urlExpiry": expires }),
    )
}

pub(super) async fn locate(client: Client) -> Reply {
    let places = places(&client.reader, &client.name).await?;
    if places.is_empty() {
        return Err(Code::NotFound.because("no file has that id").into());
    }
    let may_read = |file: &File| {
        !matches!(file.place, Place::Span(..)) || client.reader.caller().role.reads_text()
    };
    let file = places.into_iter().find(may_read).ok_or_else(|| {
        Code::Forbidden
            .because("a trace's file is text, which needs a key with the role `text` or `admin`")
    })?;
    Ok(Json(served(&client, file).await?))
}

/// Those that are not just an address, each with its id.
fn images(text: &ItemText) -> impl Iterator<Item = (String, Vec<u8>)> {
    let each = text
        .images
        .iter()
        .filter_map(|url| BASE64_STANDARD.decode(url.split_once(";base64,")?.1).ok());
    each.map(|bytes| (id_of(&sha256(&bytes)), bytes))
}

async fn bytes_in(reader: &Reader, file: &File) -> Reply<Option<Vec<u8>>> {
    Ok(match &file.place {
        Place::Span(trace, _) if reader.caller().role.reads_text() => {
            reader.example(*trace).await?.and_then(|stored| {
                let mut uploads = stored.records.logs.iter().filter_map(LogRecord::uploaded);
                uploads
                    .find(|(id, _)| *id == file.id)
                    .and_then(|(_, base64)| BASE64_STANDARD.decode(base64).ok())
            })
        }
        Place::Item(dataset, id)
            if may_run_experiments(reader.caller())
                && let Ok(dataset) = reader.dataset(dataset, None).await =>
        {
            let items = reader
                .shown_items(&dataset, reader.items_with_ids(&dataset, &[id]).await?)
                .await?;
            items
                .iter()
                .flat_map(|item| images(&item.text))
                .find(|(id, _)| *id == file.id)
                .map(|(_, bytes)| bytes)
        }
        _ => None,
    })
}

/// It is never shown as a page, whatever its type.
pub(super) async fn download(
    State(app): State<App>,
    Path(ticket): Path<String>,
) -> Reply<impl IntoResponse> {
    let (reader, Allowed::Download(file)) = redeem(&app, &ticket).await? else {
        return Err(no_ticket());
    };
    app.store.settle_all().await?;
    let mut bytes = None;
    for place in [vec![file.clone()], places(&reader, &file.id).await?].concat() {
        bytes = bytes_in(&reader, &place).await?;
        if bytes.is_some() {
            break;
        }
    }
    let bytes = bytes.ok_or_else(|| {
        Code::NotFound.because("this file has expired or is erased, or the key may not read it")
    })?;
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (header::CONTENT_DISPOSITION, "attachment".into()),
        (header::CONTENT_SECURITY_POLICY, "sandbox".into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    Ok((headers, bytes))
}

/// Those that were uploaded for the item, or else are in the trace that it comes from.
pub(super) async fn put_into(client: &Client, item: &mut Value) -> Reply<()> {
    let mut files = HashMap::new();
    let ids = file_ids(item);
    for id in &ids {
        let waiting = client
            .reader
            .held::<String>(&[format!("bytes of {id}")])
            .await?
            .pop();
        files.extend(waiting.map(|(base64, _)| (id.clone(), base64)));
    }
    let trace = item["trace_id"].as_str().and_then(|id| id.parse().ok());
    if let Some(trace) = trace.filter(|_| files.len() < ids.len())
        && let Some(stored) = client.reader.example(trace).await?
    {
        files.extend(
            stored
                .records
                .logs
                .iter()
                .filter_map(LogRecord::uploaded)
                .map(|(id, base64)| (id, base64.to_owned())),
        );
    }
    put_files(item, &files);
    Ok(())
}

/// Where the item's input refers to one of its images.
pub(super) async fn of_item(client: &Client, dataset: &Dataset, item: &Item) -> Reply<Vec<Value>> {
    let mut references = Vec::new();
    for (id, bytes) in images(&item.text)
        .map(|(id, bytes)| (id, bytes.len()))
        .collect::<Vec<_>>()
    {
        let mut input = item.text.input.clone();
        for (path, text) in file_references(&mut input) {
            let Some(reference) =
                UploadReference::first_in(text).filter(|reference| reference.id == id)
            else {
                continue;
            };
            let place = Place::Item(dataset.name.clone(), item.id.clone());
            let file = File {
                id: id.clone(),
                media_type: reference.media_type.to_owned(),
                bytes,
                place,
                time: client.reader.now(),
            };
            note_place(&client.reader, &file).await?;
            references.push(json!({ "field": "input", "referenceString": reference.whole, "jsonPath": path, "media": served(client, file).await? }));
        }
    }
    Ok(references)
}
