//! Estimates, intervals and tests for weighted observations that come in clusters.

mod fit;
mod groups;
mod series;
mod significance;

pub(crate) use fit::Fit;
pub(crate) use groups::{GROUPINGS, NO_GROUP};
pub(crate) use series::{Point, Series};
pub(crate) use significance::{Difference, holm};
pub use significance::{Looks, sequence_reach, single_reach};
