//! An export as Parquet.

use std::io::{self, Read};

use arrow::array::RecordBatch;
use arrow::json::writer::{JsonArray, WriterBuilder};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::Value as Json;
use tellwhy_ingest::file::{FileError, Input};
use tellwhy_ingest::limits::{MAX_IMPORTED_REQUEST_BYTES, MIB};

use super::{Entries, Entry};
use crate::History;

const ROWS_AT_ONCE: usize = 64;

fn fault(cause: impl std::fmt::Display) -> FileError {
    FileError::Read(io::Error::other(format!(
        "this Parquet cannot be read: {cause}"
    )))
}

fn rows(batch: &RecordBatch) -> Result<Vec<Json>, FileError> {
    let mut writer = WriterBuilder::new()
        .with_explicit_nulls(true)
        .build::<_, JsonArray>(Vec::new());
    writer
        .write(batch)
        .and_then(|()| writer.finish())
        .map_err(fault)?;
    serde_json::from_slice(&writer.into_inner()).map_err(fault)
}

/// Its index is at its end, so it is read whole.
pub(super) fn entries(input: Input<'_>) -> Result<Entries<'_>, FileError> {
    let mut file = Vec::new();
    if input
        .take(MAX_IMPORTED_REQUEST_BYTES as u64)
        .read_to_end(&mut file)?
        == MAX_IMPORTED_REQUEST_BYTES
    {
        return Err(fault(format_args!(
            "it is over the limit of {} MiB; export it as several",
            MAX_IMPORTED_REQUEST_BYTES / MIB
        )));
    }
    let reader =
        ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(file)).map_err(fault)?;
    let batches = reader
        .with_batch_size(ROWS_AT_ONCE)
        .build()
        .map_err(fault)?;
    let batches = batches
        .map(|batch| rows(&batch.map_err(fault)?))
        .scan(false, |has_failed, rows| {
            (!std::mem::replace(has_failed, rows.is_err())).then_some(rows)
        });
    let rows = batches.flat_map(|rows| {
        rows.map_or_else(
            |fault| vec![Err(fault)],
            |rows| rows.into_iter().map(Ok).collect(),
        )
    });
    Ok(Box::new((1..).zip(rows).map(|(number, row): (u64, _)| {
        Ok(Entry::Export(format!("row {number}"), History::of(&row?)))
    })))
}
