//! What a team does after the demo's proof: it keeps the failing traces, mends the prompt, and
//! shows that the mended one is better.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value as Json, json};
use tellwhy_demo::OWN_KNOWLEDGE;
use tellwhy_prove::Proof;
use tellwhy_server::api::datasets::DatasetPage;
use tellwhy_server::api::prompts::PromptVersion;

use crate::client::Call;
use crate::commands::{Api, experiments};

const DATASET: &str = "unfaithful-answers";
const PROMPT: &str = "support";
const GROUNDED: &str = "Answer from the passages alone, and cite each by its id.";

pub(super) async fn make(api: &Api<'_>, proof: &Proof) -> Result<()> {
    let post = |path: &[&str], body: Json| Call::send(Method::POST, path, &body);
    let failing = json!({ "proof": proof.id, "limit": 40 });
    api.client
        .ask(post(&["datasets", DATASET, "items"], failing)?)
        .await?;

    let dataset: DatasetPage = api
        .fetch(Call::get(&["datasets", DATASET]).with("limit", [1]))
        .await?;
    let example = dataset.items.first().and_then(|item| item.trace_id);
    let adopted = json!({ "name": PROMPT, "trace_id": example, "message": "As v13 has it", "labels": ["production"] });
    let adopted: PromptVersion = api.fetch(post(&["prompts"], adopted)?).await?;
    let mended: Json = serde_json::from_str(
        &serde_json::to_string(&adopted.definition)?.replace(OWN_KNOWLEDGE, GROUNDED),
    )?;
    let mended = json!({ "name": PROMPT, "definition": mended, "message": "Keep to the passages", "labels": ["staging"] });
    api.client.ask(post(&["prompts"], mended)?).await?;

    for (name, label) in [("before", "production"), ("after", "staging")] {
        let new = json!({ "name": name, "dataset": DATASET, "prompt": format!("{PROMPT}@{label}"), "scores": ["faithfulness"] });
        experiments::wait(api, post(&["experiments"], new)?).await?;
    }
    Ok(())
}
