//! What each instrumentation library's attributes mean: a file for each.
//!
//! Spans mix dialects, so every dialect sees every span, and the first to know a thing is believed. To add one, write
//! its `read` and put it in the list.

mod anthropic;
mod contract;
mod gen_ai;
mod gen_ai_events;
mod google_adk;
mod hints;
mod langfuse;
mod litellm;
mod llama_index;
mod open_inference;
mod open_llmetry;
mod openlit;
mod opentelemetry;
mod pydantic_ai;
mod reading;
mod sent;
mod vercel;

pub(crate) use reading::Reading;
pub(crate) use sent::Sent;

/// The particular before the general.
const DIALECTS: &[fn(&Sent, &mut Reading)] = &[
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
    contract::read,
    opentelemetry::read,
    hints::read,
];

pub(crate) fn read(sent: &Sent) -> Reading {
    let mut reading = Reading::default();
    DIALECTS.iter().for_each(|read| read(sent, &mut reading));
    reading.finish(sent)
}
