//! Items from traces: those that are named, that a filter finds, or that a proof found failing.

use std::collections::BTreeMap;

use tellwhy_experiments::{ItemText, NewItem};
use tellwhy_model::{Comparison, Condition, Dimension, TraceId};
use tellwhy_prompts::Definition;
use tellwhy_replay::{RETRIEVED, Recorded, Step, Unreplayable};
use tellwhy_store::{Page, Reader, StoredTrace, Which, prompts};
use tellwhy_templates::Templates;

use crate::error::{ApiError, Code};

/// A recorded call as a prompt and an item.
pub(crate) struct Opened {
    pub recorded: Recorded,
    pub definition: Definition,
    /// `NAME@VERSION`, if the call was made from a prompt that is kept here.
    pub prompt: Option<String>,
    pub item: ItemText,
}

/// The inner error says why the trace has no such call.
pub(crate) async fn open(
    reader: &Reader,
    stored: &StoredTrace,
    step: Step<'_>,
    templates: &Templates,
) -> Result<Result<Opened, Unreplayable>, ApiError> {
    let recorded = match Recorded::of(prompts(stored), step, templates) {
        _ if stored.text != tellwhy_model::TextState::Kept => return Ok(Err(Unreplayable::NoText)),
        Ok(recorded) => recorded,
        Err(why) => return Ok(Err(why)),
    };
    let reusable = recorded.reusable();
    let mut opened = Opened {
        definition: reusable.definition,
        prompt: None,
        item: ItemText {
            input: reusable.input.into(),
            variables: reusable.variables,
            images: reusable.images,
            ..ItemText::default()
        },
        recorded,
    };
    if let Some((name, definition, mut variables)) =
        kept_prompt(reader, stored, &opened.recorded).await?
    {
        let inferred = &mut opened.item;
        inferred.input = variables
            .shift_remove("input")
            .unwrap_or(inferred.input.take());
        variables.extend(inferred.variables.shift_remove_entry(RETRIEVED));
        inferred.variables = variables;
        opened.definition = definition;
        opened.prompt = Some(name);
    }
    Ok(Ok(opened))
}

/// An SDK stamps a call with its prompt's name, version and variables, so nothing need be inferred.
async fn kept_prompt(
    reader: &Reader,
    stored: &StoredTrace,
    recorded: &Recorded,
) -> Result<Option<(String, Definition, tellwhy_prompts::Variables)>, ApiError> {
    let of_trace = stored.trace.dimensions();
    let [name, version] = [Dimension::Template, Dimension::TemplateVersion]
        .map(|name| recorded.span.dimension(name, &of_trace));
    let Some((name, version)) = name.zip(version.and_then(|version| version.parse().ok())) else {
        return Ok(None);
    };
    let definition = match reader
        .fetch_prompt(name, Which::Version(version), None)
        .await
        .map(|fetched| fetched.prompt)
    {
        Err(tellwhy_store::Error::NotFound(_)) => return Ok(None),
        found => found?.definition,
    };
    let texts = |messages: &[tellwhy_providers::Message]| {
        messages
            .iter()
            .flat_map(|message| message.texts())
            .map(|text| tellwhy_model::canonical::canonical(text).into_owned())
            .collect::<Vec<_>>()
    };
    let stamped = stored
        .records
        .spans
        .iter()
        .filter_map(|span| span.attributes.get("prompt_variables"));
    let mut stamped =
        stamped.filter_map(|variables| serde_json::from_str(&variables.to_text()).ok());
    let variables = stamped.find(|variables| {
        definition.render(variables, &[]).is_ok_and(|mut request| {
            for part in request
                .messages
                .iter_mut()
                .flat_map(|message| &mut message.parts)
            {
                if let tellwhy_providers::Part::Text(text) = part {
                    reader.redact(text);
                }
            }
            texts(&request.messages) == texts(&recorded.request.messages)
        })
    });
    Ok(variables.map(|variables| (format!("{name}@{version}"), definition, variables)))
}

