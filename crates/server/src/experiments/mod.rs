//! Runs experiments and the playground's calls. Both spend from the budget for replays, and neither
//! makes a trace.

mod cost;
mod job;
pub(crate) mod plan;
pub(crate) mod playground;
pub(crate) mod sources;
mod trial;

pub(crate) use self::job::{Limits, resume_all, start};
