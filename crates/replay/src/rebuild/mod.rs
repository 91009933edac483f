//! The parts of a request, from what a library recorded of them in any provider's shape.

mod messages;
mod parameters;
mod tools;

pub(crate) use messages::{messages, reply};
pub use parameters::parameter;
pub(crate) use parameters::{as_sent, format, parameters};
pub(crate) use tools::tool;
