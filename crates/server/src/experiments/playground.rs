//! One call for a person who is editing a prompt. Nothing of it is stored.

use tellwhy_experiments::Run;
use tellwhy_model::{Condition, Dimension, TraceId};
use tellwhy_prompts::{ChatMessage, Definition};
use tellwhy_replay::{RequestedTool, Step};
use tellwhy_store::{Reader, Task};
use tellwhy_templates::Templates;

use super::cost;
use super::sources::{self, Opened};
use super::trial::{Halt, Trials};
use crate::App;
use crate::api::experiments::Spending;
use crate::api::playground::{
    CheckedVariant, OpenedCall, PlaygroundDraft, PlaygroundPlan, PlaygroundSample, SampledCall,
    Trial,
};
use crate::error::{ApiError, Code};
use crate::models::Listener;
use crate::replay::Sender;

/// An agent's trace may have hundreds.
const MAX_CALLS_TRIED: usize = 20;

pub(crate) async fn open(
    reader: &Reader,
    trace: &str,
    span: Option<&str>,
) -> Result<OpenedCall, ApiError> {
    let stored = reader.trace(trace).await?;
    let id = stored.trace.id;
    let templates = reader.templates_of(&[id]).await?;
    let opened = sources::open(
        reader,
        &stored,
        crate::replay::step_of(&stored, span)?,
        &templates,
    )
    .await?;
    let Opened {
        recorded,
        definition,
        prompt,
        item,
    } = opened.map_err(|why| {
        Code::Invalid.because(format_args!("trace {id} has no call to open: {why}"))
    })?;
    let of_trace = stored.trace.dimensions();
    let alike = [
        Dimension::Service,
        Dimension::Release,
        Dimension::Feature,
        Dimension::Template,
    ];
    let alike = alike
        .into_iter()
        .filter_map(|name| Some(Condition::equal(name.name(), of_trace.get(&name)?)));
    let calls = recorded.reply.tool_calls.iter();
    Ok(OpenedCall {
        trace_id: id,
        span_id: recorded.span.id,
        as_sent: Definition::of_request(&recorded.request),
        definition,
        prompt,
        template: recorded
            .span
            .dimension(Dimension::Template, &of_trace)
            .cloned(),
        item,
        tool_calls: calls
            .map(|call| RequestedTool {
                name: call.name.clone(),
                arguments: call.arguments.clone(),
            })
            .collect(),
        answer: recorded.reply.text,
        like: alike
            .chain([Condition::equal("name", stored.trace.name())])
            .map(|condition| condition.to_string())
            .collect(),
        not_sent: recorded.not_sent,
    })
}

pub(crate) async fn sample(
    reader: &Reader,
    opened: OpenedCall,
    limit: usize,
) -> Result<PlaygroundSample, ApiError> {
    let filter: Vec<Condition> = opened
        .like
        .iter()
        .flat_map(|condition| condition.parse())
        .collect();
    let (mut ids, _) = sources::found_by(reader, &filter, None, 2 * limit + 1).await?;
    ids.retain(|id| *id != opened.trace_id);
    let templates = reader.templates_of(&[opened.trace_id]).await?;
    let mut calls = Vec::new();
    let mut unlike = 0;
    for id in ids {
        if calls.len() == limit {
            break;
        }
        match like_call(reader, id, &opened.definition, &templates).await? {
            Some(Opened { recorded, item, .. }) => calls.push(SampledCall {
                trace_id: id,
                span_id: recorded.span.id,
                item,
                answer: recorded.reply.text,
            }),
            None => unlike += 1,
        }
    }
    let left_out = (unlike > 0).then(|| format!("{unlike} of the like traces have no call with this prompt, or no longer have their text."));
    Ok(PlaygroundSample {
        calls,
        left_out: Vec::from_iter(left_out),
    })
}

