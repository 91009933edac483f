//! A segment: the traces of one range of sequence numbers, immutable and self-contained.
//!
//! | File | Holds |
//! |---|---|
//! | `NAME.traces.parquet` | a row for each trace, with its spans and the skeleton of its records |
//! | `NAME.spans.parquet` | a row for each span |
//! | `NAME.scores.parquet` | a row for each score; absent if there are none |
//! | `NAME.judgements.parquet` | a row for each call of the judge; likewise |
//! | `NAME.text` | all the text, sealed: see [`pack`] |

mod column;
mod judgements;
pub(crate) mod pack;
mod parquet;
mod rows;
mod scores;
mod spans;
mod traces;
mod write;

use std::sync::LazyLock;

use datafusion::arrow::datatypes::SchemaRef;

use crate::catalog::{SegmentInfo, Seq};
use crate::{ProjectId, Result};
pub use column::ColumnDoc;
pub(crate) use column::{ColumnType, Layout};
pub(crate) use parquet::{Effort, writer_properties};
pub(crate) use rows::{NewTrace, Packed};
pub(crate) use spans::{TWIN_LIKENESS_COLUMNS, share_columns};
pub(crate) use write::write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Table {
    Traces,
    Spans,
    Scores,
    Judgements,
}

impl Table {
    pub(crate) const ALL: [Self; 4] = [Self::Traces, Self::Spans, Self::Scores, Self::Judgements];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::Spans => "spans",
            Self::Scores => "scores",
            Self::Judgements => "judgements",
        }
    }

    pub(crate) fn layout(self) -> &'static Layout {
        static LAYOUTS: LazyLock<[Layout; 4]> = LazyLock::new(|| {
            [
                Layout::of(&traces::columns()),
                Layout::of(&spans::columns()),
                Layout::of(&scores::columns()),
                Layout::of(&judgements::columns()),
            ]
        });
        &LAYOUTS[self as usize]
    }

    pub(crate) fn schema(self) -> SchemaRef {
        self.layout().schema.clone()
    }

    /// How many whole rows are held as arrays at once, on their way to a file. A trace's row has all its spans.
    pub(crate) fn rows_a_batch(self) -> usize {
        if self == Self::Traces { 128 } else { 2048 }
    }
}

/// Each SQL table with its public columns.
pub fn documented_tables() -> Vec<(&'static str, &'static [ColumnDoc])> {
    Table::ALL.map(|table| (table.name(), table.layout().public.as_slice())).into()
}

pub(crate) const FOLDER: &str = "segments";

pub(crate) fn folder_of(project: ProjectId) -> String {
    format!("{FOLDER}/{}", project.0)
}

pub(crate) fn new_name(project: ProjectId, first_seq: Seq) -> Result<String> {
    Ok(format!("{}/{first_seq:012}-{:08x}", folder_of(project), u32::from_be_bytes(crate::keys::random()?)))
}

pub(crate) fn table_file(segment: &str, table: Table) -> String {
    format!("{segment}.{}.parquet", table.name())
}

pub(crate) fn pack_file(segment: &str) -> String {
    format!("{segment}.text")
}

/// Every file that a segment of this name may have.
pub(crate) fn files_of(segment: &str) -> impl Iterator<Item = String> {
    Table::ALL.map(|table| table_file(segment, table)).into_iter().chain([pack_file(segment)])
}

impl SegmentInfo {
    pub(crate) fn rows(&self, table: Table) -> i64 {
        match table {
            Table::Traces => self.traces,
            Table::Spans => self.spans,
            Table::Scores => self.scores,
            Table::Judgements => self.judgements,
        }
    }

    /// A table with no rows has no file.
    pub(crate) fn file(&self, table: Table) -> Option<String> {
        (self.rows(table) > 0).then(|| table_file(&self.name, table))
    }

    /// Has every read of its files checked.
    pub(crate) fn expect_in(&self, files: &crate::Files) {
        for (name, checksum) in self.files().iter().zip(&self.checksums) {
            files.expect(name, checksum);
        }
    }

    pub(crate) fn files(&self) -> Vec<String> {
        Table::ALL.into_iter().filter_map(|table| self.file(table)).chain([pack_file(&self.name)]).collect()
    }
}

/// `None` for a file that is not a segment's.
pub(crate) fn first_seq_of(file: &str) -> Option<Seq> {
    let (segment, _) = file.split_once('.').filter(|(segment, _)| files_of(segment).any(|ours| ours == file))?;
    segment.rsplit('/').next()?.split_once('-')?.0.parse().ok()
}
