//! Prompt caches: their hit rate, what breaks the shared prefix, and what mending that would save.

use std::collections::HashSet;
use tellwhy_model::{Block, Span, TraceId};
use tellwhy_templates::Cut;

use serde::Deserialize;
use tellwhy_api::{CacheGroup, CacheReport, PrefixBreaker};
use tellwhy_billing::{CacheStudy, Prompted};
use tellwhy_model::{Condition, Dimension, Money, Source, SpanKind, Trace};

use super::Reader;
use super::spending::Calls;
use crate::Result;

const SAMPLE_TRACES: usize = 2000;
/// Where templates are needed, the text of each is read.
const RECUT_TRACES: usize = 500;
/// Each costs a read of two traces. The others have their counts, and no study of their prompts.
const STUDIED_GROUPS: usize = 50;
const EXCERPT_BYTES: usize = 40;

struct Studied {
    stored: Vec<Trace>,
    /// The latest again, with each slot as a block. It is empty if no template is needed.
    recut: Vec<Trace>,
}

impl Studied {
    /// The stored block in which a recut one lies, with its place.
    fn stored_block(&self, (id, block): (TraceId, &Block)) -> Option<(usize, &Block)> {
        let [recut, stored] =
            [&self.recut, &self.stored].map(|traces| traces.iter().find(|trace| trace.id == id));
        let place_in = |span: &Span| {
            span.input
                .iter()
                .position(|other| std::ptr::eq(other, block))
        };
        let (span, place) = recut?
            .spans
            .iter()
            .enumerate()
            .find_map(|(index, span)| Some((index, place_in(span)?)))?;
        let offset: u64 = recut?.spans[span].input[..place]
            .iter()
            .map(|block| block.length)
            .sum();
        let mut end = 0;
        stored?
            .spans
            .get(span)?
            .input
            .iter()
            .enumerate()
            .find(|(_, block)| {
                end += block.length;
                end > offset
            })
    }
}

impl Reader {
    pub async fn cache_report(&self, filter: &[Condition]) -> Result<CacheReport> {
        #[derive(Deserialize)]
        struct Overall {
            hit_rate: Option<f64>,
        }
        let context = self.context().await?;
        let Calls { traces, spans, .. } = self.calls(&context, filter).await?;
        let calls = format!("{spans} WHERE kind = 'llm' AND input_tokens > 0");
        let hit_rate = "CAST(sum(cache_read_tokens) AS DOUBLE) / sum(input_tokens) AS hit_rate";
        let overall: Vec<Overall> = context
            .rows(&format!("SELECT {hit_rate} FROM {calls}"))
            .await?;
        let mut groups: Vec<CacheGroup> = context
            .rows(&format!(
                "SELECT service, feature, template, model, count(*) AS calls, count(*) FILTER (WHERE cache_read_tokens > 0) AS calls_with_a_hit, \
                 sum(input_tokens) AS input_tokens, sum(cache_read_tokens) AS cache_read_tokens, {hit_rate}, sum(cost_usd) AS cost_usd \
                 FROM {calls} GROUP BY 1, 2, 3, 4 ORDER BY input_tokens DESC, 1, 2, 3, 4 "
            ))
            .await?;
        let stored = context.latest_traces(&traces, SAMPLE_TRACES).await?;
        let snapshot = self.snapshot().await?;
        let latest = context.seqs(&format!("SELECT seq FROM {traces} WHERE model_calls > 0 ORDER BY start_time DESC, trace_id LIMIT {RECUT_TRACES}")).await?;
        let near = self.templates_near(&snapshot, latest).await?;
        let recut = self
            .recut_each(&snapshot, near, Cut::Slots, |_, (trace, _)| Some(trace))
            .await?;
        let sample = Studied {
            recut: recut.into_values().collect(),
            stored,
        };
        for group in groups.iter_mut().take(STUDIED_GROUPS) {
            self.study(group, &sample).await?;
        }
        let saving_usd = groups.iter().map(|group| group.saving_usd).sum();
        Ok(CacheReport {
            hit_rate: overall.first().and_then(|overall| overall.hit_rate),
            saving_usd,
            groups,
        })
    }

