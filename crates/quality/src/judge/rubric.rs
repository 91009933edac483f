//! A rubric is a TOML file. Its id holds a hash of what it says, so an edit is a new version.

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use tellwhy_model::canonical::canonical;
use utoipa::ToSchema;

use super::{Case, Section};

const MAX_BYTES: usize = 32 * 1024;
/// Each with the day on which it was last changed.
const BUILT_IN: &[(&str, &str)] = &[
    (
        include_str!("../../rubrics/faithfulness.toml"),
        "2026-12-25",
    ),
    (
        include_str!("../../rubrics/answer_relevance.toml"),
        "2026-12-25",
    ),
    (
        include_str!("../../rubrics/context_relevance.toml"),
        "2026-12-25",
    ),
    (
        include_str!("../../rubrics/instruction_adherence.toml"),
        "2026-12-25",
    ),
    (
        include_str!("../../rubrics/refusal_correctness.toml"),
        "2026-12-25",
    ),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rubric {
    pub id: String,
    /// When this version was first added.
    pub time: Time,
    /// The name of its scores.
    pub name: String,
    pub task: String,
    /// From the worst to the best. A verdict of the first is 0, and of the last 1.
    pub levels: Vec<String>,
    /// A trace that lacks one of these is not judged.
    pub needs: Vec<Section>,
    /// These are shown too, if the trace has them.
    pub shows: Vec<Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    task: String,
    levels: Vec<String>,
    needs: Vec<String>,
    #[serde(default)]
    shows: Vec<String>,
}

impl Rubric {
    pub fn built_in() -> Vec<Self> {
        BUILT_IN
            .iter()
            .filter_map(|(text, day)| Self::parse(text, Time::parse_utc(day)?).ok())
            .collect()
    }

    pub fn parse(text: &str, time: Time) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("a rubric may have up to {MAX_BYTES} bytes"));
        }
        let file: File = toml::from_str(text).map_err(|fault| {
            format!(
                "the rubric cannot be read: {}",
                tellwhy_model::toml_fault(text, fault.span(), fault.message())
            )
        })?;
        let name = file.name.trim().to_lowercase();
        if !(1..=64).contains(&name.len())
            || !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return Err("a rubric's `name` is up to 64 letters, digits, `_` and `-`".into());
        }
        if !(2..=10).contains(&file.levels.len())
            || file.task.trim().is_empty()
            || file.needs.is_empty()
        {
            return Err(
                "a rubric has a `task`, from 2 to 10 `levels`, and at least one of `needs`".into(),
            );
        }
        let needs = sections(&file.needs)?;
        let shows = sections(&file.shows)?;
        // Line ends and spacing make no new version, so the judge must not see them either.
        let [task, levels] = [vec![file.task], file.levels].map(|texts| {
            texts
                .iter()
                .map(|text| canonical(text).into_owned())
                .collect::<Vec<_>>()
        });
        let id = format!(
            "{name}@{}",
            crate::version_of(&(super::prompt::RULES, &task, &levels, &needs, &shows))
        );
        Ok(Self {
            id,
            time,
            name,
            task: task.concat(),
            levels,
            needs,
            shows,
        })
    }

    pub fn applies_to(&self, case: &Case) -> bool {
        self.lacks(case).is_none()
    }

    /// The last section that it needs and the case has not. With no messages all is lacking, and the answer says that best.
    pub fn lacks(&self, case: &Case) -> Option<Section> {
        self.needs
            .iter()
            .copied()
            .rfind(|section| !case.has(*section))
    }

    pub(super) fn sections(&self) -> std::collections::BTreeSet<Section> {
        self.needs.iter().chain(&self.shows).copied().collect()
    }
}

fn sections(names: &[String]) -> Result<Vec<Section>, String> {
    let each = names.iter().map(|name| {
        serde_json::from_value(name.trim().to_lowercase().into())
            .map_err(|fault| format!("in `needs` or `shows`: {fault}"))
    });
    Ok(each
        .collect::<Result<std::collections::BTreeSet<_>, _>>()?
        .into_iter()
        .collect())
}
