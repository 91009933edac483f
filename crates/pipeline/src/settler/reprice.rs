//! Bills stored traces again, at the current prices.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tellwhy_api::Repriced;
use tellwhy_storage::Result;
use tellwhy_storage::catalog::Seq;

use super::billing::{Pricing, bill_and_store};
use super::commit::again;
use crate::jobs::JobRun;

/// Ingest goes on between one step and the next.
const TRACES_A_STEP: usize = 2000;

/// The job's checkpoint.
#[derive(Serialize, Deserialize)]
pub struct Repricing {
    /// The sequence numbers that are still to do. What is settled after them has the current prices.
    remaining: Range<Seq>,
    so_far: Repriced,
}

impl Repricing {
    pub fn until(next_seq: Seq) -> Self {
        Self {
            remaining: 1..next_seq,
            so_far: Repriced::default(),
        }
    }
}

pub async fn reprice(mut run: JobRun<Repricing>) -> Result<Repriced> {
    let result = reprice_in_steps(&mut run).await;
    run.end(result).await
}

async fn reprice_in_steps(run: &mut JobRun<Repricing>) -> Result<Repriced> {
    let pipeline = run.pipeline.clone();
    let end = run.state.remaining.end;
    while !run.state.remaining.is_empty() {
        let _write_lock = pipeline.lock_settling().await?;
        let snapshot = pipeline.catalog.snapshot(run.project).await?;
        let next: Vec<Seq> = run.state.remaining.clone().take(TRACES_A_STEP).collect();
        let step = snapshot.in_steps(&next)[0];
        let live: Vec<Seq> = step
            .iter()
            .copied()
            .filter(|seq| snapshot.is_live(*seq))
            .collect();
        let work = again(&pipeline, run.project, &snapshot, &live).await?;
        let (traces, cost) =
            bill_and_store(&pipeline, run.project, &snapshot, work, Pricing::Current).await?;
        run.state.so_far.changed_traces += traces;
        run.state.so_far.change_usd += cost;
        run.state.remaining.start += step.len() as Seq;
        run.checkpoint(run.state.remaining.start as usize - 1, end as usize - 1)
            .await?;
    }
    Ok(run.state.so_far.clone())
}
