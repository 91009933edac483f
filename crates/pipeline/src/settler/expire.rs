//! Retention for a trace whose records came at different times. Compaction can only keep or drop a
//! row whole, so such a trace is settled again without what has expired.

use std::sync::Arc;
use tellwhy_storage::catalog::KeyId;
use tellwhy_storage::load::{self, Head};
use tellwhy_storage::tables::Part;

use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, SegmentInfo};

use super::commit::on_every_core;
use super::storing::store;
use super::work::Stored;
use crate::Pipeline;

pub async fn expire_in_part(
    pipeline: &Arc<Pipeline>,
    id: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let project = pipeline.project(id).await?;
    let retention = project.retention();
    let only = pipeline
        .catalog
        .snapshot(id)
        .await?
        .only(|other| other.name == segment.name);
    let has_expired_in_part = |Head {
                                   life,
                                   key,
                                   part,
                                   spans,
                                   ..
                               }: &&Head| {
        let straddles = |first: i64, cutoff: i64| first <= cutoff && life.last_arrival() > cutoff;
        let has_text = *key != KeyId::default();
        (has_text && straddles(life.text_arrival(), retention.text_cutoff))
            || straddles(life.arrived, retention.metadata_cutoff)
            || (*part == Part::Closed && *spans > 0 && life.arrived <= retention.metadata_cutoff)
    };
    let heads = load::heads_in(&pipeline.files, &only.segments).await?;
    let seqs: Vec<_> = heads
        .iter()
        .filter(has_expired_in_part)
        .map(|head| head.seq)
        .collect();
    for seqs in only.in_steps(&seqs) {
        let _settling_lock = pipeline.lock_settling().await?;
        let snapshot = pipeline.catalog.snapshot(id).await?;
        let live: Vec<_> = seqs
            .iter()
            .copied()
            .filter(|seq| snapshot.is_live(*seq))
            .collect();
        let project = project.clone();
        let expire = move |stored: Stored| stored.expired(retention, &project.rules).map(Some);
        let work = on_every_core(Stored::load(pipeline, &snapshot, &live).await?, expire).await?;
        store(pipeline, id, &snapshot, work).await?;
    }
    Ok(())
}
