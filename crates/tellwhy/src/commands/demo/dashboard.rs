//! The demo's dashboard, saved view, monitor and review queue.

use anyhow::Result;
use reqwest::Method;
use serde_json::json;

use crate::client::{Call, Client};

pub(super) async fn make(client: &Client) -> Result<()> {
    let dashboard = json!({
        "where": ["since=6h"],
        "charts": [
            { "title": "Faithfulness", "metric": "score.faithfulness", "by": "release" },
            { "title": "Latency, p95", "metric": "latency_p95" },
            { "title": "Cost by release", "metric": "cost_usd", "by": "release", "shape": "bar" },
            { "title": "The slowest traces", "sql": "SELECT trace_id, duration_ms FROM traces ORDER BY 2 DESC LIMIT 5", "shape": "table" },
        ],
    });
    let saved = [
        (["dashboards", "Support bot"], dashboard),
        (
            ["views", "Bad answers"],
            json!({ "address": "/traces?where=score.faithfulness%3C0.4" }),
        ),
        (
            ["monitors", "Budget of each customer"],
            json!({ "metric": "cost_usd", "by": "tenant", "window": "month", "above": 50 }),
        ),
        (
            ["queues", "Check the judge"],
            json!({
                "instructions": "Is everything that the answer says in the documents?",
                "form": [{ "name": "faithfulness", "type": "boolean" }],
                "sample": { "rate": 0.1 },
                "dataset": "corrected answers",
            }),
        ),
    ];
    for (path, body) in saved {
        client.ask(Call::send(Method::PUT, &path, &body)?).await?;
    }
    Ok(())
}
