//! Settles the traces of an older format again, with their costs as they are.

use std::sync::Arc;
use tellwhy_storage::load;

use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, SegmentInfo};

use super::commit::again;
use super::storing::store;
use crate::Pipeline;

/// Afterwards every row of the segment is superseded. A crash leaves each trace old or new, and
/// this goes on with the old.
pub async fn upgrade_traces(
    pipeline: &Arc<Pipeline>,
    project: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let only = pipeline
        .catalog
        .snapshot(project)
        .await?
        .only(|other| other.name == segment.name);
    let seqs: Vec<_> = load::heads_in(&pipeline.files, &only.segments)
        .await?
        .iter()
        .map(|head| head.seq)
        .collect();
    for seqs in only.in_steps(&seqs) {
        let _settling_lock = pipeline.lock_settling().await?;
        let snapshot = pipeline.catalog.snapshot(project).await?;
        let live: Vec<_> = seqs
            .iter()
            .copied()
            .filter(|seq| snapshot.is_live(*seq))
            .collect();
        store(
            pipeline,
            project,
            &snapshot,
            again(pipeline, project, &snapshot, &live).await?,
        )
        .await?;
    }
    Ok(())
}
