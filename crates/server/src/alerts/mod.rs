//! Alerts. Each look resolves those whose trouble has passed, and fires those whose trouble is new.

mod comparisons;
mod drift;
mod limits;
mod monitors;
mod proofs;
mod silence;
mod webhook;

use std::time::Duration;

use tellwhy_api::{Alert, AlertKind, Release};
use tellwhy_model::{Condition, Time};
use tellwhy_store::{Caller, ProjectId, Reader};

use crate::App;
use crate::error::ApiError;

pub(crate) use self::drift::DriftLooks;
pub(crate) use self::webhook::{deliver, tell_of_proof};

const WATCHER: &str = "the alerts";

const DAY: Duration = Duration::from_secs(86_400);

/// One look at one project.
struct AlertCheck<'a> {
    reader: &'a Reader,
    releases: Vec<Release>,
    now: Time,
    window: Duration,
}

/// What one look has found of a kind of trouble that lasts.
#[derive(Default)]
struct Standing {
    /// The subjects that are in trouble, whether or not an alert is due.
    subjects: Vec<String>,
    due: Vec<Alert>,
}

impl AlertCheck<'_> {
    fn resolution(&self, alert: &Alert, found: &Standing) -> Option<String> {
        let monitor = alert
            .monitor
            .as_ref()
            .map(|name| self.reader.settings().monitors.get(name));
        let reason = match (alert.kind, monitor) {
            _ if found.subjects.contains(&alert.subject) => return None,
            (AlertKind::TrafficStopped, _) => "Traces are coming again.",
            (AlertKind::Drift, _) => "The latest week is no longer clearly worse.",
            (_, Some(None)) => "Its monitor was deleted.",
            _ => "It is within its limit again.",
        };
        Some(reason.into())
    }

    /// It is the same for a window's length of time.
    fn occasion(&self) -> String {
        (self.now.0 / self.window.as_nanos().max(1) as i64).to_string()
    }
}

fn before(time: Time, by: Duration) -> Time {
    Time(time.0.saturating_sub(by.as_nanos() as i64))
}

fn between(since: Time, until: Time) -> Vec<Condition> {
    vec![
        Condition::equal("since", since),
        Condition::equal("until", until),
    ]
}

fn written(filter: &[Condition]) -> Vec<String> {
    filter.iter().map(Condition::to_string).collect()
}

/// Gives the time until the next look.
pub(crate) async fn check(app: &App, project: ProjectId) -> Result<Duration, ApiError> {
    let caller = Caller::admin(project, WATCHER);
    let reader = app.store.reader(caller.clone()).await?.without_imported();
    let admin = app.store.admin(caller);
    let settings = &reader.settings().alerts;
    if settings.enabled && reader.revision().await? > 1 {
        // A diagnosis may need topics, and would learn them by their words.
        crate::topics::learn_by_embeddings(app, &reader).await?;
        let check = AlertCheck {
            reader: &reader,
            releases: reader.releases(&[], false).await?,
            now: reader.now(),
            window: Duration::from_secs_f64(settings.window_minutes * 60.0),
        };
        let standing = [
            (AlertKind::Monitor, Some(check.monitors().await?)),
            (AlertKind::TrafficStopped, Some(check.silences().await?)),
            (AlertKind::Drift, check.drifts(&app.drift_looks).await?),
        ];
        let mut open = Vec::new();
        for alert in reader.open_alerts().await? {
            let resolution = match alert.kind {
                kind if let Some((_, found)) = standing.iter().find(|(own, _)| *own == kind) => {
                    found
                        .as_ref()
                        .and_then(|found| check.resolution(&alert, found))
                }
                AlertKind::Budget | AlertKind::HungTraces | AlertKind::JudgeFailing => {
                    check.limit_resolution(&alert).await?
                }
                _ if alert.subject == limits::SPENDING => check.limit_resolution(&alert).await?,
                _ => check.comparison_resolution(&alert).await?,
            };
            match resolution {
                Some(reason) => _ = admin.resolve(alert, Some(reason)).await?,
                None => open.push(alert.subject),
            }
        }
        for alert in check
            .comparisons()
            .await?
            .into_iter()
            .chain(check.limits(&open).await?)
            .chain(
                standing
                    .into_iter()
                    .flat_map(|(_, found)| found)
                    .flat_map(|found| found.due),
            )
        {
            if !open.contains(&alert.subject) && admin.fire(&alert).await? {
                tracing::warn!("alert {}: {}", alert.id, alert.summary.escape_debug());
                open.push(alert.subject);
            }
        }
        proofs::start(app, &reader, &admin).await?;
    }
    Ok(Duration::from_secs_f64(settings.every_seconds))
}
