//! Within a trace, from the leaves up: does a span report a call of its own, or those below it?

use tellwhy_model::{Call, Money, Span, SpanKind, Trace, Usage};

use super::{Claim, IsPaidTool, Place, Role, has_figures, same_model};

const SAMPLE: usize = 32;

/// The calls below a span.
#[derive(Default)]
struct Below {
    /// Those that the span may have made itself. What a tool calls is the tool's own doing.
    chats: Calls,
    embeddings: Calls,
    /// Of every call, inside tools too.
    all_usage: Usage,
    all_cost: Money,
    paid_tool: Option<usize>,
}

#[derive(Default)]
struct Calls {
    failed: usize,
    succeeded: usize,
    /// One of those that succeeded, or else one that failed.
    any: Option<usize>,
    /// Some of those that succeeded, to compare a span above them with.
    sample: Vec<usize>,
    /// Those that succeeded and have no counts.
    silent: Vec<usize>,
    usage: Usage,
}

impl Calls {
    fn add(&mut self, mut other: Self) {
        if self.any.is_none() || other.succeeded > 0 {
            self.any = other.any;
        }
        self.sample.extend(
            other
                .sample
                .iter()
                .take(SAMPLE.saturating_sub(self.sample.len())),
        );
        self.failed += other.failed;
        self.succeeded += other.succeeded;
        self.usage = self.usage + other.usage;
        if other.silent.len() > self.silent.len() {
            std::mem::swap(&mut self.silent, &mut other.silent);
        }
        self.silent.append(&mut other.silent);
    }
}

impl Below {
    fn calls_like(&mut self, span: &Span) -> &mut Calls {
        if span.kind == SpanKind::Embedding {
            &mut self.embeddings
        } else {
            &mut self.chats
        }
    }

    fn record(&mut self, span: &Span, claim: &Claim, number: usize) {
        let usage = claim.call.usage.unwrap_or_default();
        self.all_usage = self.all_usage + usage;
        self.all_cost += claim.call.reported_cost.unwrap_or_default();
        let succeeded = !claim.failed || !claim.is_silent();
        self.calls_like(span).add(Calls {
            failed: usize::from(!succeeded),
            succeeded: usize::from(succeeded),
            any: Some(number),
            sample: if succeeded { vec![number] } else { Vec::new() },
            silent: if succeeded && claim.is_silent() {
                vec![number]
            } else {
                Vec::new()
            },
            usage,
        });
    }
}

pub(super) fn claims(trace_number: usize, trace: &Trace, is_paid_tool: IsPaidTool) -> Vec<Claim> {
    let tree = super::leaked::true_tree(&trace.spans);
    let mut below: Vec<Below> = trace.spans.iter().map(|_| Below::default()).collect();
    let mut claims = Vec::new();
    for &index in tree.order.iter().rev() {
        let (span, place) = (
            &trace.spans[index],
            Place {
                trace: trace_number,
                span: index,
            },
        );
        let mut here = std::mem::take(&mut below[index]);
        let has_usage = span.call.as_ref().is_some_and(|call| call.usage.is_some());
        if span.kind == SpanKind::Tool && !has_usage {
            visit_tool(trace, place, is_paid_tool, &mut here, &mut claims);
        } else if span.kind.is_model_call() || span.call.as_ref().is_some_and(has_figures) {
            visit(span, place, &mut here, &mut claims);
        }
        if let Some(parent) = tree.parent[index] {
            let parent = &mut below[parent];
            parent.all_usage = parent.all_usage + here.all_usage;
            parent.all_cost += here.all_cost;
            parent.paid_tool = parent.paid_tool.or(here.paid_tool);
            if span.kind != SpanKind::Tool {
                parent.chats.add(here.chats);
                parent.embeddings.add(here.embeddings);
            }
        }
    }
    // A span with no prompt of its own has its cost divided by that of the nearest wrapper that has
    // one.
    for claim in &mut claims {
        let has_prompt = |at: &&Place| trace.spans[at.span].prompt_hash.is_some();
        claim.prompted = *claim
            .reports
            .iter()
            .find(has_prompt)
            .unwrap_or(&claim.billed);
    }
    claims
}

