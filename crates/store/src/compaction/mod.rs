//! Merges neighbouring segments, drops their superseded rows, and stores their shared text once.

mod merge;
mod plan;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tellwhy_model::Time;

use crate::query::TIME_LIMIT;
use crate::{Result, Shared, segment};

/// How long a replaced segment's files are kept for the queries that began before.
const GRACE: Duration = TIME_LIMIT.saturating_add(Duration::from_secs(10));

pub(crate) async fn run(shared: &Arc<Shared>) -> Result<bool> {
    let _only_one = shared.compacting.lock().await;
    remove_retired(shared, Time(Time::now().0 - GRACE.as_nanos() as i64)).await?;
    for project in shared.catalog.projects().await? {
        let snapshot = shared.catalog.snapshot(project).await?;
        let Some(run) = plan::next(&snapshot) else { continue };
        let (first, last) = (snapshot.segments[run.start].first_seq, snapshot.segments[run.end - 1].last_seq);
        let inputs = Arc::new(snapshot.only(|segment| (first..=last).contains(&segment.first_seq)));
        // Encoding takes seconds, so it gets a thread of its own.
        let (runtime, worker, work) = (tokio::runtime::Handle::current(), shared.clone(), inputs.clone());
        let merged =
            tokio::task::spawn_blocking(move || runtime.block_on(merge::merge(&worker, project, &work))).await??;
        shared.catalog.replace_segments(project, &inputs.segments, merged.as_ref(), &inputs.superseded).await?;
        return Ok(true);
    }
    Ok(false)
}

async fn remove_retired(shared: &Shared, before: Time) -> Result<()> {
    let retired = shared.catalog.retired_before(before).await?;
    for file in retired.iter().flat_map(|name| segment::files_of(name)).collect::<Vec<_>>() {
        shared.files.delete(&file).await?;
    }
    if retired.is_empty() { Ok(()) } else { shared.catalog.forget_retired_before(before).await }
}

/// Deletes retired segments, and those that a crash left unnamed. Nothing else may be reading or writing.
pub(crate) async fn remove_strays(shared: &Shared) -> Result<()> {
    remove_retired(shared, Time(i64::MAX)).await?;
    for project in shared.catalog.projects().await? {
        let folder = segment::folder_of(project);
        shared.files.remove_drafts(&folder);
        let snapshot = shared.catalog.snapshot(project).await?;
        let named: HashSet<_> = snapshot.segments.iter().flat_map(|segment| segment.files()).collect();
        for file in shared.files.list(&folder).await? {
            let name = file.location.to_string();
            // A file from beyond the next number means that the catalog is an older copy. That one is not ours to delete.
            if !named.contains(&name) && segment::first_seq_of(&name).is_some_and(|seq| seq <= snapshot.next_seq) {
                shared.files.delete(&name).await?;
            }
        }
    }
    Ok(())
}
