//! Settles some traces of one project, with what is stored of them and of their twins, into one new segment.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tellwhy_billing::Prices;
use tellwhy_model::{Dimension, Money, ProjectHasher, Records, Time, Trace, TraceId};
use tellwhy_settle::Settled;
use tokio::task::spawn_blocking;

use super::twins;
use crate::catalog::{Indexed, Seq, Snapshot};
use crate::query::{StoredTrace, load};
use crate::segment::{self, NewTrace};
use crate::{ProjectId, Result, Shared};

/// A trace's new records.
pub(super) struct Arrival {
    pub id: TraceId,
    pub records: Records,
    pub arrived: Time,
    pub was_stored: bool,
}

/// A trace as it is now, and as it was stored.
pub(super) struct Work {
    settled: Settled,
    arrived: Time,
    before: Option<(Seq, Trace)>,
    has_new_records: bool,
}

/// How many stored traces came out differently, and the change in their cost.
pub(super) type Change = (u64, Money);

pub(super) async fn commit(shared: &Arc<Shared>, project: ProjectId, arrivals: Vec<Arrival>) -> Result<()> {
    let snapshot = shared.catalog.snapshot(project).await?;
    // Asked again, because a trace may have been settled as a twin while it waited.
    let stored_ids: Vec<_> = arrivals.iter().filter(|arrival| arrival.was_stored).map(|arrival| arrival.id).collect();
    let seqs: Vec<_> =
        shared.catalog.look_up(project, &stored_ids).await?.values().map(|indexed| indexed.seq).collect();
    let mut stored: HashMap<_, _> =
        load(shared, &snapshot, &seqs).await?.into_iter().map(|stored| (stored.trace.id, stored)).collect();
    let hasher = shared.keys.hasher(project).await?;
    let work = spawn_blocking(move || {
        arrivals
            .into_iter()
            .filter_map(|arrival| with_new_records(stored.remove(&arrival.id), arrival, &hasher))
            .collect()
    });
    bill_and_store(shared, project, &snapshot, work.await?).await.map(drop)
}

/// `None` if the records are all stored already.
fn with_new_records(
    stored: Option<StoredTrace>,
    Arrival { id, mut records, arrived, .. }: Arrival,
    hasher: &ProjectHasher,
) -> Option<Work> {
    let Some(stored) = stored else {
        return Some(Work {
            settled: tellwhy_settle::settle(id, records, hasher),
            arrived,
            before: None,
            has_new_records: true,
        });
    };
    records.append(stored.records.clone());
    records.normalize();
    (records != stored.records)
        .then(|| Work { has_new_records: true, ..again(StoredTrace { records, ..stored }, hasher) })
}

pub(super) fn again(stored: StoredTrace, hasher: &ProjectHasher) -> Work {
    let settled = tellwhy_settle::settle(stored.trace.id, stored.records, hasher);
    Work { settled, arrived: stored.arrived, before: Some((stored.seq, stored.trace)), has_new_records: false }
}

pub(super) async fn bill_and_store(
    shared: &Arc<Shared>,
    project: ProjectId,
    snapshot: &Snapshot,
    mut work: Vec<Work>,
) -> Result<Change> {
    // A twin may be billed differently now. Its own twins are needed to bill it, but do not change.
    let mut known: HashSet<Seq> = work.iter().filter_map(|work| Some(work.before.as_ref()?.0)).collect();
    let twins = stored_twins(shared, snapshot, &work, &mut known).await?;
    let hasher = shared.keys.hasher(project).await?;
    let twins: Vec<Work> =
        spawn_blocking(move || twins.into_iter().map(|stored| again(stored, &hasher)).collect()).await?;
    let onlookers = stored_twins(shared, snapshot, &twins, &mut known).await?;
    work.extend(twins);

    let prices = crate::prices::current(shared, project).await?;
    let work = spawn_blocking(move || bill(work, onlookers, &prices)).await?;
    let cost = |trace: &Trace| trace.totals().cost.unwrap_or_default();
    let changes = work.iter().filter_map(|work| Some(cost(&work.settled.trace) - cost(&work.before.as_ref()?.1)));
    let change = changes.fold((0, Money::ZERO), |(count, sum), change| (count + 1, sum + change));
    if !work.is_empty() {
        store(shared, project, snapshot.next_seq, work).await?;
    }
    Ok(change)
}

async fn stored_twins(
    shared: &Shared,
    snapshot: &Snapshot,
    of: &[Work],
    known: &mut HashSet<Seq>,
) -> Result<Vec<StoredTrace>> {
    let versions = of
        .iter()
        .flat_map(|work| std::iter::once(&work.settled.trace).chain(work.before.as_ref().map(|(_, trace)| trace)));
    let mut seqs = twins::find(shared, snapshot, twins::Calls::of(versions)).await?;
    seqs.retain(|seq| known.insert(*seq));
    load(shared, snapshot, &seqs).await
}

/// Gives the traces that must be written, in order of their start.
fn bill(mut work: Vec<Work>, mut onlookers: Vec<StoredTrace>, prices: &Prices) -> Vec<Work> {
    let traces = work.iter_mut().map(|work| &mut work.settled.trace);
    tellwhy_billing::bill(
        &mut traces.chain(onlookers.iter_mut().map(|stored| &mut stored.trace)).collect::<Vec<_>>(),
        prices,
    );
    work.retain(|work| {
        work.has_new_records || work.before.as_ref().is_none_or(|(_, before)| *before != work.settled.trace)
    });
    work.sort_by_cached_key(|work| (work.settled.trace.start(), work.settled.trace.id));
    work
}

async fn store(shared: &Shared, project: ProjectId, first_seq: Seq, work: Vec<Work>) -> Result<()> {
    let superseded: Vec<Seq> = work.iter().filter_map(|work| Some(work.before.as_ref()?.0)).collect();
    let (mut index, mut traces, mut seals) = (Vec::new(), Vec::new(), HashMap::new());
    for (seq, Work { settled, arrived, .. }) in (first_seq..).zip(work) {
        let trace = &settled.trace;
        index.push((trace.id, Indexed { seq, spans: trace.spans.len() as i64, complete: trace.root().is_some() }));
        let tenant = trace.dimensions().remove(&Dimension::Tenant);
        if !seals.contains_key(&tenant) {
            seals.insert(tenant.clone(), shared.keys.for_text(project, tenant.as_deref()).await?);
        }
        traces.push(NewTrace { settled, arrived, seal: seals[&tenant].clone() });
    }
    let segment = segment::write(&shared.files, project, first_seq, traces).await?;
    shared.catalog.add_segment(project, &segment, &index, &superseded).await
}
