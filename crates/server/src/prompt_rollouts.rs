//! Moving a prompt's label changes production with no deploy, so the versions that one release has
//! run are compared as releases are.

use tellwhy_api::Release;
use tellwhy_model::{Comparison, Condition};
use tellwhy_store::Reader;

use crate::error::ApiError;
use crate::explain::Cohorts;
use crate::releases::{Pair, of_release, within_environment};

/// Two or more versions of one kept prompt, within one release.
pub(crate) struct PromptRollout {
    /// The latest first. Each one's `release` is `PROMPT@VERSION`.
    pub versions: Vec<Release>,
    /// The filter for that release's traces.
    within: Vec<Condition>,
}

pub(crate) fn of_version(version: &Release) -> Condition {
    Condition::equal(
        "template_version",
        version.release.as_deref().unwrap_or_default(),
    )
}

/// A version with too few traces to compare is passed over where there is another.
fn against<'a>(new: &'a Release, among: &'a [Release], min_traces: u64) -> Option<Pair<'a>> {
    let others = among.iter().filter(|old| old.release != new.release);
    let old = others.max_by_key(|old| (old.traces >= min_traces, old.ended_time))?;
    Some(Pair { old, new })
}

impl PromptRollout {
    pub(crate) async fn all(
        reader: &Reader,
        release: &Release,
        releases: &[Release],
    ) -> Result<Vec<Self>, ApiError> {
        let service = Condition::equal("service", release.service.as_deref().unwrap_or_default());
        let mut within = vec![service, of_release(release)];
        within.extend(within_environment(release, releases));
        let mut all = Vec::new();
        for prompt in reader.prompt_list().await? {
            if prompt
                .labels
                .iter()
                .all(|label| label.time < release.began_time)
            {
                continue;
            }
            let mut versions = reader.prompt_rollouts(&within, &prompt.name).await?;
            versions.retain(|version| version.is_beside(release));
            if versions.len() > 1 {
                all.push(Self {
                    versions,
                    within: within.clone(),
                });
            }
        }
        Ok(all)
    }

    /// Whether a stored filter names one of its versions.
    pub(crate) fn has(&self, filter: &[String]) -> bool {
        self.versions
            .iter()
            .any(|version| filter.contains(&of_version(version).to_string()))
    }

    /// Each running version, against the older one that ran last.
    pub(crate) fn running(&self, min_traces: u64) -> Vec<Pair<'_>> {
        let live = self
            .versions
            .iter()
            .enumerate()
            .filter(|(_, version)| version.is_live);
        live.filter_map(|(place, new)| against(new, &self.versions[place + 1..], min_traces))
            .collect()
    }

    /// What the latest move changed. After a rollback, that leads from the newer version to the older.
    pub(crate) fn latest(&self, min_traces: u64) -> Option<Pair<'_>> {
        let new = self.versions.iter().find(|version| version.is_live)?;
        against(new, &self.versions, min_traces)
    }

    pub(crate) fn cohorts(&self, pair: &Pair) -> Cohorts {
        Cohorts {
            baseline: vec![of_version(pair.old)],
            candidate: vec![of_version(pair.new)],
            both: self.within.clone(),
            note: None,
        }
    }

    /// The filter that leaves out the versions that no longer run.
    pub(crate) fn without_ended(all: &[Self]) -> Vec<Condition> {
        // A filter has a limit on its conditions, and older versions have long left any window.
        const MOST: usize = 20;
        let mut ended: Vec<_> = all
            .iter()
            .flat_map(|rollout| &rollout.versions)
            .filter(|version| !version.is_live)
            .collect();
        ended.sort_by_key(|version| std::cmp::Reverse(version.ended_time));
        let without = |version| Condition {
            comparison: Comparison::NotEqual,
            ..of_version(version)
        };
        ended.into_iter().take(MOST).map(without).collect()
    }
}
