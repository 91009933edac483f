//! Synthetic traffic of a shop's support bot, for `tellwhy demo`, the tests and the benchmark of
//! the diagnosis.
//!
//! A [`Release`] has some [`Change`]s, each on a share of its traces. [`Traffic`] makes its
//! requests from a seed. A [`PlainApp`] is the same shop, with format strings and no trace contract. [`reply`] is a
//! synthetic model, to which the bot's calls can be sent again.

mod model;
mod plain;
mod release;
mod request;
mod shop;
mod spans;
mod traffic;

pub use model::{JUDGE, MODEL, reply};
pub use plain::{PLAIN_SERVICE, PlainApp, PlainChange, PlainRollout};
pub use release::{Change, Harm, Release, Rollout};
pub use shop::OWN_KNOWLEDGE;
pub use spans::{Spans, origin};
pub use traffic::{Traffic, normal};

pub const SERVICE: &str = "demo-support-bot";
