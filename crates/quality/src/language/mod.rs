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
mod support;
#[cfg(test)]
mod tests;
mod voice;
mod words;

pub(crate) use hedging::is_hedged;
pub(crate) use non_answer::is_non_answer;
pub(crate) use refusal::is_refusal;
pub(crate) use sentences::sentences;
pub(crate) use support::support;
