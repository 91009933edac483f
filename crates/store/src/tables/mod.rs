//! The SQL tables: their columns, and how settled traces become their Parquet files.

mod column;
mod judgements;
mod parquet;
mod parts;
mod rows;
mod scores;
mod spans;
mod traces;
mod write;

use std::sync::LazyLock;

use datafusion::arrow::datatypes::SchemaRef;
use tellwhy_storage::segment::Table;

pub use column::ColumnDoc;
pub(crate) use column::{ColumnType, Layout};
pub(crate) use parquet::writer_properties;
pub(crate) use parts::{AgentLink, ClosedParts, Part, Rollup};
pub(crate) use rows::{LateArrivals, NewTrace, Packed, trace_columns};
pub(crate) use spans::{TWIN_LIKENESS_COLUMNS, share_columns};
pub(crate) use write::write;

pub(crate) trait TableLayout {
    fn layout(self) -> &'static Layout;
    fn schema(self) -> SchemaRef;
    /// How many whole rows are held as arrays at once, on their way to a file. A trace's row has
    /// all its spans.
    fn rows_a_batch(self) -> usize;
}

impl TableLayout for Table {
    fn layout(self) -> &'static Layout {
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

    fn schema(self) -> SchemaRef {
        self.layout().schema.clone()
    }

    fn rows_a_batch(self) -> usize {
        if self == Self::Traces { 128 } else { 2048 }
    }
}

/// Each SQL table with its public columns.
pub fn documented_tables() -> Vec<(&'static str, &'static [ColumnDoc])> {
    Table::ALL
        .map(|table| (table.name(), table.layout().public.as_slice()))
        .into()
}
