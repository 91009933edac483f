//! Keeps the text of a trace that asked for hashes only from being sent on.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use tellwhy_model::{Records, TextState, TraceId};
use tellwhy_storage::segment::Table;

use super::Reader;
use crate::Result;
use crate::engine::json_rows;
use crate::retention::TextLife;

#[derive(Deserialize)]
struct Row {
    seq: i64,
    #[serde(flatten)]
    life: TextLife,
}

impl Reader {
    /// Those of the traces that are stored, and whose text was not to be captured.
    pub async fn uncaptured(&self, ids: &[TraceId]) -> Result<HashSet<TraceId>> {
        let indexed = self.inner.catalog.look_up(self.caller.project, ids).await?;
        let ids: HashMap<_, _> = indexed
            .into_iter()
            .map(|(id, indexed)| (indexed.seq, id))
            .collect();
        let seqs: Vec<_> = ids.keys().copied().collect();
        let columns = [&["seq"][..], &TextLife::COLUMNS].concat();
        let mut uncaptured = HashSet::new();
        for batch in self
            .inner
            .engine
            .rows_of(&self.snapshot().await?, Table::Traces, &seqs, &columns)
            .await?
        {
            let rows = json_rows::parsed::<Row>(&batch)?.into_iter();
            uncaptured.extend(
                rows.filter(|row| self.retention.state(row.life) == TextState::NotCaptured)
                    .filter_map(|row| ids.get(&row.seq)),
            );
        }
        Ok(uncaptured)
    }

    /// Those of the traces that were erased with their user.
    pub async fn erased(&self, ids: &[TraceId]) -> Result<HashSet<TraceId>> {
        Ok(self
            .inner
            .catalog
            .erased_among(self.caller.project, ids)
            .await?)
    }

    /// Leaves only what this project keeps in the clear.
    pub fn remove_text(&self, records: &mut Records) {
        tellwhy_settle::remove_text(records, &self.project.rules.metadata_keys);
    }
}
