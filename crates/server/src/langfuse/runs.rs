//! Langfuse's dataset runs, which are our experiments. An older client links each trace to its item, and a newer one says so in its spans.

use axum::Json;
use axum::body::Body;
use serde_json::{Value, json};
use tellwhy_api::{Dataset, Experiment};
use tellwhy_experiments::{ItemText, NewItem};
use tellwhy_interop::Row;
use tellwhy_interop::langfuse::{span_id, trace_id};
use tellwhy_model::{
    Attributes, Capture, EXPERIMENT_ID, LogRecord, Records, Role, SpanRecord, Time, json, sha256,
};
use tellwhy_store::{Caller, Error, ProjectId, Reader, TracedRun};

use super::client::{Client, Reply, invalid};
use super::{datasets, scores};
use crate::App;
use crate::error::{ApiError, Code};

const THEIR_ID: &str = "langfuse.experiment.id";
const MOST_LISTED: usize = 1000;

/// A client chooses its own ids, and ours are unique among all projects. One of ours stays as it is.
pub(super) fn experiment_id(project: ProjectId, theirs: &str) -> String {
    let mark = |id: &str| hex::encode(&sha256(format!("{}\0{id}", project.0).as_bytes())[..6]);
    match theirs.split_at_checked(12) {
        Some((own, check)) if check == mark(own) => theirs.to_owned(),
        _ => {
            let own = mark(theirs);
            own.clone() + &mark(&own)
        }
    }
}

pub(super) fn may_run_experiments(caller: &Caller) -> bool {
    caller.tenant.is_none() && [Role::App, Role::Text, Role::Admin].contains(&caller.role)
}

/// Keeps an experiment's spans out of production.
pub(crate) fn mark_spans(records: &mut Records, project: ProjectId) {
    for span in &mut records.spans {
        if let Some(id) = span
            .attributes
            .get(THEIR_ID)
            .map(|theirs| experiment_id(project, &theirs.to_text()))
        {
            span.attributes
                .edit(|entries| entries.push((EXPERIMENT_ID.into(), id.as_str().into())));
        }
    }
}

/// A run for each span of a task. The records are redacted.
pub(crate) fn in_spans(records: &Records, capture: Capture) -> Vec<TracedRun> {
    records
        .spans
        .iter()
        .filter_map(|span| in_span(span, capture))
        .collect()
}

fn in_span(span: &SpanRecord, capture: Capture) -> Option<TracedRun> {
    let text = |key: &str| {
        span.attributes
            .get(key)
            .map(|value| value.to_text().into_owned())
    };
    if text("langfuse.experiment.item.root_observation_id")? != span.span_id.to_string() {
        return None;
    }
    let item_id = text("langfuse.experiment.item.id")?;
    let keeps_text = capture == Capture::Full && !span.asks_for_hashes();
    let field = |key| {
        text(key)
            .filter(|_| keeps_text)
            .map(|text| json::parse(&text).unwrap_or(text.into()))
    };
    let flattened = span
        .attributes
        .under("langfuse.experiment.item.metadata.")
        .filter(|_| keeps_text)
        .map(|(name, value)| (name.to_owned(), value.to_json()));
    let metadata =
        field("langfuse.experiment.item.metadata").and_then(|whole| whole.as_object().cloned());
    let item = NewItem {
        id: Some(item_id.clone()),
        text: ItemText {
            input: field("langfuse.observation.input").unwrap_or_else(|| "".into()),
            expected: field("langfuse.experiment.item.expected_output").unwrap_or_default(),
            metadata: metadata.unwrap_or_else(|| flattened.collect()),
            ..ItemText::default()
        },
        user_id: text("user.id"),
        tenant: text("tenant_id"),
        ..NewItem::default()
    };
    Some(TracedRun {
        experiment_id: text(EXPERIMENT_ID)?,
        experiment_name: text("langfuse.experiment.name").unwrap_or_default(),
        time: Time::from_otlp(span.start),
        dataset_id: text("langfuse.experiment.dataset.id"),
        as_of: text("langfuse.experiment.item.version").and_then(|time| Time::parse_utc(&time)),
        item_id,
        item: Some(item),
        trace_id: span.trace_id,
        span_id: Some(span.span_id),
    })
}

/// The spans are stored already, so only a fault that may pass makes their sender try again.
pub(crate) async fn link_all(
    app: &App,
    caller: &Caller,
    runs: Vec<TracedRun>,
) -> Result<(), ApiError> {
    if runs.is_empty() {
        return Ok(());
    }
    if !may_run_experiments(caller) {
        tracing::warn!(
            "spans of an experiment came with a key that may not run one, so no experiment lists them; use a key with the role `app`, and no tenant"
        );
        return Ok(());
    }
    let reader = app.store.reader(caller.clone()).await?;
    for run in runs {
        match link_one(app, &reader, run).await {
            Err(Error::Invalid(fault) | Error::NotFound(fault) | Error::Forbidden(fault)) => {
                tracing::warn!("a run is in no experiment: {}", fault.escape_debug())
            }
            linked => linked?,
        }
    }
    Ok(())
}

