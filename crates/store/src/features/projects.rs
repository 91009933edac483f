//! Projects, which share nothing but the server.

use crate::{Error, ProjectId, Result, Store};

impl Store {
    pub async fn project_named(&self, name: &str) -> Result<ProjectId> {
        let projects = self.pipeline.catalog.projects().await?;
        let found = projects
            .iter()
            .find(|(_, known)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(id, _)| *id).ok_or_else(|| {
            Error::NotFound(format!(
                "there is no project `{name}`; `tellwhy projects` lists them"
            ))
        })
    }
}
