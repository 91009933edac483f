//! Erases one tenant's text from traces that hold other tenants' spans too.

use std::sync::Arc;

use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, Seq};

use super::storing::store;
use super::work::Stored;
use crate::Pipeline;

/// Each of `seqs` that has others' text is settled anew without the tenant's. The caller is the
/// only settler, and goes on to remove the old rows.
pub async fn erase_from_shared(
    pipeline: &Arc<Pipeline>,
    id: ProjectId,
    seqs: &[Seq],
    tenant: &[String],
) -> Result<()> {
    let project = pipeline.project(id).await?;
    for seqs in pipeline.catalog.snapshot(id).await?.in_steps(seqs) {
        let snapshot = pipeline.catalog.snapshot(id).await?;
        let mut work = Vec::new();
        for stored in Stored::load(pipeline, &snapshot, seqs).await? {
            work.extend(stored.without_tenant(tenant, &project.rules)?);
        }
        store(pipeline, id, &snapshot, work).await?;
    }
    Ok(())
}
