//! Merges neighbouring segments, and stores their shared text once. Retention and erasure are the same, with a [`sieve`].

mod merge;
mod plan;
mod sieve;
mod strays;

use std::sync::Arc;
use std::time::Duration;

use tellwhy_model::Time;

pub(crate) use self::sieve::Erasure;
use self::sieve::Sieve;
pub(crate) use self::strays::remove_strays;
use crate::catalog::{Purpose, Snapshot};
use crate::query::TIME_LIMIT;
use crate::retention::brief_period;
use crate::{ProjectId, Result, Shared, inbox, segment, verify};

/// How long a replaced segment's files are kept for the queries that began before.
const GRACE: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(10));

pub(crate) async fn run(shared: &Arc<Shared>) -> Result<bool> {
    let Some(_only_one) = shared.merger_if_free().await? else { return Ok(false) };
    remove_retired(shared, Time(Time::now().0 - GRACE.as_nanos() as i64)).await?;
    strays::remove_old(shared).await?;
    verify::if_suspect(shared).await?;
    for (project, _) in shared.catalog.projects().await? {
        let snapshot = shared.catalog.snapshot(project).await?;
        let pace = plan::Pace::of(&snapshot, inbox::backlog(shared).await?.lag);
        let Some(run) = plan::next(&snapshot, pace) else { continue };
        let (first, last) = (snapshot.segments[run.start].first_seq, snapshot.segments[run.end - 1].last_seq);
        rewrite(shared, project, snapshot.only(|segment| (first..=last).contains(&segment.first_seq)), Erasure::None)
            .await?;
        return Ok(true);
    }
    Ok(false)
}

pub(crate) async fn expire(shared: &Arc<Shared>) -> Result<()> {
    let period = brief_period(Time::now());
    shared
        .keys
        .destroy(Purpose::Brief, |_, name| name.owner.parse().is_ok_and(|made_in: i64| made_in + 2 <= period))
        .await?;
    inbox::retire_keys(shared, inbox::KEY_LIFETIME).await?;
    let Some(_only_one) = shared.merger_if_free().await? else { return Ok(()) };
    for (project, _) in shared.catalog.projects().await? {
        let (snapshot, retention) =
            (shared.catalog.snapshot(project).await?, shared.project(project).await?.retention());
        shared.catalog.forget_audit_entries(project, retention.metadata_cutoff).await?;
        shared.catalog.forget_erased(project, retention.metadata_cutoff).await?;
        shared.catalog.expire_reports(project, retention.text_cutoff, retention.now).await?;
        for segment in snapshot.segments.iter().filter(|segment| plan::is_due(segment, retention)) {
            rewrite(shared, project, snapshot.only(|other| other.name == segment.name), Erasure::None).await?;
        }
    }
    Ok(())
}

/// Puts one segment, or none if nothing is left, in the place of the inputs. The caller is the only merger.
pub(crate) async fn rewrite(
    shared: &Arc<Shared>,
    project: ProjectId,
    inputs: Snapshot,
    erasure: Erasure,
) -> Result<()> {
    // Or else a changed byte would be given a new checksum.
    verify::check_inputs(shared, &inputs).await?;
    let sieve = Sieve::new(shared, &inputs, shared.project(project).await?.retention(), &erasure).await?;
    // Encoding takes seconds, so it gets a thread of its own.
    let (runtime, shared) = (tokio::runtime::Handle::current(), shared.clone());
    let work = async move {
        let merged =
            if sieve.left.traces > 0 { Some(merge::merge(&shared, project, &inputs, &sieve).await?) } else { None };
        shared.catalog.replace_segments(project, &inputs, merged, &sieve.forgotten).await
    };
    tokio::task::spawn_blocking(move || runtime.block_on(work)).await?
}

/// A query that is still reading one of them fails, and can be asked again.
pub(crate) async fn remove_all_retired(shared: &Shared) -> Result<()> {
    remove_retired(shared, Time(i64::MAX)).await
}

async fn remove_retired(shared: &Shared, before: Time) -> Result<()> {
    let retired = shared.catalog.retired_before(before).await?;
    for file in retired.iter().flat_map(|name| segment::files_of(name)).collect::<Vec<_>>() {
        shared.files.delete(&file).await?;
    }
    if retired.is_empty() { Ok(()) } else { shared.catalog.forget_retired_before(before).await }
}
