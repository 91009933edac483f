//! What changed: between two traces ([`traces`]), or between two cohorts ([`cohorts`]).
//!
//! Everything is compared by hash. Text is only read to show a change, and to tell an edit from a
//! replacement.

mod blocks;
mod change;
mod cohorts;
mod matched;
mod report;
mod retrieval;
mod settings;
mod similar;
mod traces;
mod words;

pub use change::{Action, Change, ChangeKind, Item};
pub use cohorts::{Cohort, CohortChange, CohortDiff, Shift, cohorts};
pub use matched::Matched;
pub use report::{Report, ReportSettings};
pub use similar::{Relation, Similar};
pub use traces::{Side, TraceDiff, traces};
pub use words::{Edit, Words, difference as word_difference};

use tellwhy_model::{Pieces, Trace};

/// A trace with its text.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub trace: &'a Trace,
    pub pieces: &'a Pieces,
}