/// A trace may have several calls, such as a router's and an answer's. Then it is the one with the same prompt.
async fn like_call(
    reader: &Reader,
    trace: TraceId,
    prompt: &Definition,
    templates: &Templates,
) -> Result<Option<Opened>, ApiError> {
    let Some(stored) = reader.example(trace).await? else {
        return Ok(None);
    };
    let calls: Vec<_> = stored
        .trace
        .spans
        .iter()
        .filter(|span| span.charge.is_some())
        .collect();
    for span in calls.iter().rev().take(MAX_CALLS_TRIED) {
        let Ok(call) = sources::open(reader, &stored, Step::Span(span.id), templates).await? else {
            continue;
        };
        let is_it = calls.len() == 1 || instructions(&call.definition) == instructions(prompt);
        if is_it && prompt.render(&call.item.all_variables(), &[]).is_ok() {
            return Ok(Some(call));
        }
    }
    Ok(None)
}

/// Without the history, which a first turn lacks.
fn instructions(definition: &Definition) -> Vec<&ChatMessage> {
    let messages = definition.messages.iter();
    messages
        .filter(|message| message.placeholder.is_none())
        .collect()
}

pub(crate) async fn plan(
    app: &App,
    reader: Reader,
    draft: PlaygroundDraft,
) -> Result<PlaygroundPlan, ApiError> {
    let evaluators = super::plan::evaluators(&reader, &draft.scores, None).await?;
    let sender = Sender::new(app, reader, false).await?;
    let endpoints = &sender.reader.settings().endpoints;
    let mut variants = Vec::new();
    let mut parts = Vec::new();
    for definition in draft.definitions {
        let fault = definition.check().err();
        variants.push(CheckedVariant {
            variables: definition.variables().into_iter().collect(),
            has_endpoint: endpoints.for_model(definition.model.trim()).is_ok(),
            fault: fault.clone(),
        });
        if fault.is_none() {
            let (usual, _) = cost::usual_call(Some(&definition), draft.items.iter());
            let task = Task {
                definition: Some(definition),
                evaluators: evaluators.clone(),
            };
            parts.push(cost::of_runs(
                &sender,
                &task,
                usual,
                draft.items.len() as u64,
            ));
        }
    }
    Ok(PlaygroundPlan {
        variants,
        models: endpoints
            .0
            .values()
            .flat_map(|endpoint| endpoint.models.clone())
            .collect(),
        spending: Spending {
            calls: parts.iter().map(|part| part.calls).sum(),
            judge_calls: parts.iter().map(|part| part.judge_calls).sum(),
            cost_usd: parts.iter().map(|part| part.cost_usd).sum(),
        },
    })
}

pub(crate) struct Prepared {
    trials: Trials,
    trial: Trial,
}

/// It refuses what can be known not to work, before a stream begins.
pub(crate) async fn prepare(app: &App, reader: Reader, trial: Trial) -> Result<Prepared, ApiError> {
    let invalid = |cause: String| Code::Invalid.because(cause);
    let definition = match (&trial.prompt, &trial.definition) {
        (Some(prompt), None) => super::plan::definition_of(&reader, prompt).await?.0,
        (None, Some(file)) => Definition::from_file(file.clone()).map_err(invalid)?,
        _ => return Err(invalid("give either `prompt` or `definition`".into())),
    };
    let request = definition
        .render(&trial.item.all_variables(), &trial.item.images)
        .map_err(invalid)?;
    reader
        .settings()
        .endpoints
        .for_model(&request.model)
        .map_err(invalid)?;
    let evaluators = super::plan::evaluators(&reader, &trial.scores, None).await?;
    reader.log("playground", &request.model).await?;
    let task = Task {
        definition: Some(definition),
        evaluators,
    };
    Ok(Prepared {
        trials: Trials::new(app, reader, task, None).await?,
        trial,
    })
}

impl Prepared {
    pub(crate) async fn run(self, listener: Option<Listener>) -> Result<Run, ApiError> {
        let Self { trials, trial } = self;
        let mut run = Run {
            repetition: 1,
            ..Run::default()
        };
        let item = trial.item;
        let ran = async {
            if let Some(definition) = &trials.task.definition {
                trials.answer(definition, &item, &mut run, listener).await?;
            }
            trials.score("", &item, &mut run).await
        };
        match ran.await {
            Ok(()) => Ok(run),
            Err(Halt::Budget) => Err(Code::Invalid.because(crate::replay::OVER_BUDGET)),
            Err(Halt::Error(error)) => Err(error),
        }
    }
}
