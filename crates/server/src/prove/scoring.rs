//! Gets one trial's answer, and scores it as the application's own answers were scored.

use tellwhy_model::{Trace, Usage};
use tellwhy_prove::{Goal, Measure, Measured, Trial};
use tellwhy_providers::{Endpoint, Reply, Request};
use tellwhy_quality::Case;
use tellwhy_replay::Recorded;
use tellwhy_store::ProjectSettings;

use super::lab::StoreLab;
use crate::error::ApiError;
use crate::replay::Sender;

/// How the id of a call to the judge ends.
pub(super) const JUDGE: &str = " judge";
/// A replay that keeps asking for tools is given up after this many rounds.
const MAX_TOOL_ROUNDS: usize = 4;

/// An earlier judge is reached through `endpoints`.
pub(crate) fn judge_endpoint(settings: &ProjectSettings, model: &str) -> Result<Endpoint, String> {
    match settings.judge.model == model {
        true => Ok(settings.judge_endpoint()),
        false => Ok(settings.endpoints.for_model(model)?.1.clone()),
    }
}

/// As the application would pay for it, but with no cache, since replays of one trace would share theirs.
fn dollars(sender: &Sender, recorded: &Recorded, model: &str, usage: Usage) -> Option<f64> {
    let usage = Usage {
        input: usage.input,
        output: usage.output,
        ..Usage::default()
    };
    let host = recorded
        .span
        .call
        .as_ref()
        .and_then(|call| call.host.clone());
    let as_recorded = sender.price_at(
        recorded.span.provider().map(str::to_owned),
        host,
        model,
        usage,
    );
    Some(
        as_recorded
            .or_else(|| sender.price_at(None, None, model, usage))?
            .dollars(),
    )
}

pub(super) fn recorded_value(
    goal: &Goal,
    sender: &Sender,
    trace: &Trace,
    recorded: &Recorded,
) -> Option<f64> {
    let usage = recorded.reply.usage;
    match goal.measure {
        Measure::Cost => dollars(sender, recorded, &recorded.request.model, usage?),
        Measure::Tokens => usage.map(|usage| (usage.input + usage.output) as f64),
        Measure::Latency => Some(recorded.span.duration_ms()),
        Measure::Signal | Measure::Rubric { .. } => {
            let movement = &goal.movement;
            let mut scores = trace.all_scores().into_iter();
            scores
                .rfind(|score| {
                    score.name == movement.name
                        && Some(score.version()) == movement.candidate.version
                })?
                .number()
        }
    }
}

/// An answer, with the request that got it and what all its rounds took.
struct Run {
    request: Request,
    reply: Reply,
    usage: Usage,
    measured: Measured,
}

/// `None` if a budget does not allow it.
pub(super) async fn measure(
    lab: &StoreLab,
    sender: &Sender,
    trial: Trial,
) -> Result<Option<Measured>, ApiError> {
    let recorded = &trial.subject.recorded;
    let Some(Run {
        request,
        reply,
        usage,
        mut measured,
    }) = answer(lab, sender, &trial).await?
    else {
        return Ok(None);
    };
    if measured.failure.is_some() || measured.has_diverged {
        return Ok(Some(measured));
    }
    measured.dollars = dollars(sender, recorded, &request.model, usage);
    let reader = &sender.reader;
    let answered = || recorded.answered(&request, &reply, &trial.borrowed, reader.rules());
    measured.value = match &lab.goal.measure {
        Measure::Cost => measured.dollars,
        Measure::Tokens => Some((usage.input + usage.output) as f64),
        Measure::Latency => measured.latency_ms,
        Measure::Signal => answered().signals().remove(&lab.goal.movement.name),
        Measure::Rubric { judge, .. } => {
            let (trace, pieces) = reader.for_judge(answered().prompts(), &lab.templates);
            let case = Case::of(&trace);
            let rubric = lab
                .rubric
                .as_ref()
                .filter(|rubric| rubric.applies_to(&case) && !reply.text.trim().is_empty());
            let Some((rubric, endpoint)) =
                rubric.zip(judge_endpoint(reader.settings(), judge).ok())
            else {
                return Ok(Some(measured));
            };
            let prompt = rubric.prompt(&case, &pieces);
            let request = reader.settings().judge.request(judge, &prompt);
            let id = trial.id.clone() + JUDGE;
            let Some((verdict, _)) = lab
                .call(sender, (&id, &trial), (&endpoint, &request), None)
                .await?
            else {
                return Ok(None);
            };
            let verdict = verdict.and_then(|reply| {
                crate::models::verdict_in(&reply, &prompt, |text| rubric.verdict(text))
                    .map_err(|failure| failure.cause)
            });
            measured.failure = verdict
                .as_ref()
                .err()
                .map(|cause| format!("the judge gave no score: {cause}"));
            verdict.ok().and_then(|verdict| verdict.value)
        }
    };
    Ok(Some(measured))
}

/// No tool is executed. A tool call that the trace has a result of gets that result, and any other ends the run.
async fn answer(lab: &StoreLab, sender: &Sender, trial: &Trial) -> Result<Option<Run>, ApiError> {
    let recorded = &trial.subject.recorded;
    let mut run = Run {
        request: trial.request.as_ref().unwrap_or(&recorded.request).clone(),
        reply: recorded.reply.clone(),
        usage: recorded
            .reply
            .usage
            .filter(|_| trial.request.is_none())
            .unwrap_or_default(),
        measured: Measured::default(),
    };
    if trial.request.is_none() {
        run.measured.failure = recorded
            .span
            .error
            .then(|| "the recorded call failed".into());
        return Ok(Some(run));
    }
    let endpoint = match sender
        .reader
        .settings()
        .endpoints
        .for_model(&run.request.model)
    {
        Ok((_, endpoint)) => endpoint,
        Err(cause) => {
            run.measured.failure = Some(cause);
            return Ok(Some(run));
        }
    };
    // Where the recorded step asked for a tool too, asking is its answer.
    let is_last_step =
        recorded.reply.tool_calls.is_empty() && lab.goal.movement.name != "tool_call_valid";
    for round in 0..=MAX_TOOL_ROUNDS {
        let id = if round == 0 {
            trial.id.clone()
        } else {
            format!("{} {round}", trial.id)
        };
        let Some((result, facts)) = lab
            .call(
                sender,
                (&id, trial),
                (endpoint, &run.request),
                recorded.reply.usage,
            )
            .await?
        else {
            return Ok(None);
        };
        run.measured.failure = facts.failure;
        run.reply = result.unwrap_or_default();
        run.usage = run.usage + run.reply.usage.unwrap_or_default();
        *run.measured.latency_ms.get_or_insert(0.0) += facts.latency_ms;
        run.measured.has_diverged = is_last_step && !run.reply.tool_calls.is_empty();
        let Some(results) = recorded
            .results_for(&run.reply)
            .filter(|_| run.measured.has_diverged)
        else {
            break;
        };
        run.request
            .messages
            .extend([run.reply.to_message(), results]);
    }
    Ok(Some(run))
}
