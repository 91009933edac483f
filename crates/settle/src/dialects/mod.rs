//! What each instrumentation library's attributes mean: a file for each.
//!
//! Spans mix dialects, so every dialect sees every span, and the first to know a thing is believed.
//! To add one, write its `read` and put it in the list.

mod agent_framework;
mod anthropic;
mod claude_code;
mod codex;
mod contract;
mod crewai;
mod gaps;
mod gen_ai;
mod gen_ai_events;
mod genkit;
mod google_adk;
mod hints;
mod langfuse;
mod litellm;
mod livekit;
mod llama_index;
mod mastra;
mod open_inference;
mod open_llmetry;
mod openlit;
mod opentelemetry;
mod parameters;
mod parsed;
mod pipecat;
mod pydantic_ai;
mod raw;
mod spring_ai;
mod strands;
mod vercel;

use std::collections::HashMap;

use tellwhy_model::SpanId;

pub(crate) use parameters::is_plain;
pub(crate) use parsed::ParsedSpan;
pub(crate) use raw::RawSpan;

/// The particular before the general.
const DIALECTS: &[fn(&RawSpan, &mut ParsedSpan)] = &[
    claude_code::read,
    codex::read,
    genkit::read,
    livekit::read,
    pipecat::read,
    strands::read,
    mastra::read,
    spring_ai::read,
    crewai::read,
    agent_framework::read,
    vercel::read,
    langfuse::read,
    litellm::read,
    google_adk::read,
    anthropic::read,
    open_inference::read,
    llama_index::read,
    open_llmetry::read,
    gen_ai::read,
    gen_ai_events::read,
    open_llmetry::complete,
    openlit::read,
    pydantic_ai::read,
    livekit::complete,
    contract::read,
    opentelemetry::read,
    gaps::read,
    hints::read,
];

pub(crate) fn read(raw: &RawSpan) -> ParsedSpan {
    let mut parsed = ParsedSpan::default();
    DIALECTS.iter().for_each(|read| read(raw, &mut parsed));
    parsed.finish(raw)
}

/// A trace's spans. Some libraries say on one span what is needed to read another.
pub(crate) fn read_all(spans: &[RawSpan]) -> Vec<ParsedSpan> {
    let mut parsed_spans: Vec<_> = spans.iter().map(read).collect();
    for relate in [codex::relate, spring_ai::relate, crewai::relate] {
        relate(spans, &mut parsed_spans);
    }
    parsed_spans
}

/// Each span's place, by its id.
fn places(spans: &[RawSpan]) -> HashMap<SpanId, usize> {
    spans
        .iter()
        .enumerate()
        .map(|(place, raw)| (raw.record.span_id, place))
        .collect()
}
