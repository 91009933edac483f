//! Runs experiments and the playground's calls. Both spend from the budget for replays, and neither
//! makes a trace.

mod cost;
mod job;
pub(crate) mod plan;
pub(crate) mod playground;
pub(crate) mod sources;
mod trial;

pub(crate) use self::job::{Limits, resume_all, start};

/// Brings up to date the runs that are read from traces.
pub(crate) async fn gather(
    app: &crate::App,
    reader: &tellwhy_store::Reader,
) -> Result<(), crate::error::ApiError> {
    if reader.has_runs_to_gather().await? {
        app.store.settle_all().await?;
        let _one_at_a_time = app.linking_runs.lock().await;
        reader.gather_runs().await?;
    }
    Ok(())
}
