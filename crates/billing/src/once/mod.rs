//! Finds the provider calls behind the spans. One call is often reported several times:
//!
//! - by a span and its ancestors, which repeat it or add it to a sum ([`nested`]);
//! - by two instrumentors that know nothing of each other, in one trace or two ([`twins`]).

mod leaked;
mod nested;
mod twins;

use std::cmp::Reverse;

use tellwhy_model::{Call, Money, Span, Trace};

pub use twins::{LOG_SLACK_NS, TwinKeys, twin_keys};

/// Two libraries read two clocks, and round differently.
pub(crate) const CLOCK_SLACK_NS: i64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub trace: usize,
    pub span: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Call,
    /// A call with no counts of its own, which a [`Role::Sum`] pays for.
    Included,
    /// The only counts that there are for several calls.
    Sum {
        calls: u64,
    },
    /// A sum of calls that are all billed on their own spans.
    Repeat,
    Tool,
}

/// One thing to bill.
#[derive(Debug)]
pub(crate) struct Claim {
    pub role: Role,
    /// The span that gets the charge.
    pub billed: Place,
    /// The span whose blocks the cost is divided among.
    pub prompted: Place,
    /// Every span that reports the call, the billed one too.
    pub reports: Vec<Place>,
    /// The best of what those spans say.
    pub call: Call,
    pub failed: bool,
}

/// Whether a tool's span, which reports no cost of its own, is to be billed.
pub(crate) type IsPaidTool<'a> = &'a dyn Fn(&Trace, &Span) -> bool;

pub(crate) fn claims(traces: &[&Trace], is_paid_tool: IsPaidTool) -> Vec<Claim> {
    let each = traces
        .iter()
        .enumerate()
        .flat_map(|(number, trace)| nested::claims(number, trace, is_paid_tool));
    twins::merge(each.collect(), traces)
}

impl Claim {
    fn new(role: Role, place: Place, span: &Span) -> Self {
        let call = span.call.clone().unwrap_or_default();
        Self {
            role,
            billed: place,
            prompted: place,
            reports: vec![place],
            call,
            failed: span.error,
        }
    }

    fn is_silent(&self) -> bool {
        !has_figures(&self.call)
    }

    /// Takes what a less direct report knows and this one does not. Its counts win only if they are
    /// fuller.
    fn learn_from(&mut self, other: &Call) {
        let call = &mut self.call;
        if fullness(other) > fullness(call) {
            call.usage = other.usage;
            call.estimate = other.estimate;
            call.incomplete = other.incomplete;
            call.lacks_cache_counts = other.lacks_cache_counts;
        } else if other.usage.is_some() {
            call.lacks_cache_counts &= other.lacks_cache_counts;
        }
        if call.reported_cost.is_none_or(|cost| cost == Money::ZERO) {
            call.reported_cost = other.reported_cost;
            call.cost_is_guessed = other.cost_is_guessed;
            call.misprices_cache = other.misprices_cache;
        }
        if call.price_context.is_empty() {
            call.price_context.clone_from(&other.price_context);
        }
        call.retry_count = call.retry_count.or(other.retry_count);
        for (own, others) in [
            (&mut call.provider, &other.provider),
            (&mut call.host, &other.host),
            (&mut call.region, &other.region),
            (&mut call.tier, &other.tier),
            (&mut call.request_model, &other.request_model),
            (&mut call.response_model, &other.response_model),
            (&mut call.response_id, &other.response_id),
        ] {
            *own = own.take().or_else(|| others.clone());
        }
    }
}

pub(crate) fn has_figures(call: &Call) -> bool {
    call.usage.is_some() || call.reported_cost.is_some_and(|cost| cost > Money::ZERO)
}

fn fullness(call: &Call) -> impl Ord + use<> {
    let counts = call.usage.map(|usage| {
        (
            u8::from(usage.input > 0) + u8::from(usage.output > 0),
            usage.detail(),
        )
    });
    (
        counts,
        Reverse(call.usage.is_some() && call.estimate.is_some()),
        call.estimate.is_some(),
    )
}

/// Whether two names can be of one model: `openai/gpt-4o` and `gpt-4o-2024-08-06` can,
/// `gpt-4o-mini` cannot.
fn same_model(a: &Call, b: &Call) -> bool {
    let names = |call: &Call| -> Vec<String> {
        let names = [&call.request_model, &call.response_model]
            .into_iter()
            .flatten();
        names.map(|name| crate::prices::family(name)).collect()
    };
    let a = names(a);
    let b = names(b);
    a.is_empty() || b.is_empty() || a.iter().any(|name| b.contains(name))
}
