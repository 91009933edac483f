//! Tells the project's webhook of each firing, proof and resolution, in a form that Slack takes.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tellwhy_api::Alert;
use tellwhy_prove::Proof;
use tellwhy_store::{Caller, Notice, ProjectId, Reader};

use super::WATCHER;
use crate::App;
use crate::error::{ApiError, Code};
use crate::models::{Failure, asked_pause};

/// With pauses that double up to the longest, these last about a day.
const ATTEMPTS: u32 = 150;
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn deliver(app: &App, project: ProjectId) -> Result<(), ApiError> {
    let caller = Caller::admin(project, WATCHER);
    let reader = app.store.reader(caller.clone()).await?;
    let admin = app.store.admin(caller);
    let settings = reader.settings();
    for notice in admin.notices().await? {
        let monitor = notice
            .alert
            .monitor
            .as_ref()
            .and_then(|name| settings.monitors.get(name));
        let own = monitor
            .map(|monitor| &monitor.webhook)
            .filter(|url| !url.is_empty());
        let url = own.unwrap_or(&settings.alerts.webhook);
        let failed = if url.is_empty() {
            None
        } else {
            let state = if notice.is_resolution {
                "resolved"
            } else {
                "firing"
            };
            let body = json!({ "text": text(&notice), "state": state, "alert": notice.alert });
            post(app, url, &body).await.err()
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

/// The proof must hold no text of a trace.
pub(crate) async fn tell_of_proof(
    app: &App,
    reader: &Reader,
    alert: &str,
    proof: &Proof,
) -> Result<(), ApiError> {
    let url = &reader.settings().alerts.webhook;
    if url.is_empty() {
        return Ok(());
    }
    // A quick proof may end before its alert has been told of it.
    let alert = Alert {
        proof_id: proof.id.clone(),
        ..reader.alert(alert).await?
    };
    let mut lines = vec![format!("Proof: {}", alert.summary)];
    lines.extend(proof.summary.iter().skip(1).cloned());
    lines.extend(proof.suspects.iter().map(|suspect| {
        format!(
            "{}: {}. {}",
            suspect.verdict.label(),
            suspect.summary,
            suspect.reason
        )
    }));
    lines.extend(proof.fix.iter().map(|fix| fix.summary.clone()));
    lines.extend(proof.id.iter().map(|id| format!("`tellwhy findings {id}`")));
    let body =
        json!({ "text": for_slack(&lines), "state": "proved", "alert": alert, "proof": proof });
    post(app, url, &body).await.map_err(|(cause, _)| {
        Code::Unavailable.because(format_args!("the proof did not reach the webhook: {cause}"))
    })
}

async fn post(app: &App, url: &str, body: &Json) -> Result<(), (String, Option<Duration>)> {
    let sent = async {
        Ok(app
            .http
            .client()?
            .post(url)
            .timeout(TIMEOUT)
            .json(body)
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
    for_slack(&lines)
}

/// A release or a tenant could be named `<!channel>`.
fn for_slack(lines: &[String]) -> String {
    lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
