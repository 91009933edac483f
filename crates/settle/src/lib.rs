//! Settling: one trace's records to its spans, blocks and text. It is a pure function, so any order, batching or
//! repetition of the records gives the same result.
//!
//! 1. [`dialects`] read what each span means, whichever library wrote it.
//! 2. [`blocks`] cuts the messages into blocks, and names each by its hash.
//! 3. [`provenance`] joins what different spans know of the same documents.
//! 4. [`text`] parts the records into a [`Skeleton`], which is kept in the clear, and pieces of text, which are sealed.
//!
//! Billing comes after, and needs no text.

mod blocks;
mod content;
mod dialects;
mod estimate;
mod provenance;
mod span;
mod text;

use std::collections::HashMap;

use tellwhy_model::{LogRecord, ProjectHasher, Records, SpanId, Trace, TraceId};

use dialects::{Reading, Sent};
pub use text::{AttributeMaps, Skeleton, TraceText, is_metadata_key};
use text::{Documents, Shelf};

#[derive(Debug)]
pub struct Settled {
    pub trace: Trace,
    pub skeleton: Skeleton,
    pub text: TraceText,
    /// For each span, its attributes as SQL shows them.
    pub attributes: Vec<AttributeMaps>,
}

pub fn settle(id: TraceId, mut records: Records, hasher: &ProjectHasher) -> Settled {
    records.normalize();
    let mut logs = HashMap::<Option<SpanId>, Vec<&LogRecord>>::new();
    for log in &records.logs {
        logs.entry(log.span_id).or_default().push(log);
    }
    let logs_of = |span: SpanId| logs.get(&Some(span)).map_or(&[][..], Vec::as_slice);
    let readings: Vec<Reading> =
        records.spans.iter().map(|span| dialects::read(&Sent::new(span, logs_of(span.span_id)))).collect();

    let mut shelf = Shelf::new(hasher, Documents::of(readings.iter().flat_map(|reading| &reading.documents)));
    let (spans, counts): (Vec<_>, Vec<_>) =
        records.spans.iter().zip(readings).map(|(record, reading)| span::build(record, reading, &mut shelf)).unzip();
    let mut trace = Trace { id, spans };
    provenance::complete(&mut trace);
    estimate::fill_missing_counts(&mut trace, &counts, &mut shelf);

    let attributes = AttributeMaps::of(&records.spans, hasher);
    let (skeleton, text) = Skeleton::part(records, &trace, shelf);
    Settled { trace, skeleton, text, attributes }
}
