//! Brings what format 1 stored up to format 2. Each step can be repeated, so a crash at any moment
//! costs only time.

use std::sync::Arc;

use tellwhy_pipeline::Pipeline;
use tellwhy_pipeline::upgrade::upgrade_segments;
use tellwhy_storage::folder::FORMAT;

use crate::Result;
use crate::features::findings::table::FindingTable;
use crate::features::findings::upgrade_findings;

pub(crate) async fn run(pipeline: &Arc<Pipeline>) -> Result<()> {
    for (project, _) in pipeline.catalog.projects().await? {
        let has_old_segments = pipeline
            .catalog
            .snapshot(project)
            .await?
            .segments
            .iter()
            .any(|segment| segment.format < FORMAT.into());
        if has_old_segments
            || !FindingTable(&pipeline.catalog)
                .findings_of_format_1(project)
                .await?
                .is_empty()
        {
            let _merging_lock = pipeline.lock_merging().await?;
            tracing::info!(
                "upgrading the stored traces to format {FORMAT}; this can be broken off, and goes on at the next start"
            );
            upgrade_findings(pipeline, project).await?;
            upgrade_segments(pipeline, project).await?;
        }
    }
    Ok(())
}