async fn link_one(app: &App, reader: &Reader, run: TracedRun) -> Result<(), Error> {
    let _one_at_a_time = app.linking_runs.lock().await;
    reader.link_run(run).await
}

/// `POST /dataset-run-items`
pub(super) async fn link(client: Client, body: Body) -> Reply {
    let (body, _held) = client.object(body).await?;
    let (row, reader) = (Row(&body), &client.reader);
    let needed = |name| {
        body[name]
            .as_str()
            .filter(|text| !text.is_empty())
            .ok_or_else(|| invalid(format_args!("it needs a `{name}`")))
    };
    let (name, item) = (needed("runName")?, needed("datasetItemId")?);
    let dataset = reader.dataset_with_item(item).await?;
    let span = row.text("observationid").map(|id| span_id(&id));
    let trace = match (row.text("traceid"), span) {
        (Some(trace), _) => Some(trace_id(&trace)),
        (None, Some(span)) => {
            client.app.store.settle_all().await?;
            reader.traces_of_spans(&[span]).await?.remove(&span)
        }
        (None, None) => None,
    };
    let trace = trace.ok_or_else(|| {
        invalid("it needs a `traceId`, or the `observationId` of an observation that has been sent")
    })?;
    let id = experiment_id(reader.caller().project, &format!("{}\0{name}", dataset.id));
    let run = TracedRun {
        experiment_id: id.clone(),
        experiment_name: name.to_owned(),
        time: reader.now(),
        dataset_id: Some(dataset.id),
        as_of: row.moment("datasetversion"),
        item_id: item.to_owned(),
        item: None,
        trace_id: trace,
        span_id: span,
    };
    link_one(&client.app, reader, run).await?;
    let mark = LogRecord {
        trace_id: trace,
        attributes: Attributes::new(vec![(EXPERIMENT_ID.into(), id.as_str().into())]),
        ..LogRecord::default()
    };
    scores::accept(&client, vec![mark]).await?;
    let mut served = served_run(
        &id,
        name,
        item,
        row.text("traceid").unwrap_or(trace.to_string()),
        reader.now(),
    );
    served["observationId"] = body["observationId"].clone();
    Ok(Json(served))
}

fn served_run(experiment: &str, name: &str, item: &str, trace: String, time: Time) -> Value {
    json!({
        "id": format!("{experiment}-{trace}"), "datasetRunId": experiment, "datasetRunName": name, "datasetItemId": item,
        "traceId": trace, "createdAt": time, "updatedAt": time,
    })
}

fn served(experiment: &Experiment, dataset: &Dataset) -> Value {
    json!({
        "id": experiment.id, "name": experiment.name, "metadata": null, "datasetId": dataset.id, "datasetName": dataset.name,
        "createdAt": experiment.time, "updatedAt": experiment.time,
    })
}

/// Of `NAME/runs`, or the one of `NAME/runs/RUN`.
async fn addressed(client: &Client) -> Reply<(Dataset, Vec<Experiment>, bool)> {
    let (dataset, run) = client.name.split_once("/runs/").unwrap_or((
        client.name.strip_suffix("/runs").unwrap_or(&client.name),
        "",
    ));
    let dataset = datasets::named(client, dataset).await?;
    let mut all = client
        .reader
        .experiments(Some(&dataset.name), MOST_LISTED)
        .await?;
    let id = experiment_id(
        client.reader.caller().project,
        &format!("{}\0{run}", dataset.id),
    );
    all.retain(|experiment| run.is_empty() || experiment.id == id || experiment.name == run);
    if all.is_empty() && !run.is_empty() {
        return Err(Code::NotFound
            .because(format_args!("`{}` has no run of that name", dataset.name))
            .into());
    }
    Ok((dataset, all, !run.is_empty()))
}

pub(super) async fn show(client: Client) -> Reply {
    if !client.name.contains("/runs") {
        return datasets::show(client).await;
    }
    let (dataset, all, is_one) = addressed(&client).await?;
    let Some(experiment) = all.first().filter(|_| is_one) else {
        let paging = client.paging()?;
        return Ok(paging.page(
            paging
                .of(&all)
                .map(|experiment| served(experiment, &dataset))
                .collect(),
            all.len(),
        ));
    };
    let runs = client.reader.traces_of_runs(experiment).await?.into_iter();
    let mut served = served(experiment, &dataset);
    served["datasetRunItems"] = runs
        .map(|(item, trace)| {
            served_run(
                &experiment.id,
                &experiment.name,
                &item,
                trace.to_string(),
                experiment.time,
            )
        })
        .collect();
    Ok(Json(served))
}

pub(super) async fn delete(client: Client) -> Reply {
    let (_, all, is_one) = addressed(&client).await?;
    let experiment = all
        .first()
        .filter(|_| is_one)
        .ok_or_else(|| invalid("name a run; `tellwhy datasets remove` deletes a whole dataset"))?;
    client.reader.delete_experiment(&experiment.id).await?;
    Ok(Json(json!({ "message": "The run is deleted." })))
}
