//! Keeps the text of a trace that asked for hashes only from being sent on.

use std::collections::HashSet;
use tellwhy_storage::load;

use tellwhy_model::{Records, TraceId};

use super::Reader;
use crate::Result;

impl Reader {
    /// Those of the traces that are stored, and whose text was not to be captured.
    pub async fn uncaptured(&self, ids: &[TraceId]) -> Result<HashSet<TraceId>> {
        let indexed = self
            .pipeline
            .catalog
            .look_up(self.caller.project, ids)
            .await?;
        let seqs: Vec<_> = indexed.values().map(|indexed| indexed.seq).collect();
        let heads = load::heads_of(&self.pipeline.files, &self.snapshot().await?, &seqs).await?;
        Ok(heads
            .iter()
            .filter(|head| !head.life.is_captured())
            .map(|head| head.id)
            .collect())
    }

    /// Those of the traces that were erased with their user.
    pub async fn erased(&self, ids: &[TraceId]) -> Result<HashSet<TraceId>> {
        Ok(self
            .pipeline
            .catalog
            .erased_among(self.caller.project, ids)
            .await?)
    }

    /// Leaves only what this project keeps in the clear.
    pub fn remove_text(&self, records: &mut Records) {
        tellwhy_settle::remove_text(records, &self.project.rules.metadata_keys);
    }
}
