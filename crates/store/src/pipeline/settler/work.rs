//! One trace on its way through settling: new, or from what is stored of it, with or without its
//! text.

use std::collections::HashSet;

use tellwhy_model::{
    Capture, Clock, Dimension, Records, Span, SpanId, TextState, Time, Trace, TraceId,
};
use tellwhy_settle::{AttributeMaps, Rules, Textless, erase_text, settle, settle_beside};
use tellwhy_storage::catalog::{KeyId, Seq, Snapshot};

use super::commit::Arrival;
use crate::load::{self, StoredTrace};
use crate::project::Project;
use crate::retention::TextLife;
use crate::tables::Packed;
use crate::{Result, StoreInner};

pub(super) struct SettledTrace {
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

impl SettledTrace {
    pub(super) fn new(
        Arrival {
            id,
            records,
            arrived,
            ..
        }: Arrival,
        project: &Project,
    ) -> Result<Self> {
        let settled = Packed::of(settle(id, records, &project.rules, Clock { arrived }))?;
        Ok(Self {
            settled,
            life: TextLife::new(arrived, project.settings.capture),
            before: None,
            has_new_records: true,
        })
    }
}

pub(super) struct Stored {
    stored: StoredTrace,
    /// Only if its text is gone.
    attributes: Option<Vec<AttributeMaps>>,
    /// New spans whose text is not to be kept, as they were settled while they still had it.
    withheld: Vec<Span>,
}

impl Stored {
    /// With whatever text is still there, even if nobody may read it.
    pub(super) async fn load(
        inner: &StoreInner,
        snapshot: &Snapshot,
        seqs: &[Seq],
    ) -> Result<Vec<Self>> {
        let rows = load::rows(inner, snapshot, seqs)
            .await?
            .into_iter()
            .map(|row| (TextState::Kept, row));
        let traces = load::restore(inner, snapshot, rows.collect()).await?;
        let is_textless = |stored: &StoredTrace| stored.text != TextState::Kept;
        let textless: Vec<_> = traces
            .iter()
            .filter(|stored| is_textless(stored))
            .map(|stored| stored.seq)
            .collect();
        let mut maps = load::attributes(inner, snapshot, &textless).await?;
        let each = traces.into_iter().map(|stored| {
            let of_spans = stored
                .trace
                .spans
                .iter()
                .map(|span| maps.remove(&(stored.seq, span.id)).unwrap_or_default());
            Self {
                attributes: is_textless(&stored).then(|| of_spans.collect()),
                stored,
                withheld: Vec::new(),
            }
        });
        Ok(each.collect())
    }

    pub(super) fn id(&self) -> TraceId {
        self.stored.trace.id
    }

    pub(super) fn as_stored(&self) -> &StoredTrace {
        &self.stored
    }

    /// As a new trace in its place, to which nothing of this one's text or life carries over.
    pub(super) fn replaced_by(self, arrival: Arrival, project: &Project) -> Result<SettledTrace> {
        let StoredTrace {
            trace,
            seq,
            life,
            key,
            ..
        } = self.stored;
        Ok(SettledTrace {
            before: Some(Before {
                seq,
                trace,
                life,
                key,
            }),
            ..SettledTrace::new(arrival, project)?
        })
    }

    /// With the text of one tenant's spans erased. `None` if no other text would be left.
    pub(super) fn without_tenant(
        mut self,
        spellings: &[String],
        rules: &Rules,
    ) -> Result<Option<SettledTrace>> {
        let trace = &mut self.stored.trace;
        let is_theirs = |tenant: Option<&str>| {
            spellings
                .iter()
                .any(|spelling| Some(spelling.as_str()) == tenant)
        };
        let theirs = trace
            .spans
            .iter()
            .zip(trace.tenants())
            .filter(|(_, tenant)| is_theirs(*tenant));
        let theirs: HashSet<SpanId> = theirs.map(|(span, _)| span.id).collect();
        if self.attributes.is_some()
            || trace
                .spans
                .iter()
                .all(|span| span.text_erased || theirs.contains(&span.id))
        {
            return Ok(None);
        }
        let is_their_trace = is_theirs(
            trace
                .dimensions()
                .get(&Dimension::Tenant)
                .map(String::as_str),
        );
        erase_text(
            &mut self.stored.records,
            |span| span.map_or(is_their_trace, |id| theirs.contains(&id)),
            &rules.metadata_keys,
        );
        trace
            .spans
            .iter_mut()
            .filter(|span| theirs.contains(&span.id))
            .for_each(Span::forget_text);
        self.again(rules).map(Some)
    }

