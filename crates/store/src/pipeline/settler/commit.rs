//! Settles some traces of one project, with what is stored of them and of their twins, into one new
//! segment.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use tellwhy_billing::{Earlier, Prices};
use tellwhy_model::{Money, Records, TextState, Time, Trace, TraceId};
use tellwhy_storage::catalog::{Indexed, Seq, Snapshot};
use tokio::task::spawn_blocking;

use super::routing::{Routed, route};
use super::twins;
use super::work::{SettledTrace, Stored};
use crate::load::{self, Row};
use crate::retention::brief_period;
use crate::tables::{self, NewTrace};
use crate::{ProjectId, Result, StoreInner};

/// A trace's new records.
#[derive(Clone)]
pub(super) struct Arrival {
    /// The numbers of the inbox files that they came in.
    pub files: Vec<u64>,
    pub id: TraceId,
    pub records: Records,
    pub arrived: Time,
    pub may_be_stored: bool,
}

/// Which prices the calls get that are stored already.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pricing {
    AsBefore,
    Current,
}

/// How many stored traces came out differently, and the change in their cost.
pub(super) type Change = (u64, Money);

pub(super) async fn commit(
    inner: &Arc<StoreInner>,
    id: ProjectId,
    arrivals: Vec<Arrival>,
) -> Result<()> {
    let snapshot = inner.catalog.snapshot(id).await?;
    let project = inner.project(id).await?;
    let routed = route(inner, id, &snapshot, arrivals).await?;
    let work = on_every_core(
        routed,
        move |Routed {
                  arrival,
                  stored,
                  is_taken_over,
              }| match stored {
            Some(stored) if is_taken_over => stored.replaced_by(arrival, &project).map(Some),
            Some(stored) => stored.with(arrival.records, &project),
            None => SettledTrace::new(arrival, &project).map(Some),
        },
    );
    bill_and_store(inner, id, &snapshot, work.await?, Pricing::AsBefore)
        .await
        .map(drop)
}

/// Stored traces, settled again as they are.
pub(super) async fn again(
    inner: &StoreInner,
    id: ProjectId,
    snapshot: &Snapshot,
    seqs: &[Seq],
) -> Result<Vec<SettledTrace>> {
    let stored = Stored::load(inner, snapshot, seqs).await?;
    let project = inner.project(id).await?;
    on_every_core(stored, move |stored| stored.again(&project.rules).map(Some)).await
}

/// Each trace is settled on its own, so the cores share them.
async fn on_every_core<T: Send + 'static>(
    mut traces: Vec<T>,
    settle: impl Fn(T) -> Result<Option<SettledTrace>> + Clone + Send + 'static,
) -> Result<Vec<SettledTrace>> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let share = traces.len().div_ceil(*CORES);
    let mut shares = Vec::new();
    while !traces.is_empty() {
        let some = traces.split_off(traces.len().saturating_sub(share));
        let settle = settle.clone();
        shares.push(spawn_blocking(move || {
            some.into_iter()
                .filter_map(|trace| settle(trace).transpose())
                .collect::<Vec<_>>()
        }));
    }
    futures::future::try_join_all(shares)
        .await?
        .into_iter()
        .flatten()
        .collect()
}

pub(super) async fn bill_and_store(
    inner: &Arc<StoreInner>,
    project: ProjectId,
    snapshot: &Snapshot,
    mut work: Vec<SettledTrace>,
    pricing: Pricing,
) -> Result<Change> {
    // A twin may be billed differently now. Its own twins are needed to bill it, but do not change.
    let mut known: HashSet<Seq> = work
        .iter()
        .filter_map(|work| Some(work.before.as_ref()?.seq))
        .collect();
    let twins = again(
        inner,
        project,
        snapshot,
        &stored_twins(inner, snapshot, &work, &mut known).await?,
    )
    .await?;
    let onlookers = load::rows(
        inner,
        snapshot,
        &stored_twins(inner, snapshot, &twins, &mut known).await?,
    )
    .await?;
    work.extend(twins);

    let prices = crate::project::prices::current(inner, project).await?;
    let work = spawn_blocking(move || bill(work, onlookers, &prices, pricing)).await?;
    let cost = |trace: &Trace| trace.totals().cost.unwrap_or_default();
    let changes = work
        .iter()
        .filter_map(|work| Some(cost(&work.settled.trace) - cost(&work.before.as_ref()?.trace)));
    let change = changes.fold((0, Money::ZERO), |(count, sum), change| {
        (count + 1, sum + change)
    });
    store(inner, project, snapshot.next_seq, work).await?;
    Ok(change)
}

