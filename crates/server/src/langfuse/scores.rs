//! `/scores`

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use serde_json::{Value, json};
use tellwhy_interop::{Fault, ForeignScore, Row, Scored, langfuse};
use tellwhy_model::{LogRecord, Records};

use super::client::{Client, Reply, invalid};
use super::runs::{experiment_id, may_run_experiments};
use crate::api::scores::MAX_SCORES;
use crate::error::Code;

/// The newest clients send a list, and the others one score.
pub(super) async fn add(client: Client, body: Body) -> Reply<(StatusCode, Json<Value>)> {
    client.app.store.check_capacity().await?;
    let held = client.bytes(body).await?;
    let mut body = tellwhy_model::json::parse(&String::from_utf8_lossy(&held.bytes))
        .ok_or_else(|| invalid("the body is not a score or a list of them, in JSON"))?;
    if body.is_object() && Row(&body).text("id").is_none() {
        body["id"] = tellwhy_store::random_token()
            .map_err(tellwhy_store::Error::from)?
            .into();
    }
    let list = body
        .as_array()
        .map_or(std::slice::from_ref(&body), Vec::as_slice);
    if list.len() > MAX_SCORES {
        return Err(Code::TooLarge
            .because(format_args!("send up to {MAX_SCORES} scores at a time"))
            .into());
    }
    let (mut logs, mut faults) = (Vec::new(), Vec::new());
    for (number, given) in (1..).zip(list) {
        let taken = match langfuse::score(Row(given), Some(client.reader.now().0 as u64)) {
            // Scores of one millisecond keep their order.
            Ok(score) => {
                record(
                    &client,
                    ForeignScore {
                        time: score.time.saturating_add(number),
                        ..score
                    },
                )
                .await?
            }
            Err(fault) => Err(fault),
        };
        match taken {
            Ok(log) => logs.extend(log),
            Err(fault) => faults.push(format!("score {number}: {fault}")),
        }
    }
    accept(&client, logs).await?;
    match (body.is_object(), faults.first()) {
        (true, Some(fault)) => Err(invalid(fault)),
        (true, None) => Ok((StatusCode::OK, Json(json!({ "id": body["id"] })))),
        (false, None) => Ok((StatusCode::ACCEPTED, Json(json!({ "message": "Accepted" })))),
        (false, Some(_)) => {
            let errors: Vec<_> = faults
                .iter()
                .map(|fault| json!({ "message": fault }))
                .collect();
            Ok((
                StatusCode::MULTI_STATUS,
                Json(
                    json!({ "accepted": list.len() - errors.len(), "rejected": errors.len(), "errors": errors }),
                ),
            ))
        }
    }
}

/// A score of an experiment is kept at once, and has no record.
pub(super) async fn record(
    client: &Client,
    score: ForeignScore,
) -> Reply<Result<Option<LogRecord>, Fault>> {
    let caller = client.reader.caller();
    let score = match score.into_log() {
        Ok(log) => return Ok(Ok(Some(log))),
        Err(score) => score,
    };
    let fault = match (&score.scored, score.value) {
        (Scored::Experiment(_), _) if !may_run_experiments(caller) => {
            "a score of a run needs a key with the role `app` or `admin`, and no tenant"
        }
        (Scored::Experiment(id), value) => {
            let value = value
                .map(Value::from)
                .or(score.label.map(Value::from))
                .unwrap_or_default();
            client
                .reader
                .score_experiment(&experiment_id(caller.project, id), &score.name, value)
                .await?;
            return Ok(Ok(None));
        }
        _ => "a score of an observation needs its `traceId`",
    };
    Ok(Err(fault.into()))
}

pub(super) async fn accept(client: &Client, logs: Vec<LogRecord>) -> Reply<()> {
    if logs.is_empty() {
        return Ok(());
    }
    let mut traces: Vec<_> = logs.iter().map(|log| log.trace_id).collect();
    traces.dedup();
    client
        .app
        .store
        .accept(
            client.reader.caller(),
            Records {
                logs,
                spans: Vec::new(),
            },
        )
        .await?;
    Ok(client.reader.watch_runs_of(&traces).await?)
}
