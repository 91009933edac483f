//! What a rewrite leaves out: superseded rows, and what retention or an erasure has ended.

use serde::Deserialize;
use tellwhy_model::TraceId;
use tellwhy_storage::catalog::{Seq, Snapshot};

use crate::retention::{NEVER, Retention, TextLife};
use crate::{Result, StoreInner};

/// Each has the sorted numbers of the rows.
#[derive(Clone, Debug)]
pub(crate) enum Erasure {
    None,
    Text(Vec<Seq>),
    Traces(Vec<Seq>),
}

pub(super) struct RowFilter {
    /// Sorted, as is `without_text`.
    dropped: Vec<Seq>,
    without_text: Vec<Seq>,
    /// The traces that go for good.
    pub forgotten: Vec<(TraceId, Seq)>,
    pub left: Left,
}

/// Of the traces that stay.
pub(super) struct Left {
    pub traces: i64,
    pub first_arrival: i64,
    pub text_arrival: i64,
    pub text_due: i64,
}

#[derive(Deserialize)]
struct Row {
    trace_id: TraceId,
    seq: Seq,
    arrived: i64,
    text_until: i64,
    brief_until: Option<i64>,
}

impl RowFilter {
    pub(super) async fn new(
        inner: &StoreInner,
        inputs: &Snapshot,
        retention: Retention,
        erasure: &Erasure,
    ) -> Result<Self> {
        let (erased_traces, erased_text): (&[Seq], &[Seq]) = match erasure {
            Erasure::None => (&[], &[]),
            Erasure::Text(seqs) => (&[], seqs),
            Erasure::Traces(seqs) => (seqs, &[]),
        };
        let left = Left {
            traces: 0,
            first_arrival: NEVER,
            text_arrival: NEVER,
            text_due: NEVER,
        };
        let mut row_filter = Self {
            dropped: Vec::new(),
            without_text: Vec::new(),
            forgotten: Vec::new(),
            left,
        };
        let sql = "SELECT trace_id, seq, arrived, text_until, brief_until FROM stored ORDER BY seq";
        for Row {
            trace_id,
            seq,
            arrived,
            text_until,
            brief_until,
        } in inner.engine.stored_traces(inputs)?.rows(sql).await?
        {
            let goes =
                arrived <= retention.metadata_cutoff || erased_traces.binary_search(&seq).is_ok();
            row_filter.forgotten.extend(goes.then_some((trace_id, seq)));
            if goes || inputs.superseded.binary_search(&seq).is_ok() {
                row_filter.dropped.push(seq);
                continue;
            }
            let left = &mut row_filter.left;
            left.traces += 1;
            left.first_arrival = left.first_arrival.min(arrived);
            if retention.is_spent(TextLife {
                arrived,
                text_until,
                brief_until,
            }) || erased_text.binary_search(&seq).is_ok()
            {
                row_filter.without_text.push(seq);
                continue;
            }
            left.text_due = left.text_due.min(brief_until.unwrap_or(text_until));
            if brief_until.is_none() {
                left.text_arrival = left.text_arrival.min(arrived);
            }
        }
        Ok(row_filter)
    }

    pub(super) fn keeps(&self, seq: Seq) -> bool {
        self.dropped.binary_search(&seq).is_err()
    }

    pub(super) fn keeps_text(&self, seq: Seq) -> bool {
        self.keeps(seq) && self.without_text.binary_search(&seq).is_err()
    }
}
