//! Tells the project's webhook of each firing and each resolution, in a form that Slack takes.

use std::time::Duration;

use serde_json::json;
use tellwhy_api::Alert;
use tellwhy_store::{Caller, Notice, ProjectId};

use super::WATCHER;
use crate::App;
use crate::error::ApiError;
use crate::models::{Failure, asked_pause};

/// With pauses that double up to the longest, these last about a day.
const ATTEMPTS: u32 = 150;
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn deliver(app: &App, project: ProjectId) -> Result<(), ApiError> {
    let caller = Caller::admin(project, WATCHER);
    let reader = app.store.reader(caller.clone()).await?;
    let admin = app.store.admin(caller);
    let url = &reader.settings().alerts.webhook;
    for notice in admin.notices().await? {
        let failed = if url.is_empty() {
            None
        } else {
            post(app, url, &notice).await.err()
        };
        let pause = failed.and_then(|(cause, asked)| {
            let is_last = notice.attempts + 1 >= ATTEMPTS;
            tracing::error!(
                "alert {} did not reach the webhook, and {} be sent again: {cause}",
                notice.alert.id,
                if is_last { "will not" } else { "will" }
            );
            (!is_last).then(|| {
                asked
                    .unwrap_or(Duration::from_secs(1 << notice.attempts.min(20)))
                    .min(LONGEST_PAUSE)
            })
        });
        admin.note_attempt(&notice, pause).await?;
    }
    Ok(())
}

async fn post(app: &App, url: &str, notice: &Notice) -> Result<(), (String, Option<Duration>)> {
    let body = json!({ "text": text(notice), "state": if notice.is_resolution { "resolved" } else { "firing" }, "alert": notice.alert });
    let sent = async {
        Ok(app
            .http
            .client()?
            .post(url)
            .timeout(TIMEOUT)
            .json(&body)
            .send()
            .await?)
    };
    let response = sent
        .await
        .map_err(|failure: Failure| (failure.cause, None))?;
    if response.status().is_success() {
        Ok(())
    } else {
        Err((
            format!("it answered {}", response.status()),
            asked_pause(response.headers()),
        ))
    }
}

fn text(
    Notice {
        alert,
        is_resolution,
        ..
    }: &Notice,
) -> String {
    let Alert {
        id,
        summary,
        resolution,
        diagnosis,
        ..
    } = alert;
    let mut lines = vec![format!(
        "{}: {summary}",
        if *is_resolution { "Resolved" } else { "Alert" }
    )];
    if *is_resolution {
        lines.extend(resolution.clone());
    } else {
        let causes = diagnosis.iter().flat_map(|diagnosis| &diagnosis.causes);
        lines.extend(
            causes
                .clone()
                .take(3)
                .zip(1..)
                .map(|(cause, rank)| format!("{rank}. {}", cause.summary)),
        );
        lines.extend(causes.take(1).map(|cause| format!("Next: {}", cause.next)));
        lines.push(format!("`tellwhy alerts show {id}`"));
    }
    // A release or a tenant could be named `<!channel>`.
    lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
