//! The spans of a long trace that must be billed with the parts that are being settled: those that
//! wrap their calls, or are wrapped by them.

use std::collections::{BTreeSet, HashMap, HashSet};

use tellwhy_billing::Families;
use tellwhy_model::{Span, SpanId, Trace, TraceId};
use tellwhy_storage::catalog::{ProjectId, Seq, Snapshot};
use tellwhy_storage::tables::Part;
use tellwhy_storage::{Result, load};

use super::others::Outline;
use crate::Pipeline;
use crate::settler::commit::again;
use crate::settler::work::SettledTrace;

pub(crate) struct Relatives {
    /// Only the spans that are in other parts.
    trace: Trace,
    seq_of: HashMap<SpanId, Seq>,
    /// For these and for the spans that are being settled.
    wrappers: HashMap<SpanId, SpanId>,
    /// The parts in which a span is now billed differently.
    changed: BTreeSet<Seq>,
}

impl Relatives {
    pub(super) async fn load(
        pipeline: &Pipeline,
        snapshot: &Snapshot,
        id: TraceId,
        outline: Outline<'_>,
    ) -> Result<Self> {
        let Outline {
            nodes,
            part_of,
            settling,
            others,
        } = outline;
        let Families { wrapper, family } = Families::of(&nodes);
        let touched: HashSet<_> = (0..nodes.len())
            .filter(|index| part_of[*index] < settling.len())
            .map(|index| family[index])
            .collect();
        let mut seq_of = HashMap::new();
        let mut wrappers = HashMap::new();
        for index in (0..nodes.len()).filter(|index| touched.contains(&family[*index])) {
            wrappers.extend(wrapper[index].map(|wrapper| (nodes[index].id, nodes[wrapper].id)));
            seq_of.extend(
                part_of[index]
                    .checked_sub(settling.len())
                    .map(|other| (nodes[index].id, others[other].seq)),
            );
        }

        let mut trace = Trace {
            id,
            ..Trace::default()
        };
        let seqs = Vec::from_iter(BTreeSet::from_iter(seq_of.values().copied()));
        for seqs in seqs.chunks(4) {
            let spans = load::rows(&pipeline.files, snapshot, seqs)
                .await?
                .into_iter()
                .flat_map(|row| row.trace.spans);
            trace
                .spans
                .extend(spans.filter(|span| seq_of.contains_key(&span.id)));
        }
        Ok(Self {
            trace,
            seq_of,
            wrappers,
            changed: BTreeSet::new(),
        })
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.trace
    }

    pub(crate) fn seqs(&self) -> impl Iterator<Item = Seq> {
        self.seq_of.values().copied()
    }

    /// A trace to bill: these spans and those of the parts, each directly below its wrapper.
    pub(crate) fn with_parts(&self, work: &[SettledTrace]) -> Trace {
        let mut all = self.trace.clone();
        for work in work
            .iter()
            .filter(|work| work.id() == self.trace.id && work.part != Part::Whole)
        {
            let part = &work.settled.trace;
            all.spans.extend(part.spans.iter().cloned());
            all.judgements.extend(part.judgements.iter().cloned());
            all.is_bound |= part.is_bound;
            all.mixed_tenants |= part.mixed_tenants && work.part == Part::Open;
        }
        for span in &mut all.spans {
            // No span has the default id, so one without a wrapper stays apart from the roots.
            span.parent = span
                .parent
                .map(|_| self.wrappers.get(&span.id).copied().unwrap_or_default());
        }
        all.spans
            .sort_by_key(|span| (span.start, std::cmp::Reverse(span.end), span.id));
        all
    }

    /// `billed` is what [`Self::with_parts`] gave.
    pub(crate) fn take_bill(&mut self, billed: Trace, work: &mut [SettledTrace]) {
        let spans = by_id(&billed);
        let mut judgements = billed.judgements.iter();
        for work in work
            .iter_mut()
            .filter(|work| work.id() == billed.id && work.part != Part::Whole)
        {
            copy_bill(&mut work.settled.trace, &spans);
            for (made, billed) in work
                .settled
                .trace
                .judgements
                .iter_mut()
                .zip(&mut judgements)
            {
                made.cost = billed.cost;
            }
        }
        for span in &mut self.trace.spans {
            let before = span.clone();
            span.copy_bill_from(spans[&span.id]);
            self.changed
                .extend((*span != before).then(|| self.seq_of[&span.id]));
        }
    }

    pub(crate) async fn changed_parts(
        self,
        pipeline: &Pipeline,
        project: ProjectId,
        snapshot: &Snapshot,
    ) -> Result<Vec<SettledTrace>> {
        let spans = by_id(&self.trace);
        let parts = again(pipeline, project, snapshot, &Vec::from_iter(self.changed)).await?;
        let mut parts: Vec<_> = parts
            .into_iter()
            .map(SettledTrace::with_earlier_charges)
            .collect();
        for part in &mut parts {
            copy_bill(&mut part.settled.trace, &spans);
        }
        Ok(parts)
    }
}

fn by_id(trace: &Trace) -> HashMap<SpanId, &Span> {
    trace.spans.iter().map(|span| (span.id, span)).collect()
}

fn copy_bill(trace: &mut Trace, billed: &HashMap<SpanId, &Span>) {
    for span in &mut trace.spans {
        if let Some(billed) = billed.get(&span.id) {
            span.copy_bill_from(billed);
        }
    }
}
