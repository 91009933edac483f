//! What each instrumentation library's attributes mean: a file for each.
//!
//! Spans mix dialects, so every dialect sees every span, and the first to know a thing is believed. To add one, write
//! its `read` and put it in the list.

mod contract;
mod gen_ai;
mod gen_ai_events;
mod open_inference;
mod open_llmetry;
mod opentelemetry;
mod reading;
mod sent;

pub(crate) use reading::Reading;
pub(crate) use sent::Sent;

/// The particular before the general.
const DIALECTS: &[fn(&Sent, &mut Reading)] =
    &[open_inference::read, open_llmetry::read, gen_ai::read, gen_ai_events::read, contract::read, opentelemetry::read];

pub(crate) fn read(sent: &Sent) -> Reading {
    let mut reading = Reading::default();
    DIALECTS.iter().for_each(|read| read(sent, &mut reading));
    reading.finish(sent)
}
