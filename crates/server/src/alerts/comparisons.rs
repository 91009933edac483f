//! Alerts that come of a diagnosis: a new release or prompt version against the one before, and the
//! latest window against the day before it.

use std::time::Duration;

use tellwhy_api::{Alert, AlertKind, Release};
use tellwhy_diagnose::{Diagnosis, Family, Looks, Movement, Status, Verdict};
use tellwhy_model::{Condition, Time};

use super::{AlertCheck, DAY, before, between};
use crate::error::ApiError;
use crate::explain::Cohorts;
use crate::prompt_rollouts::{PromptRollout, of_version};
use crate::releases::{Pair, is_production, of_release, within_environment};

/// After this a release is what is usual, and only its windows are watched.
const NEW_FOR: Duration = Duration::from_secs(7 * 86_400);
const MOST_TRACES: u64 = 20_000;

const MIN_PAIRS: usize = 20;

/// Its service, and its environment unless that is production.
pub(super) fn place_of(release: &Release) -> String {
    let service = release.service.as_deref().unwrap_or_default();
    match release
        .environment
        .as_deref()
        .filter(|name| !is_production(release) || !["production", "prod"].contains(name))
    {
        Some(environment) => format!("{service} in {environment}"),
        None => service.to_owned(),
    }
}

impl AlertCheck<'_> {
    /// The same question is asked at every look, so its tests must allow for that.
    pub(super) async fn diagnose(
        &self,
        cohorts: Cohorts,
        looks: Looks,
    ) -> Result<Diagnosis, ApiError> {
        cohorts
            .diagnose(
                self.reader,
                &self.reader.settings().diagnose,
                looks,
                MOST_TRACES,
            )
            .await
    }

    pub(super) async fn comparisons(&self) -> Result<Vec<Alert>, ApiError> {
        let mut alerts = Vec::new();
        for (at, new) in self
            .releases
            .iter()
            .enumerate()
            .filter(|(_, release)| release.is_live)
        {
            let service = Condition::equal("service", new.service.as_deref().unwrap_or_default());
            let name = new.release.as_deref().unwrap_or_default();
            let pair = Pair::ending_in(
                &self.releases,
                at,
                self.reader.settings().diagnose.min_traces,
            );
            if let Some(pair) = pair.filter(|_| new.ended_time.since(new.began_time) < NEW_FOR) {
                let [of_baseline, of_candidate, of_both] = pair.environments(&self.releases);
                let cohorts = Cohorts {
                    baseline: [of_release(pair.old)]
                        .into_iter()
                        .chain(of_baseline)
                        .collect(),
                    candidate: [of_release(new)].into_iter().chain(of_candidate).collect(),
                    both: [service.clone()].into_iter().chain(of_both).collect(),
                    note: None,
                };
                let title = format!(
                    "{} {name}, against {}",
                    place_of(new),
                    pair.old.release.as_deref().unwrap_or_default()
                );
                alerts.extend(self.alerts_of(
                    self.diagnose(cohorts, Looks::Repeated).await?,
                    new,
                    name,
                    &title,
                ));
            }
            let prompts = PromptRollout::all(self.reader, new, &self.releases).await?;
            for rollout in &prompts {
                alerts.extend(self.alerts_of_prompt(rollout, new).await?);
            }
            let start = before(self.now, self.window);
            if new.last_time > start && new.first_time < start {
                let cohorts = Cohorts {
                    baseline: between(before(start, DAY), start),
                    candidate: between(start, self.now),
                    both: [service, of_release(new)]
                        .into_iter()
                        .chain(within_environment(new, &self.releases))
                        .chain(PromptRollout::without_ended(&prompts))
                        .collect(),
                    note: None,
                };
                let occasion = self.occasion();
                let minutes = self.reader.settings().alerts.window_minutes;
                let title = format!(
                    "{} in the last {minutes} minutes, against the day before",
                    place_of(new)
                );
                let diagnosis = self.diagnose(cohorts, Looks::Repeated).await?;
                for alert in self.alerts_of(diagnosis, new, &format!("{name} {occasion}"), &title) {
                    if !self.is_usual_at_this_hour(&alert).await? {
                        alerts.push(alert);
                    }
                }
            }
        }
        Ok(alerts)
    }

    /// A busy hour may always be slower than the rest of the day, and a weekend's questions harder.
    async fn is_usual_at_this_hour(&self, alert: &Alert) -> Result<bool, ApiError> {
        let Some(fired) = alert
            .diagnosis
            .as_ref()
            .filter(|_| alert.kind != AlertKind::DiffShift)
        else {
            return Ok(false);
        };
        for ago in [DAY, DAY * 7].into_iter().filter(|ago| *ago > self.window) {
            let mut cohorts = Cohorts::of(fired);
            cohorts.baseline = between(before(self.now, ago + self.window), before(self.now, ago));
            let then = self.diagnose(cohorts, Looks::Once).await?;
            let is_as_then = |worse: &Movement| {
                let same = then
                    .metrics
                    .iter()
                    .find(|other| other.name == worse.name && other.within.is_none());
                worse.within.is_none()
                    && same.is_some_and(|same| {
                        same.status != Status::TooFew && has_recovered(worse, same)
                    })
            };
            let is_its_own = |movement: &&Movement| {
                is_worse(movement)
                    && (movement.family == Family::Quality)
                        == (alert.kind == AlertKind::QualityDrop)
            };
            if fired.metrics.iter().filter(is_its_own).all(is_as_then) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn alerts_of_prompt(
        &self,
        rollout: &PromptRollout,
        release: &Release,
    ) -> Result<Vec<Alert>, ApiError> {
        let mut alerts = Vec::new();
        let min_traces = self.reader.settings().diagnose.min_traces;
        let mut pairs = rollout.running(min_traces);
        pairs.retain(|Pair { new, .. }| new.ended_time.since(new.began_time) < NEW_FOR);
        for pair in pairs {
            let [old, new] = [pair.old, pair.new].map(|version| of_version(version).value);
            let diagnosis = self
                .diagnose(rollout.cohorts(&pair), Looks::Repeated)
                .await?;
            let title = format!("{} with {new}, against {old}", place_of(release));
            alerts.extend(self.alerts_of(diagnosis, release, &new, &title));
        }
        // That the prompts differ is what the move was for.
        alerts.retain(|alert| alert.kind != AlertKind::DiffShift);
        Ok(alerts)
    }

    /// One change raises one alert for quality, and one for all else. A shift in the prompts is
    /// news only without those.
    fn alerts_of(
        &self,
        diagnosis: Diagnosis,
        release: &Release,
        occasion: &str,
        title: &str,
    ) -> Vec<Alert> {
        let worse = |family| {
            diagnosis
                .metrics
                .iter()
                .filter(|movement| is_worse(movement) && movement.family == family)
                .min_by_key(|movement| movement.is_signal)
        };
        let first = |kinds: &[(Family, AlertKind)]| {
            kinds
                .iter()
                .find_map(|(family, kind)| Some((*kind, worse(*family)?.summary.clone())))
        };
        let quality = first(&[(Family::Quality, AlertKind::QualityDrop)]);
        let running = first(&[
            (Family::Cost, AlertKind::CostSpike),
            (Family::Errors, AlertKind::ErrorRise),
            (Family::Latency, AlertKind::LatencyRise),
        ]);
        let prompts = self
            .shift(&diagnosis)
            .filter(|_| diagnosis.verdict != Verdict::Regressed)
            .map(|words| (AlertKind::DiffShift, words));

        let found = [
            ("quality", quality),
            ("running", running),
            ("prompts", prompts),
        ]
        .into_iter()
        .filter_map(|(topic, found)| Some((topic, found?)));
        let alerts = found.map(|(topic, (kind, words))| Alert {
            service: release.service.clone(),
            traces: [diagnosis.candidate.clone(), diagnosis.both.clone()].concat(),
            diagnosis: Some(match kind {
                AlertKind::QualityDrop => diagnosis.clone().about(&[Family::Quality]),
                AlertKind::DiffShift => diagnosis.clone(),
                _ => diagnosis
                    .clone()
                    .about(&[Family::Cost, Family::Errors, Family::Latency]),
            }),
            ..Alert::new(
                kind,
                format!("{topic} of {}", place_of(release)),
                occasion,
                format!("{title}: {words}").trim().to_owned(),
            )
        });
        alerts.collect()
    }

    fn shift(&self, diagnosis: &Diagnosis) -> Option<String> {
        let matched = diagnosis
            .matched
            .as_ref()
            .filter(|matched| matched.pairs.min(matched.baseline_pairs) >= MIN_PAIRS)?;
        let [now, usual] = [matched.mean, matched.baseline_mean?];
        let pairs = matched.pairs;
        let words = format!(
            "For the same questions, {:.0}% of a prompt's blocks differ, where {:.0}% is usual ({pairs} pairs).",
            now * 100.0,
            usual * 100.0
        );
        (now - usual > self.reader.settings().alerts.diff_shift).then_some(words)
    }

    /// The service's latest traffic, of whatever release, is held against the baseline that the
    /// alert had.
    pub(super) async fn comparison_resolution(
        &self,
        alert: &Alert,
    ) -> Result<Option<String>, ApiError> {
        let Some(fired) = &alert.diagnosis else {
            return Ok(None);
        };
        let parsed = |filter: &[String]| {
            filter
                .iter()
                .filter_map(|condition| condition.parse().ok())
                .collect::<Vec<Condition>>()
        };
        let environment = parsed(&alert.traces)
            .into_iter()
            .find(|condition| condition.field == "environment");
        let is_there = |release: &&Release| {
            environment.as_ref().is_none_or(|environment| {
                release.environment.as_deref().unwrap_or_default() == environment.value
            })
        };
        let live: Vec<_> = self
            .releases
            .iter()
            .filter(|release| release.service == alert.service && release.is_live)
            .filter(is_there)
            .collect();
        let Some(current) = live
            .iter()
            .find(|release| alert.traces.contains(&of_release(release).to_string()))
            .or(live.first())
        else {
            return Ok(None);
        };
        if fired.baseline.first() == Some(&of_release(current).to_string()) {
            return Ok(Some(format!(
                "The service is back on {}.",
                of_release(current).value
            )));
        }
        let prompts = PromptRollout::all(self.reader, current, &self.releases).await?;
        let is_live = |filter: &[String]| {
            let mut versions = prompts.iter().flat_map(|rollout| &rollout.versions);
            versions.find(|version| {
                version.is_live && filter.contains(&of_version(version).to_string())
            })
        };
        if let (Some(old), None) = (is_live(&fired.baseline), is_live(&fired.candidate)) {
            return Ok(Some(format!(
                "The service is back on {}.",
                of_version(old).value
            )));
        }
        if alert.kind == AlertKind::DiffShift && self.now.since(alert.fired_time) > DAY {
            return Ok(Some("The prompts have been like this for a day.".into()));
        }
        let since: Time = before(current.ended_time, self.window);
        let mut candidate = vec![
            of_release(current),
            Condition::equal("since", since),
            Condition::equal("service", current.service.as_deref().unwrap_or_default()),
        ];
        candidate.extend(environment);
        // A prompt's alert is about the traces that use it, in whichever version now runs.
        match prompts.iter().find(|rollout| rollout.has(&fired.baseline)) {
            Some(rollout) => candidate.extend(
                rollout
                    .versions
                    .iter()
                    .find(|version| version.is_live)
                    .map(of_version),
            ),
            None => candidate.extend(PromptRollout::without_ended(&prompts)),
        }
        let latest = self
            .diagnose(
                Cohorts {
                    baseline: [parsed(&fired.baseline), parsed(&fired.both)].concat(),
                    candidate,
                    ..Cohorts::default()
                },
                Looks::Once,
            )
            .await?;
        if alert.kind == AlertKind::DiffShift {
            return Ok((latest.verdict != Verdict::InsufficientData
                && self.shift(&latest).is_none())
            .then(|| "The prompts are as they were.".into()));
        }

        let is_its_own = |movement: &&Movement| {
            is_worse(movement)
                && (movement.family == Family::Quality) == (alert.kind == AlertKind::QualityDrop)
        };
        let mut recovered = Vec::new();
        for then in fired.metrics.iter().filter(is_its_own) {
            // What was worse for a part of the traffic is looked at in that part.
            let part = then
                .within
                .as_ref()
                .and_then(|part| part.parse::<Condition>().ok())
                .filter(|part| !part.field.contains(' '));
            let within_part = match part {
                Some(part) => Some(
                    self.diagnose(
                        Cohorts {
                            baseline: parsed(&latest.baseline),
                            candidate: parsed(&latest.candidate),
                            both: vec![part],
                            note: None,
                        },
                        Looks::Once,
                    )
                    .await?,
                ),
                None => None,
            };
            let same = within_part
                .as_ref()
                .unwrap_or(&latest)
                .metrics
                .iter()
                .filter(|now| now.name == then.name)
                .collect::<Vec<_>>();
            match same
                .first()
                .filter(|now| has_recovered(then, now) && !same.iter().any(|now| is_worse(now)))
            {
                Some(now) if now.status == Status::CannotTell => {
                    recovered.push(format!("Most or all of the loss is gone. {}", now.summary))
                }
                Some(now) => recovered.push(now.summary.clone()),
                None => return Ok(None),
            }
        }
        Ok(recovered.into_iter().next())
    }
}

pub(super) fn is_worse(movement: &Movement) -> bool {
    movement.decides && movement.status == Status::Worse
}

/// It is within its tolerance, and surely less bad than it was. Merely failing to show the loss
/// again is not enough.
fn has_recovered(then: &Movement, now: &Movement) -> bool {
    now.worsening()
        .zip(then.worsening())
        .is_some_and(|([estimate, worst], [before, _])| {
            estimate < now.tolerance.get().max(before / 4.0) && worst < before
        })
}
