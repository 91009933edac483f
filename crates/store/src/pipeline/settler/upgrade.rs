//! Settles the traces of an older format again, with their costs as they are.

use std::collections::HashMap;
use std::sync::Arc;

use tellwhy_storage::catalog::{SegmentInfo, Seq};

use super::commit::{again, store};
use super::work::SettledTrace;
use crate::{ProjectId, Result, StoreInner};

const SPANS_A_STEP: i64 = 20_000;

/// Afterwards every row of the segment is superseded. A crash leaves each trace old or new, and
/// this goes on with the old.
pub(crate) async fn upgrade_traces(
    inner: &Arc<StoreInner>,
    project: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let traces_a_step =
        (SPANS_A_STEP * segment.traces / segment.spans.max(1)).clamp(1, 2000) as usize;
    let only = inner
        .catalog
        .snapshot(project)
        .await?
        .only(|other| other.name == segment.name);
    for seqs in inner
        .engine
        .stored_traces(&only)?
        .seqs("SELECT seq FROM stored")
        .await?
        .chunks(traces_a_step)
    {
        let _settling_lock = inner.lock_settling().await?;
        let snapshot = inner.catalog.snapshot(project).await?;
        let live: Vec<Seq> = seqs
            .iter()
            .copied()
            .filter(|seq| snapshot.superseded.binary_search(seq).is_err())
            .collect();
        let work = again(inner, project, &snapshot, &live).await?;
        store(
            inner,
            project,
            snapshot.next_seq,
            work.into_iter().map(keep_charges).collect(),
        )
        .await?;
    }
    Ok(())
}

/// In place of billing: only `reprice` changes what a stored call costs.
pub(super) fn keep_charges(mut work: SettledTrace) -> SettledTrace {
    let Some(before) = &work.before else {
        return work;
    };
    let spans: HashMap<_, _> = before
        .trace
        .spans
        .iter()
        .map(|span| (span.id, span))
        .collect();
    for span in &mut work.settled.trace.spans {
        let Some(old) = spans.get(&span.id) else {
            continue;
        };
        span.charge.clone_from(&old.charge);
        span.repeats = old.repeats;
        let blocks = span
            .input
            .iter_mut()
            .zip(&old.input)
            .chain(span.output.iter_mut().zip(&old.output));
        blocks.for_each(|(block, old)| block.tokens = old.tokens);
    }
    for (made, old) in work
        .settled
        .trace
        .judgements
        .iter_mut()
        .zip(&before.trace.judgements)
    {
        made.cost = old.cost;
    }
    work
}
