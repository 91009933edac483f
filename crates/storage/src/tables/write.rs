//! Newly settled traces to the files of a segment.

use std::mem::take;
use std::sync::Arc;

use parquet::arrow::ArrowWriter;
use tellwhy_model::{Strings, Time};
use tokio::task::{JoinHandle, spawn_blocking};

use super::column::{Column, batch};
use super::rows::{NewTrace, SpanRow, TraceRow};
use super::{Part, TableLayout, judgements, scores, spans, traces, writer_properties};
use crate::Result;
use crate::catalog::{ProjectId, SegmentInfo, Seq};
use crate::encryption::Seal;
use crate::files::{Checksum, Files};
use crate::segment::{Effort, Table, pack_file};
use crate::text_life::NEVER;
use crate::text_pack::{PackWriter, Slot};

/// The traces get the numbers from `first_seq` on, in order. The files are durable when this
/// returns.
pub async fn write(
    files: &Files,
    project: ProjectId,
    first_seq: Seq,
    traces: Vec<NewTrace>,
    now: Time,
) -> Result<SegmentInfo> {
    let name = crate::segment::new_name(project, first_seq)?;
    let (mut segment, contents) = encode(name, first_seq, traces).await?;
    segment.written = now.0;
    let puts = futures::future::join_all(
        contents
            .into_iter()
            .map(|(name, bytes)| async move { files.put(&name, bytes).await }),
    );
    let written = async {
        puts.await.into_iter().collect::<Result<(), _>>()?;
        files.sync(segment.files()).await
    };
    if let Err(error) = written.await {
        files.discard(segment.files()).await;
        return Err(error);
    }
    Ok(segment)
}

type File = (String, Vec<u8>);

/// The files are encoded side by side.
async fn encode(
    name: String,
    first_seq: Seq,
    mut new: Vec<NewTrace>,
) -> Result<(SegmentInfo, Vec<File>)> {
    let text: Vec<_> = (first_seq..)
        .zip(&mut new)
        .filter_map(|(seq, trace)| Text::take(seq, trace))
        .collect();
    let pack = spawn_blocking(move || encode_text(text));
    let (mut segment, rows) = spawn_blocking(move || tabulate(name, first_seq, new)).await??;
    let tables = [
        encode_table(&segment, Table::Traces, traces::columns, rows.traces),
        encode_table(&segment, Table::Spans, spans::columns, rows.spans),
        encode_table(&segment, Table::Scores, scores::columns, rows.scores),
        encode_table(
            &segment,
            Table::Judgements,
            judgements::columns,
            rows.judgements,
        ),
    ];
    let mut contents = Vec::new();
    for table in tables.into_iter().flatten() {
        contents.push(table.await??);
    }
    contents.push((pack_file(&segment.name), pack.await??));
    segment.checksums = contents
        .iter()
        .map(|(_, bytes)| Checksum::of(bytes))
        .collect();
    segment.bytes = contents.iter().map(|(_, bytes)| bytes.len() as i64).sum();
    Ok((segment, contents))
}

struct Rows {
    traces: Vec<Arc<TraceRow>>,
    spans: Vec<SpanRow>,
    scores: Vec<scores::Row>,
    judgements: Vec<judgements::Row>,
}

fn tabulate(name: String, first_seq: Seq, new: Vec<NewTrace>) -> Result<(SegmentInfo, Rows)> {
    let lives: Vec<_> = new
        .iter()
        .filter(|trace| trace.seal.is_some())
        .map(|trace| trace.life)
        .collect();
    let trace_rows: Vec<_> = (first_seq..)
        .zip(new)
        .map(|(seq, trace)| TraceRow::new(seq, trace).map(Arc::new))
        .collect::<Result<_>>()?;
    let span_rows: Vec<_> = trace_rows.iter().flat_map(TraceRow::span_rows).collect();
    let score_rows: Vec<_> = trace_rows.iter().flat_map(scores::rows).collect();
    let judgement_rows: Vec<_> = trace_rows.iter().flat_map(judgements::rows).collect();

    let times = || {
        span_rows
            .iter()
            .flat_map(|row| [row.span().start.0, row.span().end.0.max(row.span().start.0)])
    };
    let segment = SegmentInfo {
        name,
        first_seq,
        last_seq: first_seq + trace_rows.len() as i64 - 1,
        traces: trace_rows.len() as i64,
        spans: span_rows.len() as i64,
        scores: score_rows.len() as i64,
        judgements: judgement_rows.len() as i64,
        bytes: 0,
        earliest: times().min().unwrap_or(i64::MAX),
        latest: times().max().unwrap_or(i64::MIN),
        first_arrival: trace_rows
            .iter()
            .map(|row| row.life.arrived)
            .min()
            .unwrap_or_default(),
        written: 0,
        parts: trace_rows
            .iter()
            .filter(|row| row.part != Part::Whole)
            .count() as i64,
        text_arrival: lives
            .iter()
            .filter(|life| life.brief_until.is_none())
            .map(|life| life.text_arrival())
            .fold(NEVER, i64::min),
        text_due: lives
            .iter()
            .map(|life| life.brief_until.unwrap_or(life.text_until))
            .fold(NEVER, i64::min),
        format: crate::folder::FORMAT.into(),
        checksums: Vec::new(),
    };
    Ok((
        segment,
        Rows {
            traces: trace_rows,
            spans: span_rows,
            scores: score_rows,
            judgements: judgement_rows,
        },
    ))
}

fn encode_table<R: Send + 'static>(
    segment: &SegmentInfo,
    table: Table,
    columns: fn() -> Vec<Column<R>>,
    rows: Vec<R>,
) -> Option<JoinHandle<Result<File>>> {
    let name = segment.file(table)?;
    Some(spawn_blocking(move || {
        let columns = columns();
        let properties = writer_properties(table, Effort::Quick);
        let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties))?;
        for rows in rows.chunks(table.rows_a_batch()) {
            writer.write(&batch(table.schema(), &columns, rows)?)?;
        }
        Ok((name, writer.into_inner()?))
    }))
}

/// One trace's text, on its way into the pack.
struct Text {
    seal: Arc<Seal>,
    seq: Seq,
    pieces: Strings,
    searchable: Vec<tellwhy_model::Searchable>,
}

impl Text {
    fn take(seq: Seq, trace: &mut NewTrace) -> Option<Self> {
        let seal = trace.seal.clone()?;
        let text = trace.settled.text.as_mut()?;
        Some(Self {
            seal,
            seq,
            pieces: take(&mut text.pieces),
            searchable: take(&mut text.searchable),
        })
    }
}

fn encode_text(mut text: Vec<Text>) -> Result<Vec<u8>> {
    text.sort_by_key(|text| (text.seal.id, text.seq));
    let mut pack = PackWriter::new(Effort::Quick)?;
    for traces in text.chunk_by(|a, b| a.seal.id == b.seal.id) {
        let mut section = pack.section(traces[0].seal.clone());
        for text in traces {
            let slots = text
                .pieces
                .iter()
                .zip(&text.searchable)
                .map(|(piece, searchable)| {
                    section
                        .add_piece(piece.as_bytes())
                        .map(|piece| Slot::new(piece, *searchable))
                });
            let slots = slots.collect::<Result<_, _>>()?;
            section.add_trace(text.seq, slots)?;
        }
        section.finish()?;
    }
    pack.finish()
}
