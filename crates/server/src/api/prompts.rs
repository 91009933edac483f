//! `/prompts`

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use tellwhy_api::{FetchedPrompt, PromptHistory, PromptList, PromptVersion};
use tellwhy_model::Role;
use tellwhy_prompts::{Canary, Definition, ImportedVersion, Label};
use tellwhy_store::Which;
use utoipa::ToSchema;

use super::change::{Body, Deleted, Name};
use super::read::Read;
use crate::error::{ApiResult, Code, ErrorBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPrompt {
    pub name: String,
    #[schema(value_type = Option<Definition>)]
    pub definition: Option<Value>,
    /// In place of `definition`: adopt the template of this trace's call, as its traffic shows it.
    pub trace_id: Option<String>,
    pub span_id: Option<String>,
    /// What it changes, and why.
    pub message: Option<String>,
    /// To move to it. That needs an admin.
    #[serde(default)]
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LabelTarget {
    pub version: u32,
    pub canary: Option<Canary>,
}

/// List the prompts, with their labels
#[utoipa::path(
    get, path = "/prompts", operation_id = "listPrompts", params(("wait" = Option<bool>, Query)),
    responses((status = 200, body = PromptList), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(read: Read) -> ApiResult<PromptList> {
    Ok(Json(PromptList {
        prompts: read.begin_at_once(&[]).await?.prompt_list().await?,
    }))
}

/// Add a version of a prompt
///
/// What is the same as the latest version makes no new one.
#[utoipa::path(
    post, path = "/prompts", operation_id = "addPrompt", request_body = NewPrompt,
    responses((status = 200, body = PromptVersion), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn add(read: Read, body: Body<NewPrompt>) -> ApiResult<PromptVersion> {
    let Json(new) = body?;
    let reader = read.begin(&[]).await?;
    if !new.labels.is_empty() && reader.caller().role != Role::Admin {
        return Err(Code::Forbidden.because(
            "a label decides what production runs, so moving one needs the role `admin`",
        ));
    }
    new.labels
        .iter()
        .try_for_each(|label| reader.checked_label(label).map(drop))?;
    let definition = match (new.definition, &new.trace_id) {
        (Some(file), None) => {
            Definition::from_file(file).map_err(|fault| Code::Invalid.because(fault))?
        }
        (None, Some(trace)) => {
            crate::experiments::playground::open(&reader, trace, new.span_id.as_deref())
                .await?
                .definition
        }
        _ => return Err(Code::Invalid.because("give either `definition` or `trace_id`")),
    };
    let PromptVersion { name, version, .. } = reader
        .add_prompt(&new.name, definition, new.message, None)
        .await?;
    for label in &new.labels {
        reader.move_label(&name, label, Some(version), None).await?;
    }
    Ok(Json(reader.prompt(&name, Which::Version(version)).await?))
}

/// Fetch one version of a prompt: by default, the latest
#[utoipa::path(
    get, path = "/prompts/{name}", operation_id = "getPrompt",
    params(
        ("name" = String, Path),
        ("version" = Option<u32>, Query),
        ("label" = Option<String>, Query, description = "Such as `production`, in place of a version"),
        ("session" = Option<String>, Query, description = "If the label has a canary, gives the version that this session draws"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = FetchedPrompt), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read, name: Name) -> ApiResult<FetchedPrompt> {
    let reader = read.begin_at_once(&["version", "label", "session"]).await?;
    let which = match (read.number("version")?, read.one("label")) {
        (Some(_), Some(_)) => {
            return Err(Code::Invalid.because("give a version or a label, and not both"));
        }
        (Some(version), None) => Which::Version(version),
        (None, label) => Which::parse(label.unwrap_or_default()),
    };
    Ok(Json(
        reader
            .fetch_prompt(&name?, which, read.one("session"))
            .await?,
    ))
}

/// A prompt's versions with what each changed, and its labels' moves
#[utoipa::path(
    get, path = "/prompts/{name}/history", operation_id = "getPromptHistory",
    params(("name" = String, Path), ("limit" = Option<usize>, Query, description = "20 versions by default"), ("wait" = Option<bool>, Query)),
    responses((status = 200, body = PromptHistory), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn history(read: Read, name: Name) -> ApiResult<PromptHistory> {
    let reader = read.begin_at_once(&["limit"]).await?;
    Ok(Json(
        reader.prompt_history(&name?, read.page(20, 500)?.1).await?,
    ))
}

/// Delete a prompt that has no labels, with all its versions
#[utoipa::path(
    delete, path = "/prompts/{name}", operation_id = "deletePrompt", params(("name" = String, Path)),
    responses((status = 200, body = Deleted), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn delete(read: Read, name: Name) -> ApiResult<Deleted> {
    let Path(deleted) = name?;
    read.begin_at_once(&[])
        .await?
        .delete_prompt(&deleted)
        .await?;
    Ok(Json(Deleted { deleted }))
}

type Names = Result<Path<(String, String)>, PathRejection>;

/// Move a label, perhaps with a canary
#[utoipa::path(
    put, path = "/prompts/{name}/labels/{label}", operation_id = "moveLabel", request_body = LabelTarget,
    params(("name" = String, Path), ("label" = String, Path)),
    responses((status = 200, body = Label), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn move_label(
    read: Read,
    names: Names,
    body: Body<LabelTarget>,
) -> ApiResult<Label> {
    let Path((name, label)) = names?;
    let Json(LabelTarget { version, canary }) = body?;
    Ok(Json(
        read.begin_at_once(&[])
            .await?
            .move_label(&name, &label, Some(version), canary)
            .await?,
    ))
}

/// Remove a label
#[utoipa::path(
    delete, path = "/prompts/{name}/labels/{label}", operation_id = "removeLabel",
    params(("name" = String, Path), ("label" = String, Path)),
    responses((status = 200, body = Label), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn remove_label(read: Read, names: Names) -> ApiResult<Label> {
    let Path((name, label)) = names?;
    let reader = read.begin_at_once(&[]).await?;
    reader.prompt(&name, Which::Label(&label)).await?;
    Ok(Json(reader.move_label(&name, &label, None, None).await?))
}

/// End a label's canary, or else move it back to its version before
#[utoipa::path(
    post, path = "/prompts/{name}/labels/{label}/rollback", operation_id = "rollBackLabel",
    params(("name" = String, Path), ("label" = String, Path)),
    responses((status = 200, body = Label), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn roll_back(read: Read, names: Names) -> ApiResult<Label> {
    let Path((name, label)) = names?;
    Ok(Json(
        read.begin_at_once(&[])
            .await?
            .roll_back(&name, &label)
            .await?,
    ))
}

/// Bring in a version from another tool, with its own number and time
#[utoipa::path(
    put, path = "/prompts/{name}/versions/{version}", operation_id = "importPromptVersion", request_body = ImportedVersion,
    params(("name" = String, Path), ("version" = u32, Path)),
    responses((status = 200, body = PromptVersion), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn import(
    read: Read,
    names: Names,
    body: Body<ImportedVersion>,
) -> ApiResult<PromptVersion> {
    let Path((name, version)) = names?;
    let reader = read.begin_at_once(&[]).await?;
    Ok(Json(
        reader
            .import_prompt(&name, version.parse().unwrap_or(0), body?.0)
            .await?,
    ))
}
