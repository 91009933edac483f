//! What keeps prompts out of the provider's cache. A cache holds a prefix, so the first block that
//! differs from every earlier prompt ends it, and strands the steady blocks behind it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use tellwhy_model::{Block, Call, Fingerprint, Money, Source, Span, Time, TraceId, Usage};

use crate::Prices;

/// Providers do not cache a shorter prefix.
const MIN_CACHED_TOKENS: u64 = 1024;
/// A block that strands less of the prompt than this is not worth moving.
const MIN_STRANDED_SHARE: f64 = 0.05;

/// One call of a kind whose prompts should begin alike.
pub struct Prompted<'a> {
    pub trace: TraceId,
    pub span: &'a Span,
}

pub struct CacheStudy<'a> {
    /// In order of time. The first has nothing to share, and is never counted as a miss.
    cuts: Vec<Cut<'a>>,
}

/// Where one prompt parts from the earlier ones.
struct Cut<'a> {
    call: Prompted<'a>,
    shared_tokens: u64,
    /// The place of the first new block. None if the whole prompt was sent before.
    at: Option<usize>,
    stranded_tokens: u64,
}

/// A place in the prompt at which the shared prefix ends.
pub struct Breaker<'a> {
    pub at: usize,
    pub calls: u64,
    /// Two different blocks that stood there.
    pub examples: [(TraceId, &'a Block); 2],
}

fn tokens(block: &Block) -> u64 {
    block.tokens.unwrap_or(0)
}

impl<'a> CacheStudy<'a> {
    pub fn of(mut calls: Vec<Prompted<'a>>) -> Self {
        calls.sort_by_key(|call| (call.span.start, call.trace, call.span.id));
        let mut traces_of = HashMap::<Fingerprint, HashSet<TraceId>>::new();
        for call in &calls {
            call.span.input.iter().for_each(|block| {
                _ = traces_of
                    .entry(block.text.hash)
                    .or_default()
                    .insert(call.trace)
            });
        }
        let traces = calls
            .iter()
            .map(|call| call.trace)
            .collect::<HashSet<_>>()
            .len();
        let is_steady = |block: &&Block| traces_of[&block.text.hash].len() > (traces / 2).max(1);

        let mut prefixes = HashSet::new();
        let cuts = calls.into_iter().map(|call| {
            let blocks = &call.span.input;
            let mut prefix = DefaultHasher::new();
            let mut at = None;
            for (place, block) in blocks.iter().enumerate() {
                block.text.hash.hash(&mut prefix);
                at = at.or(prefixes.insert(prefix.finish()).then_some(place));
            }
            let (shared, rest) = blocks.split_at(at.unwrap_or(blocks.len()));
            let stranded_tokens = rest.iter().skip(1).filter(is_steady).map(tokens).sum();
            Cut {
                shared_tokens: shared.iter().map(tokens).sum(),
                at,
                stranded_tokens,
                call,
            }
        });
        Self {
            cuts: cuts.collect(),
        }
    }

    pub fn calls(&self) -> usize {
        self.cuts.len()
    }

    pub fn input_tokens(&self) -> u64 {
        self.cuts
            .iter()
            .flat_map(|cut| &cut.call.span.input)
            .map(tokens)
            .sum()
    }

    /// The place that strands the most. Instructions count as stranded themselves, since most of
    /// their text is steady.
    pub fn breaker(&self) -> Option<Breaker<'a>> {
        let mut by_place = BTreeMap::<usize, (u64, Vec<(TraceId, &'a Block)>)>::new();
        for (cut, at) in self
            .cuts
            .iter()
            .skip(1)
            .filter_map(|cut| Some((cut, cut.at?)))
        {
            let block = &cut.call.span.input[at];
            let own = if matches!(block.source, Source::System | Source::ToolSchema) {
                tokens(block)
            } else {
                0
            };
            let (stranded, examples) = by_place.entry(at).or_default();
            *stranded += cut.stranded_tokens + own;
            examples.push((cut.call.trace, block));
        }
        let (at, (stranded, mut examples)) = by_place
            .into_iter()
            .max_by_key(|(_, (stranded, _))| *stranded)?;
        let calls = examples.len() as u64;
        let first = &self.cuts.first()?.call;
        examples.splice(
            ..0,
            first.span.input.get(at).map(|block| (first.trace, block)),
        );
        let latest = examples.pop()?;
        let other = examples
            .into_iter()
            .rfind(|(_, block)| block.text.hash != latest.1.text.hash)?;
        (stranded as f64 >= self.input_tokens() as f64 * MIN_STRANDED_SHARE).then_some(Breaker {
            at,
            calls,
            examples: [other, latest],
        })
    }

    /// The tokens that a call would add to its shared prefix, on average, if what varies at the
    /// breaker came last. `steady_share` is how much of that block's own text stays the same.
    pub fn stranded_tokens(&self, breaker: &Breaker, steady_share: f64) -> u64 {
        self.cuts
            .iter()
            .skip(1)
            .map(|cut| cut.regained(Some((breaker.at, steady_share))))
            .sum::<u64>()
            / breaker.calls.max(1)
    }

    /// What these calls would have cost less if each had read its shared prefix from the cache.
    /// With a breaker's place and steady share, the prefix goes on past it.
    pub fn saving(&self, mended: Option<(usize, f64)>, prices: &Prices) -> Money {
        let each = self.cuts.iter().skip(1).filter_map(|cut| {
            let span = cut.call.span;
            let call = span.call.as_ref()?;
            let usage = span
                .charge
                .as_ref()
                .and_then(|charge| charge.usage)
                .or(span.call.as_ref()?.usage)?;
            let cacheable = Some(cut.shared_tokens + cut.regained(mended))
                .filter(|tokens| *tokens >= MIN_CACHED_TOKENS)?;
            saving(call, usage, cacheable.min(usage.input), span.start, prices)
        });
        each.sum()
    }
}

impl Cut<'_> {
    fn regained(&self, mended: Option<(usize, f64)>) -> u64 {
        let here = mended.filter(|(at, _)| self.at == Some(*at));
        here.map_or(0, |(at, steady_share)| {
            self.stranded_tokens + (tokens(&self.call.span.input[at]) as f64 * steady_share) as u64
        })
    }
}

fn saving(call: &Call, usage: Usage, cacheable: u64, at: Time, prices: &Prices) -> Option<Money> {
    let gained = cacheable.checked_sub(usage.cache_read)?;
    // What is read no longer has to be written.
    let cache_write = usage.cache_write.saturating_sub(gained);
    let better = Usage {
        cache_read: cacheable,
        cache_write,
        cache_write_1h: usage.cache_write_1h.min(cache_write),
        ..usage
    };
    Some(
        (prices.quote(call, usage, at)?.total - prices.quote(call, better, at)?.total)
            .max(Money::ZERO),
    )
}