    async fn study(&self, group: &mut CacheGroup, sample: &Studied) -> Result<()> {
        let [recut, stored] = [&sample.recut, &sample.stored].map(|traces| {
            traces
                .iter()
                .flat_map(|trace| calls_of(group, trace))
                .collect::<Vec<_>>()
        });
        let study = CacheStudy::of(if recut.len() > 1 { recut } else { stored });
        let mut mended = None;
        if let Some(breaker) = study.breaker() {
            let stored = breaker.examples.map(|example| {
                (
                    example.0,
                    sample
                        .stored_block(example)
                        .unwrap_or((breaker.at, example.1)),
                )
            });
            let (steady_share, excerpts) = self
                .compare_examples(stored.map(|(id, (_, block))| (id, block)))
                .await?;
            let stranded_tokens = study.stranded_tokens(&breaker, steady_share);
            mended = Some((breaker.at, steady_share));
            group.breaker = (stranded_tokens > 0).then(|| PrefixBreaker {
                position: stored[1].1.0 + 1,
                source: breaker.examples[1].1.source,
                share_of_calls: breaker.calls as f64 / (study.calls() - 1) as f64,
                stranded_tokens,
                example_trace_ids: breaker.examples.map(|(trace, _)| trace).into(),
                excerpts,
            });
        }
        let prices = self.prices().await?;
        let scaled = |saving: Money| {
            Money(
                (saving.0 as f64 * group.input_tokens as f64 / study.input_tokens().max(1) as f64)
                    as i128,
            )
        };
        group.saving_usd = scaled(study.saving(mended, &prices));
        group.unused_usd = scaled(study.saving(None, &prices));
        group.sampled_calls = study.calls() as u64;
        Ok(())
    }

    /// How much of the block's text is the same in both examples, and where they differ. With no text, none is.
    async fn compare_examples(
        &self,
        examples: [(TraceId, &Block); 2],
    ) -> Result<(f64, Vec<String>)> {
        let mut texts = Vec::new();
        for (id, block) in examples
            .into_iter()
            .filter(|(_, block)| !block.kind.is_media())
        {
            let Some(stored) = self.example(id).await? else {
                continue;
            };
            let blocks = stored.trace.spans.iter().flat_map(|span| &span.input);
            let mut same = blocks.filter(|other| other.text.hash == block.text.hash);
            texts.extend(
                same.find_map(|same| stored.pieces.text(&same.text))
                    .map(str::to_owned),
            );
        }
        let [first, second] = &texts[..] else {
            return Ok((0.0, Vec::new()));
        };
        let words: HashSet<_> = first.split_whitespace().collect();
        let steady: usize = second
            .split_whitespace()
            .filter(|word| words.contains(word))
            .map(|word| word.len() + 1)
            .sum();
        let is_authored = matches!(examples[1].1.source, Source::System | Source::ToolSchema);
        let parting = first
            .bytes()
            .zip(second.bytes())
            .take_while(|(a, b)| a == b)
            .count();
        let excerpt = |text: &String| {
            let start = parting.saturating_sub(EXCERPT_BYTES);
            let end = (parting + EXCERPT_BYTES).min(text.len());
            text[text.floor_char_boundary(start)..text.ceil_char_boundary(end)].to_owned()
        };
        let steady_share = Some(steady as f64 / (second.len() + 1) as f64)
            .filter(|share| is_authored && *share > 0.8);
        Ok((
            steady_share.unwrap_or(0.0),
            texts.iter().map(excerpt).collect(),
        ))
    }
}

fn calls_of<'a>(group: &CacheGroup, trace: &'a Trace) -> Vec<Prompted<'a>> {
    let dimensions = trace.dimensions();
    let is_its_trace = dimensions.get(&Dimension::Feature) == group.feature.as_ref();
    let spans = trace.spans.iter().filter(|span| {
        is_its_trace
            && span.kind == SpanKind::Llm
            && span
                .input
                .first()
                .is_some_and(|block| block.tokens.is_some())
            && span.model() == group.model.as_deref()
            && span.dimension(Dimension::Template, &dimensions) == group.template.as_ref()
            && span.dimension(Dimension::Service, &dimensions) == group.service.as_ref()
    });
    spans
        .map(|span| Prompted {
            trace: trace.id,
            span,
        })
        .collect()
}
