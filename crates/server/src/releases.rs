//! Which two releases to compare, where nobody has said.

use tellwhy_api::Release;
use tellwhy_model::{Condition, words_of};

/// `releases` are the latest first, as they are everywhere in this file.
pub(crate) struct Pair<'a> {
    pub old: &'a Release,
    pub new: &'a Release,
}

pub(crate) fn is_production(release: &Release) -> bool {
    let words = words_of(release.environment.as_deref().unwrap_or("production"));
    words
        .iter()
        .any(|word| ["production", "prod", "prd", "live"].contains(&word.as_str()))
        && !words
            .iter()
            .any(|word| ["pre", "non"].contains(&word.as_str()))
}

impl<'a> Pair<'a> {
    /// With the release before it in its service and environment. One with too few traces to
    /// compare, such as a stray test, is passed over where there is another.
    pub(crate) fn ending_in(
        releases: &'a [Release],
        place: usize,
        min_traces: u64,
    ) -> Option<Self> {
        let new = releases.get(place).filter(|new| new.release.is_some())?;
        let earlier = || {
            releases[place + 1..]
                .iter()
                .filter(|old| old.release.is_some() && old.release != new.release)
        };
        let beside = || earlier().filter(|old| old.is_beside(new));
        // The release may be the first to name its environment.
        let unnamed = || {
            earlier().find(|old| {
                old.service == new.service && old.environment.is_none() && is_production(new)
            })
        };
        let old = beside()
            .find(|old| old.traces >= min_traces)
            .or_else(|| beside().next())
            .or_else(unnamed)?;
        Some(Self { old, new })
    }

    /// The latest in production, or else anywhere. `named` is the candidate's release, if that is
    /// given.
    pub(crate) fn latest(
        releases: &'a [Release],
        named: Option<&str>,
        min_traces: u64,
    ) -> Option<Self> {
        let places = (0..releases.len())
            .filter(|place| named.is_none() || releases[*place].release.as_deref() == named);
        let pairs = || {
            places
                .clone()
                .filter_map(|place| Self::ending_in(releases, place, min_traces))
        };
        // Traces that name no environment may be from a laptop, where others name production.
        pairs().min_by_key(|pair| (!is_production(pair.new), pair.new.environment.is_none()))
    }

    /// The filters that hold each side to its environment: for the baseline, the candidate, and
    /// both.
    pub(crate) fn environments(&self, releases: &[Release]) -> [Option<Condition>; 3] {
        if self.old.environment != self.new.environment {
            return [
                Some(of_environment(self.old)),
                Some(of_environment(self.new)),
                None,
            ];
        }
        [None, None, within_environment(self.new, releases)]
    }

    /// What the choice leaves out, for a reader who expected the very latest release.
    pub(crate) fn note(&self, releases: &[Release]) -> Option<String> {
        let is_elsewhere = |other: &&Release| {
            other.service == self.new.service && other.environment != self.new.environment
        };
        let other = releases
            .iter()
            .filter(is_elsewhere)
            .find(|other| other.environment != self.old.environment)?;
        let own = self
            .new
            .environment
            .as_ref()
            .map_or("those that name no environment".into(), |name| {
                format!("those of {name}")
            });
        Some(format!(
            "The traces are of several environments, and only {own} are compared; for another, add the filter {}.",
            of_environment(other)
        ))
    }
}

pub(crate) fn of_release(release: &Release) -> Condition {
    Condition::equal("release", release.release.as_deref().unwrap_or_default())
}

fn of_environment(release: &Release) -> Condition {
    Condition::equal(
        "environment",
        release.environment.as_deref().unwrap_or_default(),
    )
}

/// `None` where the service names no environment at all.
pub(crate) fn within_environment(release: &Release, releases: &[Release]) -> Option<Condition> {
    let names_any = releases
        .iter()
        .any(|other| other.service == release.service && other.environment.is_some());
    names_any.then(|| of_environment(release))
}