fn visit(span: &Span, place: Place, below: &mut Below, claims: &mut Vec<Claim>) {
    let own = Claim::new(Role::Call, place, span);
    let repeats_everything = match own.call.usage {
        Some(usage) => usage != Usage::default() && same_counts(usage, below.all_usage),
        None => own
            .call
            .reported_cost
            .is_some_and(|cost| cost > Money::ZERO && cost == below.all_cost),
    };
    let calls = below.calls_like(span);
    let is_wrapper = match calls.any {
        None => repeats_everything,
        // A success above failures is the attempt that no inner span saw.
        Some(_) if calls.succeeded == 0 => own.is_silent() || repeats_everything,
        Some(_) if span.kind.is_model_call() => {
            repeats_everything
                || calls
                    .sample
                    .iter()
                    .any(|inner| !is_another_call(&own.call, &claims[*inner].call))
        }
        Some(_) => true,
    };
    if !is_wrapper {
        below.record(span, &own, claims.len());
        return claims.push(own);
    }
    let repeats_the_one = own
        .call
        .usage
        .is_some_and(|usage| same_counts(usage, calls.usage));
    match calls.any {
        Some(only) if calls.succeeded <= 1 && (span.kind.is_model_call() || repeats_the_one) => {
            let before = claims[only].call.usage.unwrap_or_default();
            claims[only].learn_from(&own.call);
            claims[only].reports.push(place);
            calls.silent.retain(|silent| claims[*silent].is_silent());
            let learnt = claims[only]
                .call
                .usage
                .unwrap_or_default()
                .saturating_sub(before);
            calls.usage = calls.usage + learnt;
            below.all_usage = below.all_usage + learnt;
        }
        _ => cover_silent_calls(span, own, below, claims),
    }
}

/// A sum is billed only for what the calls below it leave out.
fn cover_silent_calls(span: &Span, mut sum: Claim, below: &mut Below, claims: &mut Vec<Claim>) {
    let calls = below.calls_like(span);
    let rest = sum
        .call
        .usage
        .map(|usage| usage.saturating_sub(calls.usage))
        .filter(|rest| rest.input + rest.output > 0);
    let cost = sum
        .call
        .reported_cost
        .filter(|_| calls.silent.len() == calls.succeeded);
    sum.call = Call {
        usage: rest,
        estimate: None,
        reported_cost: cost,
        response_id: None,
        ..sum.call
    };
    if calls.silent.is_empty() || sum.is_silent() {
        return claims.push(Claim {
            role: Role::Repeat,
            ..sum
        });
    }
    let silent = std::mem::take(&mut calls.silent);
    calls.usage = calls.usage + rest.unwrap_or_default();
    below.all_usage = below.all_usage + rest.unwrap_or_default();
    if let [only] = silent[..] {
        claims[only].learn_from(&sum.call);
        return claims[only].reports.push(sum.billed);
    }
    for &number in &silent {
        claims[number].role = Role::Included;
        sum.learn_from(&Call {
            estimate: None,
            response_id: None,
            ..claims[number].call.clone()
        });
    }
    claims.push(Claim {
        role: Role::Sum {
            calls: silent.len() as u64,
        },
        ..sum
    });
}

fn visit_tool(
    trace: &Trace,
    place: Place,
    is_paid_tool: IsPaidTool,
    below: &mut Below,
    claims: &mut Vec<Claim>,
) {
    let span = &trace.spans[place.span];
    let name = |span: &Span| span.actor_name().to_owned();
    let own = Claim::new(Role::Tool, place, span);
    if own.is_silent() && !is_paid_tool(trace, span) {
        return;
    }
    match below
        .paid_tool
        .filter(|inner| name(&trace.spans[claims[*inner].billed.span]) == name(span))
    {
        Some(inner) => {
            claims[inner].learn_from(&own.call);
            claims[inner].reports.push(place);
        }
        None if own.call.reported_cost == Some(below.all_cost) => claims.push(Claim {
            role: Role::Repeat,
            ..own
        }),
        None => {
            below.all_cost += own.call.reported_cost.unwrap_or_default();
            below.paid_tool = Some(claims.len());
            claims.push(own);
        }
    }
}

/// Equal, but perhaps for cached tokens that one side leaves out.
pub(super) fn same_counts(a: Usage, b: Usage) -> bool {
    let uncached = |usage: Usage| {
        usage
            .input
            .saturating_sub(usage.cache_read + usage.cache_write)
    };
    let visible = |usage: Usage| usage.output.saturating_sub(usage.reasoning);
    (a.input == b.input || uncached(a) == uncached(b))
        && (a.output == b.output || visible(a) == visible(b))
}

/// A call made during another, such as a guardrail's, has other counts and another id or model.
fn is_another_call(outer: &Call, inner: &Call) -> bool {
    let other_id = outer.response_id.is_some()
        && inner.response_id.is_some()
        && outer.response_id != inner.response_id;
    let alike = outer
        .usage
        .zip(inner.usage)
        .is_some_and(|(a, b)| same_counts(a, b));
    outer.usage.is_some() && !alike && (other_id || !same_model(outer, inner))
}
