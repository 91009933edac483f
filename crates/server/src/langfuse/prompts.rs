//! `/v2/prompts`

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use serde_json::json;
use tellwhy_api::PromptVersion;
use tellwhy_interop::Row;
use tellwhy_interop::langfuse::{prompt_version, served_config, served_prompt};
use tellwhy_model::Role;
use tellwhy_store::{Error, Which};

use super::client::{Client, Reply, invalid};
use crate::error::Code;

fn kind(prompt: &PromptVersion) -> &'static str {
    if prompt.extras.is_text && prompt.definition.messages.len() == 1 {
        "text"
    } else {
        "chat"
    }
}

async fn served(client: &Client, prompt: PromptVersion) -> Reply {
    let PromptVersion {
        name,
        version,
        definition,
        extras,
        ..
    } = &prompt;
    if prompt.is_withheld {
        return Err(Code::Forbidden
            .because("this key may not read a prompt's text; use one with the role `app`")
            .into());
    }
    let text = served_prompt(definition, extras).map_err(|fault| invalid(format_args!("`{name}@{version}` cannot be given to this client: {fault}; fetch it with tellwhy's SDK")))?;
    let latest = client.reader.prompt(name, Which::Latest).await?;
    let labels = prompt
        .labels
        .iter()
        .map(String::as_str)
        .chain((latest.version == *version).then_some("latest"));
    Ok(Json(json!({
        "name": name, "version": version, "type": if text.is_string() { "text" } else { "chat" }, "prompt": text,
        "config": served_config(definition, extras), "labels": labels.collect::<Vec<_>>(), "tags": latest.extras.tags,
        "commitMessage": prompt.message, "createdAt": prompt.time, "updatedAt": prompt.time,
    })))
}

pub(super) async fn show(client: Client) -> Reply {
    let which = client.number("version")?.map_or(
        Which::parse(client.text("label").unwrap_or("production")),
        Which::Version,
    );
    let prompt = match client.text("resolve") {
        Some("false") => client.reader.prompt(&client.name, which).await?,
        _ => {
            client
                .reader
                .fetch_prompt(&client.name, which, None)
                .await?
                .prompt
        }
    };
    served(&client, prompt).await
}

pub(super) async fn list(client: Client) -> Reply {
    let mut found = Vec::new();
    for summary in client.reader.prompt_list().await? {
        let latest = client.reader.prompt(&summary.name, Which::Latest).await?;
        let labels: Vec<_> = summary
            .labels
            .iter()
            .map(|label| label.label.clone())
            .chain(["latest".into()])
            .collect();
        let is_among = |parameter, own: &[String]| {
            client
                .text(parameter)
                .is_none_or(|wanted| own.iter().any(|own| own == wanted))
        };
        if is_among("name", &[summary.name])
            && is_among("label", &labels)
            && is_among("tag", &latest.extras.tags)
        {
            found.push(json!({
                "name": latest.name, "type": kind(&latest), "versions": client.reader.prompt_numbers(&latest.name).await?, "labels": labels,
                "tags": latest.extras.tags, "lastUpdatedAt": latest.time, "lastConfig": served_config(&latest.definition, &latest.extras),
            }));
        }
    }
    let paging = client.paging()?;
    Ok(paging.page(paging.of(&found).cloned().collect(), found.len()))
}

pub(super) async fn add(client: Client, body: Body) -> Reply {
    let (body, _held) = client.object(body).await?;
    let name = Row(&body).text("name").unwrap_or_default();
    let mut new = prompt_version(Row(&body)).map_err(invalid)?;
    served_prompt(&new.definition, &new.extras).map_err(invalid)?;
    if !new.labels.is_empty() && client.reader.caller().role != Role::Admin {
        return Err(Code::Forbidden.because("a label decides what production runs, so moving one needs a key with the role `admin`").into());
    }
    new.labels
        .iter()
        .try_for_each(|label| client.reader.checked_label(label).map(drop))?;
    if body["tags"].is_null() {
        new.extras.tags = match client.reader.prompt(&name, Which::Latest).await {
            Err(Error::NotFound(_)) => Vec::new(),
            latest => latest?.extras.tags,
        };
    }
    let added = client
        .reader
        .add_prompt(&name, new.definition, new.message, Some(new.extras))
        .await?;
    with_labels(&client, &added.name, added.version, &new.labels).await
}

async fn with_labels(client: &Client, name: &str, version: u32, labels: &[String]) -> Reply {
    for label in labels {
        client
            .reader
            .move_label(name, label, Some(version), None)
            .await?;
    }
    served(
        client,
        client.reader.prompt(name, Which::Version(version)).await?,
    )
    .await
}

/// `NAME/versions/N`
pub(super) async fn label(client: Client, body: Body) -> Reply {
    let (name, version) = client.name.rsplit_once("/versions/").unwrap_or_default();
    let version = version
        .parse()
        .map_err(|_| invalid("the address is /v2/prompts/NAME/versions/NUMBER"))?;
    let labels: Vec<String> =
        serde_json::from_value(client.object(body).await?.0["newLabels"].take())
            .map_err(|_| invalid("`newLabels` is a list of labels"))?;
    labels
        .iter()
        .try_for_each(|label| client.reader.checked_label(label).map(drop))?;
    with_labels(&client, name, version, &labels).await
}

pub(super) async fn delete(client: Client) -> Reply<StatusCode> {
    if client.text("version").or(client.text("label")).is_some() {
        return Err(invalid(
            "tellwhy keeps every version of a prompt, since traces name them; move the label, or delete the whole prompt",
        ));
    }
    let labels = client.reader.prompt_history(&client.name, 0).await?.labels;
    for label in labels {
        client
            .reader
            .move_label(&client.name, &label.label, None, None)
            .await?;
    }
    client.reader.delete_prompt(&client.name).await?;
    Ok(StatusCode::NO_CONTENT)
}
