//! Which stored trace each record joins. It is the one of its trace id, unless that trace has been
//! erased, or is another tenant's than that of the key which sent the record.

use std::collections::{BTreeSet, HashMap};

use tellwhy_model::{Origin, Records, TraceId, shortened};
use tellwhy_settle::{Claims, apart_from};
use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, Snapshot};
use tellwhy_storage::tables::Part;

use super::commit::Arrival;
use super::work::Stored;
use crate::Pipeline;

/// A trace's new records, and what is stored of it.
pub(super) struct Routed {
    pub arrival: Arrival,
    pub stored: Option<Stored>,
    /// Records were taken out of the stored trace, so what is left of it is among the new ones.
    pub is_taken_over: bool,
}

pub(super) async fn route(
    pipeline: &Pipeline,
    project: ProjectId,
    snapshot: &Snapshot,
    mut arrivals: Vec<Arrival>,
) -> Result<Vec<Routed>> {
    let settings = pipeline.project(project).await?;
    let mut routed = HashMap::<TraceId, Routed>::new();
    while !arrivals.is_empty() {
        let own_ids = arrivals.iter().flat_map(|arrival| {
            bound_tenants(&arrival.records)
                .into_iter()
                .map(|tenant| apart_from(arrival.id, &tenant))
        });
        let set_apart_before = pipeline
            .catalog
            .look_up(project, &own_ids.collect::<Vec<_>>())
            .await?;
        let ids: Vec<_> = arrivals.iter().map(|arrival| arrival.id).collect();
        let erased = pipeline.catalog.erased_among(project, &ids).await?;
        // Asked again, because a trace may have been settled as a twin while it waited.
        let unloaded = arrivals
            .iter()
            .filter(|arrival| arrival.may_be_stored && !routed.contains_key(&arrival.id));
        let indexed = pipeline
            .catalog
            .look_up(
                project,
                &unloaded.map(|arrival| arrival.id).collect::<Vec<_>>(),
            )
            .await?;
        let seqs: Vec<_> = indexed.values().map(|indexed| indexed.seq).collect();
        let mut stored: HashMap<_, _> = Stored::load(pipeline, snapshot, &seqs)
            .await?
            .into_iter()
            .map(|stored| (stored.id(), stored))
            .collect();

        for mut arrival in std::mem::take(&mut arrivals) {
            let id = arrival.id;
            let mut earlier_strangers = bound_tenants(&arrival.records);
            earlier_strangers
                .retain(|tenant| set_apart_before.contains_key(&apart_from(id, tenant)));
            arrivals.extend(
                earlier_strangers
                    .iter()
                    .map(|tenant| set_apart(&mut arrival, tenant)),
            );
            if erased.contains(&id) {
                continue;
            }
            let records = std::mem::take(&mut arrival.records);
            let trace = routed.entry(id).or_insert_with(|| Routed {
                arrival,
                stored: stored.remove(&id),
                is_taken_over: false,
            });
            trace.arrival.records.append(records);
            arrivals.extend(trace.set_strangers_apart(&settings.rules));
        }
    }
    Ok(routed
        .into_values()
        .filter(|trace| !trace.arrival.records.is_empty())
        .collect())
}

impl Routed {
    fn set_strangers_apart(&mut self, rules: &tellwhy_settle::Rules) -> Vec<Arrival> {
        let mut claims = Claims::default();
        let stored = self
            .stored
            .as_ref()
            .filter(|_| !self.is_taken_over)
            .map(Stored::as_stored);
        stored.inspect(|stored| claims.add_stored(&stored.trace, &stored.records));
        claims.add_new(&self.arrival.records, rules);
        let strangers = claims.strangers();
        if let Some(stored) = stored.filter(|stored| {
            stored.part == Part::Whole
                && !strangers.is_empty()
                && !bound_tenants(&stored.records).is_disjoint(&strangers)
        }) {
            self.arrival.records.append(stored.records.clone());
            self.is_taken_over = true;
        }
        strangers
            .iter()
            .map(|tenant| set_apart(&mut self.arrival, tenant))
            .collect()
    }
}

fn bound_tenant(origin: &Origin) -> Option<String> {
    origin
        .bound_tenant()
        .map(|tenant| shortened(tenant.into_owned()))
}

fn bound_tenants(records: &Records) -> BTreeSet<String> {
    let origins = records
        .spans
        .iter()
        .map(|span| &span.origin)
        .chain(records.logs.iter().map(|log| &log.origin));
    origins.filter_map(|origin| bound_tenant(origin)).collect()
}

/// Takes out what the tenant's key sent, as a trace of its own.
fn set_apart(arrival: &mut Arrival, tenant: &str) -> Arrival {
    let id = apart_from(arrival.id, tenant);
    let is_theirs = |origin: &Origin| bound_tenant(origin).is_some_and(|bound| bound == tenant);
    let mut records = Records {
        spans: arrival
            .records
            .spans
            .extract_if(.., |span| is_theirs(&span.origin))
            .collect(),
        logs: arrival
            .records
            .logs
            .extract_if(.., |log| is_theirs(&log.origin))
            .collect(),
    };
    records.spans.iter_mut().for_each(|span| span.trace_id = id);
    records.logs.iter_mut().for_each(|log| log.trace_id = id);
    Arrival {
        id,
        records,
        files: arrival.files.clone(),
        arrived: arrival.arrived,
        may_be_stored: true,
    }
}
