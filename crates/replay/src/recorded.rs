//! One stored call, ready to be sent again.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use tellwhy_model::{BlockKind, Pieces, Records, Source, Span, SpanId, SpanKind, Trace, TraceId};
use tellwhy_providers::{Message, Part, Reply, Request, Role, ToolCall};
use tellwhy_settle::RecordedCall;
use tellwhy_templates::{Prompts, Templates};

use crate::{Document, Prompt, rebuild};

static CUT_PROMPT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(tellwhy_settle::CUT_PROMPT).expect("the pattern is valid"));

/// Which call of a trace is meant.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Span(SpanId),
    /// The one that a score of this name is about.
    ScoredBy(&'a str),
    /// The one that gave the last answer.
    Answering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unreplayable {
    NoCall,
    NoText,
    NoPrompt,
    CutPrompt,
    NoModel,
    NoMedia,
    BrokenToolTurn,
    HistoryAtProvider,
}

impl std::fmt::Display for Unreplayable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NoCall => "there is no call to a language model",
            Self::NoText => "the text has expired, was erased or was never kept",
            Self::NoPrompt => "the library did not record the prompt",
            Self::CutPrompt => "the SDK cut the prompt short, as `tellwhy doctor` explains",
            Self::HistoryAtProvider => {
                "the call goes on from an earlier response, whose history only the provider has"
            }
            Self::NoModel => "the library did not record the model's name",
            Self::NoMedia => "the library did not record an image or a file of the prompt",
            Self::BrokenToolTurn => "the library did not record each tool call with its result",
        })
    }
}

pub struct Recorded {
    pub trace_id: TraceId,
    /// The span that has the prompt.
    pub span: Span,
    pub request: Request,
    pub reply: Reply,
    /// The request's messages, cut up. `None` if the parts would not give the same messages again.
    pub prompt: Option<Prompt>,
    /// What the call had that is not sent again, a sentence each.
    pub not_sent: Vec<String>,
    /// What the last retriever before the call found, in its order.
    pub found: Vec<Document>,
    /// The same after any reranker.
    pub ranked: Vec<Document>,
    /// An earlier call of the trace has other instructions, as a router has.
    pub follows_other_prompts: bool,
    /// The model was offered tools that it is not offered now.
    pub lacks_tools: bool,
    pub(crate) surroundings: crate::answered::Surroundings,
    /// Each tool call of the whole trace that has a result.
    tool_results: Vec<(ToolCall, String)>,
}

impl Recorded {
    pub fn of(prompts: Prompts, step: Step, templates: &Templates) -> Result<Self, Unreplayable> {
        let Prompts {
            trace,
            pieces,
            records,
        } = prompts;
        let reports = reports_of(trace, step).ok_or(Unreplayable::NoCall)?;
        if trace.spans.iter().any(|span| span.text_erased) {
            return Err(Unreplayable::NoText);
        }
        let calls = tellwhy_settle::recorded_calls(records);
        let recorded: Vec<_> = reports
            .iter()
            .filter_map(|span| Some((*span, calls.get(&span.id)?)))
            .collect();
        // Where two libraries report one call, each may lack something.
        let with_prompts = recorded.iter().filter(|(_, call)| !call.input.is_empty());
        let rebuilt = with_prompts.map(|(span, call)| {
            let is_cut = span
                .problems
                .iter()
                .any(|problem| CUT_PROMPT.is_match(problem));
            let messages = if is_cut {
                Err(Unreplayable::CutPrompt)
            } else {
                rebuild::messages(&call.input)
            };
            (*span, messages)
        });
        let (span, messages) = rebuilt
            .rev()
            .max_by_key(|(_, messages)| messages.as_ref().ok().map(Vec::len))
            .ok_or(Unreplayable::NoPrompt)?;
        let messages = messages?;
        // OpenTelemetry's and OpenLLMetry's libraries leave out a message that has an image.
        let is_only_instructions = messages.iter().all(|(_, message)| message.role.instructs());
        if messages.is_empty() || (is_only_instructions && span.scope.starts_with("opentelemetry."))
        {
            return Err(Unreplayable::NoPrompt);
        }
        if continues_a_response(records, span) {
            return Err(Unreplayable::HistoryAtProvider);
        }

        let prompt = Prompt::cut(
            &messages,
            span,
            pieces,
            &templates.filled_blocks(prompts, span.id),
        );
        let messages: Vec<_> = messages.into_iter().map(|(_, message)| message).collect();
        let (mut request, mut not_sent) = request_of(&recorded)?;
        let reply = reply_of(&recorded);
        let uses_tools = !reply.tool_calls.is_empty()
            || messages
                .iter()
                .any(|message| message.tool_calls().next().is_some());
        if uses_tools && request.tools.is_empty() {
            not_sent.push(
                "The library did not record the tools' schemas, so no tool is offered.".into(),
            );
        }
        let offered = recorded
            .iter()
            .map(|(_, call)| call.tools.len())
            .max()
            .unwrap_or(0);
        let lacks_tools = request.tools.len() < offered.max(uses_tools.into());
        let prompt = prompt.filter(|prompt| prompt.messages() == messages);
        request.messages = messages;
        let before = |is_wanted: fn(&Span) -> bool| {
            let earlier = trace.spans.iter().filter(|other| other.start <= span.start);
            let retriever = earlier
                .rev()
                .find(|other| !other.hits.is_empty() && is_wanted(other));
            retriever
                .map(|retriever| hits(retriever, pieces))
                .unwrap_or_default()
        };
        Ok(Self {
            trace_id: trace.id,
            span: span.clone(),
            reply,
            request,
            prompt,
            not_sent,
            found: before(|other| other.kind != SpanKind::Reranker),
            ranked: before(|_| true),
            lacks_tools,
            follows_other_prompts: follows_other_prompts(trace, span),
            surroundings: crate::answered::Surroundings::of(trace, records, span),
            tool_results: tool_results(records, &calls),
        })
    }

