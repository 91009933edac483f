//! Which records leave the open part of a long trace.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use tellwhy_model::{LogRecord, SpanId, Tree};
use tellwhy_settle::{Rules, spans_of_logs};
use tellwhy_storage::Result;
use tellwhy_storage::load::StoredTrace;
use tellwhy_storage::tables::Part;

use super::{BYTES_A_STEP, MOST_BYTES, MOST_RECORDS, RECORDS_A_STEP, count};
use crate::settler::work::{SettledTrace, Stored};

/// The latest records stay open, since more of their request is likely to come. A subtree of up to
/// this size is never divided.
const LATEST_RECORDS: usize = 50;
const LATEST_BYTES: usize = 2 << 20;

/// Fewer records are not worth a part.
const LEAST_RECORDS: usize = 100;
const LEAST_BYTES: usize = 4 << 20;

/// Only the open part knows whose trace it is, and so whether a tenant's own key may score it.
pub(super) fn may_close(log: &LogRecord) -> bool {
    !log.is_score() || log.origin.bound_tenant().is_none()
}

/// Records that stay together: a small subtree, or a log record whose span has not come.
#[derive(Default)]
struct Unit {
    spans: Vec<SpanId>,
    stray_log: Option<u64>,
    end: u64,
    records: usize,
    bytes: usize,
    stays: bool,
}

/// Gives the new closed parts, and then the open one.
pub(super) fn close_old_spans(
    mut open: SettledTrace,
    is_long: bool,
    rules: &Rules,
) -> Result<Vec<SettledTrace>> {
    let mut stored = Stored::unpacked(&open)?;
    let records = &stored.as_stored().records;
    if is_long || count(records) > MOST_RECORDS || records.weight() > MOST_BYTES {
        open.part = Part::Open;
    }
    let old = if open.part == Part::Open {
        old_units(stored.as_stored())
    } else {
        Vec::new()
    };
    if old.iter().map(|unit| unit.records).sum::<usize>() < LEAST_RECORDS
        && old.iter().map(|unit| unit.bytes).sum::<usize>() < LEAST_BYTES
    {
        return Ok(vec![open]);
    }

    let present: HashSet<_> = stored
        .as_stored()
        .trace
        .spans
        .iter()
        .map(|span| span.id)
        .collect();
    let mut parts = Vec::new();
    let mut rest = old.as_slice();
    while let Some(units) =
        rest.split_off(..fitting(rest, 2 * RECORDS_A_STEP, 2 * BYTES_A_STEP).max(1))
    {
        let spans: HashSet<_> = units.iter().flat_map(|unit| &unit.spans).copied().collect();
        let strays: HashSet<_> = units.iter().filter_map(|unit| unit.stray_log).collect();
        let closed = stored.close(&spans, |span, log| {
            match span.filter(|span| present.contains(span)) {
                Some(span) => spans.contains(&span) && may_close(log),
                None => !log.is_score() && strays.contains(&log.best_time()),
            }
        });
        parts.push(SettledTrace {
            before: None,
            has_new_records: true,
            ..closed.again(rules)?
        });
    }
    parts.push(SettledTrace {
        before: open.before,
        has_new_records: true,
        ..stored.again(rules)?
    });
    Ok(parts)
}

/// How many of the first units fit.
fn fitting(units: &[Unit], most_records: usize, most_bytes: usize) -> usize {
    let mut records = 0;
    let mut bytes = 0;
    let fits = |unit: &&Unit| {
        records += unit.records;
        bytes += unit.bytes;
        records <= most_records && bytes <= most_bytes
    };
    units.iter().take_while(fits).count()
}

fn old_units(stored: &StoredTrace) -> Vec<Unit> {
    let mut units = units(stored);
    units.retain(|unit| !unit.stays);
    units.sort_by_key(|unit| Reverse(unit.end));
    units.split_off(fitting(&units, LATEST_RECORDS, LATEST_BYTES))
}

fn units(StoredTrace { trace, records, .. }: &StoredTrace) -> Vec<Unit> {
    let tree = Tree::of(&trace.spans);
    let mut sizes: Vec<_> = records
        .spans
        .iter()
        .map(|record| (1, record.weight()))
        .collect();
    for &index in tree.order.iter().rev() {
        if let Some(parent) = tree.parent[index] {
            sizes[parent] = (
                sizes[parent].0 + sizes[index].0,
                sizes[parent].1 + sizes[index].1,
            );
        }
    }
    let is_small =
        |index: &usize| sizes[*index].0 <= LATEST_RECORDS && sizes[*index].1 <= LATEST_BYTES;

    let deciding = trace.deciding_spans();
    let mut units: Vec<Unit> = Vec::new();
    let mut unit_of = HashMap::new();
    for &index in &tree.order {
        let span = &trace.spans[index];
        let place = tree.parent[index]
            .filter(is_small)
            .map_or(units.len(), |parent| unit_of[&trace.spans[parent].id]);
        units.resize_with(units.len().max(place + 1), Unit::default);
        unit_of.insert(span.id, place);
        let unit = &mut units[place];
        unit.spans.push(span.id);
        unit.end = unit.end.max(span.end.0 as u64);
        unit.records += 1;
        unit.bytes += records.spans[index].weight();
        // A span that is made from log records would be made again in each part.
        unit.stays |= deciding.contains(&span.id) || span.from_log;
    }
    for (span, log) in spans_of_logs(records).into_iter().zip(&records.logs) {
        let place = span
            .and_then(|span| unit_of.get(&span).copied())
            .unwrap_or_else(|| {
                let end = log.best_time();
                units.push(Unit {
                    stray_log: Some(end),
                    end,
                    stays: log.is_score(),
                    ..Unit::default()
                });
                units.len() - 1
            });
        units[place].records += 1;
        units[place].bytes += log.weight();
    }
    units
}
