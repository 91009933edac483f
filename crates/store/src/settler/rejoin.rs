//! While a segment is set aside, a late record of one of its traces is settled on its own. This joins the two again.

use std::collections::HashMap;
use std::sync::Arc;

use super::commit::{Pricing, bill_and_store};
use super::work::Stored;
use crate::catalog::{Seq, Snapshot};
use crate::{ProjectId, Result, Shared};

const TRACES_A_STEP: usize = 2000;

/// Each of `seqs` is settled anew, with what has come of its trace since. The caller is the only settler.
pub(crate) async fn rejoin(shared: &Arc<Shared>, id: ProjectId, set_aside: &Snapshot, seqs: &[Seq]) -> Result<()> {
    for seqs in seqs.chunks(TRACES_A_STEP) {
        let (earlier, project) = (Stored::load(shared, set_aside, seqs).await?, shared.project(id).await?);
        let ids: Vec<_> = earlier.iter().map(Stored::id).collect();
        let seqs: Vec<_> = shared.catalog.look_up(id, &ids).await?.values().map(|indexed| indexed.seq).collect();
        let snapshot = shared.catalog.snapshot(id).await?;
        let mut later: HashMap<_, _> =
            Stored::load(shared, &snapshot, &seqs).await?.into_iter().map(|stored| (stored.id(), stored)).collect();
        let pairs: Vec<_> = earlier.into_iter().map(|earlier| (later.remove(&earlier.id()), earlier)).collect();
        let join = move || {
            pairs.into_iter().map(|(later, earlier)| earlier.joined(later, &project.rules)).collect::<Result<_>>()
        };
        bill_and_store(shared, id, &snapshot, tokio::task::spawn_blocking(join).await??, Pricing::AsBefore).await?;
    }
    Ok(())
}
