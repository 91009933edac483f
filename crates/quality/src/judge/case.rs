//! The parts of a step, a trace or a session that a judge may be shown.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::{
    Block, BlockKind, Pieces, Source, Span, SpanId, SpanKind, Step, ToolCall, Trace, Utterance,
};
use utoipa::ToSchema;

use super::shown::Shown;

/// For a hit, whose length is not stored.
const TYPICAL_BYTES: u64 = 1000;
/// Of a trace with more steps, this many are judged, spread evenly.
const MOST_STEPS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    /// The system prompt.
    Instructions,
    /// The schemas of the tools that the model was offered.
    Tools,
    /// Earlier turns, each with its speaker.
    History,
    /// Retrieved documents, and tools' results with their calls.
    Context,
    /// Each turn's question, tool calls and answer.
    Conversation,
    Question,
    /// Each tool's call with its arguments and result, in order. For a step, those before it.
    Trajectory,
    /// What the model said and called in the step that is judged.
    Step,
    Answer,
}

/// It refers to text, so whether a rubric applies and what it would cost are known without reading any.
pub struct Case {
    sections: BTreeMap<Section, Shown>,
    /// That of the step, if it is about one.
    pub span: Option<SpanId>,
    /// Its answer comes in a later trace.
    pub(super) is_mid_run: bool,
}

impl Case {
    /// From the call that gave the last answer, or else from the root.
    pub fn of(trace: &Trace) -> Self {
        let calls = || {
            trace
                .application_spans()
                .into_iter()
                .rev()
                .filter(|span| span.kind == SpanKind::Llm)
        };
        let answering = calls()
            .chain(trace.root())
            .find(|span| !answer(span).is_empty());
        let mut case = Self::of_call(trace, answering.or_else(|| calls().next()), &trace.steps());
        let turns = case.sections.get(&Section::History).into_iter().cloned();
        let mut turns: Vec<_> = turns
            .map(|history| Shown::fields([("earlier", history)]))
            .collect();
        turns.extend(turn(trace));
        case.put(Section::Conversation, Shown::List(turns));
        case.is_mid_run = trace.is_mid_run();
        case
    }

    /// One for each call to a model that gave something.
    pub fn of_steps(trace: &Trace) -> Vec<Self> {
        let steps = trace.steps();
        let calls = steps
            .iter()
            .enumerate()
            .filter_map(|(place, step)| match step {
                Step::Model(span, _) if !span.error && !span.output.is_empty() => {
                    Some((place, *span))
                }
                _ => None,
            });
        let calls: Vec<_> = calls.collect();
        let judged = calls.len().min(MOST_STEPS);
        let each = (1..=judged).map(|number| {
            let (place, span) = calls[number * calls.len() / judged - 1];
            let mut case = Self::of_call(trace, Some(span), &steps[..place]);
            let called = ToolCall::all_in(&span.output).iter().map(call).collect();
            case.put(
                Section::Step,
                Shown::fields([("said", answer(span)), ("calls", Shown::List(called))]),
            );
            Self {
                span: Some(span.id),
                ..case
            }
        });
        each.collect()
    }

    /// Puts a session's earlier traces before this one, which is its last.
    pub fn after(mut self, earlier: Vec<Json>, last: &Trace) -> Self {
        if !earlier.is_empty() {
            let turns = earlier.into_iter().map(Shown::Given).chain(turn(last));
            self.put(Section::Conversation, Shown::List(turns.collect()));
        }
        self
    }

    /// A trace as [`Self::after`] takes it.
    pub fn turn_of(trace: &Trace, pieces: &Pieces) -> Option<Json> {
        Some(turn(trace).filter(|_| !trace.is_mid_run())?.filled(pieces))
    }

    fn of_call(trace: &Trace, span: Option<&Span>, steps: &[Step]) -> Self {
        let input = span.map_or(&[][..], |span| &span.input);
        let prose = |source| input.iter().filter(move |block| is_prose(block, source));
        let schemas = input
            .iter()
            .filter(|block| block.kind == BlockKind::ToolSchema);
        let schemas = schemas.map(|schema| {
            Shown::fields([("tool", name_of(schema)), ("schema", Shown::of([schema]))])
        });
        let mut case = Self {
            sections: BTreeMap::new(),
            span: None,
            is_mid_run: false,
        };
        case.put(Section::Instructions, Shown::of(prose(Source::System)));
        case.put(Section::Tools, Shown::List(schemas.collect()));
        case.put(Section::History, history(input));
        case.put(Section::Context, context(trace, input));
        case.put(Section::Question, said(trace.question()));
        case.put(Section::Question, Shown::of(prose(Source::User)));
        case.put(Section::Trajectory, trajectory(steps));
        case.put(Section::Answer, span.map_or(Shown::of([]), answer));
        case
    }

