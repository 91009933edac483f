//! A project's rubrics. A version is never changed or removed, so every score's rubric can be
//! looked up.

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use tellwhy_quality::Rubric;
use utoipa::ToSchema;

use crate::{Admin, Error, ProjectId, Reader, Result, StoreInner};

const SETTING: &str = "rubrics";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rubrics {
    /// The built-in ones first. Of those with one name, the last is the current one.
    pub rubrics: Vec<Rubric>,
}

impl Rubrics {
    pub fn current(&self) -> impl Iterator<Item = &Rubric> {
        let is_last = |(at, rubric): &(usize, &Rubric)| {
            self.rubrics[at + 1..]
                .iter()
                .all(|later| later.name != rubric.name)
        };
        self.rubrics
            .iter()
            .enumerate()
            .filter(is_last)
            .map(|(_, rubric)| rubric)
    }
}

impl StoreInner {
    async fn own_rubrics(&self, project: ProjectId) -> Result<Vec<Rubric>> {
        Ok(serde_json::from_str(
            self.catalog
                .setting(project, SETTING)
                .await?
                .as_deref()
                .unwrap_or("[]"),
        )?)
    }

    pub(crate) async fn rubrics(&self, project: ProjectId) -> Result<Rubrics> {
        let mut rubrics = Rubric::built_in();
        let own = self.own_rubrics(project).await?;
        rubrics.retain(|rubric| own.iter().all(|again| again.id != rubric.id));
        rubrics.extend(own);
        Ok(Rubrics { rubrics })
    }
}

impl Reader {
    pub async fn rubrics(&self) -> Result<Rubrics> {
        self.inner.rubrics(self.caller.project).await
    }
}

impl Admin {
    /// Makes it the current version of its name, and has the judge use it.
    pub async fn add_rubric(&self, file: &str) -> Result<Rubric> {
        let inner = self.inner();
        let project = self.caller.project;
        let parsed = Rubric::parse(file, Time(inner.now().0 / 1_000_000_000 * 1_000_000_000))
            .map_err(Error::Invalid)?;
        let one_change = inner.lock_settling().await?;
        let rubric = inner
            .rubrics(project)
            .await?
            .rubrics
            .into_iter()
            .find(|known| known.id == parsed.id)
            .unwrap_or(parsed);
        let mut own = inner.own_rubrics(project).await?;
        own.retain(|known| known.id != rubric.id);
        own.push(rubric.clone());
        inner
            .catalog
            .set_setting(project, SETTING, Some(&serde_json::to_string(&own)?))
            .await?;
        drop(one_change);
        self.log("add_rubric", &rubric.id).await?;

        let mut in_use = self.settings().await?.judge.rubrics;
        if !in_use.contains(&rubric.name) {
            in_use.push(rubric.name.clone());
            self.change_settings(
                &serde_json::json!({ "judge": { "rubrics": in_use } }),
                false,
            )
            .await?;
        }
        Ok(rubric)
    }
}
