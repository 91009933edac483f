//! Reports of one call on spans of which neither is above the other: siblings, uncles, or spans of
//! two traces.
//!
//! Twins overlap in time, and share a response id or else come from two libraries with the same
//! model and counts.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use tellwhy_model::{Dimension, Span, SpanKind, Trace, Usage, sha256};

use super::nested::same_counts;
use super::{CLOCK_SLACK_NS, Claim, Place, Role, fullness, same_model};

/// How many earlier calls with the same key a call is compared with, which keeps the search linear.
const WINDOW: usize = 64;

/// A log record is written near the call that it reports, and need not say how long that took.
pub const LOG_SLACK_NS: i64 = 2_000_000_000;

/// Spans that share no key are not twins. The store uses this to find the traces that must be
/// billed together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TwinKeys {
    pub response: Option<i64>,
    /// These count only between spans of different scopes: the counts with and without their finer
    /// parts, and the prompt.
    pub likeness: [Option<i64>; 3],
    pub start: i64,
    pub end: i64,
}

pub fn twin_keys(span: &Span) -> Option<TwinKeys> {
    let call = span.call.as_ref().filter(|_| span.kind.is_model_call())?;
    let hash = |text: &str| {
        i64::from_be_bytes(
            sha256(text.as_bytes())
                .first_chunk()
                .copied()
                .unwrap_or_default(),
        )
    };
    let pair = |input: u64, output: u64| ((input << 20) ^ output) as i64;
    let bare = |usage: Usage| {
        pair(
            usage
                .input
                .saturating_sub(usage.cache_read + usage.cache_write),
            usage.output.saturating_sub(usage.reasoning),
        )
    };
    let slack = if span.from_log { LOG_SLACK_NS } else { 0 };
    Some(TwinKeys {
        response: call.response_id.as_deref().map(hash),
        likeness: [
            call.usage.map(|usage| pair(usage.input, usage.output)),
            call.usage.map(bare),
            span.prompt_hash.map(|hash| hash.0 as i64),
        ],
        start: span.start.0.saturating_sub(slack),
        end: span
            .end
            .0
            .max(span.start.0.saturating_add(1))
            .saturating_add(slack),
    })
}

struct Report<'a> {
    claim: usize,
    span: &'a Span,
    trace: &'a Trace,
    keys: TwinKeys,
}

pub(super) fn merge(claims: Vec<Claim>, traces: &[&Trace]) -> Vec<Claim> {
    let span = |at: Place| &traces[at.trace].spans[at.span];
    let mut reports = Vec::new();
    for (number, claim) in claims
        .iter()
        .enumerate()
        .filter(|(_, claim)| claim.role == Role::Call)
    {
        for &at in &claim.reports {
            let report = |keys| Report {
                claim: number,
                span: span(at),
                trace: traces[at.trace],
                keys,
            };
            reports.extend(twin_keys(span(at)).map(report));
        }
    }
    reports.sort_by_key(|report| (report.keys.start, report.trace.id, report.span.id));

    let mut groups = Groups::of(&claims, &reports);
    groups.join(
        &reports,
        |report| report.keys.response,
        |a, b| share_a_response(a, b, &claims),
    );
    if reports
        .iter()
        .any(|report| report.span.scope != reports[0].span.scope)
    {
        for key in 0..3 {
            groups.join(
                &reports,
                |report| report.keys.likeness[key],
                |a, b| look_alike(a, b, &claims),
            );
        }
        // Within a trace, a report that has no counts is compared with every other.
        groups.join(
            &reports,
            |report| Some(report.trace.id),
            |a, b| look_alike(a, b, &claims),
        );
    }

    let mut claims: Vec<Option<Claim>> = claims.into_iter().map(Some).collect();
    let members = groups.members.into_iter();
    members
        .filter_map(|group| {
            unite(
                group
                    .into_iter()
                    .filter_map(|number| claims[number].take())
                    .collect(),
                traces,
            )
        })
        .collect()
}

/// What a tenant's own key sends must not take a call out of anyone else's bill.
fn may_share_a_call(a: &Trace, b: &Trace) -> bool {
    std::ptr::eq(a, b) || !(a.is_bound || b.is_bound) || a.owner() == b.owner()
}

/// How sure a pair is. Without an id, one library never reports one call twice.
#[derive(PartialEq)]
enum Evidence {
    Id,
    Likeness,
}

fn share_a_response(a: &Report, b: &Report, claims: &[Claim]) -> Option<Evidence> {
    // Some gateways and caches give many responses one id.
    let counts_differ = claims[a.claim]
        .call
        .usage
        .zip(claims[b.claim].call.usage)
        .is_some_and(|(a, b)| {
            !same_counts(a, b) && (a.input != b.input || a.output.abs_diff(b.output) > 1)
        });
    (a.span.scope != b.span.scope || !counts_differ).then_some(Evidence::Id)
}

