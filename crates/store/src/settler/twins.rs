//! Finds the stored traces that may report the same calls as some others.

use std::collections::{BTreeSet, HashMap};

use datafusion::arrow::array::{Array, AsArray, Int64Array, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use futures::TryStreamExt;
use tellwhy_billing::twin_keys;
use tellwhy_model::Trace;

use crate::catalog::{Seq, Snapshot};
use crate::query::quote;
use crate::segment::TWIN_LIKENESS_COLUMNS;
use crate::{Result, Shared};

/// Which key, with 0 for the response id; and its value.
type Key = (usize, i64);

/// When the calls with each key ran, by scope.
#[derive(Default)]
pub(super) struct Calls {
    by_key: HashMap<Key, HashMap<String, Vec<(i64, i64)>>>,
}

impl Calls {
    pub(super) fn of<'a>(traces: impl Iterator<Item = &'a Trace>) -> Self {
        let mut calls = Self::default();
        for (span, keys) in traces.flat_map(|trace| &trace.spans).filter_map(|span| Some((span, twin_keys(span)?))) {
            for (kind, key) in std::iter::once(keys.response).chain(keys.likeness).enumerate() {
                if let Some(key) = key {
                    calls
                        .by_key
                        .entry((kind, key))
                        .or_default()
                        .entry(span.scope.clone())
                        .or_default()
                        .push((keys.start, keys.end));
                }
            }
        }
        calls
    }

    fn meets(&self, key: Key, scope: &str, start: i64, end: i64) -> bool {
        let mut scopes = self.by_key.get(&key).into_iter().flatten().filter(|(other, _)| key.0 == 0 || *other != scope);
        scopes.any(|(_, times)| times.iter().any(|(from, to)| *from < end && start < *to))
    }
}

pub(super) async fn find(shared: &Shared, snapshot: &Snapshot, calls: Calls) -> Result<Vec<Seq>> {
    let times = || calls.by_key.values().flat_map(HashMap::values).flatten();
    let (Some(from), Some(to)) = (times().map(|time| time.0).min(), times().map(|time| time.1).max()) else {
        return Ok(Vec::new());
    };
    let nearby = snapshot.only(|segment| segment.earliest < to && from <= segment.latest);
    if nearby.segments.is_empty() {
        return Ok(Vec::new());
    }
    let scopes: BTreeSet<_> = calls.by_key.values().flat_map(HashMap::keys).collect();
    let has_ids = calls.by_key.keys().any(|(kind, _)| *kind == 0);
    let other_scope =
        scopes.first().filter(|_| scopes.len() == 1).map_or("true".into(), |only| format!("scope != {}", quote(only)));
    let sql = format!(
        "SELECT seq, CAST(start_time AS BIGINT), twin_end, twin_response, {}, arrow_cast(scope, 'Utf8') FROM spans \
         WHERE twin_end > {from} AND start_time < to_timestamp_nanos({to}) AND ({other_scope} OR ({has_ids} AND twin_response IS NOT NULL))",
        TWIN_LIKENESS_COLUMNS.join(", ")
    );
    let mut batches = shared.engine.session(&nearby)?.stream(&sql).await?;
    let mut seqs = BTreeSet::new();
    while let Some(batch) = batches.try_next().await? {
        seqs.extend(matching(&calls, &batch));
    }
    Ok(seqs.into_iter().collect())
}

fn matching(calls: &Calls, batch: &RecordBatch) -> Vec<Seq> {
    let numbers: Vec<&Int64Array> =
        batch.columns().iter().filter_map(|column| column.as_primitive_opt::<Int64Type>()).collect();
    let ([seqs, starts, ends, keys @ ..], Some(scopes)) =
        (&numbers[..], batch.columns().last().and_then(|column| column.as_string_opt::<i32>()))
    else {
        return Vec::new();
    };
    let meets = |row: usize| {
        let mut keys = keys.iter().enumerate().filter(|(_, column)| column.is_valid(row));
        keys.any(|(kind, column)| {
            calls.meets((kind, column.value(row)), scopes.value(row), starts.value(row), ends.value(row))
        })
    };
    (0..batch.num_rows()).filter(|row| meets(*row)).map(|row| seqs.value(row)).collect()
}
