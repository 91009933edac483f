//! What was retrieved, what was put in the prompt, and where truncation cut.

use std::collections::HashSet;

use tellwhy_model::{ContextBlock, Hit, SpanKind, Trace};

use crate::{Action, Change, ChangeKind, Item};

/// A summary names this many ids. The change itself has them all.
const MAX_NAMED: usize = 12;

pub(crate) fn compare(baseline: &Trace, candidate: &Trace) -> Vec<Change> {
    let lists = |kind, name, ids: fn(&Trace) -> Vec<String>| {
        of_lists(kind, name, ids(baseline), ids(candidate))
    };
    let changes = [
        lists(ChangeKind::Hits, "retrieved hits", |trace| {
            hits(trace, false)
        }),
        lists(ChangeKind::Hits, "reranked hits", |trace| hits(trace, true)),
        lists(ChangeKind::Context, "context chunks", |trace| {
            trace
                .spans
                .iter()
                .flat_map(|span| &span.context)
                .map(ToString::to_string)
                .collect()
        }),
        truncation(baseline, candidate),
    ];
    changes.into_iter().flatten().collect()
}

fn hits(trace: &Trace, reranked: bool) -> Vec<String> {
    let id = |hit: &Hit| {
        let doc_id = hit
            .doc_id
            .clone()
            .or_else(|| Some(format!("text:{}", hit.content?.hash)))?;
        Some(
            ContextBlock {
                doc_id,
                chunk_index: hit.chunk_index,
                token_count: None,
            }
            .to_string(),
        )
    };
    trace
        .spans
        .iter()
        .filter(|span| (span.kind == SpanKind::Reranker) == reranked)
        .flat_map(|span| &span.hits)
        .filter_map(id)
        .collect()
}

fn of_lists(
    kind: ChangeKind,
    name: &str,
    before: Vec<String>,
    after: Vec<String>,
) -> Option<Change> {
    if before == after {
        return None;
    }
    let only_in = |list: &[String], other: &[String]| {
        let other: HashSet<_> = other.iter().collect();
        list.iter()
            .filter(|id| !other.contains(id))
            .cloned()
            .collect::<Vec<_>>()
    };
    let parts = [
        ("lost", only_in(&before, &after)),
        ("gained", only_in(&after, &before)),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(_, ids)| !ids.is_empty())
        .map(|(verb, ids)| format!("{verb} {}", named(ids)))
        .collect();
    let (action, summary) = match parts.is_empty() {
        true => (
            if before.len() == after.len() {
                Action::Moved
            } else {
                Action::Changed
            },
            format!("{name}: {} → {}", named(&before), named(&after)),
        ),
        false => (Action::Changed, format!("{name}: {}", parts.join("; "))),
    };
    let [before, after] = [before, after].map(|ids| {
        Some(Item {
            ids: Some(ids),
            ..Item::default()
        })
    });
    Some(Change {
        kind,
        action,
        name: name.to_owned(),
        summary,
        before,
        after,
        words: Vec::new(),
        similar: None,
    })
}

fn named(ids: &[String]) -> String {
    let shown = ids[..ids.len().min(MAX_NAMED)].join(", ");
    if ids.len() > MAX_NAMED {
        format!("{shown} and {} more", ids.len() - MAX_NAMED)
    } else {
        shown
    }
}

fn truncation(baseline: &Trace, candidate: &Trace) -> Option<Change> {
    let (before, old_dropped) = plans(baseline);
    let (after, new_dropped) = plans(candidate);
    if (&before, &old_dropped) == (&after, &new_dropped) {
        return None;
    }
    let mut change = Change::of_values(ChangeKind::Truncation, "truncation", before, after);
    for (item, dropped) in [
        (&mut change.before, old_dropped),
        (&mut change.after, new_dropped),
    ] {
        if let Some(item) = item {
            item.ids = (!dropped.is_empty()).then_some(dropped);
        }
    }
    Some(change)
}

/// The trace's truncation in words, and the ids that it dropped.
fn plans(trace: &Trace) -> (Option<String>, Vec<String>) {
    let mut described: Vec<String> = trace
        .spans
        .iter()
        .filter_map(|span| Some(span.truncation.as_ref()?.describe(span.context.last())))
        .collect();
    described.dedup();
    let dropped = trace
        .spans
        .iter()
        .filter_map(|span| span.truncation.as_ref())
        .flat_map(|plan| &plan.dropped);
    (
        (!described.is_empty()).then(|| described.join("; then ")),
        dropped.map(ToString::to_string).collect(),
    )
}
