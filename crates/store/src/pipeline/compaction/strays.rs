//! Files that a crash or a failed write left, and that the catalog does not name.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use object_store::ObjectMeta;
use tellwhy_model::Time;
use tellwhy_storage::catalog::SegmentInfo;
use tellwhy_storage::segment;

use crate::pipeline::{inbox, verify};
use crate::{Error, Result, StoreInner};

/// A file this old is no longer on its way into the catalog.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Nothing else may be reading or writing.
pub(crate) async fn remove_strays(inner: &StoreInner) -> Result<()> {
    super::remove_all_retired(inner).await?;
    for (project, _) in inner.catalog.projects().await? {
        inner.files.remove_drafts(&segment::folder_of(project));
    }
    sweep(inner, |_| true).await
}

/// For the only merger, while other work goes on.
pub(super) async fn remove_old(inner: &StoreInner) -> Result<()> {
    if inner
        .swept
        .lock()
        .is_some_and(|last| last.elapsed() < ABANDONED)
    {
        return Ok(());
    }
    // A file's time is by the system's clock.
    let is_old = |file: &ObjectMeta| {
        file.last_modified.timestamp() + (ABANDONED.as_secs() as i64)
            < Time::now().0 / 1_000_000_000
    };
    if inner.catalog.is_shared() {
        let files = inner.files.list(inbox::FOLDER).await?;
        let listed = inner.catalog.inbox_files().await?;
        let old = files
            .iter()
            .filter(|file| is_old(file))
            .map(|file| file.location.to_string());
        inner
            .files
            .discard(
                old.filter(|name| listed.iter().all(|(other, _)| other != name))
                    .collect::<Vec<_>>(),
            )
            .await;
    }
    sweep(inner, is_old).await
}

/// The listing also shows a file that is missing or torn.
async fn sweep(inner: &StoreInner, may_go: impl Fn(&ObjectMeta) -> bool) -> Result<()> {
    let retired = inner.catalog.retired_before(Time(i64::MAX)).await?;
    for (project, _) in inner.catalog.projects().await? {
        let snapshot = inner.catalog.snapshot(project).await?;
        let files = inner.files.list(&segment::folder_of(project)).await?;
        let segments = snapshot
            .segments
            .iter()
            .chain(&snapshot.damaged)
            .map(|segment| &segment.name);
        let named: HashSet<_> = segments
            .chain(&retired)
            .flat_map(|name| segment::files_of(name))
            .collect();
        let files: HashMap<_, _> = files
            .iter()
            .map(|file| (file.location.to_string(), file))
            .collect();
        let is_whole = |segment: &SegmentInfo| {
            segment
                .files()
                .iter()
                .zip(&segment.checksums)
                .all(|(name, written)| {
                    files
                        .get(name)
                        .is_some_and(|file| file.size == written.size)
                })
        };
        let strays = files
            .iter()
            .filter(|(name, file)| !named.contains(*name) && may_go(file));
        let strays: Vec<_> = strays
            .filter_map(|(name, _)| Some((name, segment::first_seq_of(name)?)))
            .collect();
        if let Some((name, _)) = strays.iter().find(|(_, seq)| *seq > snapshot.next_seq) {
            return Err(Error::Storage(format!(
                "{name} is newer than the catalog, which must be an older copy; put the current catalog back, \
                 or restore the whole backup into an empty place"
            )));
        }
        let faults =
            verify::set_aside_damaged(inner, &snapshot.only(|segment| !is_whole(segment)).segments)
                .await?;
        // What is missing may have been merged into one of these, of which an older catalog would
        // not know.
        if faults.is_empty() && snapshot.damaged.is_empty() {
            for (name, _) in strays {
                inner.files.delete(name).await?;
            }
        }
    }
    *inner.swept.lock() = Some(Instant::now());
    Ok(())
}
