//! A table that the planner cannot see into.
//!
//! Through a view, it may run a user's expression on rows before the view's own filter. Then an
//! error, such as that of a failed cast, could show another tenant's value.

use std::sync::Arc;

use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use datafusion::prelude::DataFrame;
use futures::TryStreamExt;

use crate::Result;

pub(super) fn table(rows: DataFrame) -> Result<Arc<dyn TableProvider>> {
    let schema = rows.schema().inner().clone();
    Ok(Arc::new(StreamingTable::try_new(
        schema.clone(),
        vec![Arc::new(Opaque { rows, schema })],
    )?))
}

struct Opaque {
    rows: DataFrame,
    schema: SchemaRef,
}

/// `EXPLAIN` must not show what is inside either.
impl std::fmt::Debug for Opaque {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Opaque")
    }
}

impl PartitionStream for Opaque {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batches = futures::stream::once(self.rows.clone().execute_stream()).try_flatten();
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), batches))
    }
}