/// The candidate's traces that do worse than the baseline did on average, and the order that puts the worst first.
pub(crate) async fn failing_in(
    reader: &Reader,
    id: &str,
) -> Result<(Vec<Condition>, String), ApiError> {
    let proof = reader.finding(id).await?.proof;
    let missing = || {
        Code::Invalid.because(format_args!(
            "`{id}` is not a proof of a regression; `tellwhy findings` lists them"
        ))
    };
    let proof = proof.ok_or_else(missing)?;
    let metric = proof.metric.ok_or_else(missing)?;
    let field = match metric.unit {
        tellwhy_diagnose::Unit::Dollars => "cost_usd".into(),
        tellwhy_diagnose::Unit::Milliseconds => "duration_ms".into(),
        tellwhy_diagnose::Unit::Tokens => "input_tokens".into(),
        _ => format!("score.{}", metric.name),
    };
    let cohort = proof
        .candidate
        .iter()
        .chain(&proof.both)
        .map(|condition| condition.parse());
    let mut filter: Vec<Condition> = cohort
        .collect::<Result<_, _>>()
        .map_err(|fault| Code::Invalid.because(fault))?;
    if field != "input_tokens" {
        let comparison = if metric.lower_is_better {
            Comparison::Greater
        } else {
            Comparison::Less
        };
        filter.push(Condition {
            comparison,
            ..Condition::equal(&field, metric.baseline.get())
        });
    }
    Ok((
        filter,
        format!("{}{field}", if metric.lower_is_better { "-" } else { "" }),
    ))
}

/// The first that a filter finds, and a sentence if it finds more.
pub(crate) async fn found_by(
    reader: &Reader,
    filter: &[Condition],
    sort: Option<&str>,
    limit: usize,
) -> Result<(Vec<TraceId>, Option<String>), ApiError> {
    let list = reader
        .traces(
            filter,
            Page {
                sort,
                limit,
                ..Page::default()
            },
        )
        .await?;
    let which = if sort.is_some() { "worst" } else { "latest" };
    let more = list
        .more
        .then(|| format!("The {which} {limit} traces were taken, and there are more."));
    Ok((
        list.traces.iter().map(|trace| trace.trace_id).collect(),
        more,
    ))
}

/// Also gives why some traces gave none. A span's id may be only its beginning.
pub(crate) async fn items_of(
    reader: &Reader,
    calls: &[(TraceId, Option<String>)],
    is_answer_expected: bool,
) -> Result<(Vec<NewItem>, Vec<String>), ApiError> {
    let templates = reader
        .templates_of(&calls.iter().map(|(id, _)| *id).collect::<Vec<_>>())
        .await?;
    let mut items = Vec::new();
    let mut left_out = BTreeMap::<_, u64>::new();
    for (id, span) in calls {
        let Some(stored) = reader.example(*id).await? else {
            *left_out.entry(Unreplayable::NoText).or_default() += 1;
            continue;
        };
        let step = crate::replay::step_of(&stored, span.as_deref())?;
        let (mut text, span_id, answer) = match open(reader, &stored, step, &templates).await? {
            Ok(Opened { item, recorded, .. }) => {
                (item, Some(recorded.span.id), Some(recorded.reply.text))
            }
            Err(why) => match said_in(&stored, step).filter(|_| why != Unreplayable::NoText) {
                Some((question, answer)) => (
                    ItemText {
                        input: question.into(),
                        ..ItemText::default()
                    },
                    None,
                    answer,
                ),
                None => {
                    *left_out.entry(why).or_default() += 1;
                    continue;
                }
            },
        };
        match answer.filter(|answer| !answer.is_empty()) {
            Some(answer) if is_answer_expected => text.expected = answer.into(),
            answer => text
                .metadata
                .extend(answer.map(|answer| ("recorded_answer".into(), answer.into()))),
        }
        let named = match step {
            Step::Span(span) => Some(span),
            _ => None,
        };
        items.push(NewItem {
            id: Some(named.map_or(id.to_string(), |span| format!("{id}-{span}"))),
            text,
            trace_id: Some(*id),
            span_id: span_id.or(named),
            ..NewItem::default()
        });
    }
    let sentence = |(why, traces)| format!("{traces} of the traces gave no item: {why}.");
    Ok((items, left_out.into_iter().map(sentence).collect()))
}

/// The input and the output of a trace or a span that is no call to send again.
fn said_in(stored: &StoredTrace, step: Step) -> Option<(String, Option<String>)> {
    let alone;
    let trace = match step {
        Step::Span(id) => {
            let span = stored.trace.spans.iter().find(|span| span.id == id)?;
            alone = tellwhy_model::Trace {
                spans: vec![tellwhy_model::Span {
                    parent: None,
                    ..span.clone()
                }],
                ..Default::default()
            };
            &alone
        }
        _ => &stored.trace,
    };
    let [question, answer] =
        [trace.question(), trace.answer()].map(|said| said?.text(|piece| stored.pieces.get(piece)));
    Some((question?, answer))
}
