//! Late records for a trace whose text is gone. It cannot be read again, so its spans stand as they
//! were settled, and the new ones are settled beside them.

use std::cmp::Reverse;
use std::collections::HashMap;

use tellwhy_model::{Clock, Records, Trace};

use crate::text::{Documents, PieceInterner};
use crate::{AttributeMaps, Rules, Settled, Skeleton, fragments, provenance, settle, tenancy};

/// What is left of a trace. The three lists of spans are in one order.
pub struct Textless {
    pub trace: Trace,
    pub records: Records,
    pub attributes: Vec<AttributeMaps>,
}

impl Textless {
    /// A span that is joined from more fragments takes the stored one's place, and keeps the hashes of the text that is gone.
    fn give_way(&mut self, fresh: &mut Trace, records: &Records) {
        let joined = records
            .spans
            .iter()
            .zip(&mut fresh.spans)
            .filter(|(record, _)| fragments::is_joined(record));
        let mut joined: HashMap<_, _> = joined
            .map(|(record, span)| (record.span_id, (record, span)))
            .collect();
        for (record, span) in self.records.spans.iter_mut().zip(&mut self.trace.spans) {
            let Some((new_record, new)) = joined
                .remove(&span.id)
                .filter(|_| fragments::is_joined(record))
            else {
                continue;
            };
            if new.input.is_empty() {
                (new.input, new.prompt_hash) = (std::mem::take(&mut span.input), span.prompt_hash);
            }
            if new.output.is_empty() {
                (new.output, new.scores) = (
                    std::mem::take(&mut span.output),
                    std::mem::take(&mut span.scores),
                );
            }
            for (dimension, value) in std::mem::take(&mut span.dimensions) {
                new.dimensions.entry(dimension).or_insert(value);
            }
            record.clone_from(new_record);
            span.clone_from(new);
        }
    }

    /// Also says whether the new records added anything.
    pub fn settle_with(mut self, mut new: Records, rules: &Rules, clock: Clock) -> (Settled, bool) {
        self.attributes
            .iter_mut()
            .zip(&self.records.spans)
            .for_each(|(shown, record)| shown.hide_text(record, rules));
        let id = self.trace.id;
        let before = self.records.clone();
        // Settled apart from the stored spans, they would not know whose trace this is.
        new.logs
            .retain(|log| !log.is_score() || tenancy::may_score(&self.trace, &log.origin));
        new.logs.extend(fragments::earlier(&self.records, &new));
        let mut fresh = settle(id, new, rules, clock);
        let fresh_records = fresh.skeleton.restore(None).0;
        self.give_way(&mut fresh.trace, &fresh_records);
        let fresh = Self {
            trace: fresh.trace,
            records: fresh_records,
            attributes: fresh.attributes,
        };
        let log_service = self
            .trace
            .log_service
            .clone()
            .or(fresh.trace.log_service.clone());

        let mut spans = Vec::new();
        let mut records = Records::default();
        let mut scores = Vec::new();
        let mut judgements = Vec::new();
        for part in [self, fresh] {
            spans.extend(
                part.records
                    .spans
                    .into_iter()
                    .zip(part.trace.spans)
                    .zip(part.attributes),
            );
            records.logs.extend(part.records.logs);
            scores.extend(part.trace.scores);
            judgements.extend(part.trace.judgements);
        }
        // The sort is stable, so of two that end together the stored one stays.
        spans.sort_by_key(|((record, _), _)| (record.span_id, Reverse(record.end)));
        spans.dedup_by_key(|((record, _), _)| record.span_id);
        spans.sort_by_key(|((record, _), _)| (record.start, Reverse(record.end), record.span_id));
        let (settled_spans, attributes);
        ((records.spans, settled_spans), attributes) =
            spans.into_iter().collect::<((Vec<_>, Vec<_>), Vec<_>)>();
        if records.logs.len() > before.logs.len() {
            records.normalize();
        }

        let mut trace = Trace {
            id,
            spans: settled_spans,
            log_service: log_service.filter(|_| records.spans.is_empty()),
            scores,
            judgements,
            ..Trace::default()
        };
        crate::clocks::redate(&mut trace.spans, &records.spans, clock);
        tenancy::mark(&mut trace, &records);
        provenance::complete(&mut trace);
        crate::scores::put_in_order(&mut trace);
        let has_changed = records != before;
        let (skeleton, _) = Skeleton::part(
            records,
            &trace,
            PieceInterner::new(&rules.hasher, Documents::default()),
            rules,
        );
        (
            Settled {
                trace,
                skeleton,
                text: None,
                attributes,
            },
            has_changed,
        )
    }
}
