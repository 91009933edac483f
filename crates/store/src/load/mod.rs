//! Stored traces back from their segments, for a reader or to be settled again.

mod attributes;
mod text;

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use tellwhy_model::{Pieces, Records, TextState, Trace};
use tellwhy_settle::Skeleton;
use tellwhy_storage::catalog::{KeyId, Seq, Snapshot};
use tellwhy_storage::segment::Table;

use crate::retention::TextLife;
use crate::{Result, StoreInner};

pub(crate) use self::attributes::attributes;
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
}

/// A stored trace, before its text is read.
pub(crate) struct Row {
    pub trace: Trace,
    pub life: TextLife,
    pub seq: Seq,
    pub key: KeyId,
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
        "draw",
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
        let brief_until = batch.column(3).is_valid(row).then(|| number(3, row));
        let life = TextLife {
            arrived: number(1, row),
            text_until: number(2, row),
            brief_until,
        };
        let trace = serde_json::from_slice(bytes(5, row))?;
        let is_of_format_1 = batch.column(7).is_null(row);
        let skeleton = if is_of_format_1 {
            Skeleton::of_format_1(bytes(6, row))
        } else {
            postcard::from_bytes(bytes(6, row))
        }?;
        Ok(Row {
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
        let restore = |(
            state,
            Row {
                trace,
                life,
                seq,
                key,
                skeleton,
            },
        )| {
            let pieces = text.remove(&seq);
            let text = TextState::given(state, pieces.is_some());
            let (records, pieces) = skeleton.restore(pieces);
            StoredTrace {
                trace,
                records,
                pieces,
                text,
                seq,
                life,
                key,
            }
        };
        rows.into_iter().map(restore).collect()
    });
    Ok(restored.await?)
}
