//! The closed [parts](crate::tables::Part) of a long trace.

use std::cmp::Reverse;

use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::Int64Type;
use serde::Deserialize;
use tellwhy_billing::Node;
use tellwhy_model::{PieceId, TextState, TraceId};
use tellwhy_storage::catalog::{Seq, Snapshot};
use tellwhy_storage::segment::Table;

use super::StoredTrace;
use crate::tables::Rollup;
use crate::{Error, Result, StoreInner};

/// What is known of a closed part without reading its spans.
pub(crate) struct ClosedPart {
    pub seq: Seq,
    pub owner: Option<String>,
    pub text_until: i64,
    pub rollup: Rollup,
    pub outline: Vec<Node>,
}

#[derive(Deserialize)]
struct Row {
    seq: Seq,
    owner: Option<String>,
    text_until: i64,
    rollup: String,
}

fn query(id: TraceId, columns: &str) -> String {
    format!("SELECT {columns} FROM parts WHERE is_closed AND trace_id = '{id}' ORDER BY seq")
}

pub(crate) async fn closed_seqs(
    inner: &StoreInner,
    snapshot: &Snapshot,
    id: TraceId,
) -> Result<Vec<Seq>> {
    inner
        .engine
        .parts(&snapshot.only(|segment| segment.parts > 0))?
        .seqs(&query(id, "seq"))
        .await
}

pub(crate) async fn closed_parts(
    inner: &StoreInner,
    snapshot: &Snapshot,
    id: TraceId,
) -> Result<Vec<ClosedPart>> {
    let context = inner
        .engine
        .parts(&snapshot.only(|segment| segment.parts > 0))?;
    let mut parts = Vec::new();
    for Row {
        seq,
        owner,
        text_until,
        rollup,
    } in context
        .rows(&query(id, "seq, owner, text_until, rollup"))
        .await?
    {
        parts.push(ClosedPart {
            seq,
            owner,
            text_until,
            rollup: serde_json::from_str(&rollup)?,
            outline: Vec::new(),
        });
    }
    let seqs: Vec<_> = parts.iter().map(|part| part.seq).collect();
    for batch in inner
        .engine
        .rows_of(snapshot, Table::Traces, &seqs, &["seq", "outline"])
        .await?
    {
        let outlines = batch.column(1).as_binary::<i64>().iter().flatten();
        for (seq, outline) in batch
            .column(0)
            .as_primitive::<Int64Type>()
            .values()
            .iter()
            .zip(outlines)
        {
            let place = seqs
                .binary_search(seq)
                .map_err(|_| Error::damaged("a segment"))?;
            parts[place].outline = postcard::from_bytes(outline)?;
        }
    }
    Ok(parts)
}

impl StoredTrace {
    /// The whole trace, from its open part and the closed ones.
    pub(crate) fn joined(mut self, closed: Vec<Self>) -> Self {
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
