//! Retention for a trace whose records came at different times. Compaction can only keep or drop a
//! row whole, so such a trace is settled again without what has expired.

use std::sync::Arc;

use tellwhy_storage::catalog::SegmentInfo;

use super::commit::on_every_core;
use super::storing::store;
use super::work::Stored;
use crate::{ProjectId, Result, StoreInner};

pub(crate) async fn expire_in_part(
    inner: &Arc<StoreInner>,
    id: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let project = inner.project(id).await?;
    let retention = project.retention();
    let only = inner
        .catalog
        .snapshot(id)
        .await?
        .only(|other| other.name == segment.name);
    let sql = format!(
        "SELECT seq FROM parts WHERE (text_key != 0 AND coalesce(text_arrived, arrived) <= {0} AND last_arrived > {0}) \
         OR (arrived <= {1} AND (last_arrived > {1} OR (is_closed AND span_count > 0)))",
        retention.text_cutoff, retention.metadata_cutoff
    );
    let seqs = inner.engine.parts(&only)?.seqs(&sql).await?;
    for seqs in only.in_steps(&seqs) {
        let _settling_lock = inner.lock_settling().await?;
        let snapshot = inner.catalog.snapshot(id).await?;
        let live: Vec<_> = seqs
            .iter()
            .copied()
            .filter(|seq| snapshot.is_live(*seq))
            .collect();
        let project = project.clone();
        let expire = move |stored: Stored| stored.expired(retention, &project.rules).map(Some);
        let work = on_every_core(Stored::load(inner, &snapshot, &live).await?, expire).await?;
        store(inner, id, &snapshot, work).await?;
    }
    Ok(())
}
