//! One trace on its way through settling: new, or from what is stored of it, with or without its text.

use tellwhy_model::{Records, TextState, Trace, TraceId};
use tellwhy_settle::{AttributeMaps, Rules, Textless, settle};

use super::commit::Arrival;
use crate::catalog::{KeyId, Seq, Snapshot};
use crate::load::{self, StoredTrace};
use crate::retention::TextLife;
use crate::segment::Packed;
use crate::{Result, Shared};

pub(super) struct Work {
    pub settled: Packed,
    pub life: TextLife,
    pub before: Option<Before>,
    pub has_new_records: bool,
}

/// The settling that this one is to replace.
pub(super) struct Before {
    pub seq: Seq,
    pub trace: Trace,
    pub life: TextLife,
    pub key: KeyId,
}

impl Work {
    pub(super) fn new(Arrival { id, records, arrived, .. }: Arrival, rules: &Rules) -> Result<Self> {
        let settled = Packed::of(settle(id, records, rules))?;
        Ok(Self { settled, life: TextLife::from(arrived), before: None, has_new_records: true })
    }
}

pub(super) struct Stored {
    stored: StoredTrace,
    /// Only if its text is gone.
    attributes: Option<Vec<AttributeMaps>>,
}

impl Stored {
    /// With whatever text is still there, even if nobody may read it.
    pub(super) async fn load(shared: &Shared, snapshot: &Snapshot, seqs: &[Seq]) -> Result<Vec<Self>> {
        let traces =
            load::restore(shared, snapshot, load::rows(shared, snapshot, seqs).await?, |_| TextState::Kept).await?;
        let is_textless = |stored: &StoredTrace| stored.text != TextState::Kept;
        let textless: Vec<_> = traces.iter().filter(|stored| is_textless(stored)).map(|stored| stored.seq).collect();
        let mut maps = load::attributes(shared, snapshot, &textless).await?;
        let each = traces.into_iter().map(|stored| {
            let of_spans =
                stored.trace.spans.iter().map(|span| maps.remove(&(stored.seq, span.id)).unwrap_or_default());
            Self { attributes: is_textless(&stored).then(|| of_spans.collect()), stored }
        });
        Ok(each.collect())
    }

    pub(super) fn id(&self) -> TraceId {
        self.stored.trace.id
    }

    /// `None` if the records are all stored already.
    pub(super) fn with(mut self, mut new: Records, rules: &Rules) -> Result<Option<Work>> {
        if self.attributes.is_some() {
            return Ok(Some(self.settle(new, rules)?).filter(|work| work.has_new_records));
        }
        new.append(self.stored.records.clone());
        new.normalize();
        let is_changed = std::mem::replace(&mut self.stored.records, new) != self.stored.records;
        is_changed.then(|| Ok(Work { has_new_records: true, ..self.again(rules)? })).transpose()
    }

    /// With the records of a later settling that knew nothing of this one, and in its place.
    pub(super) fn joined(mut self, later: Option<Self>, rules: &Rules) -> Result<Work> {
        let parts = |StoredTrace { trace, records, seq, life, key, .. }| (records, Before { seq, trace, life, key });
        let (new, before) = later.map(|later| parts(later.stored)).unzip();
        let mut new: Records = new.unwrap_or_default();
        if self.attributes.is_none() {
            self.stored.records.append(std::mem::take(&mut new));
            self.stored.records.normalize();
        }
        Ok(Work { before, has_new_records: true, ..self.settle(new, rules)? })
    }

    pub(super) fn again(self, rules: &Rules) -> Result<Work> {
        self.settle(Records::default(), rules)
    }

    /// Only a trace with no text is given its new records apart.
    fn settle(self, new: Records, rules: &Rules) -> Result<Work> {
        let StoredTrace { trace, records, seq, life, key, .. } = self.stored;
        let (settled, has_new_records) = match self.attributes {
            Some(attributes) => Textless { trace: trace.clone(), records, attributes }.settle_with(new, rules),
            None => {
                let mut settled = settle(trace.id, records, rules);
                rules.signals.carry_over(&trace, &mut settled.trace);
                (settled, false)
            }
        };
        Ok(Work {
            settled: Packed::of(settled)?,
            life,
            before: Some(Before { seq, trace, life, key }),
            has_new_records,
        })
    }
}
