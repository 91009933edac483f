//! A project's settings, and what is made from them for ingest and settling.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tellwhy_ingest::Redactor;
use tellwhy_model::Capture;
use tellwhy_settle::Rules;
use tokio::sync::Mutex;
use utoipa::ToSchema;

use crate::retention::Retention;
use crate::{Error, ProjectId, Result, Shared};

const SETTING: &str = "privacy";
const MAX_DAYS: f64 = 36_500.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ProjectSettings {
    /// How long text is kept, from its arrival.
    pub text_days: f64,
    /// How long the rest of a trace is kept, and the audit log.
    pub metadata_days: f64,
    pub capture: Capture,
    /// Regular expressions to redact, by the name of their placeholder.
    pub patterns: BTreeMap<String, String>,
    /// Attributes whose values are kept in the clear, as the built-in metadata is.
    pub metadata_keys: BTreeSet<String>,
}

impl Default for ProjectSettings {
    fn default() -> Self {
        Self {
            text_days: 30.0,
            metadata_days: 400.0,
            capture: Capture::Full,
            patterns: BTreeMap::new(),
            metadata_keys: BTreeSet::new(),
        }
    }
}

pub(crate) struct Project {
    pub settings: ProjectSettings,
    pub redactor: Redactor,
    pub rules: Rules,
}

pub(crate) type Cache = Mutex<HashMap<ProjectId, Arc<Project>>>;

impl Project {
    async fn new(shared: &Shared, id: ProjectId, settings: ProjectSettings) -> Result<Arc<Self>> {
        let hasher = shared.keys.hasher(id).await?;
        let redactor = Redactor::new(&settings.patterns, hasher.clone()).map_err(Error::Invalid)?;
        Ok(Arc::new(Self {
            redactor,
            rules: Rules { hasher, metadata_keys: settings.metadata_keys.clone() },
            settings,
        }))
    }

    pub(crate) fn retention(&self) -> Retention {
        Retention::of(&self.settings)
    }

    /// How the id of a user, a session or a tenant may have been stored.
    pub(crate) fn spellings(&self, id: &str) -> [String; 2] {
        [id.to_owned(), self.rules.hasher.pseudonym(id)]
    }
}

impl Shared {
    pub(crate) async fn project(&self, id: ProjectId) -> Result<Arc<Project>> {
        let mut cache = self.projects.lock().await;
        if let Some(project) = cache.get(&id) {
            return Ok(project.clone());
        }
        let settings = match self.catalog.setting(id, SETTING).await? {
            None => ProjectSettings::default(),
            Some(sealed) => {
                let seal = self.keys.for_settings(id).await?;
                let json = BASE64_STANDARD.decode(sealed).ok().and_then(|sealed| seal.open(&sealed));
                serde_json::from_slice(&json.ok_or_else(|| Error::damaged("a setting in the catalog"))?)?
            }
        };
        let project = Project::new(self, id, settings).await?;
        Ok(cache.entry(id).or_insert(project).clone())
    }

    /// They are sealed, since a pattern may spell out the secret that it is for.
    pub(crate) async fn set_project(&self, id: ProjectId, settings: ProjectSettings) -> Result<()> {
        let ProjectSettings { text_days, metadata_days, .. } = settings;
        if !(0.0..=MAX_DAYS).contains(&text_days) || metadata_days <= 0.0 || metadata_days > MAX_DAYS {
            return Err(Error::Invalid(format!("text is kept for 0 to {MAX_DAYS} days, and metadata for more than 0")));
        }
        if metadata_days < text_days {
            return Err(Error::Invalid(format!(
                "text ({text_days} days) cannot outlast its metadata ({metadata_days} days); change both"
            )));
        }
        let mut cache = self.projects.lock().await;
        let project = Project::new(self, id, settings).await?;
        let sealed = self.keys.for_settings(id).await?.seal(serde_json::to_vec(&project.settings)?)?;
        self.catalog.set_setting(id, SETTING, Some(&BASE64_STANDARD.encode(sealed))).await?;
        cache.insert(id, project);
        Ok(())
    }
}
