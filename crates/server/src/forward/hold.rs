//! Any span may ask for its whole trace to keep no text, and the root, which comes last, often
//! does. So a trace's records wait here for its root.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use tellwhy_model::{Capture, Records, SpanRecord, TraceId};
use tellwhy_store::{Caller, ProjectId};

/// A trace that has been silent this long with no root is taken to have its root elsewhere.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_BYTES: usize = 128 << 20;
const REMEMBERED_TRACES: usize = 100_000;

/// With the tenant that the sender's key is bound to, so that no tenant decides for another's
/// trace.
type Key = (ProjectId, Option<String>, TraceId);

pub(super) struct Hold {
    waiting: HashMap<Key, Waiting>,
    /// The traces that have had their root, or have asked for hashes.
    decided: LruCache<Key, Capture>,
    bytes: usize,
    /// Whether a task is calling [`Self::release`].
    is_attended: bool,
}

struct Waiting {
    records: Records,
    bytes: usize,
    via: String,
    since: Instant,
}

pub(super) struct Released {
    pub project: ProjectId,
    pub id: TraceId,
    pub records: Records,
    pub via: String,
    pub may_have_text: bool,
}

impl Default for Hold {
    fn default() -> Self {
        Self {
            waiting: HashMap::new(),
            decided: LruCache::new(REMEMBERED_TRACES),
            bytes: 0,
            is_attended: false,
        }
    }
}

fn is_root(span: &SpanRecord) -> bool {
    span.parent_span_id.is_none() && span.attributes.get(SpanRecord::MALFORMED_PARENT).is_none()
}

impl Hold {
    /// True if the caller must start the task that releases them.
    pub(super) fn add(&mut self, caller: &Caller, records: Records, via: &str) -> bool {
        for (id, records) in records.by_trace() {
            let key = (caller.project, caller.tenant.clone(), id);
            if records.spans.iter().any(SpanRecord::asks_for_hashes) {
                self.decided.insert(key.clone(), Capture::Hashes);
            } else if !self.decided.contains_key(&key) && records.spans.iter().any(is_root) {
                self.decided.insert(key.clone(), Capture::Full);
            }
            let new = || Waiting {
                records: Records::default(),
                bytes: 0,
                via: via.to_owned(),
                since: Instant::now(),
            };
            let waiting = self.waiting.entry(key).or_insert_with(new);
            let bytes = records.weight();
            self.bytes += bytes;
            waiting.bytes += bytes;
            waiting.since = Instant::now();
            waiting.records.append(records);
        }
        !std::mem::replace(&mut self.is_attended, true)
    }

    /// Those that are decided or have waited long enough. One that must go before that goes without
    /// its text.
    pub(super) fn release(&mut self, everything: bool) -> Vec<Released> {
        let mut keys: Vec<_> = self
            .waiting
            .iter()
            .map(|(key, waiting)| (!self.decided.contains_key(key), waiting.since, key.clone()))
            .collect();
        keys.sort_unstable();
        let mut released = Vec::new();
        for (_, since, key) in keys {
            let capture = self
                .decided
                .get(&key)
                .copied()
                .or((since.elapsed() >= LONGEST_WAIT).then_some(Capture::Full));
            if capture.is_none() && !everything && self.bytes <= MAX_BYTES {
                break;
            }
            let Some(Waiting {
                records,
                bytes,
                via,
                ..
            }) = self.waiting.remove(&key)
            else {
                continue;
            };
            self.bytes -= bytes;
            released.push(Released {
                project: key.0,
                id: key.2,
                records,
                via,
                may_have_text: capture == Some(Capture::Full),
            });
        }
        released
    }

    pub(super) fn rest_if_empty(&mut self) -> bool {
        self.is_attended = !self.waiting.is_empty();
        !self.is_attended
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
