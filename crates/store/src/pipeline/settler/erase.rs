//! Erases one tenant's text from traces that hold other tenants' spans too.

use std::sync::Arc;

use tellwhy_storage::catalog::Seq;

use super::storing::store;
use super::work::Stored;
use crate::{ProjectId, Result, StoreInner};

/// Each of `seqs` that has others' text is settled anew without the tenant's. The caller is the
/// only settler, and goes on to remove the old rows.
pub(crate) async fn erase_from_shared(
    inner: &Arc<StoreInner>,
    id: ProjectId,
    seqs: &[Seq],
    tenant: &[String],
) -> Result<()> {
    let project = inner.project(id).await?;
    for seqs in inner.catalog.snapshot(id).await?.in_steps(seqs) {
        let snapshot = inner.catalog.snapshot(id).await?;
        let mut work = Vec::new();
        for stored in Stored::load(inner, &snapshot, seqs).await? {
            work.extend(stored.without_tenant(tenant, &project.rules)?);
        }
        store(inner, id, &snapshot, work).await?;
    }
    Ok(())
}