    /// The results that the trace has for the tool calls of a new reply. `None` if it lacks one: the run has diverged.
    pub fn results_for(&self, reply: &Reply) -> Option<Message> {
        let result = |call: &ToolCall| {
            let is_same = |(known, _): &&(ToolCall, String)| {
                known.name == call.name && known.parsed_arguments() == call.parsed_arguments()
            };
            Some(Part::ToolResult {
                id: call.id.clone(),
                content: self.tool_results.iter().rfind(is_same)?.1.clone(),
            })
        };
        Some(Message {
            role: Role::Tool,
            parts: reply.tool_calls.iter().map(result).collect::<Option<_>>()?,
        })
    }
}

/// The spans that report the call, the chosen one first.
fn reports_of<'a>(trace: &'a Trace, step: Step) -> Option<Vec<&'a Span>> {
    let mut calls = trace.application_spans();
    calls.retain(|span| span.kind == SpanKind::Llm);
    let last = |is_wanted: &dyn Fn(&Span) -> bool| {
        let wanted = || calls.iter().copied().filter(|span| is_wanted(span));
        wanted()
            .rfind(|span| !span.repeats)
            .or(wanted().next_back())
    };
    let answers = |span: &Span| {
        let mut output = span.output.iter();
        output.any(|block| block.kind == BlockKind::Text && block.source == Source::Answer)
    };
    let answering = || last(&answers).or_else(|| last(&|_| true));
    let chosen = match step {
        Step::Span(id) => trace
            .spans
            .iter()
            .find(|span| span.id == id && span.kind == SpanKind::Llm)?,
        Step::Answering => answering()?,
        Step::ScoredBy(name) => {
            let scores = trace.all_scores();
            let is_scored = |span: &Span| {
                scores
                    .iter()
                    .any(|score| score.name == name && score.span_id == Some(span.id))
            };
            last(&is_scored).or_else(answering)?
        }
    };
    let is_within = |other: &Span| {
        other.prompt_hash.is_none() && chosen.start <= other.start && other.end <= chosen.end
    };
    let is_twin = |other: &&Span| {
        (other.repeats || chosen.repeats)
            && other.id != chosen.id
            && other.start < chosen.end
            && chosen.start < other.end
            && (other.parent == Some(chosen.id)
                || chosen.parent == Some(other.id)
                || other.prompt_hash == chosen.prompt_hash
                || is_within(other))
    };
    Some(
        [chosen]
            .into_iter()
            .chain(calls.iter().copied().filter(is_twin))
            .collect(),
    )
}

