//! Joins what different spans know: the router's model, the retriever's hits, the assembler's
//! chunks.

use std::collections::{HashMap, HashSet, VecDeque};
use tellwhy_model::Dimension;

use tellwhy_model::{Block, ContextBlock, Hit, Setting, Source, SpanKind, Trace, Tree};

pub(crate) fn complete(trace: &mut Trace) {
    note_cycles(trace);
    take_models_from_router(trace);
    take_templates_from_assembler(trace);
    take_chunk_indexes_from_context(trace);
    name_dropped_chunks(trace);
}

fn note_cycles(trace: &mut Trace) {
    let ids: HashSet<_> = trace.spans.iter().map(|span| span.id).collect();
    let tree = Tree::of(&trace.spans);
    for (span, parent) in trace.spans.iter_mut().zip(tree.parent) {
        if parent.is_none() && span.parent.is_some_and(|parent| ids.contains(&parent)) {
            span.problems.push("its parents form a cycle".into());
            span.problems.dedup();
        }
    }
}

/// A call that names no model used the one that was chosen last.
fn take_models_from_router(trace: &mut Trace) {
    let mut chosen = None;
    for span in &mut trace.spans {
        if let Some(Setting::Plain(model)) = span.settings.get("model_id") {
            chosen = Some(model.clone());
        }
        if let Some(call) = span
            .call
            .as_mut()
            .filter(|call| span.kind == SpanKind::Llm && call.model().is_none())
        {
            call.request_model.clone_from(&chosen);
        }
    }
}

/// Where a trace has several templates, a call that names none has that of the nearest span above it, or else the one
/// that was named last.
fn take_templates_from_assembler(trace: &mut Trace) {
    let templates: HashSet<_> = trace
        .spans
        .iter()
        .filter_map(|span| span.dimensions.get(&Dimension::Template))
        .collect();
    if templates.len() < 2 {
        return;
    }
    let tree = Tree::of(&trace.spans);
    let names_one = |place: &usize| {
        trace.spans[*place]
            .dimensions
            .contains_key(&Dimension::Template)
    };
    let mut above = vec![None; trace.spans.len()];
    for place in tree.order {
        above[place] =
            tree.parent[place].and_then(|parent| Some(parent).filter(names_one).or(above[parent]));
    }
    let mut latest = None;
    let mut sources = Vec::new();
    for (place, span) in trace.spans.iter().enumerate() {
        if names_one(&place) {
            latest = Some(place);
        } else if span.kind == SpanKind::Llm {
            let below_root = above[place].filter(|above| trace.spans[*above].parent.is_some());
            sources.extend(below_root.or(latest).map(|source| (place, source)));
        }
    }
    for (call, source) in sources {
        for name in [Dimension::Template, Dimension::TemplateVersion] {
            if let Some(value) = trace.spans[source].dimensions.get(&name).cloned() {
                trace.spans[call].dimensions.entry(name).or_insert(value);
            }
        }
    }
}

/// A document's chunks are in the prompt in the order that the latest `context_blocks` gives.
fn take_chunk_indexes_from_context(trace: &mut Trace) {
    let mut assembled = HashMap::<String, VecDeque<Option<u64>>>::new();
    for span in &mut trace.spans {
        if !span.context.is_empty() {
            assembled.clear();
            for chunk in &span.context {
                assembled
                    .entry(chunk.doc_id.clone())
                    .or_default()
                    .push_back(chunk.chunk_index);
            }
        }
        let mut used = HashMap::<String, usize>::new();
        for Block {
            doc_id,
            chunk_index,
            ..
        } in &mut span.input
        {
            let Some((doc_id, indexes)) =
                doc_id.as_ref().and_then(|id| assembled.get_key_value(id))
            else {
                continue;
            };
            let nth = used
                .entry(doc_id.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            *chunk_index = chunk_index.or(indexes.get(*nth).copied().flatten());
        }
    }
}

/// Where a plan only counts what it dropped, that is the latest hits that the prompt lacks.
fn name_dropped_chunks(trace: &mut Trace) {
    let shown = trace
        .spans
        .iter()
        .flat_map(|span| &span.input)
        .filter(|block| block.source == Source::Retrieved);
    let shown: HashSet<_> = shown.map(|block| block.text.hash).collect();
    let mut hits: &[Hit] = &[];
    let mut named = Vec::new();
    for (index, span) in trace.spans.iter().enumerate() {
        if !span.hits.is_empty() {
            hits = &span.hits;
        }
        if !span
            .truncation
            .as_ref()
            .is_some_and(|plan| plan.dropped_anything() && plan.dropped.is_empty())
        {
            continue;
        }
        let mut room = HashMap::<&str, usize>::new();
        span.context
            .iter()
            .for_each(|chunk| *room.entry(&chunk.doc_id).or_default() += 1);
        let exact: HashSet<_> = span
            .context
            .iter()
            .map(|chunk| (chunk.doc_id.as_str(), chunk.chunk_index))
            .collect();
        let mut is_kept = |hit: &Hit, id: &str| match hit.chunk_index {
            _ if span.context.is_empty() => {
                shown.is_empty() || hit.content.is_some_and(|text| shown.contains(&text.hash))
            }
            Some(_) => exact.contains(&(id, hit.chunk_index)) || exact.contains(&(id, None)),
            None => room
                .get_mut(id)
                .filter(|room| **room > 0)
                .map(|room| *room -= 1)
                .is_some(),
        };
        let dropped = std::mem::take(&mut hits).iter().filter_map(|hit| {
            let doc_id = hit.doc_id.clone().filter(|id| !is_kept(hit, id))?;
            Some(ContextBlock {
                doc_id,
                chunk_index: hit.chunk_index,
                token_count: None,
            })
        });
        named.push((index, dropped.collect()));
    }
    for (index, dropped) in named {
        if let Some(plan) = &mut trace.spans[index].truncation {
            plan.dropped = dropped;
        }
    }
}
