//! Each kind of cause in words, with what to do about it.

use super::Changed;
use crate::factors::CauseKind::{self, *};

pub(super) fn title(kind: CauseKind, changes: &[Changed]) -> &'static str {
    match kind {
        Retriever => "Retriever",
        Document => "Document",
        Truncation => "Truncation",
        Template => "Template",
        Model => "Model",
        Sampling => "Sampling",
        Flag => "Flag",
        ToolSchema => "Tool schema",
        ToolLoop if changes.first().is_some_and(Changed::is_rarer) => "Tool use",
        ToolLoop => "Tool loop",
        ToolResult => "Tool result",
        Retries => "Retries",
        Cache => "Cache",
        TrafficMix => "Traffic mix",
        Judge => "Judge",
        Provider => "Provider",
        Other => "Other",
    }
}

pub(super) fn next_step(kind: CauseKind, changes: &[Changed]) -> String {
    let settings = changes
        .iter()
        .filter(|changed| changed.summary.contains('→') && changed.kind == kind);
    let earlier = settings
        .max_by_key(|changed| changed.name.ends_with("version"))
        .and_then(|changed| Some((&changed.name, changed.from.as_ref()?)));
    let name = changes.first().map_or("", |changed| &changed.name);
    let is_rarer = changes.first().is_some_and(Changed::is_rarer);
    match (kind, earlier) {
        (Retriever, Some((name, from))) if name.ends_with("version") => format!("Roll the retriever back to {from}."),
        (Template, Some((name, from))) => format!("Roll the {} back to {from}.", name.trim_end_matches("_version")),
        (Other, Some((name, from))) => format!("Roll {name} back to {from}."),
        (Retriever | Truncation | Model | Sampling | Flag, Some((name, from))) => format!("Set {name} back to {from}."),
        (ToolLoop, _) if is_rarer => "Read the pair of traces, to see why the model now stops sooner or leaves its tools unused.".into(),
        (Retries | Truncation | Cache, _) if is_rarer => "Read the pair of traces, to see what the application no longer does.".into(),
        (Retriever, _) if name.starts_with(crate::context::PREFIX) => "Check the search, and how many of its results go into the prompt.".into(),
        (Other, _) if name.starts_with(crate::context::PREFIX) => "Compare the pair of traces, and check the code that puts the prompt together.".into(),
        (Retriever, _) => "Check what changed in the index or the query, and record it as `retriever_version_id`.".into(),
        (Document, _) if is_rarer || changes.first().is_some_and(|changed| changed.summary.contains("no longer found")) => {
            format!("Check that {} is still in the index, and put it back.", document(name))
        }
        (Document, _) => format!("Read {} in the pair of traces; correct it, or take it out of the index.", document(name)),
        (Truncation, _) => "Raise the token budget, or retrieve less, so that the evidence fits.".into(),
        (Template, _) => "Undo the edit that the diff shows.".into(),
        (ToolSchema, _) => format!("Restore the schema of the tool {name}."),
        (ToolLoop, _) => "Read one of the long traces to see why the model calls again, and cap the rounds.".into(),
        (ToolResult, _) if name == "tool" => "Read what the tool returns in the pair of traces, and check the service behind it.".into(),
        (ToolResult, _) => format!("Check the tool {name} and the service behind it. The pair of traces shows what it returns."),
        (Retries, _) => "Read the errors of the failed attempts: `tellwhy traces --where 'retry_count>0'`.".into(),
        (Cache, _) => "Find the block that breaks the shared prefix: `tellwhy cache`.".into(),
        (TrafficMix, _) => "Roll nothing back. Look at how the application serves the traffic that grew.".into(),
        (Judge, _) => "Score both cohorts by one rubric and judge, as with `tellwhy judge --where`, and compare again.".into(),
        (Sampling, _) if name == crate::mechanisms::CUT_OFF => "Raise `max_tokens`, or find what made the answers longer, as with `tellwhy prove`.".into(),
        (Model | Sampling | Flag, _) if !name.is_empty() => format!("Undo the change to {name}."),
        (Provider, _) => "Run `tellwhy prove`, which sends the baseline's requests again. If they now get worse answers, ask the provider, and pin a dated version of the model.".into(),
        (Model | Sampling | Flag | Other, _) => "Compare the pair of traces, and read what was changed then. `tellwhy doctor` says what else to record.".into(),
    }
}

/// A passage that was pasted into a prompt has no id.
fn document(name: &str) -> &str {
    if name == "retrieved" {
        "the passage"
    } else {
        name
    }
}
