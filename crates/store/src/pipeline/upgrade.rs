//! Rewrites the segments of an older format.

use std::sync::Arc;

use tellwhy_storage::folder::FORMAT;

use crate::pipeline::compaction::{self, Erasure};
use crate::pipeline::{settler, verify};
use crate::{ProjectId, Result, StoreInner};

/// The caller is the only merger. A damaged segment waits until it is restored.
pub(crate) async fn upgrade_segments(inner: &Arc<StoreInner>, project: ProjectId) -> Result<()> {
    let old = inner
        .catalog
        .snapshot(project)
        .await?
        .only(|segment| segment.format < FORMAT.into());
    for segment in &old.segments {
        if verify::set_aside_damaged(inner, std::slice::from_ref(segment))
            .await?
            .is_empty()
        {
            settler::upgrade_traces(inner, project, segment).await?;
            let superseded = inner
                .catalog
                .snapshot(project)
                .await?
                .only(|other| other.name == segment.name);
            compaction::rewrite(inner, project, superseded, Erasure::None).await?;
            compaction::remove_all_retired(inner).await?;
        }
    }
    Ok(())
}
