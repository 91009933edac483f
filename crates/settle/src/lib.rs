//! Settling: one trace's records to its spans, blocks and text. It is a pure function, so any
//! order, batching or repetition of the records gives the same result.
//!
//! 1. [`dialects`] read what each span means, whichever library wrote it.
//! 2. [`blocks`] cuts the messages into blocks, and names each by its hash.
//! 3. [`provenance`] joins what different spans know of the same documents.
//! 4. The signals are worked out, and [`scores`] reads those that were sent.
//! 5. [`text`] parts the records into a [`Skeleton`], which is kept in the clear, and pieces of text, which are sealed.
//!
//! Billing comes after, and needs no text.

mod blocks;
mod clocks;
mod content;
mod dialects;
mod estimate;
mod fragments;
mod logged_calls;
mod mapped;
mod problems;
mod provenance;
mod recorded;
mod scores;
mod span;
mod tenancy;
mod text;
mod textless;
mod uploads;

use std::collections::{BTreeSet, HashMap};
use tellwhy_quality::Signals;

use tellwhy_model::{
    Clock, Dimension, EXPERIMENT_ID, ProjectHasher, Records, Score, Span, Trace, TraceId,
};

pub use clocks::redate;
pub use content::{Message, Part};
use dialects::{ParsedSpan, RawSpan};
pub use logged_calls::spans_of_logs;
pub use mapped::MappedDimensions;
pub use problems::CUT_PROMPT;
pub use recorded::{RecordedCall, recorded_calls};
pub use scores::address_session_scores;
pub use tenancy::{Claims, apart_from};
pub use text::{AttributeMaps, NO_TEXT, Skeleton, TraceText, erase_text, remove_text};
use text::{Documents, PieceInterner};

pub use textless::Textless;

/// What settling depends on, beside the records.
#[derive(Debug)]
pub struct Rules {
    pub hasher: ProjectHasher,
    /// The project's own additions to the attributes that are kept in the clear.
    pub metadata_keys: BTreeSet<String>,
    pub mapped: MappedDimensions,
    pub signals: Signals,
}

#[derive(Debug)]
pub struct Settled {
    pub trace: Trace,
    pub skeleton: Skeleton,
    pub text: Option<TraceText>,
    /// For each span, its attributes as SQL shows them.
    pub attributes: Vec<AttributeMaps>,
}

pub fn settle(id: TraceId, records: Records, rules: &Rules, clock: Clock) -> Settled {
    settle_beside(id, records, &Erased::default(), rules, clock)
}

/// What was settled from records that have lost their text since. Those cannot be read again, so
/// it stands as it is.
#[derive(Default)]
pub struct Erased {
    pub spans: Vec<Span>,
    /// It may have other scores of the trace too.
    pub scores: Vec<Score>,
}

pub fn settle_beside(
    id: TraceId,
    mut records: Records,
    erased: &Erased,
    rules: &Rules,
    clock: Clock,
) -> Settled {
    text::move_text_out_of_names(&mut records);
    records.normalize();
    fragments::add_spans(&mut records);
    logged_calls::add_spans(&mut records);
    let raw_spans = RawSpan::all(&records);
    let mut parsed_spans: Vec<ParsedSpan> = dialects::read_all(&raw_spans);
    mapped::apply(&rules.mapped, &raw_spans, &mut parsed_spans);
    drop(raw_spans);
    uploads::put_back(&records.logs, &mut parsed_spans);
    if let Some(experiment) = records
        .logs
        .iter()
        .find_map(|log| log.attributes.get(EXPERIMENT_ID))
    {
        for parsed in &mut parsed_spans {
            parsed
                .dimensions
                .entry(Dimension::Experiment)
                .or_insert_with(|| content::short(experiment.to_text().into_owned()));
        }
    }
    let hints: Vec<_> = parsed_spans
        .iter_mut()
        .map(|parsed| std::mem::take(&mut parsed.hints))
        .collect();

    let mut interner = PieceInterner::new(
        &rules.hasher,
        Documents::of(parsed_spans.iter().flat_map(|parsed| &parsed.documents)),
    );
    let (spans, counts): (Vec<_>, Vec<_>) = records
        .spans
        .iter()
        .zip(parsed_spans)
        .map(|(record, parsed)| span::build(record, parsed, &mut interner))
        .unzip();
    let log_service = records
        .logs
        .iter()
        .filter(|_| records.spans.is_empty())
        .find_map(|log| log.origin.resource.get("service.name")?.as_str());
    let mut trace = Trace {
        id,
        spans,
        log_service: log_service.map(|name| content::short(name.to_owned())),
        ..Trace::default()
    };
    clocks::redate(&mut trace.spans, &records.spans, clock);
    let erased_spans: HashMap<_, _> = erased.spans.iter().map(|span| (span.id, span)).collect();
    // What stands for their text must not count in another span's signals.
    for span in trace
        .spans
        .iter_mut()
        .filter(|span| erased_spans.contains_key(&span.id))
    {
        span.input.clear();
        span.output.clear();
        span.hits.clear();
    }
    provenance::complete(&mut trace);
    estimate::fill_missing_counts(&mut trace, &counts, &mut interner);

    rules
        .signals
        .score(&mut trace, &hints, &|piece| interner.get(piece));
    for span in &mut trace.spans {
        if let Some(earlier) = erased_spans.get(&span.id) {
            span.clone_from(earlier);
        }
    }
    tenancy::mark(&mut trace, &records);
    scores::add_logged(&mut trace, &records.logs, &erased.scores, &mut interner);
    let attributes = AttributeMaps::of(&records.spans, rules);
    let (skeleton, text) = Skeleton::part(records, &trace, interner, rules);
    Settled {
        trace,
        skeleton,
        text: Some(text),
        attributes,
    }
}
