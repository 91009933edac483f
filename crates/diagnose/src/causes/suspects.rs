//! Where the data cannot choose between changes, which to name first.

use super::Changed;
use crate::factors::CauseKind::{self, *};
use crate::metrics::{Family, Metric};

/// After every kind of change that has a name.
pub(super) const LAST: usize = 90;

/// The lower, the likelier to have moved the metric. `hint` is what the split of the cost points
/// to.
pub(super) fn rank(changed: &Changed, metric: &Metric, hint: Option<CauseKind>) -> usize {
    let order: &[CauseKind] = match (metric.family, metric.name.as_str()) {
        (_, "cut_off") => &[Sampling, Model, Template],
        (_, "tool_call_valid") => &[ToolSchema, Model, Template],
        (_, "tool_loop") => &[ToolLoop, ToolSchema, Model, Template],
        (_, "json_valid" | "schema_valid" | "required_fields" | "refusal") => {
            &[Model, Template, Sampling]
        }
        (Family::Quality, _) => &[
            Model, Retriever, Truncation, Document, ToolLoop, Retries, ToolSchema, Template,
            Sampling, Flag,
        ],
        (Family::Errors, _) => &[Retries, Model, ToolSchema, Retriever, ToolLoop, Flag],
        (Family::Cost, _) => &[
            Model, Retries, ToolLoop, Retriever, Truncation, Template, ToolSchema, Document, Cache,
        ],
        (Family::Latency, _) => &[Retries, ToolLoop, Model, Cache, Retriever, Flag],
    };
    let number = |value: &Option<String>| value.as_ref()?.parse::<f64>().ok();
    let step = number(&changed.from)
        .zip(number(&changed.to))
        .map(|(from, to)| match changed.name.as_str() {
            "temperature" | "top_p" => (to - from).abs(),
            _ => (to - from).abs() / from.abs().max(to.abs()),
        });
    match changed.kind {
        kind if Some(kind) == hint && metric.family != Family::Quality => 0,
        Other => 100,
        Sampling
            if metric.family == Family::Quality
                && changed.name != "seed"
                && step.is_some_and(|step| step >= 0.5) =>
        {
            3
        }
        kind => order
            .iter()
            .position(|other| *other == kind)
            .map_or(50 + kind as usize, |place| 2 * place + 2),
    }
}

pub(super) fn title(kind: CauseKind) -> &'static str {
    match kind {
        Retriever => "Retriever",
        Document => "Document",
        Truncation => "Truncation",
        Template => "Template",
        Model => "Model",
        Sampling => "Sampling",
        Flag => "Flag",
        ToolSchema => "Tool schema",
        ToolLoop => "Tool loop",
        Retries => "Retries",
        Cache => "Cache",
        TrafficMix => "Traffic mix",
        Judge => "Judge",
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
    match (kind, earlier) {
        (Retriever, Some((name, from))) if name.ends_with("version") => format!("Roll the retriever back to {from}."),
        (Template, Some((_, from))) => format!("Roll the template back to {from}."),
        (Other, Some((name, from))) => format!("Roll {name} back to {from}."),
        (Retriever | Truncation | Model | Sampling | Flag, Some((name, from))) => format!("Set {name} back to {from}."),
        (Retriever, _) => {
            "Check what changed in the index or the query, and record it as `retriever_version_id`.".into()
        }
        (Document, _) if changes.first().is_some_and(|changed| changed.summary.contains("no longer found")) => {
            format!("Check that {name} is still in the index, and put it back.")
        }
        (Document, _) => format!("Read {name} in the pair of traces; correct it, or take it out of the index."),
        (Truncation, _) => "Raise the token budget, or retrieve less, so that the evidence fits.".into(),
        (Template, _) => {
            "Undo the edit that the diff shows, and give each edit a new `prompt_template_version`.".into()
        }
        (ToolSchema, _) => format!("Restore the schema of the tool {name}."),
        (ToolLoop, _) => "Read one of the long traces to see why the model calls again, and cap the rounds.".into(),
        (Retries, _) => "Read the errors of the failed attempts: `tellwhy traces --where 'retry_count>0'`.".into(),
        (Cache, _) => "Find the block that breaks the shared prefix: `tellwhy cache`.".into(),
        (TrafficMix, _) => "Roll nothing back. Look at how the application serves the traffic that grew.".into(),
        (Judge, _) => {
            "Score both cohorts by one rubric and judge, as with `tellwhy judge --where`, and compare again.".into()
        }
        (Model | Sampling | Flag, _) => format!("Undo the change to {name}."),
        (Other, _) => {
            "Compare the pair of traces, and read the release's changes. `tellwhy doctor` says what else to record."
                .into()
        }
    }
}
