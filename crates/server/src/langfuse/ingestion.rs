//! `/ingestion`: batches of events that create and update traces and observations, and add scores.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tellwhy_interop::Row;
use tellwhy_interop::langfuse::Event;
use tellwhy_model::{Capture, Fragment, LogRecord, Records, SpanId, json, sha256};

use super::client::{Client, NOT_JSON, Reply, invalid};
use super::scores;
use crate::error::Code;

/// How long an update that names no trace waits for its observation.
const STRAYS_WAIT: Duration = Duration::from_secs(86_400);
const MAX_EVENTS: usize = 10_000;

/// Each event is read by itself, so that a bad one does not cost the others.
#[derive(Deserialize)]
struct Batch {
    batch: Vec<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
struct Envelope {
    id: String,
}

/// Its 207 comes once the events would outlast a power cut.
pub(super) async fn take(client: Client, body: Body) -> Reply<(StatusCode, Json<Value>)> {
    client.app.store.check_capacity().await?;
    let held = client.bytes(body).await?;
    let text = String::from_utf8_lossy(&held.bytes);
    let Batch { batch } = serde_json::from_str(&json::mend(&text))
        .map_err(|_| invalid("the body is JSON with `batch`, a list of events"))?;
    if batch.len() > MAX_EVENTS {
        return Err(Code::TooLarge
            .because(format_args!("send up to {MAX_EVENTS} events at a time"))
            .into());
    }
    let (mut logs, mut strays) = (Vec::new(), Vec::new());
    let (mut successes, mut errors) = (Vec::new(), Vec::new());
    for (place, event) in (0..).zip(batch) {
        let parsed = json::parse(event.get()).ok_or_else(|| format!("it is {NOT_JSON}"));
        let taken = match parsed
            .and_then(|event| Event::read(Row(&event), place, client.reader.now().0 as u64))
        {
            Ok(Event::Fragment(fragment)) => Ok(Some(fragment.into_log())),
            Ok(Event::Stray(_)) if client.reader.settings().capture != Capture::Full => {
                Err("it needs its `traceId`, since this project keeps no text".to_owned())
            }
            Ok(Event::Stray(fragment)) => {
                strays.push(fragment.into_log());
                Ok(None)
            }
            Ok(Event::Score(score)) => scores::record(&client, score).await?,
            Ok(Event::Ignored) => Ok(None),
            Err(fault) => Err(fault),
        };
        let Envelope { id } = serde_json::from_str(event.get()).unwrap_or_default();
        match taken {
            Ok(log) => {
                logs.extend(log);
                successes.push(json!({ "id": id, "status": 201 }));
            }
            Err(fault) => errors.push(json!({ "id": id, "status": 400, "message": format!("event {}: {fault}", place + 1) })),
        }
    }
    client.app.metrics.rejected_records.add(errors.len() as u64);
    let observations = logs
        .iter()
        .filter(|log| log.is_fragment())
        .filter_map(|log| Some((log.span_id?, log.trace_id)));
    let mut traces: std::collections::HashMap<_, _> = observations
        .filter(|(span, _)| *span != Fragment::ROOT)
        .collect();
    scores::accept(&client, logs).await?;

    // Each side writes before it looks for the other, so two requests cannot miss each other.
    let unknown = hold(&client, strays)
        .await?
        .into_iter()
        .filter(|span| !traces.contains_key(span))
        .collect::<Vec<_>>();
    if !unknown.is_empty() {
        client.app.store.settle_all().await?;
        traces.extend(client.reader.traces_of_spans(&unknown).await?);
    }
    let names: Vec<_> = traces.keys().map(|span| stray_name(*span)).collect();
    let (strays, rows): (Vec<LogRecord>, _) = client.reader.held(&names).await?.into_iter().unzip();
    let placed = strays.into_iter().filter_map(|log| {
        Some(LogRecord {
            trace_id: *traces.get(&log.span_id?)?,
            ..log
        })
    });
    scores::accept(&client, placed.collect()).await?;
    client.reader.release(rows).await?;
    Ok((
        StatusCode::MULTI_STATUS,
        Json(json!({ "successes": successes, "errors": errors })),
    ))
}

fn stray_name(span: SpanId) -> String {
    format!("updates of {span}")
}

/// Gives the spans that they are about.
async fn hold(client: &Client, logs: Vec<LogRecord>) -> Reply<Vec<SpanId>> {
    let mut records = Records {
        logs,
        spans: Vec::new(),
    };
    client.reader.redact_records(&mut records);
    let mut spans = Vec::new();
    for log in records.logs {
        let span = log.span_id.unwrap_or_default();
        let part = hex::encode(sha256(format!("{log:?}").as_bytes()));
        client
            .reader
            .hold(&stray_name(span), &part, &log, STRAYS_WAIT)
            .await?;
        spans.push(span);
    }
    Ok(spans)
}
