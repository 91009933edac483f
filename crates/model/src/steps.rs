//! What an agent did, without its framework's own spans: calls to models, to tools and to retrievers.

use std::collections::HashMap;

use crate::{Block, BlockKind, PieceId, ResultShape, Source, Span, SpanKind, Trace, Tree};

/// A call is looked for among this many of the latest, so that a very long trace takes no longer for each step.
const LOOK_BACK: usize = 128;

#[derive(Clone, Debug)]
pub enum Step<'a> {
    /// With the tools that it is a round of: those whose results it reads first, or the one that it runs within.
    Model(&'a Span, Vec<&'a str>),
    Tool(ToolCall<'a>),
    Retrieval(&'a Span),
}

#[derive(Clone, Debug, Default)]
pub struct ToolCall<'a> {
    pub name: &'a str,
    /// Many applications make no span for a tool. Then all is known from the model's messages.
    pub span: Option<&'a Span>,
    pub arguments: &'a [Block],
    pub result: &'a [Block],
    pub shape: Option<ResultShape>,
    /// The trace's first prompt tells of it, so it was made before the trace.
    pub is_earlier: bool,
    id: Option<PieceId>,
    /// Its result is what the model was sent, and not what its span has.
    is_told: bool,
}

impl<'a> ToolCall<'a> {
    /// The calls in these messages, each with its result if that is there too.
    pub fn all_in(blocks: &'a [Block]) -> Vec<Self> {
        let mut calls: Vec<Self> = Vec::new();
        let is_one_part = |a: &Block, b: &Block| {
            a.kind != BlockKind::ToolCall
                && b.kind != BlockKind::ToolCall
                && (a.message, a.tool_call_id, &a.name) == (b.message, b.tool_call_id, &b.name)
        };
        for part in blocks.chunk_by(is_one_part) {
            let first = &part[0];
            let call = Self {
                name: first.name.as_deref().unwrap_or_default(),
                id: first.tool_call_id,
                ..Self::default()
            };
            if first.kind == BlockKind::ToolCall {
                calls.push(Self {
                    arguments: part,
                    ..call
                });
            } else if first.source == Source::Tool
                || first.kind == BlockKind::ToolResult
                || first.role == "tool"
            {
                let latest = calls.len().saturating_sub(LOOK_BACK);
                let asked = calls[latest..]
                    .iter_mut()
                    .find(|asked| asked.result.is_empty() && asked.is_answered_by(&call));
                match asked {
                    Some(asked) => asked.result = part,
                    None => calls.push(Self {
                        result: part,
                        ..call
                    }),
                }
            }
        }
        calls
    }

    fn is_answered_by(&self, result: &Self) -> bool {
        match (self.id, result.id) {
            (Some(own), Some(other)) => own == other,
            _ => result.name.is_empty() || result.name == self.name,
        }
    }

    fn has_run(&self) -> bool {
        self.span.is_some() || self.shape.is_some() || !(self.is_earlier || self.result.is_empty())
    }
}

#[derive(Default)]
struct Walk<'a> {
    steps: Vec<Step<'a>>,
    /// The places of the calls that no model has read yet, by the tool's span that they are within.
    unread: HashMap<Option<usize>, Vec<usize>>,
}

impl<'a> Walk<'a> {
    fn add(&mut self, within: Option<usize>, call: ToolCall<'a>) {
        self.unread
            .entry(within)
            .or_default()
            .push(self.steps.len());
        self.steps.push(Step::Tool(call));
    }

    fn unread_call(
        &mut self,
        within: Option<usize>,
        test: impl Fn(&ToolCall) -> bool,
    ) -> Option<&mut ToolCall<'a>> {
        let unread = self.unread.get(&within)?;
        let mut latest = unread[unread.len().saturating_sub(LOOK_BACK)..].iter();
        let place =
            latest.find(|place| matches!(&self.steps[**place], Step::Tool(call) if test(call)))?;
        match &mut self.steps[*place] {
            Step::Tool(call) => Some(call),
            _ => None,
        }
    }

    fn tool(&mut self, within: Option<usize>, span: &'a Span) {
        let name = span.actor_name();
        let shape = span.tool_results.first().map(|(_, shape)| *shape);
        let run = ToolCall {
            name,
            span: Some(span),
            arguments: &span.input,
            result: &span.output,
            shape: span.error.then_some(ResultShape::Error).or(shape),
            ..ToolCall::default()
        };
        let is_waiting = |asked: &ToolCall| asked.span.is_none() && asked.name == name;
        let hashes = |blocks: &[Block]| {
            blocks
                .iter()
                .map(|block| block.text.hash)
                .collect::<Vec<_>>()
        };
        let is_same =
            |asked: &ToolCall| is_waiting(asked) && hashes(asked.arguments) == hashes(&span.input);
        // Calls that were asked for together may start in any order.
        let has_same = self.unread_call(within, is_same).is_some();
        match self.unread_call(within, |asked| {
            if has_same {
                is_same(asked)
            } else {
                is_waiting(asked)
            }
        }) {
            // A framework wraps the arguments in its own state, so the model's are kept.
            Some(asked) => {
                *asked = ToolCall {
                    arguments: asked.arguments,
                    id: asked.id,
                    ..run
                }
            }
            None => self.add(within, run),
        }
    }

    fn model(&mut self, within: Option<(usize, &'a Span)>, span: &'a Span) {
        let (within, outer_tool) = within.unzip();
        let last_of = |test: fn(&Block) -> bool| span.input.iter().rposition(test).unwrap_or(0);
        let this_turn = &span.input[last_of(|block| block.source == Source::User)..];
        let mut told = ToolCall::all_in(this_turn);
        told.retain(|call| !call.result.is_empty() && !call.name.is_empty());
        if !self.unread.contains_key(&within) {
            for call in told {
                self.add(
                    within,
                    ToolCall {
                        is_earlier: true,
                        ..call
                    },
                );
            }
        } else {
            // Only the latest results are new.
            let new = self.unread.get(&within).map_or(0, Vec::len);
            for result in &told[told.len().saturating_sub(new)..] {
                let lacks_it = |asked: &ToolCall| !asked.is_told && asked.is_answered_by(result);
                if let Some(asked) = self.unread_call(within, lacks_it) {
                    asked.is_told = true;
                    asked.result = result.result;
                    if !result.arguments.is_empty() {
                        asked.arguments = result.arguments;
                    }
                }
            }
        }
        for (name, shape) in &span.tool_results {
            if let Some(call) =
                self.unread_call(within, |call| call.shape.is_none() && call.name == name)
            {
                call.shape = Some(*shape);
            }
        }

        let unread = self.unread.entry(within).or_default();
        let read =
            unread
                .iter()
                .rev()
                .take(LOOK_BACK)
                .filter_map(|place| match &self.steps[*place] {
                    Step::Tool(call) if call.has_run() => Some(call.name),
                    _ => None,
                });
        let mut tools: Vec<_> = read.collect();
        tools.extend(
            outer_tool
                .filter(|_| tools.is_empty())
                .map(Span::actor_name),
        );
        tools.sort_unstable();
        tools.dedup();
        // The next attempt reads the same results.
        if !span.error {
            unread.clear();
        }
        self.steps.push(Step::Model(span, tools));
        for call in ToolCall::all_in(&span.output) {
            self.add(within, call);
        }
    }
}

