//! The project that a key is for, and the links that a client makes from its id.

use std::collections::HashMap;

use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tellwhy_interop::langfuse::trace_id;
use tellwhy_store::ProjectId;

use super::client::{Client, Reply};
use super::runs::experiment_id;
use crate::App;

type Names = HashMap<String, String>;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/trace/{*trace}", get(to_trace))
        .route("/project/{project}/traces/{*trace}", get(to_trace))
        .route("/project/{project}/experiments/results", get(to_experiment))
        .route(
            "/project/{project}/datasets/{dataset}/runs/{baseline}",
            get(to_experiment),
        )
}

pub(super) async fn health() -> Json<Value> {
    Json(json!({ "status": "OK", "version": concat!("tellwhy ", env!("CARGO_PKG_VERSION")) }))
}

pub(super) async fn projects(client: Client) -> Reply {
    let own = client.reader.caller().project;
    let name = client
        .app
        .store
        .projects()
        .await?
        .into_iter()
        .find(|(id, _)| *id == own)
        .map(|(_, name)| name);
    let organization = json!({ "id": "tellwhy", "name": "tellwhy" });
    Ok(Json(
        json!({ "data": [{ "id": own.0.to_string(), "name": name, "organization": organization, "metadata": {} }] }),
    ))
}

async fn to_trace(Path(names): Path<Names>) -> Redirect {
    Redirect::temporary(&format!(
        "/traces/{}",
        trace_id(names.get("trace").map_or("", String::as_str))
    ))
}

async fn to_experiment(Path(names): Path<Names>, Query(query): Query<Names>) -> Redirect {
    let project = names
        .get("project")
        .and_then(|id| id.parse().ok())
        .map(ProjectId);
    let id = project
        .zip(names.get("baseline").or(query.get("baseline")))
        .map(|(project, id)| experiment_id(project, id));
    Redirect::temporary(&id.map_or("/experiments".into(), |id| format!("/experiments/{id}")))
}
