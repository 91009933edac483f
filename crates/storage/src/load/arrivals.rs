//! When each record of a trace came. Its text, and then the record, is kept from that moment.

use std::collections::{BTreeSet, HashSet};

use tellwhy_model::{LogRecord, Records, SpanId, sha256};
use tellwhy_settle::{erase_text, spans_of_logs};

use super::StoredTrace;

fn span_key(id: SpanId) -> u64 {
    u64::from_be_bytes(id.0)
}

/// It is the same once the record has lost its text.
fn log_key(log: &LogRecord) -> u64 {
    let identity = [
        log.time,
        log.observed_time,
        span_key(log.span_id.unwrap_or_default()),
    ]
    .map(u64::to_be_bytes);
    u64::from_be_bytes(
        sha256(identity.as_flattened())
            .first_chunk()
            .copied()
            .unwrap_or_default(),
    )
}

fn keys(records: &Records) -> impl Iterator<Item = u64> {
    records
        .spans
        .iter()
        .map(|span| span_key(span.span_id))
        .chain(records.logs.iter().map(log_key))
}

impl StoredTrace {
    fn arrival(&self, key: u64) -> i64 {
        self.late.get(&key).copied().unwrap_or(self.life.arrived)
    }

    /// Call it before the records are added. A score that is about spans lasts as long as the latest
    /// of them.
    pub fn note_arrival(&mut self, new: &Records, arrived: i64, same_arrival: i64) {
        let stored: HashSet<u64> = keys(&self.records).collect();
        let has_more_than_scores = new
            .spans
            .iter()
            .any(|span| !stored.contains(&span_key(span.span_id)))
            || new.logs.iter().any(|log| {
                (!log.is_score() || log.scored_session().is_some())
                    && !stored.contains(&log_key(log))
            });
        if has_more_than_scores && arrived - self.life.last_arrival() > same_arrival {
            self.life.last_arrived = Some(arrived);
        }
        if let Some(last) = self.life.last_arrived {
            self.late.extend(
                keys(new)
                    .filter(|key| !stored.contains(key))
                    .map(|key| (key, last)),
            );
        }
    }

    /// Works out the trace's times anew, from the records that it has now.
    pub fn fit_life_to_records(&mut self) {
        // A span that was made from a log record came with that record.
        let made_from = spans_of_logs(&self.records)
            .into_iter()
            .zip(&self.records.logs);
        let made: HashSet<_> = self
            .trace
            .spans
            .iter()
            .filter(|span| span.from_log)
            .map(|span| span.id)
            .collect();
        for (span, log) in made_from
            .filter_map(|(span, log)| Some((span.filter(|span| made.contains(span))?, log)))
        {
            let arrived = self.arrival(log_key(log));
            self.late.entry(span_key(span)).or_insert(arrived);
        }
        let arrivals: Vec<_> = keys(&self.records)
            .map(|key| (key, self.arrival(key)))
            .collect();
        let times = || arrivals.iter().map(|(_, arrived)| *arrived);
        let first = times().min().unwrap_or(self.life.arrived);
        let with_text = times()
            .filter(|arrived| *arrived >= self.life.text_arrival())
            .min();
        self.life.text_arrived = with_text
            .or(times().max())
            .filter(|arrived| *arrived > first);
        self.life.last_arrived = times().max().filter(|arrived| *arrived > first);
        self.life.arrived = first;
        self.late = arrivals
            .into_iter()
            .filter(|(_, arrived)| *arrived > first)
            .collect();
    }

    /// The spans that came by then, and those whose messages came by then as log records.
    fn spans_arrived_by(&self, cutoff: i64) -> HashSet<SpanId> {
        let logs = spans_of_logs(&self.records)
            .into_iter()
            .zip(&self.records.logs);
        let of_logs = logs
            .filter(|(_, log)| !log.is_score() && self.arrival(log_key(log)) <= cutoff)
            .filter_map(|(span, _)| span);
        let spans = self
            .trace
            .spans
            .iter()
            .filter(|span| !span.from_log)
            .map(|span| span.id);
        spans
            .filter(|id| self.arrival(span_key(*id)) <= cutoff)
            .chain(of_logs)
            .collect()
    }

    fn logs_arrived_by(&self, cutoff: i64) -> HashSet<u64> {
        self.records
            .logs
            .iter()
            .map(log_key)
            .filter(|key| self.arrival(*key) <= cutoff)
            .collect()
    }

    pub fn erase_text_arrived_by(&mut self, cutoff: i64, metadata_keys: &BTreeSet<String>) {
        let spans = self.spans_arrived_by(cutoff);
        let logs = self.logs_arrived_by(cutoff);
        self.erase_text(
            |span| spans.contains(&span),
            |log| logs.contains(&log_key(log)),
            metadata_keys,
        );
        self.life.text_arrived = self
            .late
            .values()
            .copied()
            .filter(|arrived| *arrived > cutoff)
            .min();
    }

    pub fn erase_text(
        &mut self,
        is_erased_span: impl Fn(SpanId) -> bool,
        is_erased_log: impl Fn(&LogRecord) -> bool,
        metadata_keys: &BTreeSet<String>,
    ) {
        let times: HashSet<_> = self
            .records
            .logs
            .iter()
            .filter(|log| is_erased_log(log))
            .map(|log| log.best_time() as i64)
            .collect();
        for score in self
            .trace
            .scores
            .iter_mut()
            .filter(|score| times.contains(&score.time.0))
        {
            score.reason = None;
        }
        for span in self
            .trace
            .spans
            .iter_mut()
            .filter(|span| is_erased_span(span.id))
        {
            span.forget_text();
        }
        erase_text(
            &mut self.records,
            is_erased_span,
            is_erased_log,
            metadata_keys,
        );
    }

    pub fn drop_records_arrived_by(&mut self, cutoff: i64) {
        let spans = self.spans_arrived_by(cutoff);
        let logs = self.logs_arrived_by(cutoff);
        self.take_records(&spans, |_, log| logs.contains(&log_key(log)));
    }

    /// Moves some spans and log records out, as a part of their own. `takes_log` is also told the
    /// span that a record belongs to.
    pub fn take_records(
        &mut self,
        spans: &HashSet<SpanId>,
        takes_log: impl Fn(Option<SpanId>, &LogRecord) -> bool,
    ) -> Self {
        let mut owners = spans_of_logs(&self.records).into_iter();
        let logs: Vec<_> = self
            .records
            .logs
            .extract_if(.., |log| takes_log(owners.next().flatten(), log))
            .collect();
        let taken: HashSet<_> = logs
            .iter()
            .filter(|log| log.is_score())
            .map(|log| (log.best_time() as i64, log.span_id))
            .collect();
        let mut part = Self {
            trace: tellwhy_model::Trace {
                id: self.trace.id,
                spans: self
                    .trace
                    .spans
                    .extract_if(.., |span| spans.contains(&span.id))
                    .collect(),
                scores: self
                    .trace
                    .scores
                    .extract_if(.., |score| taken.contains(&(score.time.0, score.span_id)))
                    .collect(),
                judgements: self
                    .trace
                    .judgements
                    .extract_if(.., |made| taken.contains(&(made.time.0, None)))
                    .collect(),
                ..Default::default()
            },
            records: Records {
                spans: self
                    .records
                    .spans
                    .extract_if(.., |span| spans.contains(&span.span_id))
                    .collect(),
                logs,
            },
            pieces: Default::default(),
            late: self.late.clone(),
            ..*self
        };
        part.fit_life_to_records();
        self.fit_life_to_records();
        part
    }
}