impl Trace {
    /// In the order of their start. What several spans report is there once.
    pub fn steps(&self) -> Vec<Step<'_>> {
        let tree = Tree::of(&self.spans);
        let mut within = vec![None; self.spans.len()];
        for &place in &tree.order {
            within[place] = tree.parent[place].and_then(|parent| match self.spans[parent].kind {
                SpanKind::Tool => Some(parent),
                _ => within[parent],
            });
        }
        let mut walk = Walk::default();
        let spans = self.spans.iter().zip(self.evaluates()).enumerate();
        for (place, (span, _)) in spans.filter(|(_, (span, evaluates))| !evaluates && !span.repeats)
        {
            let outer = within[place].map(|outer| (outer, &self.spans[outer]));
            let is_in_its_like =
                tree.parent[place].is_some_and(|parent| self.spans[parent].kind == span.kind);
            match span.kind {
                SpanKind::Llm => walk.model(outer, span),
                SpanKind::Tool
                    if outer.is_none_or(|(_, outer)| outer.actor_name() != span.actor_name()) =>
                {
                    walk.tool(within[place], span);
                }
                SpanKind::Retriever if !is_in_its_like => walk.steps.push(Step::Retrieval(span)),
                _ => {}
            }
        }
        walk.steps
    }

    /// An application that traces each call by itself has such traces. The last one of the run tells all that they do.
    pub fn is_mid_run(&self) -> bool {
        self.root().is_some_and(|root| match root.kind {
            SpanKind::Tool => self.spans.iter().all(|span| span.kind != SpanKind::Llm),
            SpanKind::Llm => root
                .output
                .iter()
                .any(|block| block.kind == BlockKind::ToolCall),
            _ => false,
        })
    }

    /// For each span, whether a reader who wants just the steps should see it. Those are also the agents, the guardrails,
    /// the spans at the top, and any in which an error arose.
    pub fn step_marks(&self) -> Vec<bool> {
        let tree = Tree::of(&self.spans);
        let mut has_failed_child = vec![false; self.spans.len()];
        for (span, parent) in self.spans.iter().zip(&tree.parent) {
            if let Some(parent) = parent.filter(|_| span.error) {
                has_failed_child[parent] = true;
            }
        }
        // Where no model's span has the answer, a framework's may.
        let last_to_speak = self
            .spans
            .iter()
            .filter(|span| !span.output.is_empty())
            .max_by_key(|span| span.end);
        let answering = last_to_speak
            .filter(|_| self.answer().is_none())
            .map(|span| span.id);
        let is_step = |(place, span): (usize, &Span)| {
            let parent = tree.parent[place].map(|parent| &self.spans[parent]);
            let is_own_work = match span.kind {
                SpanKind::Chain | SpanKind::Other => {
                    span.charge.is_some() || span.scores.iter().any(|score| !score.is_signal())
                }
                // Two libraries may each make a span for the same one.
                SpanKind::Agent | SpanKind::Tool => parent.is_none_or(|parent| {
                    (parent.kind, parent.actor_name()) != (span.kind, span.actor_name())
                }),
                _ => !span.repeats,
            };
            is_own_work
                || parent.is_none()
                || answering == Some(span.id)
                || (span.error && !has_failed_child[place])
        };
        self.spans.iter().enumerate().map(is_step).collect()
    }

    /// Whether it is an agent's, and has much of its framework's own spans.
    pub fn opens_on_steps(&self) -> bool {
        const LEAST_HIDDEN: usize = 5;
        let uses_tools = |span: &Span| {
            matches!(span.kind, SpanKind::Tool | SpanKind::Agent)
                || span
                    .output
                    .iter()
                    .any(|block| block.kind == BlockKind::ToolCall)
        };
        let hidden = self
            .step_marks()
            .into_iter()
            .filter(|is_step| !is_step)
            .count();
        hidden >= LEAST_HIDDEN && self.spans.iter().any(uses_tools)
    }
}
