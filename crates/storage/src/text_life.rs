//! How long a trace's text may be kept, as far as the trace itself says.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Capture, Time};

pub const NEVER: i64 = i64::MAX;
pub const NOT_CAPTURED: i64 = 0;

/// What is stored with a trace about the life of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextLife {
    /// When its first record came.
    pub arrived: i64,
    /// When its last record came, if that was later.
    pub last_arrived: Option<i64>,
    /// When the first record came that still has its text, if earlier ones have lost theirs.
    pub text_arrived: Option<i64>,
    /// An end that the trace, or the project's `capture`, asked for.
    pub text_until: i64,
    /// Set if the text is only held for a brief period: the end of that.
    pub brief_until: Option<i64>,
}

impl TextLife {
    /// The columns of `traces` that hold it.
    pub const COLUMNS: [&str; 5] = [
        "arrived",
        "last_arrived",
        "text_arrived",
        "text_until",
        "brief_until",
    ];
    /// `capture` is the project's when the trace arrives. A later change of it does not reach back.
    pub fn new(arrived: Time, capture: Capture) -> Self {
        let text_until = if capture == Capture::Hashes {
            NOT_CAPTURED
        } else {
            NEVER
        };
        Self {
            arrived: arrived.0,
            last_arrived: None,
            text_arrived: None,
            text_until,
            brief_until: None,
        }
    }

    pub fn last_arrival(self) -> i64 {
        self.last_arrived.unwrap_or(self.arrived)
    }

    pub fn text_arrival(self) -> i64 {
        self.text_arrived.unwrap_or(self.arrived)
    }

    pub fn is_captured(self) -> bool {
        self.text_until != NOT_CAPTURED
    }
}
