//! Rewrites the segments of an older format.

use std::sync::Arc;

use tellwhy_storage::Result;
use tellwhy_storage::catalog::ProjectId;
use tellwhy_storage::folder::FORMAT;

use crate::compaction::{self, Erasure};
use crate::{Pipeline, settler, verify};

/// The caller is the only merger. A damaged segment waits until it is restored.
pub async fn upgrade_segments(pipeline: &Arc<Pipeline>, project: ProjectId) -> Result<()> {
    let old = pipeline
        .catalog
        .snapshot(project)
        .await?
        .only(|segment| segment.format < FORMAT.into());
    for segment in &old.segments {
        if verify::set_aside_damaged(pipeline, std::slice::from_ref(segment))
            .await?
            .is_empty()
        {
            settler::upgrade_traces(pipeline, project, segment).await?;
            let superseded = pipeline
                .catalog
                .snapshot(project)
                .await?
                .only(|other| other.name == segment.name);
            compaction::rewrite(pipeline, project, superseded, Erasure::None).await?;
            compaction::remove_all_retired(pipeline).await?;
        }
    }
    Ok(())
}
