//! Turns what spans report into what is billed: each provider call once, at its price, divided
//! among its blocks.
//!
//! [`bill`] reads no text, so it can run again on stored traces when prices change or a twin turns
//! up.

mod attribution;
mod cache;
mod earlier;
mod estimate;
mod once;
mod outline;
mod prices;
mod waste;

use tellwhy_model::{Call, Charge, CostBasis, Money, Span, Trace, Usage};
use tellwhy_model::{Judgement, Meter, SpanKind};

pub use cache::{Breaker, CacheStudy, Prompted};
pub use earlier::Earlier;
pub use estimate::count_tokens;
use once::{Claim, Role};
pub use once::{LOG_SLACK_NS, TwinKeys, twin_keys};
pub use outline::{Families, Node};
pub use prices::{PRICE_LIST_URL, PriceError, Prices, Quote, price_file_entry};

/// Sets the charge of every span. Traces that may hold reports of one call must be billed together.
/// A call that `earlier` has a cost for keeps it.
pub fn bill(traces: &mut [&mut Trace], prices: &Prices, earlier: &Earlier) {
    let is_paid_tool = |trace: &Trace, span: &Span| match earlier.span(trace.id, span.id) {
        Some(charge) => charge.is_some(),
        None => prices.quote_tool(span.actor_name(), span.start).is_some(),
    };
    for span in traces.iter_mut().flat_map(|trace| &mut trace.spans) {
        span.charge = None;
        span.repeats = false;
        span.input
            .iter_mut()
            .chain(&mut span.output)
            .for_each(|block| block.tokens = None);
    }
    for claim in once::claims(
        &traces.iter().map(|trace| &**trace).collect::<Vec<_>>(),
        &is_paid_tool,
    ) {
        for at in &claim.reports {
            traces[at.trace].spans[at.span].repeats =
                *at != claim.billed || claim.role == Role::Repeat;
        }
        if claim.role == Role::Repeat {
            continue;
        }
        let [billed, prompted] =
            [claim.billed, claim.prompted].map(|at| &traces[at.trace].spans[at.span]);
        let (mut charge, quote) = charge(&claim, billed, prices);
        earlier.keep_cost(
            claim
                .reports
                .iter()
                .map(|at| (traces[at.trace].id, traces[at.trace].spans[at.span].id)),
            &mut charge,
        );
        let division = attribution::divide(prompted, &charge, quote.as_ref());
        charge.shares = division.shares;
        charge.cache_read_cost = division.cache_read_cost;

        let prompted = &mut traces[claim.prompted.trace].spans[claim.prompted.span];
        for (block, tokens) in prompted
            .input
            .iter_mut()
            .chain(&mut prompted.output)
            .zip(division.block_tokens)
        {
            block.tokens = Some(tokens);
        }
        traces[claim.billed.trace].spans[claim.billed.span].charge = Some(charge);
    }
    traces
        .iter_mut()
        .for_each(|trace| waste::mark_retried(trace));
    for trace in traces {
        for made in &mut trace.judgements {
            made.cost = earlier
                .judgement(trace.id, made.time)
                .unwrap_or_else(|| judgement_cost(made, prices));
        }
    }
}

/// A call that got no reply costs nothing.
pub fn judgement_cost(made: &Judgement, prices: &Prices) -> Option<Money> {
    let call = Call {
        provider: made.provider.clone(),
        host: made.host.clone(),
        request_model: made.judge_model_id.clone(),
        ..Call::default()
    };
    made.usage.map_or(Some(Money::ZERO), |usage| {
        Some(prices.quote(&call, usage, made.time)?.total)
    })
}

