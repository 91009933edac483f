//! Changes to the model, to a parameter, to the response format and to a tool's schema.

use std::collections::BTreeSet;

use serde_json::json;
use tellwhy_diagnose::{CauseKind, Changed, capitalised};
use tellwhy_providers::Request;

use super::tally::{Side, Tally};
use super::{Change, Cohorts};

/// Only some models take these, and such models refuse some of the others.
const OF_REASONING: [&str; 6] = [
    "reasoning_effort",
    "reasoning_summary",
    "thinking",
    "thinking_budget",
    "include_thoughts",
    "verbosity",
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Model,
    Parameter(String),
    Format,
    Tool(String),
}

pub(super) struct SettingEdit {
    setting: Setting,
    /// A request of the baseline that has the value to go back to. It has no messages.
    earlier: Request,
    /// The values that the candidate has no more of than the baseline had. They stay.
    usual: BTreeSet<Option<String>>,
    /// The value that grew most, if one did.
    new: Option<Option<String>>,
}

impl Setting {
    fn of(&self, request: &Request) -> Option<String> {
        match self {
            Self::Model => Some(request.model.clone()),
            Self::Parameter(name) => request.parameters.get(name).map(ToString::to_string),
            Self::Format => request
                .format
                .as_ref()
                .map(|format| json!(format).to_string()),
            Self::Tool(name) => request
                .tools
                .iter()
                .find(|tool| tool.name == *name)
                .map(|tool| json!(tool).to_string()),
        }
    }

    fn is(&self, changed: &Changed) -> bool {
        match (self, changed.kind) {
            (Self::Model, CauseKind::Model) => {
                ["model", "model_id"].contains(&changed.name.as_str())
            }
            (Self::Parameter(name), CauseKind::Sampling) => {
                tellwhy_replay::parameter(&changed.name, "auto")
                    .is_some_and(|(ours, _)| ours == name)
            }
            (Self::Format, CauseKind::Sampling) => ["format", "schema", "output_type"]
                .iter()
                .any(|word| changed.name.contains(word)),
            (Self::Tool(name), CauseKind::ToolSchema) => changed.name == *name,
            _ => false,
        }
    }
}

pub(super) fn compare(
    cohorts: Cohorts,
    known: &mut Vec<Changed>,
) -> Vec<(Change, Vec<SettingEdit>)> {
    let mut settings = BTreeSet::from([Setting::Model, Setting::Format]);
    for request in cohorts
        .into_iter()
        .flatten()
        .map(|subject| &subject.recorded.request)
    {
        settings.extend(request.parameters.keys().cloned().map(Setting::Parameter));
        settings.extend(
            request
                .tools
                .iter()
                .map(|tool| Setting::Tool(tool.name.clone())),
        );
    }
    let mut edits: Vec<_> = settings
        .into_iter()
        .filter_map(|setting| SettingEdit::between(setting, cohorts))
        .collect();
    known.retain(|changed| !edits.iter().any(|edit| edit.setting.is(changed)));

    // A model is undone with the parameters that only it, or only its successor, takes.
    let came_or_went = |edit: &SettingEdit| {
        matches!(edit.setting, Setting::Parameter(_))
            && (edit.old().is_none() || edit.new == Some(None))
    };
    let is_of_reasoning = |edit: &SettingEdit| matches!(&edit.setting, Setting::Parameter(name) if OF_REASONING.contains(&name.as_str()));
    let is_other_kind_of_model = edits.iter().any(|edit| edit.setting == Setting::Model)
        && edits
            .iter()
            .any(|edit| came_or_went(edit) && is_of_reasoning(edit));
    let mut with_model: Vec<_> = edits
        .extract_if(.., |edit| is_other_kind_of_model && came_or_went(edit))
        .collect();

    let each = edits.into_iter().map(|edit| {
        let mut change = edit.change();
        let others = if edit.setting == Setting::Model {
            std::mem::take(&mut with_model)
        } else {
            Vec::new()
        };
        if !others.is_empty() {
            change.summary += ", with the parameters that go with it";
        }
        (change, [edit].into_iter().chain(others).collect())
    });
    each.collect()
}

impl SettingEdit {
    fn between(setting: Setting, cohorts: Cohorts) -> Option<Self> {
        let values = Tally::of(
            cohorts,
            |subject, _| [setting.of(&subject.recorded.request)],
        );
        // A value that was worked out for each request has no leader, and any of them will do.
        let any_other = || {
            let new = values.leader(Side::Candidate)?;
            values
                .things()
                .filter(|value| *value != new)
                .max_by_key(|value| values.count(value, Side::Baseline))
        };
        let old = values.leader(Side::Baseline).or_else(any_other)?;
        let mut requests = cohorts[0].iter().map(|subject| &subject.recorded.request);
        let earlier = requests.find(|request| setting.of(request) == *old)?;
        let is_usual = |value: &&Option<String>| {
            values.lead(value, Side::Candidate) == 0.0
                && !values.is_mostly_of(value, Side::Candidate)
        };
        Some(Self {
            earlier: Request {
                messages: Vec::new(),
                ..earlier.clone()
            },
            usual: values.things().filter(is_usual).cloned().collect(),
            new: values.leader(Side::Candidate).cloned(),
            setting,
        })
    }

    fn old(&self) -> Option<String> {
        self.setting.of(&self.earlier)
    }

    /// Its summary is kept in the clear, so it has no value that may be someone's words.
    fn change(&self) -> Change {
        let old = self.old();
        let happened = match (&old, &self.new) {
            (None, _) => "was added",
            (_, Some(None)) => "was removed",
            _ => "was edited",
        };
        let shown = |value: &Option<String>| {
            value
                .as_deref()
                .unwrap_or("not set")
                .trim_matches('"')
                .to_owned()
        };
        let values = format!(
            "{} → {}",
            shown(&old),
            self.new.as_ref().map_or("various".into(), shown)
        );
        let (kind, summary) = match &self.setting {
            Setting::Model => (CauseKind::Model, format!("Model {values}")),
            Setting::Format => (
                CauseKind::Sampling,
                format!("The response format {happened}"),
            ),
            Setting::Tool(name) => (
                CauseKind::ToolSchema,
                format!("The schema of the tool {name} {happened}"),
            ),
            Setting::Parameter(name) if ["stop", "logit_bias"].contains(&name.as_str()) => (
                CauseKind::Sampling,
                format!("The parameter {name} {happened}"),
            ),
            Setting::Parameter(name) if name.contains('_') => {
                (CauseKind::Sampling, format!("{name} {values}"))
            }
            Setting::Parameter(name) => (
                CauseKind::Sampling,
                format!("{} {values}", capitalised(name)),
            ),
        };
        Change::named(kind, summary)
    }

    pub(super) fn undo(&self, request: &mut Request) {
        if self.usual.contains(&self.setting.of(request)) {
            return;
        }
        let earlier = &self.earlier;
        match &self.setting {
            Setting::Model => request.model.clone_from(&earlier.model),
            Setting::Format => request.format.clone_from(&earlier.format),
            Setting::Parameter(name) => match earlier.parameters.get(name) {
                Some(value) => _ = request.parameters.insert(name.clone(), value.clone()),
                None => _ = request.parameters.remove(name),
            },
            Setting::Tool(name) => {
                request.tools.retain(|tool| tool.name != *name);
                if let Some(place) = earlier.tools.iter().position(|tool| tool.name == *name) {
                    request
                        .tools
                        .insert(place.min(request.tools.len()), earlier.tools[place].clone());
                }
            }
        }
    }
}
