//! `/v2/datasets` and `/dataset-items`

use axum::Json;
use axum::body::Body;
use serde_json::{Value, json};
use tellwhy_api::{Dataset, DatasetNotes};
use tellwhy_experiments::{Item, NewItem};
use tellwhy_interop::Row;
use tellwhy_interop::langfuse::{item_fields, item_metadata, span_id};
use tellwhy_model::{Time, plain_fault};
use tellwhy_store::Error;

use super::client::{Client, Reply, invalid};
use super::media;
use crate::error::Code;

async fn served(client: &Client, dataset: &Dataset) -> Reply<Value> {
    let notes = client.reader.dataset_notes(dataset).await?;
    let times = client.reader.dataset_times(dataset).await?;
    Ok(json!({
        "id": dataset.id, "name": dataset.name, "description": notes.description, "metadata": notes.metadata,
        "projectId": client.reader.caller().project.0.to_string(), "createdAt": times.first(), "updatedAt": times.last(),
    }))
}

/// The 2.x client escapes a name twice.
pub(super) async fn named(client: &Client, name: &str) -> Reply<Dataset> {
    match client.reader.dataset(name, None).await {
        Err(Error::NotFound(_)) if name.contains('%') => Ok(client
            .reader
            .dataset(
                &percent_encoding::percent_decode_str(name).decode_utf8_lossy(),
                None,
            )
            .await?),
        found => Ok(found?),
    }
}

pub(super) async fn add(client: Client, body: Body) -> Reply {
    let (mut body, _held) = client.object(body).await?;
    let name = Row(&body).text("name").unwrap_or_default();
    client.reader.edit_dataset(&name, Vec::new(), &[]).await?;
    let notes = DatasetNotes {
        description: Row(&body).text("description"),
        metadata: body["metadata"].take(),
    };
    client.reader.note_dataset(&name, notes).await?;
    Ok(Json(served(&client, &named(&client, &name).await?).await?))
}

pub(super) async fn show(client: Client) -> Reply {
    Ok(Json(
        served(&client, &named(&client, &client.name).await?).await?,
    ))
}

pub(super) async fn list(client: Client) -> Reply {
    let (all, paging) = (client.reader.datasets().await?, client.paging()?);
    let mut page = Vec::new();
    for dataset in paging.of(&all) {
        page.push(served(&client, dataset).await?);
    }
    Ok(paging.page(page, all.len()))
}

async fn served_item(client: &Client, dataset: &Dataset, item: Item, time: Time) -> Reply<Value> {
    if item.is_withheld {
        let advice = format!(
            "use a key with the role `text`, or let applications read them with `tellwhy datasets share {}`",
            dataset.name
        );
        return Err(Code::Forbidden
            .because(format_args!(
                "this key may not read items that came from traces; {advice}"
            ))
            .into());
    }
    let references = media::of_item(client, dataset, &item).await?;
    let text = item.text;
    // An item that was made here may have variables beside its input, which a task needs too.
    let input = if text.variables.is_empty() {
        text.input.clone()
    } else {
        text.all_variables().into()
    };
    Ok(json!({
        "id": item.id, "status": "ACTIVE", "input": input, "expectedOutput": text.expected, "metadata": item_metadata(text.metadata),
        "datasetId": dataset.id, "datasetName": dataset.name, "sourceTraceId": item.trace_id, "sourceObservationId": item.span_id,
        "createdAt": time, "updatedAt": time, "mediaReferences": references,
    }))
}

async fn served_items(client: &Client, dataset: &Dataset, items: Vec<Item>) -> Reply<Vec<Value>> {
    let mut served = Vec::new();
    for item in items {
        let time = client.reader.dataset_time(dataset, item.version).await?;
        served.push(served_item(client, dataset, item, time).await?);
    }
    Ok(served)
}