fn charge(claim: &Claim, span: &Span, prices: &Prices) -> (Charge, Option<Quote>) {
    let call = &claim.call;
    // Speech is paid for by the second or the letter, and is no call to a language model.
    let is_speech = span.kind == SpanKind::Other
        && call
            .usage
            .is_some_and(|usage| usage.input + usage.output == 0);
    let charge = Charge {
        model_call: matches!(claim.role, Role::Call | Role::Included) && !is_speech,
        provider: call.provider.clone(),
        model: call.model().map(str::to_owned),
        retry_count: call.retry_count,
        wasted: claim.failed,
        ..Charge::default()
    };
    if claim.role == Role::Included {
        return (
            Charge {
                basis: CostBasis::Included,
                ..charge
            },
            None,
        );
    }
    let usage = call.estimate.or(call.usage);
    let quote_for = |usage| match claim.role {
        Role::Sum { calls } => prices.quote_sum(call, usage, Some(calls), span.start),
        _ if call.is_sum || matches!(span.kind, SpanKind::Agent | SpanKind::Chain) => {
            prices.quote_sum(call, usage, None, span.start)
        }
        _ => prices.quote(call, usage, span.start),
    };
    let quote = match claim.role {
        Role::Tool => prices.quote_tool(span.actor_name(), span.start),
        _ => usage.and_then(quote_for),
    };
    let (cost, basis) = cost(call, usage, quote.as_ref(), claim.failed, prices);
    let priced_by_us = quote.as_ref().filter(|quote| quote.basis == basis);
    let cache_saving = usage.filter(uses_cache).and_then(|usage| {
        let mut uncached = Usage {
            cache_read: 0,
            cache_write: 0,
            cache_write_1h: 0,
            ..usage
        };
        uncached.meters[Meter::CachedAudio] = 0;
        uncached.meters[Meter::CachedImage] = 0;
        Some(quote_for(uncached)?.total - priced_by_us?.total)
    });
    let could_be_less = |usage: Usage| {
        let all_cached = quote_for(Usage {
            cache_read: usage.input,
            ..usage
        });
        all_cached
            .zip(priced_by_us)
            .is_some_and(|(cached, plain)| cached.total < plain.total)
    };
    // A framework that names itself as the provider gives way to the one that sells the model.
    let seller = quote.as_ref().and_then(|quote| quote.provider.clone());
    let is_reseller = seller.is_some()
        && charge
            .provider
            .as_ref()
            .is_some_and(|named| !prices.knows_provider(named));
    let charge = Charge {
        cache_saving,
        provider: charge.provider.filter(|_| !is_reseller).or(seller),
        usage,
        estimated: call.estimate.is_some(),
        cost,
        basis,
        incomplete: priced_by_us.map_or(basis == CostBasis::Refused && call.incomplete, |quote| {
            quote.incomplete || call.incomplete
        }),
        upper_bound: call.lacks_cache_counts
            && usage.is_some_and(|usage| !uses_cache(&usage) && could_be_less(usage)),
        prices: priced_by_us.map(|quote| quote.version.clone()),
        terms: Some(terms(claim, span)),
        ..charge
    };
    (charge, quote)
}

fn terms(Claim { call, role, .. }: &Claim, span: &Span) -> u32 {
    const HOUR: i64 = 3_600_000_000_000;
    let calls = if let Role::Sum { calls } = role {
        *calls
    } else {
        1
    };
    let names = [
        &call.provider,
        &call.host,
        &call.region,
        &call.tier,
        &call.request_model,
    ]
    .map(|name| name.as_deref().unwrap_or_default());
    let context: String = call.price_context.values().map(String::as_str).collect();
    let terms = format!(
        "{} {context} {calls} {}",
        names.join(" "),
        span.start.0 / HOUR
    );
    u32::from_be_bytes(
        tellwhy_model::sha256(terms.as_bytes())
            .first_chunk()
            .copied()
            .unwrap_or_default(),
    )
}

fn uses_cache(usage: &Usage) -> bool {
    usage.cache_read + usage.cache_write > 0
}

fn cost(
    call: &Call,
    usage: Option<Usage>,
    quote: Option<&Quote>,
    failed: bool,
    prices: &Prices,
) -> (Option<Money>, CostBasis) {
    let is_mispriced = (call.misprices_cache && usage.as_ref().is_some_and(uses_cache))
        || (call.cost_is_guessed && usage.is_some() && prices.is_not_at_list_price(call, quote));
    // Libraries report a cost of zero for a model that they do not know.
    if let Some(cost) = call
        .reported_cost
        .filter(|cost| *cost > Money::ZERO && !is_mispriced)
    {
        return (Some(cost), CostBasis::Reported);
    }
    if failed && usage.is_none_or(|usage| usage == Usage::default()) {
        return (Some(Money::ZERO), CostBasis::Refused);
    }
    quote.map_or((None, CostBasis::Unpriced), |quote| {
        (Some(quote.total), quote.basis)
    })
}