    /// `None` if the records are all stored already.
    pub(super) fn with(
        mut self,
        mut new: Records,
        project: &Project,
    ) -> Result<Option<SettledTrace>> {
        let rules = &project.rules;
        if self.attributes.is_some() {
            return Ok(Some(self.settle(new, rules)?).filter(|work| work.has_new_records));
        }
        // A retry must not bring back what was erased.
        let erased: HashSet<_> = self
            .stored
            .trace
            .spans
            .iter()
            .filter(|span| span.text_erased)
            .map(|span| span.id)
            .collect();
        new.spans.retain(|span| !erased.contains(&span.span_id));
        new.logs
            .retain(|log| log.span_id.is_none_or(|span| !erased.contains(&span)));
        if project.settings.capture == Capture::Hashes && self.stored.life.is_captured() {
            self.withhold_text_of(&mut new, rules);
        }
        new.append(self.stored.records.clone());
        new.normalize();
        let is_changed = std::mem::replace(&mut self.stored.records, new) != self.stored.records;
        is_changed
            .then(|| {
                Ok(SettledTrace {
                    has_new_records: true,
                    ..self.again(rules)?
                })
            })
            .transpose()
    }

    /// The project has stopped capturing text since this trace was stored. The stored spans keep
    /// their text, and the new ones keep only their hashes.
    fn withhold_text_of(&mut self, new: &mut Records, rules: &Rules) {
        let StoredTrace {
            trace,
            records,
            life,
            ..
        } = &mut self.stored;
        let stored_ids: HashSet<_> = trace.spans.iter().map(|span| span.id).collect();
        new.spans.retain(|span| !stored_ids.contains(&span.span_id));
        new.logs.retain(|log| !records.logs.contains(log));

        let mut all = records.clone();
        all.append(new.clone());
        let with_text = settle(
            trace.id,
            all,
            rules,
            Clock {
                arrived: Time(life.arrived),
            },
        );
        for mut span in with_text
            .trace
            .spans
            .into_iter()
            .filter(|span| !stored_ids.contains(&span.id))
        {
            span.forget_text();
            self.withheld.push(span);
        }
        erase_text(new, |_| true, &rules.metadata_keys);
    }

    /// With the records of a later settling that knew nothing of this one, and in its place.
    pub(super) fn joined(mut self, later: Option<Self>, rules: &Rules) -> Result<SettledTrace> {
        let parts = |StoredTrace {
                         trace,
                         records,
                         seq,
                         life,
                         key,
                         ..
                     }| {
            (
                records,
                Before {
                    seq,
                    trace,
                    life,
                    key,
                },
            )
        };
        let (new, before) = later.map(|later| parts(later.stored)).unzip();
        let mut new: Records = new.unwrap_or_default();
        if self.attributes.is_none() {
            self.stored.records.append(std::mem::take(&mut new));
            self.stored.records.normalize();
        }
        Ok(SettledTrace {
            before,
            has_new_records: true,
            ..self.settle(new, rules)?
        })
    }

    pub(super) fn again(self, rules: &Rules) -> Result<SettledTrace> {
        self.settle(Records::default(), rules)
    }

    /// Only a trace with no text is given its new records apart.
    fn settle(self, new: Records, rules: &Rules) -> Result<SettledTrace> {
        let StoredTrace {
            trace,
            records,
            seq,
            life,
            key,
            ..
        } = self.stored;
        let clock = Clock {
            arrived: Time(life.arrived),
        };
        let (settled, has_new_records) = match self.attributes {
            Some(attributes) => Textless {
                trace: trace.clone(),
                records,
                attributes,
            }
            .settle_with(new, rules, clock),
            None => {
                let erased: Vec<_> = trace
                    .spans
                    .iter()
                    .filter(|span| span.text_erased)
                    .cloned()
                    .chain(self.withheld)
                    .collect();
                let mut settled = settle_beside(trace.id, records, &erased, rules, clock);
                rules.signals.carry_over(&trace, &mut settled.trace);
                (settled, false)
            }
        };
        Ok(SettledTrace {
            settled: Packed::of(settled)?,
            life,
            before: Some(Before {
                seq,
                trace,
                life,
                key,
            }),
            has_new_records,
        })
    }
}