    fn put(&mut self, section: Section, shown: Shown) {
        if !shown.is_empty() {
            self.sections.insert(section, shown);
        }
    }

    pub fn has(&self, section: Section) -> bool {
        self.sections.contains_key(&section)
    }

    pub fn bytes(&self, section: Section) -> u64 {
        self.sections.get(&section).map_or(0, Shown::bytes)
    }

    pub fn filled(&self, section: Section, pieces: &Pieces) -> Option<Json> {
        Some(self.sections.get(&section)?.filled(pieces))
    }
}

fn is_prose(block: &Block, source: Source) -> bool {
    block.kind == BlockKind::Text && block.source == source
}

fn name_of(block: &Block) -> Shown {
    Shown::word(block.name.as_deref().unwrap_or_default())
}

fn answer(span: &Span) -> Shown {
    Shown::of(
        span.output
            .iter()
            .filter(|block| is_prose(block, Source::Answer)),
    )
}

fn said(utterance: Option<Utterance>) -> Shown {
    let blocks = utterance.into_iter().flat_map(Utterance::blocks);
    Shown::of(blocks.filter(|block| block.kind != BlockKind::ToolCall))
}

fn call(call: &ToolCall) -> Shown {
    let failure = call
        .span
        .filter(|span| span.error)
        .map(|span| match span.error_message {
            Some(message) => ("error", Shown::Text(vec![(message, 100)])),
            None => ("error", Shown::word("it failed")),
        });
    let fields = [
        ("tool", Shown::word(call.name)),
        ("arguments", Shown::of(call.arguments)),
        ("result", Shown::of(call.result)),
    ];
    Shown::fields(fields.into_iter().chain(failure))
}

fn trajectory(steps: &[Step]) -> Shown {
    let calls = steps.iter().filter_map(|step| match step {
        Step::Tool(tool) => Some(call(tool)),
        _ => None,
    });
    Shown::List(calls.collect())
}

fn turn(trace: &Trace) -> Option<Shown> {
    let turn = Shown::fields([
        ("user", said(trace.question())),
        ("calls", trajectory(&trace.steps())),
        ("assistant", said(trace.answer())),
    ]);
    (!turn.is_empty()).then_some(turn)
}

fn history(input: &[Block]) -> Shown {
    let messages = input
        .chunk_by(|a, b| a.message == b.message)
        .filter_map(|message| {
            let text = Shown::of(
                message
                    .iter()
                    .filter(|block| is_prose(block, Source::History)),
            );
            // Turns that were pasted into another message name their own speakers.
            let is_pasted = message
                .iter()
                .any(|block| matches!(block.source, Source::User | Source::System));
            let speaker = Shown::word(if is_pasted { "" } else { &message[0].role });
            (!text.is_empty()).then(|| Shown::fields([("speaker", speaker), ("text", text)]))
        });
    Shown::List(messages.collect())
}

/// The documents in the prompt, or else the latest hits. With tools' results it is a list.
fn context(trace: &Trace, input: &[Block]) -> Shown {
    let is_document = |block: &&Block| {
        block.source == Source::Retrieved
            && matches!(block.kind, BlockKind::Text | BlockKind::Label)
    };
    let documents = Shown::of(input.iter().filter(is_document));
    let mut calls = ToolCall::all_in(input);
    calls.retain(|call| !call.result.is_empty());
    if !calls.is_empty() {
        let documents = (!documents.is_empty()).then_some(documents);
        return Shown::List(
            documents
                .into_iter()
                .chain(calls.iter().map(call))
                .collect(),
        );
    }
    if !documents.is_empty() {
        return documents;
    }
    let hits = trace.spans.iter().rfind(|span| !span.hits.is_empty());
    let hits = hits.into_iter().flat_map(|span| &span.hits);
    Shown::Text(
        hits.filter_map(|hit| Some((hit.content?, TYPICAL_BYTES)))
            .collect(),
    )
}
