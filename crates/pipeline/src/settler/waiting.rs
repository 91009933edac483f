//! Traces whose records have been read from the inbox, until it is time to settle them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use tellwhy_model::{Records, Time, TraceId};
use tellwhy_storage::Result;
use tellwhy_storage::catalog::{Catalog, Indexed, ProjectId};

use super::commit::Arrival;
use crate::inbox::Entry;

/// SDKs export every 5 s, and a root ends last.
const WAIT_FOR_ROOT: Duration = Duration::from_secs(10);
/// Settling a long trace reads the ids of all its spans, so a huge one is settled less often.
const STORED_SPANS_A_SECOND: i64 = 100_000;
const MAX_BACK_OFF: Duration = Duration::from_secs(120);
/// Past this much memory, nothing waits.
const MAX_BYTES: usize = 128 << 20;
/// Settling takes several times the memory of its input, so much that is due at once is settled in
/// groups of this size.
const GROUP_BYTES: usize = super::ROUND_BYTES * 3 / 2;
/// What a stored span is reckoned to weigh, before it is loaded to be settled again.
const STORED_SPAN_BYTES: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Waiting {
    traces: HashMap<(ProjectId, TraceId), Pending>,
}

struct Pending {
    records: Records,
    bytes: usize,
    files: Vec<u64>,
    since: Instant,
    arrived: Time,
    has_root: bool,
    /// `None` until the catalog has been asked.
    stored: Option<Option<Indexed>>,
}

impl Pending {
    fn stored_spans(&self) -> i64 {
        self.stored.flatten().map_or(0, |stored| stored.spans)
    }

    fn is_due(&self) -> bool {
        let complete = self.has_root || self.stored.flatten().is_some_and(|stored| stored.complete);
        let back_off = Duration::from_secs((self.stored_spans() / STORED_SPANS_A_SECOND) as u64)
            .min(MAX_BACK_OFF);
        self.since.elapsed()
            >= back_off
                + if complete {
                    Duration::ZERO
                } else {
                    WAIT_FOR_ROOT
                }
    }
}

impl Waiting {
    /// Gives the memory that the entry takes.
    pub(super) fn add(&mut self, file: u64, entry: Entry) -> usize {
        let mut added = 0;
        for (id, records) in entry.records.expand().by_trace() {
            let pending = self
                .traces
                .entry((entry.project, id))
                .or_insert_with(|| Pending {
                    records: Records::default(),
                    bytes: 0,
                    files: Vec::new(),
                    since: Instant::now(),
                    arrived: Time(entry.arrived),
                    has_root: false,
                    stored: None,
                });
            let bytes = records.weight();
            added += bytes;
            pending.bytes += bytes;
            pending.has_root |= records
                .spans
                .iter()
                .any(|span| span.parent_span_id.is_none());
            pending.records.append(records);
            pending.files.push(file);
        }
        added
    }

    pub(super) async fn look_up_new(&mut self, catalog: &Catalog) -> Result<()> {
        let mut new = BTreeMap::<ProjectId, Vec<TraceId>>::new();
        for ((project, id), _) in self
            .traces
            .iter()
            .filter(|(_, pending)| pending.stored.is_none())
        {
            new.entry(*project).or_default().push(*id);
        }
        for (project, ids) in new {
            let found = catalog.look_up(project, &ids).await?;
            for id in ids {
                self.traces
                    .entry((project, id))
                    .and_modify(|pending| pending.stored = Some(found.get(&id).copied()));
            }
        }
        Ok(())
    }

    /// The traces to settle now, in groups that are each one segment.
    pub(super) fn take_due(&mut self, everything: bool) -> Vec<(ProjectId, Vec<Arrival>)> {
        let held: usize = self
            .traces
            .values()
            .filter(|pending| !pending.is_due())
            .map(|pending| pending.bytes)
            .sum();
        let mut due: Vec<_> = self
            .traces
            .extract_if(|_, pending| everything || held > MAX_BYTES || pending.is_due())
            .collect();
        due.sort_by_key(|((project, id), pending)| {
            (
                *project,
                pending.stored.flatten().map(|stored| stored.seq),
                *id,
            )
        });

        let mut groups: Vec<(ProjectId, Vec<Arrival>)> = Vec::new();
        let mut bytes = 0;
        for ((project, id), pending) in due {
            let own_bytes = pending.bytes
                + (pending.stored_spans() as usize).min(super::long::MOST_RECORDS)
                    * STORED_SPAN_BYTES;
            bytes += own_bytes;
            let arrival = Arrival {
                id,
                arrived: pending.arrived,
                may_be_stored: pending.stored.flatten().is_some(),
                records: pending.records,
                files: pending.files,
            };
            match groups
                .last_mut()
                .filter(|(same, _)| *same == project && bytes <= GROUP_BYTES)
            {
                Some((_, arrivals)) => arrivals.push(arrival),
                None => {
                    bytes = own_bytes;
                    groups.push((project, vec![arrival]));
                }
            }
        }
        groups
    }

    pub(super) fn files_in_use(&self) -> HashSet<u64> {
        self.traces
            .values()
            .flat_map(|pending| &pending.files)
            .copied()
            .collect()
    }
}
