//! Keeps a project's settings, and what is made from them for ingest and settling.

pub mod prices;
pub mod settings;

use std::collections::HashMap;
use std::sync::Arc;
use tellwhy_storage::catalog::Catalog;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_ingest::Redactor;
use tellwhy_model::{Condition, Zone};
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
    pub zone: Zone,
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
            zone: settings.time_zone.parse().map_err(Error::Invalid)?,
            catalog: pipeline.catalog.clone(),
            rules: Rules {
                hasher,
                metadata_keys: settings.metadata_keys.clone(),
                mapped: settings.dimensions.mapped().map_err(Error::Invalid)?,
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
        let settings = self.sealed_setting(id, SETTING).await?;
        let project = Project::new(self, id, settings).await?;
        Ok(cache.entry(id).or_insert(project).clone())
    }

    /// They are sealed, since a pattern may spell out the secret that it is for.
    pub async fn set_project(&self, id: ProjectId, settings: ProjectSettings) -> Result<()> {
        settings.check().map_err(Error::Invalid)?;
        let mut cache = self.caches.projects.lock().await;
        let project = Project::new(self, id, settings).await?;
        let sealed = self.sealed(id, &project.settings).await?;
        self.catalog
            .change_setting(id, SETTING, Some(&sealed))
            .await?;
        cache.insert(id, project);
        Ok(())
    }

    /// The default, if it has never been set.
    pub async fn sealed_setting<T: DeserializeOwned + Default>(
        &self,
        id: ProjectId,
        name: &str,
    ) -> Result<T> {
        let Some(sealed) = self.catalog.setting(id, name).await? else {
            return Ok(T::default());
        };
        let seal = self.keys.for_settings(id).await?;
        let json = BASE64_STANDARD
            .decode(sealed)
            .ok()
            .and_then(|sealed| seal.open(&sealed));
        Ok(serde_json::from_slice(&json.ok_or_else(|| {
            Error::damaged("a setting in the catalog")
        })?)?)
    }

    /// For one that no server caches.
    pub async fn set_sealed_setting(
        &self,
        id: ProjectId,
        name: &str,
        value: &(impl Serialize + Sync),
    ) -> Result<()> {
        let sealed = self.sealed(id, value).await?;
        self.catalog.set_setting(id, name, Some(&sealed)).await
    }

    async fn sealed(&self, id: ProjectId, value: &(impl Serialize + Sync)) -> Result<String> {
        let seal = self.keys.for_settings(id).await?;
        Ok(BASE64_STANDARD.encode(seal.seal(serde_json::to_vec(value)?)?))
    }
}
