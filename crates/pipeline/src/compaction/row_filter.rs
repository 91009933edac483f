//! What a rewrite leaves out: superseded rows, and what retention or an erasure has ended.

use tellwhy_model::TraceId;
use tellwhy_storage::Result;
use tellwhy_storage::catalog::{Seq, Snapshot};
use tellwhy_storage::load::{self, Head};
use tellwhy_storage::tables::Part;
use tellwhy_storage::text_life::NEVER;

use crate::Pipeline;
use crate::retention::Retention;

/// Each has the sorted numbers of the rows.
#[derive(Clone, Debug)]
pub enum Erasure {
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
    pub parts: i64,
    pub first_arrival: i64,
    pub text_arrival: i64,
    pub text_due: i64,
}

impl RowFilter {
    pub(super) async fn new(
        pipeline: &Pipeline,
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
            parts: 0,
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
        for Head {
            id,
            seq,
            part,
            spans,
            life,
            ..
        } in load::heads_in(&pipeline.files, &inputs.segments).await?
        {
            // The settler empties a closed part first, since its trace's sums change with that.
            let counts_elsewhere = part == Part::Closed && spans > 0;
            let has_expired = life.last_arrival() <= retention.metadata_cutoff && !counts_elsewhere;
            let goes = has_expired || erased_traces.binary_search(&seq).is_ok();
            row_filter.forgotten.extend(goes.then_some((id, seq)));
            if goes || inputs.superseded.binary_search(&seq).is_ok() {
                row_filter.dropped.push(seq);
                continue;
            }
            let left = &mut row_filter.left;
            left.traces += 1;
            left.parts += i64::from(part != Part::Whole);
            left.first_arrival = left.first_arrival.min(life.arrived);
            if retention.is_spent(life) || erased_text.binary_search(&seq).is_ok() {
                row_filter.without_text.push(seq);
                continue;
            }
            left.text_due = left
                .text_due
                .min(life.brief_until.unwrap_or(life.text_until));
            if life.brief_until.is_none() {
                left.text_arrival = left.text_arrival.min(life.text_arrival());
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
