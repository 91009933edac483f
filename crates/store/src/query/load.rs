//! Whole traces, with their text, by sequence number or by id.

use std::collections::{BTreeMap, HashMap};

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use datafusion::prelude::{SessionConfig, col, lit};
use futures::TryStreamExt;
use tellwhy_model::{PieceId, Pieces, Records, Time, Trace, TraceId};
use tellwhy_settle::Skeleton;

use super::{Reader, Session};
use crate::catalog::{KeyId, Seq, Snapshot};
use crate::segment::Table;
use crate::segment::pack::Pack;
use crate::{Error, Result, Shared};

/// The fewest hex digits that may stand for a trace's id.
const MIN_PREFIX: usize = 4;
const MAX_SAMPLE_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub struct StoredTrace {
    pub(crate) seq: Seq,
    pub trace: Trace,
    /// Its spans are in the order of the trace's.
    pub records: Records,
    pub pieces: Pieces,
    pub(crate) arrived: Time,
}

impl Reader {
    /// `id` may be only the beginning of one, and in either letter case.
    pub async fn trace(&self, id: &str) -> Result<StoredTrace> {
        let id = self.resolve(id).await?;
        // Between the look-up and the read, the trace may be settled again and its old row dropped.
        for _ in 0..3 {
            let Some(indexed) =
                self.shared.catalog.look_up(self.project, &[id]).await?.remove(&id).filter(|indexed| indexed.spans > 0)
            else {
                break;
            };
            if let Some(stored) = load(&self.shared, &self.snapshot().await?, &[indexed.seq]).await?.pop() {
                return Ok(stored);
            }
        }
        Err(not_found(id))
    }

    async fn resolve(&self, given: &str) -> Result<TraceId> {
        let digits = given.trim().trim_start_matches("0x").trim_end_matches(['…', '.']).replace('-', "");
        let bound = |fill: &str| {
            u128::from_str_radix(&format!("{digits}{}", fill.repeat(32_usize.saturating_sub(digits.len()))), 16).ok()
        };
        let valid = (MIN_PREFIX..=32).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let Some((lowest, highest)) = bound("0").zip(bound("f")).filter(|_| valid) else {
            return Err(Error::Invalid(format!(
                "`{given}` is not a trace id: give its 32 hex digits, or at least the first {MIN_PREFIX}"
            )));
        };
        match self
            .shared
            .catalog
            .ids_between(self.project, TraceId(lowest.to_be_bytes()), TraceId(highest.to_be_bytes()))
            .await?[..]
        {
            [] => Err(not_found(digits)),
            [only] => Ok(only),
            [first, second, ..] => {
                Err(Error::Invalid(format!("`{given}` begins both {first} and {second}; give more digits")))
            }
        }
    }
}

impl Session {
    /// The latest traces that an expression over `traces` finds, without their text. Very large ones make it fewer.
    pub(super) async fn latest_traces(&self, filter: &str, limit: usize) -> Result<Vec<Trace>> {
        let latest = format!("SELECT seq FROM traces WHERE {filter} ORDER BY start_time DESC, trace_id LIMIT {limit}");
        let mut batches = self.stream(&format!("SELECT detail FROM traces WHERE seq IN ({latest})")).await?;
        let (mut traces, mut bytes) = (Vec::new(), 0);
        while let Some(batch) = batches.try_next().await? {
            for detail in batch.column(0).as_binary::<i64>().iter().flatten() {
                bytes += detail.len();
                if bytes > MAX_SAMPLE_BYTES {
                    return Ok(traces);
                }
                traces.push(serde_json::from_slice(detail)?);
            }
        }
        Ok(traces)
    }
}

fn not_found(id: impl std::fmt::Display) -> Error {
    Error::NotFound(format!("there is no trace {id}; `tellwhy traces` lists them"))
}

struct Row {
    seq: Seq,
    arrived: Time,
    key: KeyId,
    trace: Trace,
    skeleton: Skeleton,
}