pub(super) async fn items(client: Client) -> Reply {
    if client
        .text("sourceTraceId")
        .or(client.text("sourceObservationId"))
        .is_some()
    {
        return Err(invalid(
            "tellwhy lists items by `datasetName` alone; each has its `sourceTraceId`",
        ));
    }
    let name = client
        .text("datasetName")
        .ok_or_else(|| invalid("give the `datasetName`"))?;
    let as_of = client
        .text("version")
        .map(|time| Time::parse_utc(time).ok_or_else(|| invalid("`version` is a time")))
        .transpose()?;
    let dataset = client
        .reader
        .dataset_as_of(named(&client, name).await?, as_of)
        .await?;
    let paging = client.paging()?;
    let mut items = Vec::new();
    // A page of large items comes in parts.
    while items.len() < paging.limit {
        let part = client
            .reader
            .dataset_page(
                dataset.clone(),
                None,
                paging.offset + items.len(),
                paging.limit - items.len(),
            )
            .await?;
        let is_last = !part.more || part.items.is_empty();
        items.extend(part.items);
        if is_last {
            break;
        }
    }
    Ok(paging.page(
        served_items(&client, &dataset, items).await?,
        dataset.item_count as usize,
    ))
}

async fn one(client: &Client, dataset: &Dataset, id: &str) -> Reply<Option<Item>> {
    let stored = client
        .reader
        .items_with_ids(dataset, &[&client.reader.item_id(id)])
        .await?;
    Ok(client.reader.shown_items(dataset, stored).await?.pop())
}

pub(super) async fn item(client: Client) -> Reply {
    let dataset = client.reader.dataset_with_item(&client.name).await?;
    let found = one(&client, &dataset, &client.name).await?;
    Ok(Json(
        served_items(&client, &dataset, Vec::from_iter(found))
            .await?
            .pop()
            .unwrap_or_default(),
    ))
}

/// A field that is null keeps its value. An archived item is only in the dataset's earlier versions.
pub(super) async fn add_item(client: Client, body: Body) -> Reply {
    let (body, _held) = client.object(body).await?;
    let dataset = named(&client, &Row(&body).text("datasetname").unwrap_or_default()).await?;
    let mut given = item_fields(Row(&body));
    let id = match given.shift_remove("id") {
        Some(Value::String(id)) => id,
        _ => tellwhy_store::new_job_id().map_err(Error::from)?,
    };
    let is_archived = body["status"] == "ARCHIVED";
    let current = one(&client, &dataset, &id).await?;
    let old = match current.clone() {
        None if !given.contains_key("input") => client.reader.removed_item(&dataset, &id).await?,
        current => current,
    };
    let mut fields = json!(
        old.as_ref()
            .map(|old| &old.text)
            .unwrap_or(&Default::default())
    );
    given
        .into_iter()
        .for_each(|(name, value)| fields[name] = value);
    if fields["input"].is_null() {
        fields["input"] = "".into();
    }
    if fields["trace_id"].is_string() {
        client.app.store.settle_all().await?;
    }
    media::put_into(&client, &mut fields).await?;
    let mut new: NewItem =
        serde_json::from_value(fields).map_err(|fault| invalid(plain_fault(fault)))?;
    if let Some(old) = old {
        (new.split, new.trace_id, new.erasure_tags) =
            (old.split, new.trace_id.or(old.trace_id), old.erasure_tags);
    }
    new.id = Some(id.clone());
    new.span_id = Row(&body)
        .text("sourceobservationid")
        .map(|id| span_id(&id));
    let echo = Item {
        id: client.reader.item_id(&id),
        text: new.text.clone(),
        trace_id: new.trace_id,
        span_id: new.span_id,
        ..Item::default()
    };
    if !(is_archived && current.is_some()) {
        client
            .reader
            .edit_dataset(&dataset.name, vec![new], &[])
            .await?;
    }
    if is_archived {
        client
            .reader
            .edit_dataset(&dataset.name, Vec::new(), std::slice::from_ref(&echo.id))
            .await?;
    }
    let mut served = served_item(&client, &dataset, echo, client.reader.now()).await?;
    served["status"] = if is_archived { "ARCHIVED" } else { "ACTIVE" }.into();
    Ok(Json(served))
}

pub(super) async fn delete_item(client: Client) -> Reply {
    let dataset = client.reader.dataset_with_item(&client.name).await?;
    client
        .reader
        .edit_dataset(
            &dataset.name,
            Vec::new(),
            &[client.reader.item_id(&client.name)],
        )
        .await?;
    Ok(Json(
        json!({ "message": "The item is removed. The dataset's earlier versions still have it." }),
    ))
}
