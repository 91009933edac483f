//! The numbers by which a trace is compared with others. An evaluator's own time and calls are not
//! in them.

use crate::{AnswerFacts, ToolUse, is_default};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::{BlockKind, Charge, CostBasis, Money, Source, Span, SpanKind, Trace, Tree};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The root's duration, or else the trace's.
    pub latency_ms: f64,
    pub ttft_ms: Option<f64>,
    /// The time spent in each of [`Facts::STAGES`].
    pub stage_ms: [u32; 5],
    /// An error that nothing put right.
    pub error: bool,
    pub failed: bool,
    pub turns: Option<u64>,
    pub tool_calls: u64,
    pub chat_calls: u64,
    pub retries: u64,

    pub cache_read_share: Option<f64>,
    /// The mean score of the first retrieval's hits.
    pub hit_score: Option<f64>,
    pub tokens: Option<u64>,
    /// Only if every call has a price.
    pub spending: Option<Spending>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_unpriced: bool,
    /// What the application's own evaluators cost, in dollars. `spending` leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub evaluation_cost: f64,
    /// The input of the calls that came before any tool.
    pub prompt_tokens: Option<u64>,
    /// The most tokens that one call put out, and whether any stopped at its limit.
    pub longest_output: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub is_cut_off: bool,
    pub answer: Option<AnswerFacts>,
    /// Filters search the stored JSON for `"tools":{`, and take it to be the last field.
    #[serde(skip_serializing_if = "is_default")]
    pub tools: BTreeMap<String, ToolUse>,
}

/// In dollars. It is for shares of a change, and never for a bill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub total: f64,
    pub wasted: f64,
    /// The rest is of the calls that were not wasted, each as input and output: what they would
    /// cost with no cache,
    pub uncached: [f64; 2],
    /// their tokens,
    pub tokens: [f64; 2],
    /// and the tokens of those before any tool.
    pub first_tokens: [f64; 2],
}

impl Facts {
    pub const STAGES: [&str; 5] = [
        "model calls",
        "retrieval",
        "tools",
        "guardrails",
        "the application's own code",
    ];

    pub fn of(trace: &Trace) -> Self {
        let spans = trace.application_spans();
        let is_chat = |span: &&&Span| {
            span.kind == SpanKind::Llm
                && span.charge.as_ref().is_some_and(|charge| charge.model_call)
        };
        let chats: Vec<&Span> = spans.iter().filter(is_chat).copied().collect();
        let first_tool = spans.iter().filter_map(|span| match span.kind {
            SpanKind::Tool => Some(span.start),
            _ => span
                .output
                .iter()
                .any(|block| block.kind == BlockKind::ToolCall)
                .then_some(span.end),
        });
        let first_tool = first_tool.min();
        let follows_tool = |span: &Span| first_tool.is_some_and(|moment| span.start >= moment);
        let charges: Vec<_> = spans
            .iter()
            .filter_map(|span| Some((span.charge.as_ref()?, follows_tool(span))))
            .collect();

        let tool_spans = spans
            .iter()
            .filter(|span| span.kind == SpanKind::Tool && !span.repeats)
            .count();
        let asked_for = chats
            .iter()
            .flat_map(|span| &span.output)
            .filter(|block| block.kind == BlockKind::ToolCall)
            .count();
        let numbered = charges
            .iter()
            .filter(|(charge, _)| charge.retry_count.is_some_and(|count| count > 0))
            .count();
        let failed_earlier = chats.iter().rev().skip(1).filter(|span| span.error).count();
        let usage = chats
            .iter()
            .filter_map(|span| span.charge.as_ref()?.usage)
            .reduce(|sum, usage| sum + usage);
        let scores = spans
            .iter()
            .map(|span| {
                span.hits
                    .iter()
                    .filter_map(|hit| hit.score)
                    .collect::<Vec<_>>()
            })
            .find(|scores| !scores.is_empty());
        Self {
            latency_ms: trace
                .root()
                .map_or_else(|| trace.duration_ms(), Span::duration_ms),
            ttft_ms: trace.ttft_ms(),
            stage_ms: stage_ms(trace),
            error: trace.has_lasting_error(),
            chat_calls: chats.len() as u64,
            retries: numbered.max(failed_earlier) as u64,
            failed: trace.failed(),
            turns: trace.turns(),
            tool_calls: tool_spans.max(asked_for) as u64,
            cache_read_share: usage
                .filter(|usage| usage.input > 0)
                .map(|usage| usage.cache_read as f64 / usage.input as f64),
            hit_score: scores
                .map(|scores| scores.iter().sum::<f64>() / scores.len() as f64)
                .filter(|mean| mean.is_finite()),
            tokens: charges
                .iter()
                .filter_map(|(charge, _)| charge.usage)
                .map(|usage| usage.input.saturating_add(usage.output))
                .reduce(u64::saturating_add),
            spending: Spending::of(&charges),
            evaluation_cost: (trace.spans.iter().zip(trace.evaluates()))
                .filter_map(|(span, evaluates)| span.charge.as_ref().filter(|_| evaluates)?.cost)
                .sum::<Money>()
                .dollars(),
            is_unpriced: charges
                .iter()
                .any(|(charge, _)| charge.basis == CostBasis::Unpriced),
            prompt_tokens: chats
                .iter()
                .filter(|span| !follows_tool(span))
                .filter_map(|span| {
                    Some(
                        span.charge
                            .as_ref()
                            .filter(|charge| !charge.wasted)?
                            .usage?
                            .input,
                    )
                })
                .reduce(u64::saturating_add),
            longest_output: chats
                .iter()
                .filter_map(|span| Some(span.charge.as_ref()?.usage?.output))
                .max()
                .unwrap_or(0),
            is_cut_off: chats.iter().flat_map(|span| &span.scores).any(|score| {
                score.is_signal() && score.name == "cut_off" && score.value == Some(1.0)
            }),
            answer: AnswerFacts::of(&spans),
            tools: ToolUse::all(&spans),
        }
    }

