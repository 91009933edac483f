//! Changing a project's settings.

mod loss;

use super::audit;
use super::judging::{self, rubrics};
use crate::query::{Reach, Terms};
use serde_json::Value as Json;
use tellwhy_model::{did_you_mean, plain_fault};
use tellwhy_pipeline::project::settings::MASK;

use crate::{Admin, Error, ProjectSettings, Result};

impl Admin {
    /// Without their secrets.
    pub async fn settings(&self) -> Result<ProjectSettings> {
        self.pipeline().refresh_caches().await?;
        Ok(self
            .pipeline()
            .project(self.caller.project)
            .await?
            .settings
            .clone()
            .masked())
    }

    /// `patch` is a JSON merge patch: what it leaves out stays, and a null restores the default.
    ///
    /// A shorter retention that would delete what is stored is refused, unless `may_delete`.
    pub async fn change_settings(&self, patch: &Json, may_delete: bool) -> Result<ProjectSettings> {
        // What came before the change is settled under the settings before it.
        self.store.settle_all().await?;
        let _one_change = self.pipeline().lock_settling().await?;
        let mut old = self
            .pipeline()
            .project(self.caller.project)
            .await?
            .settings
            .clone();
        let mut merged = serde_json::to_value(&old)?;
        json_patch::merge(&mut merged, patch);
        let mut new: ProjectSettings = serde_path_to_error::deserialize(merged)
            .map_err(|fault| Error::Invalid(format!("the setting {}", plain_fault(fault))))?;

        for (secret, before) in new
            .secrets()
            .into_iter()
            .zip(old.secrets())
            .filter(|(secret, _)| *secret == MASK)
        {
            secret.clone_from(before);
        }
        // Or else a key could be read by pointing its endpoint at oneself.
        let is_given = |part: &str| patch[part]["key"].as_str().is_some_and(|key| key != MASK);
        if (&new.judge.url, new.judge.api) != (&old.judge.url, old.judge.api) && !is_given("judge")
        {
            new.judge.key.clear();
        }
        if new.embeddings.url != old.embeddings.url && !is_given("embeddings") {
            new.embeddings.key.clear();
        }
        for (name, target) in &mut new.forward {
            if patch["forward"][name]
                .get("headers")
                .is_none_or(|headers| headers == MASK)
            {
                let before = old
                    .forward
                    .get(name)
                    .filter(|before| before.url == target.url);
                target.headers = before
                    .map(|before| before.headers.clone())
                    .unwrap_or_default();
            }
        }
        for (name, endpoint) in &mut new.endpoints.0 {
            let given = patch["endpoints"][name].get("key");
            if given.is_none_or(|key| key == MASK) {
                let before = old.endpoints.0.get(name);
                let before = before
                    .filter(|before| (&before.url, before.api) == (&endpoint.url, endpoint.api));
                endpoint.key = before.map(|before| before.key.clone()).unwrap_or_default();
            }
        }
        for (name, monitor) in new
            .monitors
            .iter_mut()
            .filter(|(_, monitor)| monitor.webhook == MASK)
        {
            monitor.webhook = old
                .monitors
                .get(name)
                .map(|before| before.webhook.clone())
                .unwrap_or_default();
        }
        let rubrics = rubrics::all(self.pipeline(), self.caller.project).await?;
        let known: Vec<_> = rubrics
            .current()
            .map(|rubric| rubric.name.as_str())
            .collect();
        if let Some(name) = new
            .judge
            .rubrics
            .iter()
            .find(|name| !known.contains(&name.as_str()))
        {
            return Err(Error::Invalid(format!(
                "there is no rubric `{name}`; {}",
                did_you_mean(name, &known)
            )));
        }

        new.check().map_err(Error::Invalid)?;
        let success = new
            .success
            .iter()
            .map(|condition| condition.parse())
            .collect::<Result<Vec<_>, _>>()?;
        let hasher = &self.pipeline().keys.hasher(self.caller.project).await?;
        Terms {
            reach: Reach::AnySpan,
            hasher,
            now: self.now(),
            zone: &Default::default(),
            lookups: &Default::default(),
        }
        .all(&success)?;
        if !may_delete
            && let Some(loss) = loss::loss(&self.store, self.caller.project, &old, &new).await?
        {
            return Err(Error::Unconfirmed(loss));
        }
        let is_judging = |settings: &ProjectSettings| {
            !settings.judge.model.is_empty() && settings.judge.rate > 0.0
        };
        if !is_judging(&old) && is_judging(&new) {
            judging::begin(self.pipeline(), self.caller.project).await?;
        }
        self.pipeline()
            .set_project(self.caller.project, new.clone())
            .await?;
        let changes = audit::changes(
            &serde_json::to_value(old)?,
            &serde_json::to_value(&new)?,
            &for_audit,
        );
        if !changes.is_empty() {
            self.log("change_settings", changes.join("; ")).await?;
        }
        Ok(new.masked())
    }
}

/// The audit log is in the clear. It gets no secret, no pattern that may spell one, and of an
/// address only its origin.
fn for_audit(path: &str, value: &Json) -> Json {
    // A monitor's filters may name a user, whom no erasure would reach here.
    if path.starts_with("monitors.") && value.to_string().contains("user_id") {
        return MASK.into();
    }
    let Some(text) = value.as_str().filter(|text| !text.is_empty()) else {
        return value.clone();
    };
    let is_secret = path.starts_with("patterns.")
        || [".key", ".headers", ".webhook"]
            .iter()
            .any(|end| path.ends_with(end));
    match url::Url::parse(text) {
        _ if is_secret => MASK.into(),
        Ok(url) if path.ends_with(".url") => url.origin().ascii_serialization().into(),
        _ => value.clone(),
    }
}
