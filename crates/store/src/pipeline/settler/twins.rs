//! Finds the stored traces that may report the same calls as some others.

use std::collections::{BTreeSet, HashMap};

use datafusion::arrow::array::{Array, AsArray, Int64Array, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use futures::TryStreamExt;
use tellwhy_billing::{LOG_SLACK_NS, twin_keys};
use tellwhy_model::Trace;
use tellwhy_storage::catalog::{Seq, Snapshot};

use crate::engine::quote;
use crate::tables::TWIN_LIKENESS_COLUMNS;
use crate::{Result, StoreInner};

/// Calls that lie further apart, in nanoseconds, are looked for apart.
const LEAST_GAP: i64 = 600_000_000_000;
const MOST_PERIODS: usize = 4;

/// Which key, with 0 for the response id; and its value.
type Key = (usize, i64);

/// When the calls with each key ran, by scope.
#[derive(Default)]
pub(crate) struct Calls {
    by_key: HashMap<Key, HashMap<String, Vec<(i64, i64)>>>,
}

impl Calls {
    pub(crate) fn of<'a>(traces: impl Iterator<Item = &'a Trace>) -> Self {
        let mut calls = Self::default();
        for (span, keys) in traces
            .flat_map(|trace| &trace.spans)
            .filter_map(|span| Some((span, twin_keys(span)?)))
        {
            for (kind, key) in std::iter::once(keys.response)
                .chain(keys.likeness)
                .enumerate()
            {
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

    /// A few stretches of time that hold every call, so that one call from last week does not have
    /// the whole week read.
    fn periods(&self) -> Vec<(i64, i64)> {
        let mut periods: Vec<_> = self
            .by_key
            .values()
            .flat_map(HashMap::values)
            .flatten()
            .copied()
            .collect();
        periods.sort_unstable();
        let mut gap = LEAST_GAP;
        loop {
            periods.dedup_by(|next, last| {
                let is_near = next.0.saturating_sub(last.1) <= gap;
                last.1 = if is_near { last.1.max(next.1) } else { last.1 };
                is_near
            });
            if periods.len() <= MOST_PERIODS {
                return periods;
            }
            gap = gap.saturating_mul(2);
        }
    }

    fn meets(&self, key: Key, scope: &str, start: i64, end: i64) -> bool {
        let mut scopes = self
            .by_key
            .get(&key)
            .into_iter()
            .flatten()
            .filter(|(other, _)| key.0 == 0 || *other != scope);
        scopes.any(|(_, times)| times.iter().any(|(from, to)| *from < end && start < *to))
    }
}

pub(crate) async fn find(
    inner: &StoreInner,
    snapshot: &Snapshot,
    calls: Calls,
) -> Result<Vec<Seq>> {
    let scopes: BTreeSet<_> = calls.by_key.values().flat_map(HashMap::keys).collect();
    let has_ids = calls.by_key.keys().any(|(kind, _)| *kind == 0);
    let other_scope = scopes
        .first()
        .filter(|_| scopes.len() == 1)
        .map_or("true".into(), |only| format!("scope != {}", quote(only)));
    let mut seqs = BTreeSet::new();
    for (from, to) in calls.periods() {
        let nearby = snapshot.only(|segment| {
            segment.earliest < to + LOG_SLACK_NS && from - LOG_SLACK_NS <= segment.latest
        });
        if nearby.segments.is_empty() {
            continue;
        }
        let sql = format!(
            "SELECT seq, coalesce(twin_start, CAST(start_time AS BIGINT)), twin_end, twin_response, {}, arrow_cast(scope, 'Utf8') FROM spans \
             WHERE twin_end > {from} AND start_time < to_timestamp_nanos({to} + {LOG_SLACK_NS}) AND ({other_scope} OR ({has_ids} AND twin_response IS NOT NULL))",
            TWIN_LIKENESS_COLUMNS.join(", ")
        );
        let mut batches = inner.engine.parts(&nearby)?.stream(&sql).await?;
        while let Some(batch) = batches.try_next().await? {
            seqs.extend(matching(&calls, &batch));
        }
    }
    Ok(seqs.into_iter().collect())
}

fn matching(calls: &Calls, batch: &RecordBatch) -> Vec<Seq> {
    let numbers: Vec<&Int64Array> = batch
        .columns()
        .iter()
        .filter_map(|column| column.as_primitive_opt::<Int64Type>())
        .collect();
    let ([seqs, starts, ends, keys @ ..], Some(scopes)) = (
        &numbers[..],
        batch
            .columns()
            .last()
            .and_then(|column| column.as_string_opt::<i32>()),
    ) else {
        return Vec::new();
    };
    let meets = |row: usize| {
        let mut keys = keys
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_valid(row));
        keys.any(|(kind, column)| {
            calls.meets(
                (kind, column.value(row)),
                scopes.value(row),
                starts.value(row),
                ends.value(row),
            )
        })
    };
    (0..batch.num_rows())
        .filter(|row| meets(*row))
        .map(|row| seqs.value(row))
        .collect()
}
