//! The attributes that SQL shows. Once a trace's text is gone, its stand-ins can only be copied.

use crate::files::Files;
use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{AsArray, MapArray};
use arrow::datatypes::Int64Type;
use tellwhy_model::{SpanId, StringPairs};
use tellwhy_settle::AttributeMaps;

use crate::Result;
use crate::catalog::{Seq, Snapshot};
use crate::segment::Table;

pub async fn attributes(
    files: &Files,
    snapshot: &Snapshot,
    seqs: &[Seq],
) -> Result<HashMap<(Seq, SpanId), AttributeMaps>> {
    let mut found = HashMap::new();
    for batch in crate::scan::rows_of(
        files,
        snapshot,
        Table::Spans,
        seqs,
        &["seq", "span_id", "attributes", "resource"],
    )
    .await?
    {
        let seqs = batch.column(0).as_primitive::<Int64Type>();
        let ids = batch.column(1).as_string::<i32>();
        for row in 0..batch.num_rows() {
            let [span, resource] = [2, 3].map(|column| entries(batch.column(column).as_map(), row));
            found.insert(
                (seqs.value(row), ids.value(row).parse().unwrap_or_default()),
                AttributeMaps {
                    span,
                    resource: Arc::new(resource),
                },
            );
        }
    }
    Ok(found)
}

fn entries(maps: &MapArray, row: usize) -> StringPairs {
    let entries = maps.value(row);
    let [keys, values] = [0, 1].map(|column| {
        entries
            .column(column)
            .as_string::<i32>()
            .iter()
            .map(Option::unwrap_or_default)
    });
    keys.zip(values).collect()
}
