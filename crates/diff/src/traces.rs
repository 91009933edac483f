//! What changed between the prompts of two traces.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Dimension, Money, Time, Trace, TraceId};
use utoipa::ToSchema;

use crate::{Change, ChangeKind, Shown, blocks, retrieval, settings};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceDiff {
    /// Nothing differs, and both have a prompt or its hash to show it.
    pub identical: bool,
    /// Of the blocks in either prompt, the share that was added, removed, moved or edited.
    pub changed_share: f64,
    pub changed_blocks: usize,
    pub unchanged_blocks: usize,
    pub changes: Vec<Change>,
    pub report: crate::Report,
    pub baseline: Side,
    pub candidate: Side,
}

/// What tells the two traces apart without being part of a prompt.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Side {
    pub trace_id: TraceId,
    pub start_time: Time,
    pub release: Option<String>,
    pub flags: BTreeMap<String, String>,
    pub model_calls: u64,
    pub cost_usd: Option<Money>,
    /// Whether the messages of a model call were recorded.
    pub has_prompt: bool,
}

pub fn traces(baseline: Shown, candidate: Shown) -> TraceDiff {
    let blocks = blocks::compare(baseline, candidate);
    let changed_blocks = blocks.changes.len();
    let old = side(baseline.trace);
    let new = side(candidate.trace);
    let has_text = old.has_prompt && new.has_prompt;
    let mut changes = settings::compare(baseline, candidate);
    changes.extend(retrieval::compare(baseline.trace, candidate.trace));
    changes.extend(blocks.changes);

    let mut changed_share =
        changed_blocks as f64 / (changed_blocks + blocks.unchanged).max(1) as f64;
    let old_hash = assembled_hashes(baseline.trace);
    let new_hash = assembled_hashes(candidate.trace);
    let is_comparable = has_text || (old_hash.is_some() && new_hash.is_some());
    if !has_text && old_hash != new_hash {
        changes.push(Change::of_values(
            ChangeKind::PromptHash,
            "assembled_prompt_hash",
            old_hash,
            new_hash,
        ));
    }
    if !has_text
        && changes
            .iter()
            .any(|change| matches!(change.kind, ChangeKind::PromptHash | ChangeKind::Context))
    {
        changed_share = changed_share.max(share_by_chunks(baseline.trace, candidate.trace));
    }
    let mut diff = TraceDiff {
        report: crate::Report::default(),
        identical: changes.is_empty() && is_comparable,
        changed_share,
        changed_blocks,
        unchanged_blocks: blocks.unchanged,
        changes,
        baseline: old,
        candidate: new,
    };
    diff.pair_similar(None);
    diff.report.text = diff.sentence();
    diff
}

impl TraceDiff {
    /// As it is kept for good: what the text showed to be an edit stays one, and the text goes.
    pub fn without_text(&self, baseline: &Trace, candidate: &Trace) -> Self {
        let pieces = &tellwhy_model::Pieces::default();
        let is_block =
            |change: &Change| matches!(change.kind, ChangeKind::Block | ChangeKind::ToolSchema);
        let mut changes = traces(
            Shown {
                trace: baseline,
                pieces,
            },
            Shown {
                trace: candidate,
                pieces,
            },
        )
        .changes;
        changes.retain(|change| !is_block(change));
        changes.extend(
            self.changes
                .iter()
                .filter(|change| is_block(change))
                .cloned()
                .map(|mut change| {
                    change.words.clear();
                    change
                        .before
                        .iter_mut()
                        .chain(&mut change.after)
                        .for_each(|item| item.text = None);
                    change
                }),
        );
        Self {
            changes,
            report: crate::Report {
                text: self.sentence(),
                ..Default::default()
            },
            ..self.clone()
        }
    }
}

/// With no text, the blocks that we know of are the chunks. If those are the same, the rest of the prompt is what changed.
fn share_by_chunks(baseline: &Trace, candidate: &Trace) -> f64 {
    let chunks = |trace: &Trace| {
        trace
            .spans
            .iter()
            .flat_map(|span| &span.context)
            .map(ToString::to_string)
            .collect::<std::collections::HashSet<_>>()
    };
    let old = chunks(baseline);
    let new = chunks(candidate);
    match old.symmetric_difference(&new).count() {
        0 => 1.0 / (old.len() + 1) as f64,
        changed => changed as f64 / old.union(&new).count() as f64,
    }
}

fn assembled_hashes(trace: &Trace) -> Option<String> {
    let mut hashes: Vec<&str> = trace
        .spans
        .iter()
        .filter_map(|span| span.assembled_prompt_hash.as_deref())
        .collect();
    hashes.dedup();
    (!hashes.is_empty()).then(|| hashes.join(", "))
}

fn side(trace: &Trace) -> Side {
    let totals = trace.totals();
    Side {
        trace_id: trace.id,
        start_time: trace.start(),
        release: trace.dimensions().remove(&Dimension::Release),
        flags: trace.flags(),
        model_calls: totals.model_calls,
        cost_usd: totals.cost,
        has_prompt: !trace.prompt().is_empty(),
    }
}
