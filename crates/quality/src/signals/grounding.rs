//! How far an answer rests on the documents that the model was shown.

use tellwhy_model::{BlockKind, Hit, Source, Span};

use super::citations::Citable;
use super::{Answer, Attempt, Reading, share};
use crate::language;

/// A shorter sentence, such as a greeting, needs no source.
const CLAIM_BYTES: usize = 20;

pub(super) fn extract(reading: &mut Reading, attempts: &[Attempt]) {
    let spans = &reading.trace.spans;
    // For each span, the latest hits and the latest chunks by then.
    let (mut hits, mut assembled): (&[Hit], Option<&Span>) = (&[], None);
    let mut attempts = attempts.iter().peekable();
    let mut retrieved = foldhash::HashSet::default();
    for (index, span) in spans.iter().enumerate() {
        if !span.hits.is_empty() {
            hits = &span.hits;
            assembled = None;
            retrieved.extend(hits.iter().filter_map(|hit| hit.doc_id.as_deref()));
        }
        assembled = Some(span)
            .filter(|span| !span.context.is_empty())
            .or(assembled);
        if let Some(plan) = &span.truncation {
            let dropped = plan
                .dropped
                .len()
                .max(plan.dropped_blocks.unwrap_or(0) as usize);
            let all = if span.context.is_empty() {
                hits.len().max(dropped)
            } else {
                span.context.len().saturating_add(dropped)
            };
            if all > 0 {
                reading.add(index, "evidence_dropped", share(dropped, all));
            }
        }
        let Some(attempt) = attempts.next_if(|attempt| attempt.index == index) else {
            continue;
        };
        let calls_tool = span
            .output
            .iter()
            .any(|block| block.kind == BlockKind::ToolCall);
        if let Some(answer) = attempt
            .answers
            .first()
            .filter(|answer| !calls_tool && !answer.stance.refuses && !answer.stance.does_not_know)
        {
            let (passages, citable) = shown(reading, attempt, hits, assembled, &retrieved);
            ground(reading, index, answer, &passages, &citable);
        }
    }
}

/// The documents that were found in the prompt. If its text was not recorded, the hits that were
/// kept for it.
fn shown<'a, 'trace: 'a>(
    reading: &Reading<'trace>,
    attempt: &Attempt<'a>,
    hits: &'a [Hit],
    assembled: Option<&'a Span>,
    retrieved: &'a foldhash::HashSet<&'a str>,
) -> (Vec<&'a str>, Citable<'a>) {
    let texts = reading.texts;
    let input = &attempt.span.input;
    let mut citable = Citable::new(retrieved);
    let mut passages = Vec::new();
    for block in input
        .iter()
        .filter(|block| block.source == Source::Retrieved)
    {
        if block.kind == BlockKind::Label {
            citable.add_label(texts(block.text.piece));
        } else {
            citable.add_document(block.doc_id.as_deref());
            passages.push(texts(block.text.piece));
        }
    }
    let chunks = assembled
        .filter(|_| attempt.is_answering)
        .map_or(&[][..], |span| &span.context);
    citable.add_ids(chunks.iter().map(|chunk| chunk.doc_id.as_str()));
    if passages.is_empty() && attempt.is_answering {
        let is_kept =
            |hit: &&Hit| chunks.is_empty() || hit.doc_id.as_ref().is_some_and(|id| citable.has(id));
        for hit in hits.iter().filter(is_kept).collect::<Vec<_>>() {
            citable.add_document(hit.doc_id.as_deref());
            passages.extend(hit.content.map(|content| texts(content.piece)));
        }
    }
    if !passages.is_empty() {
        passages.extend(
            input
                .iter()
                .filter(|block| block.source == Source::Tool && !block.kind.is_media())
                .map(|block| texts(block.text.piece)),
        );
    }
    (passages, citable)
}

fn ground(
    reading: &mut Reading,
    index: usize,
    answer: &Answer,
    passages: &[&str],
    citable: &Citable,
) {
    if !passages.is_empty()
        && let Some(support) = language::support(&answer.prose, passages)
    {
        reading.add(index, "context_overlap", support);
    }
    if citable.is_empty() {
        return;
    }
    let mut citations: Vec<bool> = answer.listed.iter().map(|id| citable.has(id)).collect();
    let lists_a_source = citations.contains(&true);
    let mut claims = 0;
    let mut covered = 0;
    for sentence in language::sentences(&answer.prose) {
        let cited = citable.cited_in(sentence);
        if !cited.is_empty() || (sentence.len() >= CLAIM_BYTES && !sentence.ends_with(['?', ':'])) {
            claims += 1;
            covered += usize::from(cited.contains(&true));
        }
        citations.extend(cited);
    }
    // A list of sources is for the whole answer.
    reading.add(
        index,
        "citation_coverage",
        if lists_a_source {
            1.0
        } else {
            share(covered, claims)
        },
    );
    if !citations.is_empty() {
        reading.add(
            index,
            "citation_valid",
            share(
                citations.iter().filter(|is_valid| **is_valid).count(),
                citations.len(),
            ),
        );
    }
}
