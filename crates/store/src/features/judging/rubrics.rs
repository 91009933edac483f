//! A project's rubrics. A version is never changed or removed, so every score's rubric can be
//! looked up.

use tellwhy_api::Rubrics;
use tellwhy_model::Time;
use tellwhy_pipeline::Pipeline;
use tellwhy_quality::Rubric;

use crate::{Admin, Error, ProjectId, Reader, Result};

const SETTING: &str = "rubrics";

async fn own(pipeline: &Pipeline, project: ProjectId) -> Result<Vec<Rubric>> {
    let json = pipeline.catalog.setting(project, SETTING).await?;
    Ok(serde_json::from_str(json.as_deref().unwrap_or("[]"))?)
}

pub(crate) async fn all(pipeline: &Pipeline, project: ProjectId) -> Result<Rubrics> {
    let mut rubrics = Rubric::built_in();
    let own = own(pipeline, project).await?;
    rubrics.retain(|rubric| own.iter().all(|again| again.id != rubric.id));
    rubrics.extend(own);
    Ok(Rubrics {
        rubrics,
        answer_signals: tellwhy_experiments::ANSWER_SIGNALS
            .iter()
            .map(ToString::to_string)
            .collect(),
    })
}

impl Reader {
    pub async fn rubrics(&self) -> Result<Rubrics> {
        all(&self.pipeline, self.caller.project).await
    }
}

impl Admin {
    /// Makes it the current version of its name, and has the judge use it.
    pub async fn add_rubric(&self, file: &str) -> Result<Rubric> {
        let pipeline = self.pipeline();
        let project = self.caller.project;
        let parsed = Rubric::parse(file, Time(pipeline.now().0 / 1_000_000_000 * 1_000_000_000))
            .map_err(Error::Invalid)?;
        let one_change = pipeline.lock_settling().await?;
        let known = all(pipeline, project).await?;
        let replaced = known.current().find(|rubric| rubric.name == parsed.name);
        let replaced = replaced.map_or("(none)".into(), |rubric| rubric.id.clone());
        let rubric = known
            .rubrics
            .into_iter()
            .find(|known| known.id == parsed.id)
            .unwrap_or(parsed);
        let mut own = own(pipeline, project).await?;
        own.retain(|known| known.id != rubric.id);
        own.push(rubric.clone());
        pipeline
            .catalog
            .set_setting(project, SETTING, Some(&serde_json::to_string(&own)?))
            .await?;
        drop(one_change);
        self.log("add_rubric", format!("{replaced} → {}", rubric.id))
            .await?;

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