fn look_alike(a: &Report, b: &Report, claims: &[Claim]) -> Option<Evidence> {
    let first = &claims[a.claim];
    let second = &claims[b.claim];
    let service = |report: &Report| report.span.dimensions.get(&Dimension::Service).cloned();
    let ids = first
        .call
        .response_id
        .as_ref()
        .zip(second.call.response_id.as_ref());
    if a.span.scope == b.span.scope
        || a.span.kind != b.span.kind
        || first.failed != second.failed
        || ids.is_some_and(|(a, b)| a != b)
    {
        return None;
    }
    let prompts = a.span.prompt_hash.zip(b.span.prompt_hash);
    let same_call = match first.call.usage.zip(second.call.usage) {
        Some((first, second)) if a.span.kind == SpanKind::Llm => same_counts(first, second),
        Some((first, second)) => same_counts(first, second) && prompts.is_none_or(|(a, b)| a == b),
        None => prompts.map_or(a.trace.id == b.trace.id, |(a, b)| a == b),
    };
    let same_process = a.trace.id == b.trace.id || service(a) == service(b);
    (same_call
        && same_process
        && run_together(a.keys, b.keys)
        && same_model(&first.call, &second.call))
    .then_some(Evidence::Likeness)
}

/// Most of the shorter span lies within the longer.
fn run_together(a: TwinKeys, b: TwinKeys) -> bool {
    let shared = a.end.min(b.end) - a.start.max(b.start);
    shared.saturating_add(CLOCK_SLACK_NS) >= (a.end - a.start).min(b.end - b.start) / 2
}

/// Claims that are known to be one call.
struct Groups<'a> {
    group_of: Vec<usize>,
    members: Vec<Vec<usize>>,
    scopes: Vec<Vec<&'a str>>,
}

impl<'a> Groups<'a> {
    fn of(claims: &[Claim], reports: &[Report<'a>]) -> Self {
        let mut scopes = vec![Vec::new(); claims.len()];
        for report in reports {
            if !scopes[report.claim].contains(&report.span.scope.as_str()) {
                scopes[report.claim].push(report.span.scope.as_str());
            }
        }
        Self {
            group_of: (0..claims.len()).collect(),
            members: (0..claims.len()).map(|claim| vec![claim]).collect(),
            scopes,
        }
    }

    /// Joins each report to the earlier one with its key that it is closest to in time, if they are
    /// twins.
    fn join<K: Hash + Eq>(
        &mut self,
        reports: &[Report],
        key: impl Fn(&Report) -> Option<K>,
        twins: impl Fn(&Report, &Report) -> Option<Evidence>,
    ) {
        let mut earlier = HashMap::<K, Vec<&Report>>::new();
        for report in reports {
            let Some(same_key) = key(report).map(|key| earlier.entry(key).or_default()) else {
                continue;
            };
            same_key.retain(|other| other.keys.end > report.keys.start);
            let candidates = same_key.iter().rev().take(WINDOW).filter(|other| {
                let own = self.group_of[report.claim];
                let others = self.group_of[other.claim];
                let scopes_apart = || {
                    !self.scopes[own]
                        .iter()
                        .any(|scope| self.scopes[others].contains(scope))
                };
                own != others
                    && may_share_a_call(other.trace, report.trace)
                    && twins(other, report)
                        .is_some_and(|evidence| evidence == Evidence::Id || scopes_apart())
            });
            let distance = |other: &&&Report| {
                other.keys.start.abs_diff(report.keys.start)
                    + other.keys.end.abs_diff(report.keys.end)
            };
            if let Some(twin) = candidates.min_by_key(distance) {
                self.unite(self.group_of[twin.claim], self.group_of[report.claim]);
            }
            if same_key.len() >= 2 * WINDOW {
                same_key.drain(..WINDOW);
            }
            same_key.push(report);
        }
    }

    fn unite(&mut self, kept: usize, emptied: usize) {
        for claim in std::mem::take(&mut self.members[emptied]) {
            self.group_of[claim] = kept;
            self.members[kept].push(claim);
        }
        for scope in std::mem::take(&mut self.scopes[emptied]) {
            if !self.scopes[kept].contains(&scope) {
                self.scopes[kept].push(scope);
            }
        }
    }
}

/// The counts are the fullest, then those of the span nearest the wire. The charge goes to a span
/// of the application's own trace, where it has a feature and a user, and of those to one that has
/// the prompt.
fn unite(mut twins: Vec<Claim>, traces: &[&Trace]) -> Option<Claim> {
    let span = |at: Place| &traces[at.trace].spans[at.span];
    twins.sort_by_cached_key(|claim| {
        let billed = span(claim.billed);
        let directness = (
            !is_provider_sdk(&billed.scope),
            billed.end.since(billed.start),
        );
        (
            Reverse(fullness(&claim.call)),
            directness,
            traces[claim.billed.trace].id,
            billed.id,
        )
    });
    let home = twins.iter().min_by_key(|claim| {
        let alone = claim
            .reports
            .iter()
            .map(|at| span(*at))
            .any(|span| span.parent.is_none() && span.kind.is_model_call());
        (
            span(claim.billed).from_log,
            alone,
            span(claim.prompted).prompt_hash.is_none(),
        )
    });
    let (billed, prompted) = home.map(|claim| (claim.billed, claim.prompted))?;
    twins.into_iter().reduce(|mut best, other| {
        best.learn_from(&other.call);
        best.reports.extend(other.reports);
        Claim {
            billed,
            prompted,
            ..best
        }
    })
}

/// A provider's own SDK has the counts at first hand.
fn is_provider_sdk(scope: &str) -> bool {
    ["anthropic", "com.anthropic", "@anthropic-ai"]
        .iter()
        .any(|name| scope.starts_with(name))
}
