//! What can be told from an answer's words alone, without a model.
//!
//! All of it runs on every model call at ingest, so it takes time linear in the text and gives the
//! same result on every run. `bench/signals` measures the refusal and support heuristics against
//! human labels.

mod hedging;
mod lecture;
mod non_answer;
mod refusal;
mod sentences;
mod stance;
mod support;
#[cfg(test)]
mod tests;
mod voice;
mod words;

pub(crate) use sentences::sentences;
pub(crate) use stance::Stance;
pub(crate) use support::support;
