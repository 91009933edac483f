//! Serves the demo's synthetic model on loopback, and makes it the project's endpoint and judge.

use anyhow::{Context, Result};
use axum::{Json, Router};
use reqwest::Method;
use serde_json::{Value, json};
use tellwhy_demo::{JUDGE, MODEL};
use tellwhy_server::api::judge::Rubrics;

use crate::client::Call;
use crate::commands::Api;

/// Made up, so that the demo has a bill.
const PRICES: &str =
    "[[model]]\nname = \"synthetic-*\"\ninput = 2.0\noutput = 8.0\ncache_read = 0.5\n";

/// Gives the id of the rubric that the judge scores by.
pub(super) async fn serve(api: &Api<'_>) -> Result<String> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let settings = json!({
        "endpoints": { "demo": { "url": format!("http://{}/v1", listener.local_addr()?), "models": [MODEL, JUDGE], "calls_a_minute": 60_000 } },
        "judge": { "model": JUDGE, "rate": 0, "rubrics": ["faithfulness"] },
    });
    let reply = async |Json(request): Json<Value>| {
        Json(tellwhy_demo::reply(&request, &mut fastrand::Rng::new()))
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(reply)).into_future());

    api.client
        .ask(Call::send(Method::PATCH, &["settings"], &settings)?)
        .await?;
    api.client
        .ask(Call::send(
            Method::PUT,
            &["prices", "file"],
            &json!({ "text": PRICES }),
        )?)
        .await?;
    let all: Rubrics = api.fetch(Call::get(&["rubrics"])).await?;
    let rubric = all.current().find(|rubric| rubric.name == "faithfulness");
    Ok(rubric
        .context("there is no rubric for faithfulness")?
        .id
        .clone())
}
