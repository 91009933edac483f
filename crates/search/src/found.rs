//! Where in a trace a phrase is.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Block, PieceId, Pieces, SpanId, Trace};
use utoipa::ToSchema;

use crate::Phrase;

const BYTES_BEFORE: usize = 60;
const BYTES_AFTER: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Found {
    /// Null for the reason of a score that is about the whole trace.
    pub span_id: Option<SpanId>,
    /// Whether it was said in this trace: in the question, an answer, a tool's result or an error.
    /// If not, it is in history, instructions or a document.
    pub is_said: bool,
    pub before: String,
    /// The match, as it is written.
    pub text: String,
    pub after: String,
}

/// Pieces that are read one after another, and the span that has them.
type Passage = (Option<SpanId>, Vec<PieceId>);

impl Phrase {
    /// The place where it was said, or else the first that holds it.
    pub fn find_in_trace(&self, trace: &Trace, pieces: &Pieces) -> Option<Found> {
        let said = trace
            .new_text()
            .map(|(span, pieces)| ((Some(span), pieces), true));
        // A chat repeats its messages in every call.
        let mut seen = HashSet::new();
        said.chain(passages(trace).map(|passage| (passage, false)))
            .filter(|((_, passage), _)| seen.insert(passage.clone()))
            .find_map(|((span_id, passage), is_said)| {
                let paragraphs = passage.iter().filter_map(|piece| pieces.get(*piece));
                let text = paragraphs.collect::<Vec<_>>().join("\n");
                let range = self.find(&text)?;
                let start = text.ceil_char_boundary(range.start.saturating_sub(BYTES_BEFORE));
                let mark = if start > 0 { "…" } else { "" };
                Some(Found {
                    span_id,
                    is_said,
                    before: format!("{mark}{}", &text[start..range.start]),
                    after: tellwhy_model::beginning(text[range.end..].to_owned(), BYTES_AFTER),
                    text: text[range].to_owned(),
                })
            })
    }
}

fn passages(trace: &Trace) -> impl Iterator<Item = Passage> {
    let of_spans = trace.spans.iter().flat_map(|span| {
        let messages = [&span.input, &span.output]
            .into_iter()
            .flat_map(|blocks| blocks.chunk_by(|a, b| a.message == b.message));
        let messages = messages.map(|message: &[Block]| {
            let texts = message.iter().filter(|block| !block.kind.is_media());
            texts.map(|block| block.text.piece).collect()
        });
        let hits = span
            .hits
            .iter()
            .filter_map(|hit| Some(vec![hit.content?.piece]));
        messages.chain(hits).map(|passage| (Some(span.id), passage))
    });
    let reasons = trace.all_scores().into_iter();
    of_spans.chain(reasons.filter_map(|score| Some((score.span_id, vec![score.reason?.piece]))))
}
