//! Stored traces back from their segments, for a reader or to be settled again.

mod arrivals;
mod attributes;
mod parts;
mod text;

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use tellwhy_model::{Pieces, Records, TextState, Trace};
use tellwhy_settle::Skeleton;
use tellwhy_storage::catalog::{KeyId, Seq, Snapshot};
use tellwhy_storage::segment::Table;

use crate::retention::TextLife;
use crate::tables::{LateArrivals, Part};
use crate::{Result, StoreInner};

pub(crate) use self::attributes::attributes;
pub(crate) use self::parts::{ClosedPart, closed_parts, closed_seqs};
pub(crate) use self::text::text;

#[derive(Clone, Debug)]
pub struct StoredTrace {
    pub trace: Trace,
    /// Its spans are in the order of the trace's. Where text is missing, each string says so.
    pub records: Records,
    pub pieces: Pieces,
    pub text: TextState,
    pub(crate) seq: Seq,
    pub(crate) life: TextLife,
    pub(crate) key: KeyId,
    pub(crate) late: LateArrivals,
    pub(crate) part: Part,
}

/// A stored trace, before its text is read.
pub(crate) struct Row {
    pub trace: Trace,
    pub life: TextLife,
    pub seq: Seq,
    pub key: KeyId,
    pub part: Part,
    late: LateArrivals,
    skeleton: Skeleton,
}

/// A number whose row has been dropped gives nothing.
pub(crate) async fn rows(
    inner: &StoreInner,
    snapshot: &Snapshot,
    seqs: &[Seq],
) -> Result<Vec<Row>> {
    let columns = [
        "seq",
        "arrived",
        "text_until",
        "brief_until",
        "text_key",
        "detail",
        "skeleton",
        "late",
        "last_arrived",
        "text_arrived",
        "is_closed",
    ];
    let batches = inner
        .engine
        .rows_of(snapshot, Table::Traces, seqs, &columns)
        .await?;
    let rows =
        tokio::task::spawn_blocking(move || batches.iter().map(decode).collect::<Result<Vec<_>>>())
            .await??;
    Ok(rows.into_iter().flatten().collect())
}

fn decode(batch: &RecordBatch) -> Result<Vec<Row>> {
    let number =
        |column: usize, row: usize| batch.column(column).as_primitive::<Int64Type>().value(row);
    let bytes = |column: usize, row: usize| batch.column(column).as_binary::<i64>().value(row);
    let rows = (0..batch.num_rows()).map(|row| {
        let optional = |column: usize| {
            batch
                .column(column)
                .is_valid(row)
                .then(|| number(column, row))
        };
        let life = TextLife {
            arrived: number(1, row),
            last_arrived: optional(8),
            text_arrived: optional(9),
            text_until: number(2, row),
            brief_until: optional(3),
        };
        let is_closed = batch.column(10).as_boolean();
        let trace = serde_json::from_slice(bytes(5, row))?;
        let is_of_format_1 = batch.column(7).is_null(row);
        let (skeleton, late) = match is_of_format_1 {
            true => (Skeleton::of_format_1(bytes(6, row))?, LateArrivals::new()),
            false => (
                postcard::from_bytes(bytes(6, row))?,
                postcard::from_bytes(bytes(7, row))?,
            ),
        };
        Ok(Row {
            late,
            part: Part::of(is_closed.is_valid(row).then(|| is_closed.value(row))),
            seq: number(0, row),
            life,
            key: KeyId(number(4, row)),
            trace,
            skeleton,
        })
    });
    rows.collect()
}

/// Only the text of a row whose state is `Kept` is read.
pub(crate) async fn restore(
    inner: &StoreInner,
    snapshot: &Snapshot,
    rows: Vec<(TextState, Row)>,
) -> Result<Vec<StoredTrace>> {
    let wanted = rows
        .iter()
        .filter(|(state, _)| *state == TextState::Kept)
        .map(|(_, row)| (row.seq, row.key, None));
    let mut text = text(inner, snapshot, wanted.collect()).await?;
    let restored = tokio::task::spawn_blocking(move || {
        let restore = |(state, row): (TextState, Row)| {
            let pieces = text.remove(&row.seq);
            let text = state.given(pieces.is_some());
            let (records, pieces) = row.skeleton.restore(pieces);
            StoredTrace {
                trace: row.trace,
                records,
                pieces,
                text,
                seq: row.seq,
                life: row.life,
                key: row.key,
                late: row.late,
                part: row.part,
            }
        };
        rows.into_iter().map(restore).collect()
    });
    Ok(restored.await?)
}
