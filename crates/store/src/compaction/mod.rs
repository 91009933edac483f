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
use crate::catalog::{Purpose, SegmentInfo, Snapshot};
use crate::query::TIME_LIMIT;
use crate::retention::brief_period;
use crate::segment::pack::Pack;
use crate::{Error, ProjectId, Result, Shared, inbox, segment, verify};

/// How long a replaced segment's files are kept for the queries that began before.
const GRACE: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(10));

pub(crate) async fn run(shared: &Arc<Shared>) -> Result<bool> {
    let Some(_only_one) = shared.merger_if_free().await? else { return Ok(false) };
    remove_retired(shared, Time(Time::now().0 - GRACE.as_nanos() as i64)).await?;
    strays::remove_old(shared).await?;
    verify::if_suspect(shared).await?;
    for (project, _) in shared.catalog.projects().await? {
        if unless_damaged(shared, merge_next(shared, project).await).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Damage in one project must not hold up the others.
async fn unless_damaged<T: Default>(shared: &Shared, result: Result<T>) -> Result<T> {
    let Err(Error::Damaged(cause)) = result else { return result };
    tracing::error!("a project's segments cannot be rewritten: {cause}");
    shared.catalog.suspect_damage().await?;
    Ok(T::default())
}

async fn merge_next(shared: &Arc<Shared>, project: ProjectId) -> Result<bool> {
    let mut snapshot = shared.catalog.snapshot(project).await?;
    let unmergeable = snapshot.segments.extract_if(.., |segment| shared.unmergeable.lock().contains(&segment.name));
    snapshot.damaged.extend(unmergeable);
    let pace = plan::Pace::of(&snapshot, inbox::backlog(shared).await?.lag);
    let Some(run) = plan::next(&snapshot, pace) else { return Ok(false) };
    let seqs = snapshot.segments[run.start].first_seq..=snapshot.segments[run.end - 1].last_seq;
    let inputs = snapshot.only(|segment| seqs.contains(&segment.first_seq));
    for segment in &inputs.segments {
        if has_damaged_key(shared, segment).await {
            // A merge would lose the text under that key, which a restored key could still open.
            shared.unmergeable.lock().insert(segment.name.clone());
            return Ok(true);
        }
    }
    rewrite(shared, project, inputs, Erasure::None).await?;
    Ok(true)
}

async fn has_damaged_key(shared: &Shared, segment: &SegmentInfo) -> bool {
    let Ok(pack) = Pack::open(&shared.files, segment).await else { return false };
    for key in pack.keys() {
        if shared.keys.is_damaged(key).await {
            return true;
        }
    }
    false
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
        unless_damaged(shared, expire_project(shared, project).await).await?;
    }
    Ok(())
}

async fn expire_project(shared: &Arc<Shared>, project: ProjectId) -> Result<()> {
    let snapshot = shared.catalog.snapshot(project).await?;
    let retention = shared.project(project).await?.retention();
    shared.catalog.expire_rows(project, retention.metadata_cutoff).await?;
    shared.catalog.expire_reports(project, retention.text_cutoff, retention.now).await?;
    for segment in &snapshot.damaged {
        verify::expire_damaged(shared, project, segment, retention).await?;
    }
    for segment in snapshot.segments.iter().filter(|segment| plan::is_due(segment, retention)) {
        rewrite(shared, project, snapshot.only(|other| other.name == segment.name), Erasure::None).await?;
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
