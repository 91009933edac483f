//! What goes on for as long as the process holds the store: settling, retention and compaction, and
//! in a server judging, alerts, proofs and experiments too.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tellwhy_store::{ProjectId, Store};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::error::ApiError;
use crate::{App, alerts, experiments, judge, prove};

const SETTLE_EVERY: Duration = Duration::from_millis(500);
const COMPACT_EVERY: Duration = Duration::from_secs(2);
const AFTER_A_FAILURE: Duration = Duration::from_secs(3);
/// How often each project is asked whether it has something to do.
const ASK_EVERY: Duration = Duration::from_millis(500);
/// How often a job that is another server's is asked for.
const WHILE_ANOTHERS: Duration = Duration::from_secs(2);
const JUDGE_EVERY: Duration = Duration::from_secs(2);
const GATHER_EVERY: Duration = Duration::from_secs(30);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);
/// Alerts rest at least this many times as long as they look.
const REST: u32 = 10;

pub struct Background {
    stop: CancellationToken,
    tasks: JoinSet<()>,
}

impl Background {
    pub fn start(store: &Store) -> Self {
        let mut background = Self {
            stop: CancellationToken::new(),
            tasks: JoinSet::new(),
        };
        let settled = store.clone();
        let compacted = store.clone();
        background.repeat("settling", SETTLE_EVERY, move || {
            let store = settled.clone();
            async move { store.settle_due().await }
        });
        background.repeat("compaction", COMPACT_EVERY, move || {
            let store = compacted.clone();
            async move {
                store.expire().await?;
                store.compact().await
            }
        });
        background
    }

    pub fn of_server(app: &App) -> Self {
        let mut background = Self::start(&app.store);
        let store = app.store.clone();
        background.repeat("resuming jobs", COMPACT_EVERY, move || {
            let store = store.clone();
            async move { store.resume_jobs().await.map(|()| false) }
        });
        let proving = app.clone();
        background.repeat(
            "resuming proofs and experiments",
            COMPACT_EVERY,
            move || {
                let app = proving.clone();
                async move {
                    prove::resume_all(&app).await?;
                    experiments::resume_all(&app).await.map(|()| false)
                }
            },
        );
        background.for_each_project("judging", app, |app, project| async move {
            Ok(if judge::judge_new(&app, project).await? {
                Duration::ZERO
            } else {
                JUDGE_EVERY
            })
        });
        background.for_each_project("gathering runs", app, |app, project| async move {
            let reader = app
                .store
                .reader(tellwhy_store::Caller::admin(project, "the experiments"))
                .await?;
            experiments::gather(&app, &reader)
                .await
                .map(|()| GATHER_EVERY)
        });
        background.for_each_project("watching for alerts", app, |app, project| async move {
            let began = Instant::now();
            let every = alerts::check(&app, project).await?;
            Ok(every.max((began.elapsed() * REST).min(every * REST)))
        });
        background.for_each_project("sending alerts", app, |app, project| async move {
            alerts::deliver(&app, project).await.map(|()| ASK_EVERY)
        });
        background
    }

    /// The store finishes a step that it has begun. The others are begun again on the next start.
    pub async fn stop(self) {
        self.stop.cancel();
        self.tasks.join_all().await;
    }

    /// A step says whether there is more to do at once.
    fn repeat<E: Display, F>(
        &mut self,
        name: &'static str,
        every: Duration,
        step: impl Fn() -> F + Send + 'static,
    ) where
        F: Future<Output = Result<bool, E>> + Send,
    {
        let work = async move {
            let mut pause = every;
            loop {
                tokio::time::sleep(pause).await;
                pause = match step().await {
                    Ok(true) => Duration::ZERO,
                    Ok(false) => every,
                    Err(error) => {
                        tracing::error!("{name} failed, and will be tried again: {error}");
                        AFTER_A_FAILURE
                    }
                };
            }
        };
        let stop = self.stop.clone();
        self.tasks
            .spawn(async move { _ = stop.run_until_cancelled(work).await });
    }

    /// A step gives the pause before its project's next. Each project has a task, so none waits for
    /// another's endpoint.
    fn for_each_project<F>(&mut self, name: &'static str, app: &App, step: fn(App, ProjectId) -> F)
    where
        F: Future<Output = Result<Duration, ApiError>> + Send + 'static,
    {
        let app = app.clone();
        let running = Arc::new(Mutex::new((
            JoinSet::new(),
            HashMap::<ProjectId, tokio::task::AbortHandle>::new(),
        )));
        self.repeat(name, ASK_EVERY, move || {
            let app = app.clone();
            let running = running.clone();
            async move {
                for (project, _) in app.store.projects().await? {
                    let (tasks, handles) = &mut *running.lock();
                    if handles.get(&project).is_none_or(|task| task.is_finished()) {
                        handles.insert(
                            project,
                            tasks.spawn(keep_up(name, app.clone(), project, step)),
                        );
                    }
                }
                Ok::<_, tellwhy_store::Error>(false)
            }
        });
    }
}

async fn keep_up<F: Future<Output = Result<Duration, ApiError>>>(
    name: &str,
    app: App,
    project: ProjectId,
    step: fn(App, ProjectId) -> F,
) {
    let mut back_off = AFTER_A_FAILURE;
    loop {
        let changed = app.settings_changed.notified();
        let job = format!("{name} in {project:?}");
        let own_step = step(app.clone(), project);
        let done = app
            .store
            .run_if_leader(&job, own_step)
            .await
            .map_err(ApiError::from);
        let pause = match done.and_then(|done| done.unwrap_or(Ok(WHILE_ANOTHERS))) {
            Ok(pause) => {
                back_off = AFTER_A_FAILURE;
                pause
            }
            Err(error) => {
                tracing::error!(
                    "{name} failed, and will go on in {} s: {}",
                    back_off.as_secs(),
                    error.error
                );
                let doubled = (back_off * 2).min(LONGEST_BACK_OFF);
                std::mem::replace(&mut back_off, doubled)
            }
        };
        _ = tokio::time::timeout(pause, changed).await;
    }
}
