//! Keeps a project's settings, and what is made from them for ingest and settling.

pub mod prices;
pub mod settings;

use std::collections::HashMap;
use std::sync::Arc;
use tellwhy_storage::catalog::Catalog;

use base64::prelude::{BASE64_STANDARD, Engine};
use tellwhy_ingest::Redactor;
use tellwhy_model::Condition;
use tellwhy_quality::Signals;
use tellwhy_settle::Rules;
use tellwhy_storage::catalog::ProjectId;
use tellwhy_storage::{Error, Result};
use tokio::sync::Mutex;

use crate::Pipeline;
use crate::project::settings::ProjectSettings;
use crate::retention::Retention;
use tellwhy_model::FilterError;

const SETTING: &str = "project";

pub struct Project {
    pub settings: ProjectSettings,
    pub redactor: Redactor,
    pub rules: Rules,
    pub success: Vec<Condition>,
    catalog: Catalog,
}

pub type Cache = Mutex<HashMap<ProjectId, Arc<Project>>>;

impl Project {
    async fn new(
        pipeline: &Pipeline,
        id: ProjectId,
        settings: ProjectSettings,
    ) -> Result<Arc<Self>> {
        let hasher = pipeline.keys.hasher(id).await?;
        let redactor = Redactor::new(&settings.patterns, hasher.clone()).map_err(Error::Invalid)?;
        let signals = Signals::new(settings.signals.clone()).map_err(Error::Invalid)?;
        let success = settings
            .success
            .iter()
            .map(|condition| condition.parse())
            .collect::<Result<Vec<_>, FilterError>>();
        let success = success.map_err(|error| Error::Invalid(error.0))?;
        Ok(Arc::new(Self {
            redactor,
            success,
            catalog: pipeline.catalog.clone(),
            rules: Rules {
                hasher,
                metadata_keys: settings.metadata_keys.clone(),
                signals,
            },
            settings,
        }))
    }

    pub fn retention(&self) -> Retention {
        Retention::of(&self.settings, self.catalog.now())
    }

    /// How the id of a user, a session or a tenant may have been stored.
    pub fn spellings(&self, id: &str) -> [String; 2] {
        [
            tellwhy_model::shortened(id.to_owned()),
            self.rules.hasher.pseudonym(id),
        ]
    }
}

impl Pipeline {
    pub async fn project(&self, id: ProjectId) -> Result<Arc<Project>> {
        let mut cache = self.caches.projects.lock().await;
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
    pub async fn set_project(&self, id: ProjectId, settings: ProjectSettings) -> Result<()> {
        settings.check().map_err(Error::Invalid)?;
        let mut cache = self.caches.projects.lock().await;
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
