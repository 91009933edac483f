//! Alerts. Each look resolves those whose trouble has passed, and fires those whose trouble is new.

mod comparisons;
mod limits;
mod proofs;
mod webhook;

use std::time::Duration;

use tellwhy_api::{AlertKind, Release};
use tellwhy_model::{Condition, Time};
use tellwhy_store::{Caller, ProjectId, Reader};

use crate::App;
use crate::error::ApiError;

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

impl AlertCheck<'_> {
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
    let reader = app.store.reader(caller.clone()).await?;
    let admin = app.store.admin(caller);
    let settings = &reader.settings().alerts;
    if settings.enabled && reader.revision().await? > 1 {
        let check = AlertCheck {
            reader: &reader,
            releases: reader.releases(&[], false).await?,
            now: reader.now(),
            window: Duration::from_secs_f64(settings.window_minutes * 60.0),
        };
        let mut open = Vec::new();
        for alert in reader.open_alerts().await? {
            let resolution = match alert.kind {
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
