//! Bills stored traces again, at the current prices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tellwhy_model::Money;
use utoipa::ToSchema;

use super::commit::{Pricing, again, bill_and_store};
use crate::catalog::Seq;

use crate::{ProjectId, Result, Shared};

/// Ingest goes on between one step and the next.
const TRACES_A_STEP: Seq = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Repriced {
    /// How many traces were billed differently.
    pub changed_traces: u64,
    /// What that added to the bill. It may be below zero.
    pub change_usd: Money,
}

pub(crate) async fn reprice(shared: &Arc<Shared>, project: ProjectId) -> Result<Repriced> {
    let mut repriced = Repriced::default();
    // What is settled from here on has the current prices.
    let end = shared.catalog.snapshot(project).await?.next_seq;
    for first in (1..end).step_by(TRACES_A_STEP as usize) {
        let _only_writer = shared.only_settler().await?;
        let snapshot = shared.catalog.snapshot(project).await?;
        let live: Vec<Seq> = (first..end.min(first + TRACES_A_STEP))
            .filter(|seq| snapshot.superseded.binary_search(seq).is_err())
            .collect();
        let work = again(shared, project, &snapshot, &live).await?;
        let (traces, cost) = bill_and_store(shared, project, &snapshot, work, Pricing::Current).await?;
        repriced.changed_traces += traces;
        repriced.change_usd += cost;
    }
    Ok(repriced)
}
