//! Alerts of the project's own monitors.

use tellwhy_api::{Alert, AlertKind};
use tellwhy_monitors::Window;

use super::{AlertCheck, Standing};
use crate::error::{ApiError, Code};
use crate::monitors::Watch;

/// Of one monitor, where many of its groups are out of bounds at once.
const MOST_ALERTS: usize = 50;

impl AlertCheck<'_> {
    pub(super) async fn monitors(&self) -> Result<Standing, ApiError> {
        // An alert is stored in the clear, and posted.
        let reader = self.reader.without_text();
        let mut standing = Standing::default();
        for (name, monitor) in &self.reader.settings().monitors {
            let looked = async {
                let watch = Watch::new(&reader, monitor).await?;
                Ok::<_, ApiError>((watch.window, watch.breaches_now().await?))
            };
            let alert = |subject: String, occasion: &str, summary: String| Alert {
                monitor: Some(name.clone()),
                ..Alert::new(
                    AlertKind::Monitor,
                    subject,
                    occasion,
                    format!("{name}: {summary}"),
                )
            };
            let mut alerts = match looked.await {
                // Silence would pass for good news.
                Err(refusal) if refusal.code == Code::Invalid => {
                    let summary = format!("it cannot be worked out: {}", refusal.error);
                    vec![alert(
                        format!("fault of monitor {name}"),
                        &self.occasion(),
                        summary,
                    )]
                }
                Err(error) => return Err(error),
                Ok((window, firings)) => {
                    let limits = format!(
                        "{:?} {:?} {:?}",
                        monitor.below, monitor.above, monitor.baseline
                    );
                    let each = firings.into_iter().map(|firing| {
                        let whose = firing
                            .group
                            .map(|group| format!(" for {group}"))
                            .unwrap_or_default();
                        let (period, occasion) = match window {
                            Window::Calendar(calendar) => (
                                format!(" in {}", calendar.label(firing.since, reader.zone())),
                                String::new(),
                            ),
                            Window::Length(length) => (
                                String::new(),
                                (self.now.0 / length.min(self.window).as_nanos().max(1) as i64)
                                    .to_string(),
                            ),
                        };
                        let subject = format!("monitor {name}{whose}{period}");
                        Alert {
                            traces: firing.traces,
                            ..alert(subject, &format!("{occasion} {limits}"), firing.summary)
                        }
                    });
                    each.collect()
                }
            };
            for alert in &mut alerts {
                // An alert outlasts the erasure of a user.
                alert
                    .traces
                    .retain(|condition| !condition.to_lowercase().contains("user_id"));
                alert
                    .traces
                    .iter_mut()
                    .chain([&mut alert.summary])
                    .for_each(|text| reader.redact(text));
            }
            standing
                .subjects
                .extend(alerts.iter().map(|alert| alert.subject.clone()));
            if !monitor.is_muted(self.now) {
                standing.due.extend(alerts.into_iter().take(MOST_ALERTS));
            }
        }
        Ok(standing)
    }
}
