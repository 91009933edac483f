//! Newly settled traces to the files of a segment.

use crate::files::Checksum;
use std::sync::Arc;

use datafusion::parquet::arrow::ArrowWriter;
use tellwhy_model::Time;

use super::column::{Column, batch};
use super::pack::PackWriter;
use super::rows::{NewTrace, TraceRow};
use super::{Effort, Table, pack_file, scores, spans, traces, writer_properties};
use crate::catalog::{SegmentInfo, Seq};
use crate::retention::NEVER;
use crate::{Files, ProjectId, Result};

/// The traces get the numbers from `first_seq` on, in order. The files are durable when this returns.
pub(crate) async fn write(
    files: &Files,
    project: ProjectId,
    first_seq: Seq,
    traces: Vec<NewTrace>,
) -> Result<SegmentInfo> {
    let name = super::new_name(project, first_seq)?;
    let (segment, contents) = tokio::task::spawn_blocking(move || encode(name, first_seq, traces)).await??;
    let puts = futures::future::join_all(
        contents.into_iter().map(|(name, bytes)| async move { files.put(&name, bytes).await }),
    );
    let written = async {
        puts.await.into_iter().collect::<Result<()>>()?;
        files.sync(segment.files()).await
    };
    if let Err(error) = written.await {
        files.discard(segment.files()).await;
        return Err(error);
    }
    Ok(segment)
}

type Contents = Vec<(String, Vec<u8>)>;

fn encode(name: String, first_seq: Seq, new: Vec<NewTrace>) -> Result<(SegmentInfo, Contents)> {
    let pack = encode_text(first_seq, &new)?;
    let lives: Vec<_> = new.iter().filter(|trace| trace.seal.is_some()).map(|trace| trace.life).collect();
    let rows = (first_seq..).zip(new).map(|(seq, trace)| TraceRow::new(seq, trace).map(Arc::new));
    let trace_rows = rows.collect::<Result<Vec<_>>>()?;
    let span_rows: Vec<_> = trace_rows.iter().flat_map(TraceRow::span_rows).collect();
    let score_rows: Vec<_> = trace_rows.iter().flat_map(scores::rows).collect();

    let judgement_rows: Vec<_> = trace_rows.iter().flat_map(super::judgements::rows).collect();
    let times = || span_rows.iter().flat_map(|row| [row.span().start.0, row.span().end.0.max(row.span().start.0)]);
    let mut segment = SegmentInfo {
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
        first_arrival: trace_rows.iter().map(|row| row.life.arrived).min().unwrap_or_default(),
        written: Time::now().0,
        text_arrival: lives
            .iter()
            .filter(|life| life.brief_until.is_none())
            .map(|life| life.arrived)
            .fold(NEVER, i64::min),
        text_due: lives.iter().map(|life| life.brief_until.unwrap_or(life.text_until)).fold(NEVER, i64::min),
        checksums: Vec::new(),
    };
    let mut contents = Vec::new();
    contents.extend(encode_table(&segment, Table::Traces, &traces::columns(), &trace_rows)?);
    contents.extend(encode_table(&segment, Table::Spans, &spans::columns(), &span_rows)?);
    contents.extend(encode_table(&segment, Table::Scores, &scores::columns(), &score_rows)?);
    contents.extend(encode_table(&segment, Table::Judgements, &super::judgements::columns(), &judgement_rows)?);
    contents.push((pack_file(&segment.name), pack));
    segment.checksums = contents.iter().map(|(_, bytes)| Checksum::of(bytes)).collect();
    segment.bytes = contents.iter().map(|(_, bytes)| bytes.len() as i64).sum();
    Ok((segment, contents))
}

fn encode_table<R>(
    segment: &SegmentInfo,
    table: Table,
    columns: &[Column<R>],
    rows: &[R],
) -> Result<Option<(String, Vec<u8>)>> {
    let Some(name) = segment.file(table) else { return Ok(None) };
    let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(writer_properties(table, Effort::Quick)))?;
    for rows in rows.chunks(4096) {
        writer.write(&batch(table.schema(), columns, rows)?)?;
    }
    Ok(Some((name, writer.into_inner()?)))
}

fn encode_text(first_seq: Seq, traces: &[NewTrace]) -> Result<Vec<u8>> {
    let with_text = (first_seq..)
        .zip(traces)
        .filter_map(|(seq, trace)| Some((trace.seal.as_ref()?, seq, trace.settled.text.as_ref()?)));
    let mut by_key: Vec<_> = with_text.collect();
    by_key.sort_by_key(|(seal, seq, _)| (seal.id, *seq));
    let mut pack = PackWriter::new(Effort::Quick)?;
    for traces in by_key.chunk_by(|a, b| a.0.id == b.0.id) {
        let mut section = pack.section(traces[0].0.clone());
        for (_, seq, text) in traces {
            let slots = text.pieces.iter().zip(&text.searchable).map(|(piece, searchable)| {
                section.add_piece(piece.as_bytes()).map(|piece| super::pack::Slot::new(piece, *searchable))
            });
            let slots = slots.collect::<Result<_>>()?;
            section.add_trace(*seq, slots)?;
        }
        section.finish()?;
    }
    pack.finish()
}
