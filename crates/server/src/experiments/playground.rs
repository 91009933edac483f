//! One call for a person who is editing a prompt. Nothing of it is stored.

use tellwhy_experiments::Run;
use tellwhy_model::{Condition, Dimension};
use tellwhy_prompts::Definition;
use tellwhy_replay::RequestedTool;
use tellwhy_store::{Reader, Task};

use super::sources::{self, Opened};
use super::trial::{Halt, Trials};
use crate::App;
use crate::api::playground::{OpenedCall, Trial};
use crate::error::{ApiError, Code};
use crate::models::Listener;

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
        // The answer is redacted, so what it is held against must be too.
        let mut item = trial.item.clone();
        if let serde_json::Value::String(expected) = &mut item.expected {
            trials.reader().redact(expected);
        }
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
