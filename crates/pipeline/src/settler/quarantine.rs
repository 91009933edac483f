//! Traces that cannot be settled, because something that they need is damaged. Their inbox files
//! are kept and tried again from time to time, and all other traces go on.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tellwhy_model::TraceId;
use tellwhy_storage::catalog::ProjectId;
use tellwhy_storage::{Error, Result};

use super::commit::{Arrival, commit};
use crate::Pipeline;

const RETRY_EVERY: Duration = Duration::from_secs(10);
/// The catalog has the count, so that every server of a store can report it.
const COUNT_SETTING: &str = "unsettled_traces";

#[derive(Default)]
pub(super) struct Quarantine {
    /// The traces that could not be settled, by the number of each inbox file that has their
    /// records.
    files: BTreeMap<u64, HashSet<(ProjectId, TraceId)>>,
    last_failure: Option<Instant>,
    /// The counts as they were last written to the catalog.
    reported: Option<HashMap<ProjectId, usize>>,
}

impl Quarantine {
    /// Commits what it can. It halves a group that fails until it has found the traces that are at
    /// fault.
    pub(super) async fn commit(
        &mut self,
        pipeline: &Arc<Pipeline>,
        project: ProjectId,
        all: Vec<Arrival>,
    ) -> Result<()> {
        let mut groups = vec![all];
        while let Some(mut group) = groups.pop() {
            let cause = match commit(pipeline, project, group.clone()).await {
                Ok(()) => continue,
                Err(Error::Damaged(cause)) => cause,
                Err(error) => return Err(error),
            };
            if let [arrival] = &group[..] {
                tracing::error!(
                    "trace {} cannot be settled, and will be tried again: {cause}",
                    arrival.id
                );
                for file in &arrival.files {
                    self.files
                        .entry(*file)
                        .or_default()
                        .insert((project, arrival.id));
                }
                self.last_failure = Some(Instant::now());
                pipeline.catalog.suspect_damage().await?;
            } else {
                let second_half = group.split_off(group.len() / 2);
                groups.extend([second_half, group]);
            }
        }
        Ok(())
    }

    pub(super) fn holds(&self, file: u64) -> bool {
        self.files.contains_key(&file)
    }

    /// The next file to read again, once it is time.
    pub(super) fn release_file(&mut self) -> Option<u64> {
        self.last_failure
            .filter(|failure| failure.elapsed() >= RETRY_EVERY)?;
        self.files.pop_first().map(|(file, _)| file)
    }

    pub(super) async fn report(&mut self, pipeline: &Pipeline) -> Result<()> {
        let mut counts = HashMap::new();
        for (project, _) in self.files.values().flatten().collect::<HashSet<_>>() {
            *counts.entry(*project).or_default() += 1;
        }
        if self.reported.as_ref() == Some(&counts) {
            return Ok(());
        }
        for (project, _) in pipeline.catalog.projects().await? {
            let count = counts.get(&project).map(usize::to_string);
            if pipeline.catalog.setting(project, COUNT_SETTING).await? != count {
                pipeline
                    .catalog
                    .set_setting(project, COUNT_SETTING, count.as_deref())
                    .await?;
            }
        }
        self.reported = Some(counts);
        Ok(())
    }
}

pub async fn unsettled_traces(pipeline: &Pipeline, project: ProjectId) -> Result<u64> {
    let count = pipeline.catalog.setting(project, COUNT_SETTING).await?;
    Ok(count.and_then(|count| count.parse().ok()).unwrap_or(0))
}