/// All but the messages, and what is left out.
fn request_of(recorded: &[(&Span, &RecordedCall)]) -> Result<(Request, Vec<String>), Unreplayable> {
    let reported = || recorded.iter().filter_map(|(span, _)| span.call.as_ref());
    let calls = || recorded.iter().map(|(_, call)| *call);
    let model = reported()
        .find_map(|call| call.request_model.as_deref())
        .or_else(|| reported().find_map(|call| call.model()));
    let settings = recorded
        .iter()
        .rev()
        .flat_map(|(span, call)| rebuild::as_sent(&span.scope, &call.settings))
        .collect();
    let (mut parameters, unknown) = rebuild::parameters(&settings);
    let mut not_sent: Vec<_> = unknown
        .iter()
        .map(|name| format!("The setting {name} is not sent."))
        .collect();
    let mut tools = Vec::new();
    for schema in calls()
        .map(|call| &call.tools)
        .find(|tools| !tools.is_empty())
        .into_iter()
        .flatten()
    {
        match rebuild::tool(schema) {
            Some(tool) => tools.push(tool),
            None => not_sent.push(format!(
                "The tool {} is not offered, since the provider would run it.",
                schema.name.as_deref().unwrap_or("with no name")
            )),
        }
    }
    if tools.is_empty() {
        // Providers refuse these without tools.
        parameters.retain(|name, _| !name.contains("tool_"));
    }
    let request = Request {
        model: model.ok_or(Unreplayable::NoModel)?.to_owned(),
        messages: Vec::new(),
        tools,
        format: calls().find_map(|call| rebuild::format(call.format.as_ref()?)),
        parameters,
    };
    Ok((request, not_sent))
}

fn reply_of(recorded: &[(&Span, &RecordedCall)]) -> Reply {
    let mut replies = recorded
        .iter()
        .map(|(_, call)| rebuild::reply(&call.output));
    let reported = || recorded.iter().filter_map(|(span, _)| span.call.as_ref());
    Reply {
        finish_reason: reported().find_map(|call| call.finish_reason.clone()),
        usage: reported().find_map(|call| call.usage.or(call.estimate)),
        ..replies
            .find(|reply| *reply != Reply::default())
            .unwrap_or_default()
    }
}

fn continues_a_response(records: &Records, call: &Span) -> bool {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""previous_response_id": ?"."#).expect("the pattern is valid")
    });
    let own = records
        .spans
        .iter()
        .filter(|record| record.span_id == call.id);
    own.flat_map(|record| record.attributes.iter())
        .any(|(key, value)| {
            let is_its_key = key.contains("request.") && key.contains("previous_response");
            value
                .as_str()
                .is_some_and(|text| (is_its_key && !text.is_empty()) || NAMED.is_match(text))
        })
}

fn follows_other_prompts(trace: &Trace, call: &Span) -> bool {
    let opening = |span: &Span| {
        span.input
            .iter()
            .find(|block| block.role != "tools")
            .map(|block| block.text.hash)
    };
    let mut earlier = trace
        .spans
        .iter()
        .filter(|span| span.kind == SpanKind::Llm && span.end <= call.start);
    earlier.any(|span| opening(span) != opening(call))
}

fn hits(retriever: &Span, pieces: &Pieces) -> Vec<Document> {
    let each = retriever.hits.iter().filter_map(|hit| {
        Some(Document {
            id: hit.doc_id.clone(),
            text: pieces.text(&hit.content?)?.to_owned(),
            label: None,
        })
    });
    each.collect()
}

/// From the prompts of the trace's calls, which hold each result as the model was shown it.
fn tool_results(
    records: &Records,
    calls: &HashMap<SpanId, RecordedCall>,
) -> Vec<(ToolCall, String)> {
    let mut results = Vec::new();
    let prompts = records
        .spans
        .iter()
        .filter_map(|span| rebuild::messages(&calls.get(&span.span_id)?.input).ok());
    for messages in prompts {
        let mut asked = HashMap::new();
        for part in messages.into_iter().flat_map(|(_, message)| message.parts) {
            match part {
                Part::ToolCall(call) => _ = asked.insert(call.id.clone(), call),
                Part::ToolResult { id, content } => {
                    let result = asked.remove(&id).map(|call| (call, content));
                    results.extend(result.filter(|result| !results.contains(result)));
                }
                _ => {}
            }
        }
    }
    results
}
