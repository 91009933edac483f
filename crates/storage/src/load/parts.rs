//! The closed [parts](crate::tables::Part) of a long trace.

use crate::files::Files;
use crate::scan::{self, Cells, Test, required};
use std::cmp::Reverse;

use tellwhy_billing::Node;
use tellwhy_model::{PieceId, TextState, TraceId};

use super::StoredTrace;
use crate::Result;
use crate::catalog::{Seq, Snapshot};
use crate::segment::Table;
use crate::tables::Rollup;

/// What is known of a closed part without reading its spans.
pub struct ClosedPart {
    pub seq: Seq,
    pub owner: Option<String>,
    pub text_until: i64,
    pub rollup: Rollup,
    pub outline: Vec<Node>,
}

pub async fn closed_seqs(files: &Files, snapshot: &Snapshot, id: TraceId) -> Result<Vec<Seq>> {
    let segments = snapshot.only(|segment| segment.parts > 0).segments;
    let closed = [Test::within("is_closed", 1..=1)];
    let batches = scan::rows_in(
        files,
        &segments,
        Table::Traces,
        &["seq", "trace_id"],
        &closed,
    )
    .await?;
    let id = id.to_string();
    let own = Cells::of(&batches).filter(|cells| cells.text("trace_id") == Some(&id));
    Ok(own
        .filter_map(|cells| cells.integer("seq"))
        .filter(|seq| snapshot.is_live(*seq))
        .collect())
}

pub async fn closed_parts(
    files: &Files,
    snapshot: &Snapshot,
    id: TraceId,
) -> Result<Vec<ClosedPart>> {
    let seqs = closed_seqs(files, snapshot, id).await?;
    let columns = ["seq", "owner", "text_until", "rollup", "outline"];
    let batches = scan::rows_of(files, snapshot, Table::Traces, &seqs, &columns).await?;
    let decode = |cells: Cells| {
        Ok(ClosedPart {
            seq: required(cells.integer("seq"))?,
            owner: cells.text("owner").map(str::to_owned),
            text_until: required(cells.integer("text_until"))?,
            rollup: serde_json::from_str(required(cells.text("rollup"))?)?,
            outline: postcard::from_bytes(required(cells.bytes("outline"))?)?,
        })
    };
    Cells::of(&batches).map(decode).collect()
}

impl StoredTrace {
    /// The whole trace, from its open part and the closed ones.
    pub fn joined(mut self, closed: Vec<Self>) -> Self {
        let has_text = |part: &Self| part.text == TextState::Kept;
        if !has_text(&self) && closed.iter().any(has_text) {
            self.renumber_pieces(None);
            self.text = TextState::Kept;
        }
        for mut part in closed {
            let offset = self.pieces.0.len() as PieceId;
            if has_text(&self) {
                part.renumber_pieces(has_text(&part).then_some(offset));
                self.life.text_arrived =
                    Some(self.life.text_arrival().min(part.life.text_arrival()));
            }
            self.pieces.0.append(&mut part.pieces.0);
            self.records.append(part.records);
            self.trace.spans.append(&mut part.trace.spans);
            self.trace.scores.append(&mut part.trace.scores);
        }
        let mut spans: Vec<_> = self
            .records
            .spans
            .into_iter()
            .zip(self.trace.spans)
            .collect();
        spans.sort_by_key(|(record, _)| (record.start, Reverse(record.end), record.span_id));
        (self.records.spans, self.trace.spans) = spans.into_iter().unzip();
        self.records.logs.sort();
        self.trace.scores.sort_by_key(|score| score.time);
        self
    }

    /// With no offset, the part has no text, and must not refer to another's.
    fn renumber_pieces(&mut self, offset: Option<PieceId>) {
        for span in &mut self.trace.spans {
            match offset {
                Some(offset) => span.for_each_piece(|piece| *piece = piece.saturating_add(offset)),
                None => span.forget_text(),
            }
        }
        for score in &mut self.trace.scores {
            score.reason = score.reason.zip(offset).map(|(mut reason, offset)| {
                reason.piece = reason.piece.saturating_add(offset);
                reason
            });
        }
    }
}
