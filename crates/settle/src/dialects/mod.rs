//! What each instrumentation library's attributes mean: a file for each.
//!
//! Spans mix dialects, so every dialect sees every span, and the first to know a thing is believed. To add one, write
//! its `read` and put it in the list.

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
mod pipecat;
mod pydantic_ai;
mod reading;
mod sent;
mod spring_ai;
mod strands;
mod vercel;

use std::collections::HashMap;

use tellwhy_model::SpanId;

pub(crate) use parameters::is_plain;
pub(crate) use reading::Reading;
pub(crate) use sent::Sent;

/// The particular before the general.
const DIALECTS: &[fn(&Sent, &mut Reading)] = &[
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

pub(crate) fn read(sent: &Sent) -> Reading {
    let mut reading = Reading::default();
    DIALECTS.iter().for_each(|read| read(sent, &mut reading));
    reading.finish(sent)
}

/// A trace's spans. Some libraries say on one span what is needed to read another.
pub(crate) fn read_all(spans: &[Sent]) -> Vec<Reading> {
    let mut readings: Vec<_> = spans.iter().map(read).collect();
    for relate in [codex::relate, spring_ai::relate, crewai::relate] {
        relate(spans, &mut readings);
    }
    readings
}

/// Each span's place, by its id.
fn places(spans: &[Sent]) -> HashMap<SpanId, usize> {
    spans.iter().enumerate().map(|(place, sent)| (sent.record.span_id, place)).collect()
}
