//! While a segment is set aside, a late record of one of its traces is settled on its own. This
//! joins the two again.

use std::collections::HashMap;
use std::sync::Arc;

use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, Seq, Snapshot};

use super::billing::{Pricing, bill_and_store};
use super::work::Stored;
use crate::Pipeline;

/// Each of `seqs` is settled anew, with what has come of its trace since. The caller is the only
/// settler.
pub async fn rejoin(
    pipeline: &Arc<Pipeline>,
    id: ProjectId,
    set_aside: &Snapshot,
    seqs: &[Seq],
) -> Result<()> {
    for seqs in set_aside.in_steps(seqs) {
        let earlier = Stored::load(pipeline, set_aside, seqs).await?;
        let project = pipeline.project(id).await?;
        let ids: Vec<_> = earlier.iter().map(Stored::id).collect();
        let seqs: Vec<_> = pipeline
            .catalog
            .look_up(id, &ids)
            .await?
            .values()
            .map(|indexed| indexed.seq)
            .collect();
        let snapshot = pipeline.catalog.snapshot(id).await?;
        let mut later: HashMap<_, _> = Stored::load(pipeline, &snapshot, &seqs)
            .await?
            .into_iter()
            .map(|stored| (stored.id(), stored))
            .collect();
        let pairs: Vec<_> = earlier
            .into_iter()
            .map(|earlier| (later.remove(&earlier.id()), earlier))
            .collect();
        let join = move || {
            pairs
                .into_iter()
                .map(|(later, earlier)| earlier.joined(later, &project.rules))
                .collect::<Result<_>>()
        };
        bill_and_store(
            pipeline,
            id,
            &snapshot,
            tokio::task::spawn_blocking(join).await??,
            Pricing::AsBefore,
        )
        .await?;
    }
    Ok(())
}
