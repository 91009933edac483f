//! Keeps a project's settings, and what is made from them for ingest and settling.

pub(crate) mod prices;
pub(crate) mod settings;

use crate::query::{Reach, Terms};
use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use tellwhy_ingest::Redactor;
use tellwhy_model::{Condition, TimeSource};
use tellwhy_quality::Signals;
use tellwhy_settle::Rules;
use tokio::sync::Mutex;

use crate::retention::Retention;
use crate::{Error, ProjectId, ProjectSettings, Result, StoreInner};

const SETTING: &str = "project";

pub(crate) struct Project {
    pub settings: ProjectSettings,
    pub redactor: Redactor,
    pub rules: Rules,
    pub success: Vec<Condition>,
    time: TimeSource,
}

pub(crate) type Cache = Mutex<HashMap<ProjectId, Arc<Project>>>;

impl Project {
    async fn new(
        inner: &StoreInner,
        id: ProjectId,
        settings: ProjectSettings,
    ) -> Result<Arc<Self>> {
        let hasher = inner.keys.hasher(id).await?;
        let redactor = Redactor::new(&settings.patterns, hasher.clone()).map_err(Error::Invalid)?;
        let signals = Signals::new(settings.signals.clone()).map_err(Error::Invalid)?;
        let success = settings
            .success
            .iter()
            .map(|condition| condition.parse())
            .collect::<Result<Vec<_>, _>>()?;
        Terms {
            reach: Reach::AnySpan,
            hasher: &hasher,
            now: inner.now(),
        }
        .all(&success)?;
        Ok(Arc::new(Self {
            redactor,
            success,
            time: inner.time.clone(),
            rules: Rules {
                hasher,
                metadata_keys: settings.metadata_keys.clone(),
                signals,
            },
            settings,
        }))
    }

    pub(crate) fn retention(&self) -> Retention {
        Retention::of(&self.settings, self.time.now())
    }

    /// How the id of a user, a session or a tenant may have been stored.
    pub(crate) fn spellings(&self, id: &str) -> [String; 2] {
        [
            tellwhy_model::shortened(id.to_owned()),
            self.rules.hasher.pseudonym(id),
        ]
    }
}

impl StoreInner {
    pub(crate) async fn project(&self, id: ProjectId) -> Result<Arc<Project>> {
        let mut cache = self.projects.lock().await;
        if let Some(project) = cache.get(&id) {
            return Ok(project.clone());
        }
        let settings = match self.catalog.setting(id, SETTING).await? {
            None => ProjectSettings::default(),
            Some(sealed) => {
                let seal = self.keys.for_settings(id).await?;
                let json = BASE64_STANDARD
                    .decode(sealed)
                    .ok()
                    .and_then(|sealed| seal.open(&sealed));
                serde_json::from_slice(
                    &json.ok_or_else(|| Error::damaged("a setting in the catalog"))?,
                )?
            }
        };
        let project = Project::new(self, id, settings).await?;
        Ok(cache.entry(id).or_insert(project).clone())
    }

    /// They are sealed, since a pattern may spell out the secret that it is for.
    pub(crate) async fn set_project(&self, id: ProjectId, settings: ProjectSettings) -> Result<()> {
        settings.check().map_err(Error::Invalid)?;
        let mut cache = self.projects.lock().await;
        let project = Project::new(self, id, settings).await?;
        let sealed = self
            .keys
            .for_settings(id)
            .await?
            .seal(serde_json::to_vec(&project.settings)?)?;
        self.catalog
            .change_setting(id, SETTING, Some(&BASE64_STANDARD.encode(sealed)))
            .await?;
        cache.insert(id, project);
        Ok(())
    }
}
