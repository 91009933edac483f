//! A change in spending, split into its reasons.
//!
//! The spending of a cohort is a product of ratios, one for each reason. The change is divided
//! among them by the logarithms of their own changes, so the parts sum to it and their order does
//! not matter.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Money, Spending};
use utoipa::ToSchema;

use crate::CauseKind;
use crate::sample::Sample;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CostSplit {
    pub baseline_usd: Money,
    pub candidate_usd: Money,
    /// They sum to the candidate less the baseline.
    pub parts: Vec<CostPart>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CostPart {
    /// `volume`, `context_size`, `answer_length`, `retries`, `tool_loops`, `cache` or `price`.
    pub name: String,
    pub usd: Money,
}

impl CostSplit {
    pub(crate) fn of(sample: &Sample) -> Option<Self> {
        if crate::metrics::unpriced(sample).is_some() {
            return None;
        }
        let mut sums = [Spending::default(); 2];
        let mut traces = [0.0; 2];
        for (side, one) in sample
            .rows
            .iter()
            .filter_map(|row| Some((row.side, row.facts.spending?)))
        {
            traces[side] += 1.0;
            sums[side] = sums[side] + one;
        }
        let scale = [0, 1].map(|side| {
            sample.volume.map_or(1.0, |volume| {
                volume[side] as f64 / sample.sizes()[side] as f64
            })
        });
        let totals = [0, 1].map(|side| sums[side].total * scale[side]);

        // What is paid for input, as a share of its price with no cache.
        let paid = |sum: &Spending| (sum.total - sum.wasted - sum.uncached[1]) / sum.uncached[0];
        let usual = [
            Some(paid(&sums[0]))
                .filter(|share| share.is_finite())
                .unwrap_or(1.0),
            1.0,
        ];
        // Tokens are valued at the baseline's prices and cache, so that a change of either shows
        // only as that.
        let prices =
            [0, 1].map(|kind| usual[kind] * sums[0].uncached[kind] / sums[0].tokens[kind].max(1.0));
        let valued = |tokens: [f64; 2]| tokens[0] * prices[0] + tokens[1] * prices[1];
        let ratios = [0, 1].map(|side| {
            let sum = &sums[side];
            let kept = sums[side].total - sums[side].wasted;
            let first = valued(sum.first_tokens);
            let with_usual_cache = usual[0] * sum.uncached[0] + sum.uncached[1];
            let with_usual_answers = valued([
                sum.first_tokens[0],
                sums[0].first_tokens[1] / traces[0] * traces[side],
            ]);
            [
                ("volume", traces[side] * scale[side]),
                ("context_size", with_usual_answers / traces[side]),
                ("answer_length", first / with_usual_answers),
                ("retries", sum.total / kept),
                ("tool_loops", valued(sum.tokens) / first),
                ("cache", kept / with_usual_cache),
                ("price", with_usual_cache / valued(sum.tokens)),
            ]
        });
        let growth = Some((totals[1] / totals[0]).ln()).filter(|growth| growth.is_finite())?;
        let mean_total = if growth.abs() < 1e-9 {
            totals[0]
        } else {
            (totals[1] - totals[0]) / growth
        };
        let parts = ratios[0]
            .iter()
            .zip(ratios[1])
            .map(|((name, before), (_, after))| {
                let part = mean_total * (after / before).ln();
                CostPart {
                    name: (*name).to_owned(),
                    usd: Money::about(if part.is_finite() { part } else { 0.0 }),
                }
            });
        let (mut parts, [baseline_usd, candidate_usd]): (Vec<_>, _) =
            (parts.collect(), totals.map(Money::about));
        // Rounding, and whatever has no tokens to tell by.
        let rest = candidate_usd - baseline_usd - parts.iter().map(|part| part.usd).sum();
        parts.last_mut()?.usd += rest;
        Some(Self {
            baseline_usd,
            candidate_usd,
            parts,
        })
    }

    /// The kind of cause that most of the change for each trace points to, if it points to one.
    pub(crate) fn main_cause(&self) -> Option<CauseKind> {
        let each_trace = self.parts.get(1..)?;
        let change: f64 = each_trace.iter().map(|part| part.usd.dollars()).sum();
        let main = each_trace
            .iter()
            .max_by(|a, b| (a.usd.dollars() / change).total_cmp(&(b.usd.dollars() / change)))?;
        match main.name.as_str() {
            "retries" => Some(CauseKind::Retries),
            "tool_loops" => Some(CauseKind::ToolLoop),
            "cache" => Some(CauseKind::Cache),
            "price" => Some(CauseKind::Model),
            _ => None,
        }
    }

    pub(crate) fn symptom(kind: CauseKind) -> Option<&'static str> {
        match kind {
            CauseKind::Retries => Some("the spending on attempts that were thrown away changed"),
            CauseKind::ToolLoop => Some("the spending on rounds after a tool changed"),
            CauseKind::Cache => Some("the prompt cache's saving changed"),
            CauseKind::Model => Some("the price of a token changed"),
            _ => None,
        }
    }
}
