//! Turns what spans report into what is billed: each provider call once, at its price, divided among its blocks.
//!
//! [`bill`] reads no text, so it can run again on stored traces when prices change or a twin turns up.

mod attribution;
mod cache;
mod estimate;
mod once;
mod prices;
mod waste;

use tellwhy_model::Judgement;
use tellwhy_model::{Call, Charge, CostBasis, Money, Span, Trace, Usage};

pub use cache::{Breaker, CacheStudy, Prompted};
pub use estimate::count_tokens;
use once::{Claim, Role};
pub use once::{TwinKeys, twin_keys};
pub use prices::{PRICE_LIST_URL, PriceError, Prices, Quote, price_file_entry};

/// Sets the charge of every span. Traces that may hold reports of one call must be billed together.
pub fn bill(traces: &mut [&mut Trace], prices: &Prices) {
    for span in traces.iter_mut().flat_map(|trace| &mut trace.spans) {
        span.charge = None;
        span.repeats = false;
        span.input.iter_mut().chain(&mut span.output).for_each(|block| block.tokens = None);
    }
    for claim in once::claims(&traces.iter().map(|trace| &**trace).collect::<Vec<_>>(), prices) {
        for at in &claim.reports {
            traces[at.trace].spans[at.span].repeats = *at != claim.billed || claim.role == Role::Repeat;
        }
        if claim.role == Role::Repeat {
            continue;
        }
        let [billed, prompted] = [claim.billed, claim.prompted].map(|at| &traces[at.trace].spans[at.span]);
        let (mut charge, quote) = charge(&claim, billed, prices);
        let division = attribution::divide(prompted, &charge, quote.as_ref());
        (charge.shares, charge.cache_read_cost) = (division.shares, division.cache_read_cost);

        let prompted = &mut traces[claim.prompted.trace].spans[claim.prompted.span];
        for (block, tokens) in prompted.input.iter_mut().chain(&mut prompted.output).zip(division.block_tokens) {
            block.tokens = Some(tokens);
        }
        traces[claim.billed.trace].spans[claim.billed.span].charge = Some(charge);
    }
    traces.iter_mut().for_each(|trace| waste::mark_retried(trace));
    traces.iter_mut().flat_map(|trace| &mut trace.judgements).for_each(|made| made.cost = judgement_cost(made, prices));
}

/// A call that got no reply costs nothing.
pub fn judgement_cost(made: &Judgement, prices: &Prices) -> Option<Money> {
    let call = Call { provider: made.provider.clone(), request_model: made.judge_model_id.clone(), ..Call::default() };
    made.usage.map_or(Some(Money::ZERO), |usage| Some(prices.quote(&call, usage, made.time)?.total))
}

fn charge(claim: &Claim, span: &Span, prices: &Prices) -> (Charge, Option<Quote>) {
    let call = &claim.call;
    let charge = Charge {
        model_call: matches!(claim.role, Role::Call | Role::Included),
        provider: call.provider.clone(),
        model: call.model().map(str::to_owned),
        retry_count: call.retry_count,
        wasted: claim.failed,
        ..Charge::default()
    };
    if claim.role == Role::Included {
        return (Charge { basis: CostBasis::Included, ..charge }, None);
    }
    let usage = call.estimate.or(call.usage);
    let quote = match claim.role {
        Role::Tool => prices.quote_tool(span.actor.as_deref().unwrap_or(&span.name), span.start),
        _ => usage.and_then(|usage| prices.quote(call, usage, span.start)),
    };
    let (cost, basis) = cost(call, usage, quote.as_ref(), claim.failed);
    let priced_by_us = quote.as_ref().filter(|quote| quote.basis == basis);
    let cache_saving = usage.filter(|usage| usage.cache_read + usage.cache_write > 0).and_then(|usage| {
        let uncached = Usage { cache_read: 0, cache_write: 0, cache_write_1h: 0, ..usage };
        Some(prices.quote(call, uncached, span.start)?.total - priced_by_us?.total)
    });
    let charge = Charge {
        cache_saving,
        provider: charge.provider.or_else(|| quote.as_ref()?.provider.clone()),
        usage,
        estimated: call.estimate.is_some(),
        cost,
        basis,
        prices: priced_by_us.map(|quote| quote.version.clone()),
        ..charge
    };
    (charge, quote)
}

fn cost(call: &Call, usage: Option<Usage>, quote: Option<&Quote>, failed: bool) -> (Option<Money>, CostBasis) {
    // Libraries report a cost of zero for a model that they do not know.
    if let Some(cost) = call.reported_cost.filter(|cost| *cost > Money::ZERO) {
        return (Some(cost), CostBasis::Reported);
    }
    if failed && usage.is_none_or(|usage| usage == Usage::default()) {
        return (Some(Money::ZERO), CostBasis::Refused);
    }
    quote.map_or((None, CostBasis::Unpriced), |quote| (Some(quote.total), quote.basis))
}