async fn stored_twins(
    inner: &StoreInner,
    snapshot: &Snapshot,
    of: &[SettledTrace],
    known: &mut HashSet<Seq>,
) -> Result<Vec<Seq>> {
    let versions = of.iter().flat_map(|work| {
        std::iter::once(&work.settled.trace).chain(work.before.as_ref().map(|before| &before.trace))
    });
    let mut seqs = twins::find(inner, snapshot, twins::Calls::of(versions)).await?;
    seqs.retain(|seq| known.insert(*seq));
    Ok(seqs)
}

/// Gives the traces that must be written, in order of their start.
fn bill(
    mut work: Vec<SettledTrace>,
    mut onlookers: Vec<Row>,
    prices: &Prices,
    pricing: Pricing,
) -> Vec<SettledTrace> {
    let stored = work
        .iter()
        .filter_map(|work| Some(&work.before.as_ref()?.trace));
    let earlier = Earlier::of(stored.filter(|_| pricing == Pricing::AsBefore));
    let traces = work.iter_mut().map(|work| &mut work.settled.trace);
    tellwhy_billing::bill(
        &mut traces
            .chain(onlookers.iter_mut().map(|row| &mut row.trace))
            .collect::<Vec<_>>(),
        prices,
        &earlier,
    );
    work.retain(|work| {
        work.has_new_records
            || work
                .before
                .as_ref()
                .is_none_or(|before| before.trace != work.settled.trace)
    });
    work.sort_by_cached_key(|work| (work.settled.trace.start(), work.settled.trace.id));
    work
}

pub(super) async fn store(
    inner: &StoreInner,
    project: ProjectId,
    first_seq: Seq,
    work: Vec<SettledTrace>,
) -> Result<()> {
    if work.is_empty() {
        return Ok(());
    }
    let retention = inner.project(project).await?.retention();
    let mut index = Vec::new();
    let mut traces = Vec::new();
    let mut superseded = Vec::new();
    for (
        seq,
        SettledTrace {
            mut settled,
            life,
            before,
            has_new_records,
        },
    ) in (first_seq..).zip(work)
    {
        let trace = &settled.trace;
        index.push((
            trace.id,
            Indexed {
                seq,
                spans: trace.spans.len() as i64,
                complete: trace.root().is_some(),
            },
        ));
        let mut life = retention.shorten(life, trace, has_new_records);
        let seal = match (&settled.text, life.brief_until, retention.state(life)) {
            (Some(_), Some(_), _) => Some(
                inner
                    .keys
                    .for_brief_text(brief_period(retention.now))
                    .await?,
            ),
            // A trace that several tenants share is under the project's key, which outlasts the
            // erasure of any one.
            (Some(_), None, TextState::Kept) => {
                Some(inner.keys.for_text(project, trace.owner()).await?)
            }
            _ => None,
        };
        if seal.is_none() {
            settled.text = None;
            life.brief_until = None;
        }
        // Text that was stored under another key, or for longer, must not wait for the next merge
        // to go.
        let is_outlived = |key, until| {
            seal.as_ref().is_some_and(|seal| seal.id != key) || life.text_until < until
        };
        superseded.extend(before.map(|before| {
            (
                before.seq,
                before.life.brief_until.is_none()
                    && is_outlived(before.key, before.life.text_until),
            )
        }));
        traces.push(NewTrace {
            settled,
            life,
            seal,
        });
    }
    let segment = tables::write(&inner.files, project, first_seq, traces).await?;
    Ok(inner
        .catalog
        .add_segment(project, &segment, &index, &superseded)
        .await?)
}
