//! Brings what format 1 stored up to format 2. Each step can be repeated, so a crash at any moment costs only time.

use std::sync::Arc;

use crate::compaction::{self, Erasure};
use crate::folder::FORMAT;
use crate::{Finding, ProjectId, Result, Shared, findings, settler, verify};

pub(crate) async fn run(shared: &Arc<Shared>) -> Result<()> {
    for (project, _) in shared.catalog.projects().await? {
        let has_old_segments =
            shared.catalog.snapshot(project).await?.segments.iter().any(|segment| segment.format < FORMAT.into());
        if has_old_segments || !shared.catalog.findings_of_format_1(project).await?.is_empty() {
            let _only_merger = shared.only_merger().await?;
            tracing::info!(
                "upgrading the stored traces to format {FORMAT}; this can be broken off, and goes on at the next start"
            );
            upgrade_findings(shared, project).await?;
            upgrade_segments(shared, project).await?;
        }
    }
    Ok(())
}

/// The caller is the only merger. A damaged segment waits until it is restored.
pub(crate) async fn upgrade_segments(shared: &Arc<Shared>, project: ProjectId) -> Result<()> {
    let old = shared.catalog.snapshot(project).await?.only(|segment| segment.format < FORMAT.into());
    for segment in &old.segments {
        if verify::set_aside_damaged(shared, std::slice::from_ref(segment)).await?.is_empty() {
            settler::upgrade_traces(shared, project, segment).await?;
            let superseded = shared.catalog.snapshot(project).await?.only(|other| other.name == segment.name);
            compaction::rewrite(shared, project, superseded, Erasure::None).await?;
            compaction::remove_all_retired(shared).await?;
        }
    }
    Ok(())
}

/// Format 1 kept a diagnosis's filters as they were typed.
async fn upgrade_findings(shared: &Shared, id: ProjectId) -> Result<()> {
    let project = shared.project(id).await?;
    loop {
        let old = shared.catalog.findings_of_format_1(id).await?;
        if old.is_empty() {
            return shared.catalog.scrub().await;
        }
        for (finding_id, body) in old {
            let mut finding: Finding = serde_json::from_str(&body)?;
            let labels = finding
                .diagnosis
                .as_mut()
                .map(|diagnosis| findings::redact_filters(diagnosis, &project))
                .unwrap_or_default();
            shared.catalog.upgrade_finding(id, &finding_id, &serde_json::to_string(&finding)?, &labels).await?;
        }
    }
}
