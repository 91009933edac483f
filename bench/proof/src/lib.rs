//! Incidents with planted causes on all of a release's traffic. The proof's tests use them too.
//!
//! An [`Incident`] says what changed and what does harm. `application` writes its requests and spans, `model` answers
//! from the request alone, and `lab` runs the diagnosis and the proof in memory.

mod application;
mod incident;
mod lab;
mod model;

pub use incident::{Change, GUILTY_SENTENCE, Harm, Incident, Layout};
pub use lab::Run;
pub use model::grade_in;
