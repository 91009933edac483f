//! What a rewrite leaves out: superseded rows, and what retention or an erasure has ended.

use serde::Deserialize;
use tellwhy_model::TraceId;

use crate::catalog::{Seq, Snapshot};
use crate::retention::{NEVER, Retention};
use crate::{Result, Shared};

/// Each has an expression over `traces`.
#[derive(Clone, Debug)]
pub(crate) enum Erasure {
    None,
    Text(String),
    Traces(String),
}

pub(super) struct Sieve {
    /// Sorted, as is `without_text`.
    dropped: Vec<Seq>,
    without_text: Vec<Seq>,
    /// The traces that go for good.
    pub forgotten: Vec<(TraceId, Seq)>,
    pub left: Left,
}

/// Of the traces that stay.
#[derive(Deserialize)]
pub(super) struct Left {
    pub traces: i64,
    pub first_arrival: i64,
    pub text_arrival: i64,
    pub text_due: i64,
}

impl Sieve {
    pub(super) async fn new(
        shared: &Shared,
        inputs: &Snapshot,
        retention: Retention,
        erasure: &Erasure,
    ) -> Result<Self> {
        #[derive(Deserialize)]
        struct Forgotten {
            trace_id: TraceId,
            seq: Seq,
        }
        let (of_traces, of_text) = match erasure {
            Erasure::None => ("false", "false"),
            Erasure::Text(theirs) => ("false", theirs.as_str()),
            Erasure::Traces(theirs) => (theirs.as_str(), "false"),
        };
        let (goes, loses_text) = (
            format!("(arrived <= {} OR {of_traces})", retention.metadata_cutoff),
            format!("({} OR {of_text})", retention.is_spent_sql()),
        );
        let session = shared.engine.stored_traces(inputs)?;
        let forgotten: Vec<Forgotten> = session.rows(&format!("SELECT trace_id, seq FROM stored WHERE {goes}")).await?;
        let mut dropped: Vec<Seq> =
            forgotten.iter().map(|row| row.seq).chain(inputs.superseded.iter().copied()).collect();
        dropped.sort_unstable();
        session.add_seqs("dropped", dropped.clone())?;
        let left = format!(
            "SELECT count(*) AS traces, coalesce(min(arrived), {NEVER}) AS first_arrival, \
             coalesce(min(CASE WHEN NOT {loses_text} AND brief_until IS NULL THEN arrived END), {NEVER}) AS text_arrival, \
             coalesce(min(CASE WHEN NOT {loses_text} THEN coalesce(brief_until, text_until) END), {NEVER}) AS text_due \
             FROM stored WHERE seq NOT IN (SELECT seq FROM dropped)"
        );
        Ok(Self {
            left: session.rows(&left).await?.pop().ok_or_else(|| crate::Error::damaged("a segment"))?,
            without_text: session.seqs(&format!("SELECT seq FROM stored WHERE {loses_text}")).await?,
            forgotten: forgotten.into_iter().map(|row| (row.trace_id, row.seq)).collect(),
            dropped,
        })
    }

    pub(super) fn keeps(&self, seq: Seq) -> bool {
        self.dropped.binary_search(&seq).is_err()
    }

    pub(super) fn keeps_text(&self, seq: Seq) -> bool {
        self.keeps(seq) && self.without_text.binary_search(&seq).is_err()
    }
}
