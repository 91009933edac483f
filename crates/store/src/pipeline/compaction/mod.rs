//! Merges neighbouring segments, and stores their shared text once. Retention and erasure are the
//! same, with a [`row_filter`].

mod merge;
mod plan;
mod row_filter;
mod strays;

use std::sync::Arc;
use std::time::Duration;

use tellwhy_model::Time;
use tellwhy_storage::catalog::{Purpose, SegmentInfo, Snapshot};
use tellwhy_storage::segment;
use tellwhy_storage::text_pack::Pack;

use self::row_filter::RowFilter;
use crate::engine::TIME_LIMIT;
use crate::pipeline::{inbox, settler, verify};
use crate::retention::brief_period;
use crate::{Error, ProjectId, Result, StoreInner};

pub(crate) use self::row_filter::Erasure;
pub(crate) use self::strays::remove_strays;

/// How long a replaced segment's files are kept for the queries that began before.
const GRACE: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(10));

pub(crate) async fn run(inner: &Arc<StoreInner>) -> Result<bool> {
    let Some(_merging_lock) = inner.try_lock_merging().await? else {
        return Ok(false);
    };
    remove_retired(inner, Time(inner.now().0 - GRACE.as_nanos() as i64)).await?;
    strays::remove_old(inner).await?;
    verify::if_suspect(inner).await?;
    for (project, _) in inner.catalog.projects().await? {
        if unless_damaged(inner, merge_next(inner, project).await).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Damage in one project must not hold up the others.
async fn unless_damaged<T: Default>(inner: &StoreInner, result: Result<T>) -> Result<T> {
    let Err(Error::Damaged(cause)) = result else {
        return result;
    };
    tracing::error!("a project's segments cannot be rewritten: {cause}");
    inner.catalog.suspect_damage().await?;
    Ok(T::default())
}

async fn merge_next(inner: &Arc<StoreInner>, project: ProjectId) -> Result<bool> {
    let mut snapshot = inner.catalog.snapshot(project).await?;
    let unmergeable = snapshot.segments.extract_if(.., |segment| {
        inner.unmergeable.lock().contains(&segment.name)
    });
    snapshot.damaged.extend(unmergeable);
    let pace = plan::Pace::of(&snapshot, inbox::backlog(inner).await?.lag, inner.now());
    let Some(run) = plan::next(&snapshot, pace) else {
        return Ok(false);
    };
    let seqs = snapshot.segments[run.start].first_seq..=snapshot.segments[run.end - 1].last_seq;
    let inputs = snapshot.only(|segment| seqs.contains(&segment.first_seq));
    for segment in &inputs.segments {
        if has_damaged_key(inner, segment).await {
            // A merge would lose the text under that key, which a restored key could still open.
            inner.unmergeable.lock().insert(segment.name.clone());
            return Ok(true);
        }
    }
    rewrite(inner, project, inputs, Erasure::None).await?;
    Ok(true)
}

async fn has_damaged_key(inner: &StoreInner, segment: &SegmentInfo) -> bool {
    let Ok(pack) = Pack::open(&inner.files, segment).await else {
        return false;
    };
    for key in pack.keys() {
        if inner.keys.is_damaged(key).await {
            return true;
        }
    }
    false
}

pub(crate) async fn expire(inner: &Arc<StoreInner>) -> Result<()> {
    let period = brief_period(inner.now());
    inner
        .keys
        .destroy(Purpose::Brief, |_, name| {
            name.owner
                .parse()
                .is_ok_and(|made_in: i64| made_in + 2 <= period)
        })
        .await?;
    inbox::retire_keys(inner, inbox::KEY_LIFETIME).await?;
    let Some(_merging_lock) = inner.try_lock_merging().await? else {
        return Ok(());
    };
    for (project, _) in inner.catalog.projects().await? {
        unless_damaged(inner, expire_project(inner, project).await).await?;
    }
    Ok(())
}

async fn expire_project(inner: &Arc<StoreInner>, project: ProjectId) -> Result<()> {
    let snapshot = inner.catalog.snapshot(project).await?;
    let retention = inner.project(project).await?.retention();
    inner
        .catalog
        .expire_rows(project, retention.metadata_cutoff)
        .await?;
    for segment in &snapshot.damaged {
        verify::expire_damaged(inner, project, segment, retention).await?;
    }
    for segment in snapshot
        .segments
        .iter()
        .filter(|segment| plan::is_due(segment, retention))
    {
        settler::expire_in_part(inner, project, segment).await?;
        let snapshot = inner.catalog.snapshot(project).await?;
        rewrite(
            inner,
            project,
            snapshot.only(|other| other.name == segment.name),
            Erasure::None,
        )
        .await?;
    }
    Ok(())
}

/// Puts one segment, or none if nothing is left, in the place of the inputs. The caller is the only
/// merger.
pub(crate) async fn rewrite(
    inner: &Arc<StoreInner>,
    project: ProjectId,
    inputs: Snapshot,
    erasure: Erasure,
) -> Result<()> {
    // Or else a changed byte would be given a new checksum.
    verify::check_inputs(inner, &inputs).await?;
    let row_filter = RowFilter::new(
        inner,
        &inputs,
        inner.project(project).await?.retention(),
        &erasure,
    )
    .await?;
    // Encoding takes seconds, so it gets a thread of its own.
    let runtime = tokio::runtime::Handle::current();
    let inner = inner.clone();
    let work = async move {
        let merged = if row_filter.left.traces > 0 {
            Some(merge::merge(&inner, project, &inputs, &row_filter).await?)
        } else {
            None
        };
        Ok(inner
            .catalog
            .replace_segments(project, &inputs, merged, &row_filter.forgotten)
            .await?)
    };
    tokio::task::spawn_blocking(move || runtime.block_on(work)).await?
}

/// A query that is still reading one of them fails, and can be asked again.
pub(crate) async fn remove_all_retired(inner: &StoreInner) -> Result<()> {
    remove_retired(inner, Time(i64::MAX)).await
}

async fn remove_retired(inner: &StoreInner, before: Time) -> Result<()> {
    let retired = inner.catalog.retired_before(before).await?;
    for file in retired
        .iter()
        .flat_map(|name| segment::files_of(name))
        .collect::<Vec<_>>()
    {
        inner.files.delete(&file).await?;
    }
    if retired.is_empty() {
        Ok(())
    } else {
        Ok(inner.catalog.forget_retired_before(before).await?)
    }
}