/// A number whose row has been dropped gives nothing.
pub(crate) async fn load(shared: &Shared, snapshot: &Snapshot, seqs: &[Seq]) -> Result<Vec<StoredTrace>> {
    let (Some(&lowest), Some(&highest)) = (seqs.iter().min(), seqs.iter().max()) else { return Ok(Vec::new()) };
    let holding = snapshot.only(|segment| seqs.iter().any(|seq| (segment.first_seq..=segment.last_seq).contains(seq)));
    let wanted = col("seq")
        .between(lit(lowest), lit(highest))
        .and(col("seq").in_list(seqs.iter().map(|seq| lit(*seq)).collect(), false));
    let scan = shared.engine.bare_session(SessionConfig::new()).scan(&holding, Table::Traces)?;
    let batches =
        scan.filter(wanted)?.select_columns(&["seq", "arrived", "text_key", "detail", "skeleton"])?.collect().await?;
    let rows = tokio::task::spawn_blocking(move || batches.iter().map(decode).collect::<Result<Vec<_>>>()).await??;
    let rows: Vec<Row> = rows.into_iter().flatten().collect();

    let mut text = read_text(shared, snapshot, rows.iter().map(|row| (row.seq, row.key, None)).collect()).await?;
    let restored = tokio::task::spawn_blocking(move || {
        let restore = |Row { seq, arrived, trace, skeleton, .. }: Row| {
            let pieces =
                text.remove(&seq).ok_or_else(|| Error::damaged(format_args!("the text of trace {}", trace.id)))?;
            let (records, pieces) = skeleton.restore(pieces);
            Ok(StoredTrace { seq, trace, records, pieces, arrived })
        };
        rows.into_iter().map(restore).collect()
    });
    restored.await?
}

fn decode(batch: &RecordBatch) -> Result<Vec<Row>> {
    let number = |column: usize, row: usize| batch.column(column).as_primitive::<Int64Type>().value(row);
    let bytes = |column: usize, row: usize| batch.column(column).as_binary::<i64>().value(row);
    let rows = (0..batch.num_rows()).map(|row| {
        let (trace, skeleton) = (serde_json::from_slice(bytes(3, row))?, postcard::from_bytes(bytes(4, row))?);
        Ok(Row { seq: number(0, row), arrived: Time(number(1, row)), key: KeyId(number(2, row)), trace, skeleton })
    });
    rows.collect()
}

/// A trace, the key of its text, and the pieces that are wanted if not all are.
pub(super) type TextRequest = (Seq, KeyId, Option<Vec<PieceId>>);

/// Each frame is read once, however many traces share it.
pub(super) async fn read_text(
    shared: &Shared,
    snapshot: &Snapshot,
    requests: Vec<TextRequest>,
) -> Result<HashMap<Seq, Vec<String>>> {
    let mut grouped = BTreeMap::<&str, BTreeMap<KeyId, HashMap<Seq, Option<Vec<PieceId>>>>>::new();
    for (seq, key, only) in requests {
        if let Some(segment) = snapshot.segment_of(seq) {
            grouped.entry(&segment.name).or_default().entry(key).or_default().insert(seq, only);
        }
    }
    let mut text = HashMap::new();
    for (segment, by_key) in grouped {
        let pack = Pack::open(&shared.files, segment).await?;
        for (key, wanted) in by_key {
            let Some(section) = pack.section(key, &shared.keys).await? else { continue };
            let mut traces = section.slots_of(&wanted.keys().copied().collect::<Vec<_>>()).await?;
            for (seq, slots) in &mut traces {
                if let Some(Some(only)) = wanted.get(seq) {
                    *slots = only.iter().filter_map(|piece| slots.get(*piece as usize).copied()).collect();
                }
            }
            let pieces = section.pieces(traces.values().flatten().map(|slot| slot.piece()).collect()).await?;
            for (seq, slots) in traces {
                text.insert(
                    seq,
                    slots.iter().map(|slot| pieces.get(&slot.piece()).cloned().unwrap_or_default()).collect(),
                );
            }
        }
    }
    Ok(text)
}
