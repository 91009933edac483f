//! Settling, retention and compaction, for as long as the process holds the store.

use std::time::Duration;

use tellwhy_store::{Result, Store};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

const SETTLE_EVERY: Duration = Duration::from_millis(500);
const COMPACT_EVERY: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(3);

pub struct Background {
    stop: CancellationToken,
    tasks: JoinSet<()>,
}

impl Background {
    pub fn start(store: &Store) -> Self {
        let (stop, mut tasks) = (CancellationToken::new(), JoinSet::new());
        let (settled, compacted) = (store.clone(), store.clone());
        tasks.spawn(repeat("settling", SETTLE_EVERY, stop.clone(), move || {
            let store = settled.clone();
            async move { store.settle_due().await }
        }));
        tasks.spawn(repeat("compaction", COMPACT_EVERY, stop.clone(), move || {
            let store = compacted.clone();
            async move {
                store.expire().await?;
                store.compact().await
            }
        }));
        Self { stop, tasks }
    }

    /// Waits for the steps that are under way.
    pub async fn stop(self) {
        self.stop.cancel();
        self.tasks.join_all().await;
    }
}

/// A step says whether there is more to do at once.
async fn repeat<F: Future<Output = Result<bool>>>(
    name: &str,
    every: Duration,
    stop: CancellationToken,
    step: impl Fn() -> F,
) {
    let mut pause = every;
    while stop.run_until_cancelled(tokio::time::sleep(pause)).await.is_some() && !stop.is_cancelled() {
        pause = match step().await {
            Ok(true) => Duration::ZERO,
            Ok(false) => every,
            Err(error) => {
                tracing::error!("{name} failed, and will be tried again: {error}");
                AFTER_A_FAILURE
            }
        };
    }
}
