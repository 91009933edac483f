//! Sends what was taken in on to other OTLP back ends. Ingest waits for none of them.
//!
//! Records wait in [`hold`] until it is known whether their trace may keep its text, and then in
//! each target's [`queue`].

mod hold;
mod queue;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use parking_lot::Mutex;
use tellwhy_model::Records;
use tellwhy_store::{Caller, ForwardTarget, ProjectId, ProjectSettings};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::hold::{Hold, Released};
use self::queue::{Parcel, Queue};
use crate::App;

/// Names the servers that a request has passed, so that it does not go round for ever.
const VIA: &str = "x-tellwhy-via";
const RELEASE_EVERY: Duration = Duration::from_millis(250);

pub(crate) struct Forwarder {
    id: String,
    hold: Mutex<Hold>,
    queues: Mutex<HashMap<(ProjectId, ForwardTarget), Arc<Queue>>>,
    stopping: CancellationToken,
    deliveries: TaskTracker,
}

impl Forwarder {
    pub(crate) fn new() -> Self {
        Self {
            id: format!("{:016x}", fastrand::u64(..)),
            hold: Mutex::default(),
            queues: Mutex::default(),
            stopping: CancellationToken::new(),
            deliveries: TaskTracker::new(),
        }
    }

    /// What to send on as [`VIA`]. `None` for a request that has been here.
    pub(crate) fn via(&self, headers: &HeaderMap) -> Option<String> {
        let before = headers
            .get(VIA)
            .and_then(|via| via.to_str().ok())
            .unwrap_or_default();
        (!before.contains(&self.id)).then(|| format!("{} {before}", self.id).trim_end().to_owned())
    }

    /// Drops what waits for the targets that a project no longer has.
    pub(crate) fn keep_only(&self, project: ProjectId, settings: &ProjectSettings) {
        let is_kept = |target: &ForwardTarget| settings.forward.values().any(|kept| kept == target);
        let mut queues = self.queues.lock();
        queues
            .extract_if(|(of, target), _| *of == project && !is_kept(target))
            .for_each(|(_, queue)| queue.close());
    }

    pub(crate) fn queued_bytes(&self) -> u64 {
        let held = self.hold.lock().bytes() as u64;
        held + self
            .queues
            .lock()
            .values()
            .map(|queue| queue.bytes())
            .sum::<u64>()
    }

    /// Returns once all has been sent.
    pub(crate) async fn finish(&self) {
        self.stopping.cancel();
        self.deliveries.close();
        self.deliveries.wait().await;
    }
}

pub(crate) fn send(app: &App, caller: &Caller, records: Records, via: &str) {
    if app.forwarder.hold.lock().add(caller, records, via) {
        app.forwarder
            .deliveries
            .spawn(release_until_empty(app.clone()));
    }
}

async fn release_until_empty(app: App) {
    let forwarder = &app.forwarder;
    loop {
        let is_stopping = forwarder
            .stopping
            .run_until_cancelled(tokio::time::sleep(RELEASE_EVERY))
            .await
            .is_none();
        let mut by_request = BTreeMap::<_, Vec<Released>>::new();
        for trace in forwarder.hold.lock().release(is_stopping) {
            by_request
                .entry((trace.project, trace.via.clone()))
                .or_default()
                .push(trace);
        }
        for ((project, via), traces) in by_request {
            let count = traces
                .iter()
                .map(|trace| trace.records.spans.len() + trace.records.logs.len())
                .sum::<usize>();
            if let Err(error) = dispatch(&app, project, traces, via).await {
                app.metrics.not_forwarded.add(count as u64);
                tracing::warn!("some records were not forwarded: {error}");
            }
        }
        if forwarder.hold.lock().rest_if_empty() {
            return;
        }
    }
}

async fn dispatch(
    app: &App,
    project: ProjectId,
    mut traces: Vec<Released>,
    via: String,
) -> tellwhy_store::Result<()> {
    let reader = app
        .store
        .reader(Caller::admin(project, "forwarding"))
        .await?;
    let ids: Vec<_> = traces.iter().map(|trace| trace.id).collect();
    let erased = reader.erased(&ids).await?;
    traces.retain(|trace| !erased.contains(&trace.id));
    // The span that asked for hashes may have come before a restart, or to another server.
    let uncaptured = reader.uncaptured(&ids).await?;
    let targets = reader.settings().forward.clone();
    let wants_logs = targets.values().any(|target| target.logs);
    let pack = move || {
        let mut all = Records::default();
        for Released {
            id,
            mut records,
            may_have_text,
            ..
        } in traces
        {
            if !may_have_text || uncaptured.contains(&id) {
                reader.remove_text(&mut records);
            }
            all.append(records);
        }
        [
            Parcel::of_spans(&all.spans, &via),
            Parcel::of_logs(if wants_logs { &all.logs } else { &[] }, &via),
        ]
    };
    for parcel in tokio::task::spawn_blocking(pack)
        .await?
        .into_iter()
        .flatten()
        .map(Arc::new)
    {
        for (name, target) in targets.iter().filter(|(_, target)| parcel.is_for(target)) {
            let new = || Arc::new(Queue::new(name, target));
            let queue = app
                .forwarder
                .queues
                .lock()
                .entry((project, target.clone()))
                .or_insert_with(new)
                .clone();
            queue.send(app, parcel.clone());
        }
    }
    Ok(())
}
