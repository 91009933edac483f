//! Settles the traces of an older format again, with their costs as they are.

use std::sync::Arc;

use tellwhy_storage::catalog::SegmentInfo;

use super::commit::again;
use super::storing::store;
use crate::{ProjectId, Result, StoreInner};

/// Afterwards every row of the segment is superseded. A crash leaves each trace old or new, and
/// this goes on with the old.
pub(crate) async fn upgrade_traces(
    inner: &Arc<StoreInner>,
    project: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let only = inner
        .catalog
        .snapshot(project)
        .await?
        .only(|other| other.name == segment.name);
    let seqs = inner
        .engine
        .stored_traces(&only)?
        .seqs("SELECT seq FROM stored")
        .await?;
    for seqs in only.in_steps(&seqs) {
        let _settling_lock = inner.lock_settling().await?;
        let snapshot = inner.catalog.snapshot(project).await?;
        let live: Vec<_> = seqs
            .iter()
            .copied()
            .filter(|seq| snapshot.is_live(*seq))
            .collect();
        store(
            inner,
            project,
            &snapshot,
            again(inner, project, &snapshot, &live).await?,
        )
        .await?;
    }
    Ok(())
}
