//! How an answer stands to its question, from one reading of its words.

use super::voice::own_words;
use super::{hedging, non_answer, refusal};

#[derive(Clone, Copy, Default)]
pub(crate) struct Stance {
    pub refuses: bool,
    /// Only if it does not refuse.
    pub does_not_know: bool,
    pub hedges: bool,
}

impl Stance {
    pub(crate) fn of(answer: &str) -> Self {
        let own = own_words(answer);
        let refuses = refusal::is_refusal(&own);
        Self {
            refuses,
            does_not_know: !refuses && non_answer::is_non_answer(&own),
            hedges: hedging::is_hedged(&own),
        }
    }
}
