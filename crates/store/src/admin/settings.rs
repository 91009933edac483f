//! Changing a project's retention, capture and redaction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::Capture;
use utoipa::ToSchema;

use super::Admin;
use crate::{Error, ProjectSettings, Result};

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsChange {
    pub text_days: Option<f64>,
    pub metadata_days: Option<f64>,
    pub capture: Option<Capture>,
    /// Null takes a pattern away.
    pub patterns: BTreeMap<String, Option<String>>,
    /// True adds a key, and false takes it away.
    pub metadata_keys: BTreeMap<String, bool>,
}

impl Admin {
    pub async fn settings(&self) -> Result<ProjectSettings> {
        Ok(self.shared().project(self.caller.project).await?.settings.clone())
    }

    pub async fn change_settings(&self, change: SettingsChange) -> Result<ProjectSettings> {
        // What came before the change is settled under the settings before it.
        self.store.settle_all().await?;
        let _one_change = self.shared().settler.lock().await;
        let (mut settings, mut changes) = (self.settings().await?, Vec::new());
        for (name, days, new) in [
            ("text_days", &mut settings.text_days, change.text_days),
            ("metadata_days", &mut settings.metadata_days, change.metadata_days),
        ] {
            changes.extend(new.map(|new| format!("{name} {} → {new}", std::mem::replace(days, new))));
        }
        changes.extend(
            change.capture.map(|new| format!("capture {} → {new}", std::mem::replace(&mut settings.capture, new))),
        );
        for (name, pattern) in change.patterns {
            let name = name.trim().to_uppercase();
            changes.push(format!("pattern {name} {}", if pattern.is_some() { "set" } else { "removed" }));
            match pattern {
                Some(pattern) => _ = settings.patterns.insert(name, pattern),
                None => {
                    _ = settings
                        .patterns
                        .remove(&name)
                        .ok_or_else(|| Error::NotFound(format!("there is no pattern `{name}`")))?
                }
            }
        }
        for (key, is_metadata) in change.metadata_keys {
            changes.push(format!(
                "attribute {} is {}",
                key.escape_debug(),
                if is_metadata { "metadata" } else { "text" }
            ));
            _ = if is_metadata { settings.metadata_keys.insert(key) } else { settings.metadata_keys.remove(&key) };
        }
        self.shared().set_project(self.caller.project, settings.clone()).await?;
        self.log("change_settings", changes.join("; ")).await?;
        Ok(settings)
    }
}
