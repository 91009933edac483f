//! While a segment is set aside, a late record of one of its traces is settled on its own. This
//! joins the two again.

use std::collections::HashMap;
use std::sync::Arc;

use tellwhy_storage::catalog::{Seq, Snapshot};

use super::billing::{Pricing, bill_and_store};
use super::work::Stored;
use crate::{ProjectId, Result, StoreInner};

/// Each of `seqs` is settled anew, with what has come of its trace since. The caller is the only
/// settler.
pub(crate) async fn rejoin(
    inner: &Arc<StoreInner>,
    id: ProjectId,
    set_aside: &Snapshot,
    seqs: &[Seq],
) -> Result<()> {
    for seqs in set_aside.in_steps(seqs) {
        let earlier = Stored::load(inner, set_aside, seqs).await?;
        let project = inner.project(id).await?;
        let ids: Vec<_> = earlier.iter().map(Stored::id).collect();
        let seqs: Vec<_> = inner
            .catalog
            .look_up(id, &ids)
            .await?
            .values()
            .map(|indexed| indexed.seq)
            .collect();
        let snapshot = inner.catalog.snapshot(id).await?;
        let mut later: HashMap<_, _> = Stored::load(inner, &snapshot, &seqs)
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
            inner,
            id,
            &snapshot,
            tokio::task::spawn_blocking(join).await??,
            Pricing::AsBefore,
        )
        .await?;
    }
    Ok(())
}
