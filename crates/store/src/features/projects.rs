//! Projects, which share nothing but the server.

use crate::{Error, ProjectId, ProjectSettings, Result, Store};

impl Store {
    /// Those whose settings pass the test.
    pub async fn projects_with(
        &self,
        test: impl Fn(&ProjectSettings) -> bool,
    ) -> Result<Vec<ProjectId>> {
        self.pipeline.refresh_caches().await?;
        let mut found = Vec::new();
        for (id, _) in self.projects().await? {
            // One project's damaged settings must not stop the others.
            let project = self.pipeline.project(id).await;
            found.extend(
                project
                    .is_ok_and(|project| test(&project.settings))
                    .then_some(id),
            );
        }
        Ok(found)
    }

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
