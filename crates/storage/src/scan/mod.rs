//! Reads some columns of some rows of a segment's table, with no query engine.

mod file;

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int64Type, SchemaRef};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, TryStreamExt};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowPredicateFn, RowFilter};
use parquet::file::statistics::Statistics;

use crate::catalog::{SegmentInfo, Seq, Snapshot};
use crate::files::Files;
use crate::segment::Table;
use crate::tables::TableLayout;
use crate::{Error, Result};

pub(crate) use self::file::Footers;

/// How many segments are read side by side. On S3, each read mostly waits.
const AT_ONCE: usize = 8;

/// The rows in which a column's number is wanted. A time counts in nanoseconds, and true as 1.
#[derive(Clone)]
pub struct Test {
    column: &'static str,
    /// Whether any number of a range is wanted.
    wants_any: Arc<dyn Fn(RangeInclusive<i64>) -> bool + Send + Sync>,
}

impl Test {
    pub fn within(column: &'static str, wanted: RangeInclusive<i64>) -> Self {
        Self {
            column,
            wants_any: Arc::new(move |range| {
                range.start() <= wanted.end() && wanted.start() <= range.end()
            }),
        }
    }

    /// They are sorted.
    fn seqs(seqs: Vec<Seq>) -> Self {
        let wants_any = move |range: RangeInclusive<i64>| {
            seqs.get(seqs.partition_point(|seq| seq < range.start()))
                .is_some_and(|seq| seq <= range.end())
        };
        Self {
            column: "seq",
            wants_any: Arc::new(wants_any),
        }
    }

    fn passing(&self, column: &ArrayRef) -> Result<BooleanArray, arrow::error::ArrowError> {
        let numbers = cast(column, &DataType::Int64)?;
        Ok(BooleanArray::from_unary(
            numbers.as_primitive::<Int64Type>(),
            |number| (self.wants_any)(number..=number),
        ))
    }
}

/// The rows of these settlings.
pub async fn rows_of(
    files: &Files,
    snapshot: &Snapshot,
    table: Table,
    seqs: &[Seq],
    columns: &[&str],
) -> Result<Vec<RecordBatch>> {
    let mut seqs = seqs.to_vec();
    seqs.sort_unstable();
    let segments = snapshot.only(|segment| segment.holds_any(&seqs)).segments;
    rows_in(files, &segments, table, columns, &[Test::seqs(seqs)]).await
}

/// The rows that pass all the tests, superseded or not, in their stored order.
pub async fn rows_in(
    files: &Files,
    segments: &[SegmentInfo],
    table: Table,
    columns: &[&str],
    tests: &[Test],
) -> Result<Vec<RecordBatch>> {
    let mut reads = Vec::new();
    for segment in segments {
        reads.push(
            async move {
                stream(files, segment, table, columns, tests)
                    .await?
                    .try_collect::<Vec<_>>()
                    .await
            }
            .boxed(),
        );
    }
    futures::stream::iter(reads)
        .buffered(AT_ONCE)
        .try_concat()
        .await
}

/// In today's columns: one that was added since the segment was written is null.
pub async fn stream(
    files: &Files,
    segment: &SegmentInfo,
    table: Table,
    columns: &[&str],
    tests: &[Test],
) -> Result<BoxStream<'static, Result<RecordBatch>>> {
    let Some(builder) = file::open(files, segment, table).await? else {
        return Ok(futures::stream::empty().boxed());
    };
    let stored = builder.schema().clone();
    let descriptor = builder.metadata().file_metadata().schema_descr_ptr();
    let mut row_groups: Vec<_> = (0..builder.metadata().num_row_groups()).collect();
    let mut predicates = Vec::new();
    for test in tests.iter().cloned() {
        let Some(leaf) = descriptor
            .columns()
            .iter()
            .position(|column| column.path().parts() == [test.column])
        else {
            return Ok(futures::stream::empty().boxed());
        };
        row_groups.retain(|group| {
            match builder
                .metadata()
                .row_group(*group)
                .column(leaf)
                .statistics()
            {
                Some(Statistics::Int64(range)) => range
                    .min_opt()
                    .zip(range.max_opt())
                    .is_none_or(|(min, max)| (test.wants_any)(*min..=*max)),
                _ => true,
            }
        });
        let passing = move |batch: RecordBatch| test.passing(batch.column(0));
        predicates.push(Box::new(ArrowPredicateFn::new(
            ProjectionMask::leaves(&descriptor, [leaf]),
            passing,
        )) as _);
    }

    let all = table.schema();
    let wanted = columns
        .iter()
        .map(|name| all.index_of(name))
        .collect::<Result<Vec<_>, _>>()?;
    let schema = Arc::new(all.project(&wanted)?);
    let batches = builder
        .with_projection(ProjectionMask::roots(
            &descriptor,
            columns.iter().filter_map(|name| stored.index_of(name).ok()),
        ))
        .with_row_groups(row_groups)
        .with_row_filter(RowFilter::new(predicates))
        .with_batch_size(if columns.contains(&"detail") {
            table.rows_a_batch()
        } else {
            2048
        })
        .build()?;
    Ok(batches
        .map(move |batch| in_schema(&batch?, &schema))
        .boxed())
}

fn in_schema(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
    let columns = schema
        .fields()
        .iter()
        .map(|field| match batch.column_by_name(field.name()) {
            Some(column) => cast(column, field.data_type()),
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
        });
    Ok(RecordBatch::try_new(
        schema.clone(),
        columns.collect::<Result<_, _>>()?,
    )?)
}

/// One row of a batch. Each getter gives `None` for a null.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    batch: &'a RecordBatch,
    row: usize,
}

impl<'a> Cells<'a> {
    pub fn of(batches: &'a [RecordBatch]) -> impl Iterator<Item = Self> {
        batches
            .iter()
            .flat_map(|batch| (0..batch.num_rows()).map(move |row| Self { batch, row }))
    }

    fn column(self, name: &str) -> Option<&'a ArrayRef> {
        self.batch
            .column_by_name(name)
            .filter(|column| column.is_valid(self.row))
    }

    pub fn integer(self, name: &str) -> Option<i64> {
        Some(
            self.column(name)?
                .as_primitive_opt::<Int64Type>()?
                .value(self.row),
        )
    }

    pub fn boolean(self, name: &str) -> Option<bool> {
        Some(self.column(name)?.as_boolean_opt()?.value(self.row))
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        Some(self.column(name)?.as_string_opt::<i32>()?.value(self.row))
    }

    pub fn bytes(self, name: &str) -> Option<&'a [u8]> {
        Some(self.column(name)?.as_binary_opt::<i64>()?.value(self.row))
    }
}

/// For a cell that is never null.
pub(crate) fn required<T>(cell: Option<T>) -> Result<T> {
    cell.ok_or_else(|| Error::damaged("a segment"))
}