    /// Adds the sums of an earlier part of a long trace.
    pub fn add(&mut self, earlier: Self) {
        self.error |= earlier.error;
        self.tool_calls += earlier.tool_calls;
        self.chat_calls += earlier.chat_calls;
        self.retries += earlier.retries;
        self.tokens = self
            .tokens
            .into_iter()
            .chain(earlier.tokens)
            .reduce(u64::saturating_add);
        self.is_unpriced |= earlier.is_unpriced;
        self.evaluation_cost += earlier.evaluation_cost;
        let spending = self.spending.into_iter().chain(earlier.spending);
        self.spending = spending.reduce(|a, b| a + b).filter(|_| !self.is_unpriced);
        self.longest_output = self.longest_output.max(earlier.longest_output);
        self.is_cut_off |= earlier.is_cut_off;
    }
}

/// A span's time, less its children's, goes to its own stage or else to its parent's.
fn stage_ms(trace: &Trace) -> [u32; 5] {
    let tree = Tree::of(&trace.spans);
    let mut own: Vec<f64> = trace.spans.iter().map(Span::duration_ms).collect();
    let mut stages = vec![0; own.len()];
    for &place in &tree.order {
        let span = &trace.spans[place];
        let parent = tree.parent[place];
        parent.inspect(|parent| own[*parent] -= span.duration_ms());
        stages[place] = match span.kind {
            SpanKind::Llm => 0,
            SpanKind::Retriever | SpanKind::Embedding | SpanKind::Reranker => 1,
            SpanKind::Tool => 2,
            SpanKind::Guardrail => 3,
            _ => parent.map_or(4, |parent| stages[parent]),
        };
    }
    let mut sums = [0_u32; 5];
    for ((stage, own), _) in stages
        .into_iter()
        .zip(own)
        .zip(trace.evaluates())
        .filter(|(_, evaluates)| !evaluates)
    {
        sums[stage] = sums[stage].saturating_add(own.round() as u32);
    }
    sums
}

impl std::ops::Add for Spending {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        Self {
            total: self.total + other.total,
            wasted: self.wasted + other.wasted,
            uncached: sum(self.uncached, other.uncached),
            tokens: sum(self.tokens, other.tokens),
            first_tokens: sum(self.first_tokens, other.first_tokens),
        }
    }
}

impl Spending {
    fn of(charges: &[(&Charge, bool)]) -> Option<Self> {
        if charges.is_empty()
            || charges
                .iter()
                .any(|(charge, _)| charge.basis == CostBasis::Unpriced)
        {
            return None;
        }
        let dollars = |amount: Option<Money>| amount.unwrap_or_default().dollars();
        let mut sum = Self::default();
        for (charge, follows_tool) in charges {
            let cost = dollars(charge.cost);
            let usage = charge.usage.unwrap_or_default();
            sum.total += cost;
            if charge.wasted {
                sum.wasted += cost;
                continue;
            }
            let output = dollars(
                charge
                    .shares
                    .iter()
                    .find(|share| share.source == Source::Answer)
                    .and_then(|share| share.cost_usd),
            );
            for (side, cost, tokens) in [
                (0, cost - output + dollars(charge.cache_saving), usage.input),
                (1, output, usage.output),
            ] {
                sum.uncached[side] += cost;
                sum.tokens[side] += tokens as f64;
                sum.first_tokens[side] += if *follows_tool { 0.0 } else { tokens as f64 };
            }
        }
        Some(sum)
    }
}
