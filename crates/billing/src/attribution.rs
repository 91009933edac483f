//! Divides a call's tokens and cost among its blocks, by length.

use std::collections::BTreeMap;

use tellwhy_model::{Block, Charge, Money, Share, Source, Span, SpanKind, Usage};

use crate::Quote;

#[derive(Default)]
pub(crate) struct Division {
    pub shares: Vec<Share>,
    pub cache_read_cost: Money,
    /// For each input block and then each output block.
    pub block_tokens: Vec<u64>,
}

pub(crate) fn divide(span: &Span, charge: &Charge, quote: Option<&Quote>) -> Division {
    let Some(usage) = charge.usage.filter(|usage| usage.input + usage.output > 0) else {
        let source = if span.kind == SpanKind::Tool {
            Source::Tool
        } else {
            Source::Unknown
        };
        let whole = charge
            .cost
            .filter(|cost| *cost > Money::ZERO)
            .map(|_| Share {
                source,
                cost_usd: charge.cost,
                ..Share::default()
            });
        return Division {
            shares: whole.into_iter().collect(),
            ..Division::default()
        };
    };
    let mut block_tokens = Usage::split(usage.input, &lengths(&span.input));
    // An agent's input is not the prompt that its tokens were spent on.
    let is_prompt = !span.input.is_empty()
        && !matches!(
            span.kind,
            SpanKind::Agent | SpanKind::Chain | SpanKind::Other
        );
    let inputs: Vec<(Source, u64)> = match is_prompt {
        true => span
            .input
            .iter()
            .map(|block| block.source)
            .zip(block_tokens.iter().copied())
            .collect(),
        false => vec![(Source::Unknown, usage.input)],
    };
    block_tokens.extend(Usage::split(usage.output, &lengths(&span.output)));

    let [cached_cost, fresh_cost, output_cost] =
        parts(charge.cost.unwrap_or_default(), usage, quote);
    // A provider's cache holds a prefix of the prompt, so the first blocks are the cheap ones.
    let mut cached_left = usage.cache_read;
    let cached: Vec<u64> = inputs
        .iter()
        .map(|(_, tokens)| take(&mut cached_left, *tokens))
        .collect();
    let fresh: Vec<u64> = inputs
        .iter()
        .zip(&cached)
        .map(|((_, tokens), cached)| tokens - cached)
        .collect();
    let input_costs = cached_cost
        .split(&cached)
        .into_iter()
        .zip(fresh_cost.split(&fresh))
        .map(|(a, b)| a + b);

    let mut shares = BTreeMap::<Source, Share>::new();
    let mut add = |source, input_tokens, output_tokens, cost| {
        let share = shares.entry(source).or_insert(Share {
            source,
            ..Share::default()
        });
        share.input_tokens += input_tokens;
        share.output_tokens += output_tokens;
        share.cost_usd = charge
            .cost
            .map(|_| share.cost_usd.unwrap_or_default() + cost);
    };
    for ((source, tokens), cost) in inputs.iter().zip(input_costs) {
        add(*source, *tokens, 0, cost);
    }
    add(Source::Answer, 0, usage.output, output_cost);
    let shares = shares
        .into_values()
        .filter(|share| share.input_tokens + share.output_tokens > 0)
        .collect();
    Division {
        shares,
        cache_read_cost: cached_cost,
        block_tokens: if is_prompt { block_tokens } else { Vec::new() },
    }
}

fn lengths(blocks: &[Block]) -> Vec<u64> {
    blocks.iter().map(|block| block.length.max(1)).collect()
}

fn take(left: &mut u64, wanted: u64) -> u64 {
    let taken = wanted.min(*left);
    *left -= taken;
    taken
}

/// The cost of the cached input, the other input and the output: in the proportions of the price if
/// there is one, and else of the tokens. A part with no tokens gets nothing.
fn parts(cost: Money, usage: Usage, quote: Option<&Quote>) -> [Money; 3] {
    let cached = usage.cache_read.min(usage.input);
    let tokens = [cached, usage.input - cached, usage.output];
    let priced = quote.map(|quote| {
        let prices = [
            quote.cached_input,
            quote.input - quote.cached_input,
            quote.output,
        ];
        // Prices this large are scaled down, so that the split cannot overflow.
        let scale = (quote.total.0 >> 50) + 1;
        std::array::from_fn(|part| {
            if tokens[part] > 0 {
                (prices[part].0.max(0) / scale) as u64
            } else {
                0
            }
        })
    });
    let weights: [u64; 3] = priced
        .filter(|weights| *weights != [0; 3])
        .unwrap_or(tokens);
    cost.split(&weights).try_into().unwrap_or_default()
}
