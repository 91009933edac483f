//! What the user asked in a trace, and what they were answered. Every list and page shows these.

use crate::{Block, BlockKind, PieceId, Source, Span, SpanId, SpanKind, Trace};

/// A question or an answer: the paragraphs of one message that have one source.
#[derive(Clone, Copy)]
pub struct Utterance<'a> {
    pub span: SpanId,
    message: &'a [Block],
    kind: BlockKind,
    source: Source,
}

impl<'a> Utterance<'a> {
    fn like(block: &Block, message: &'a [Block], span: &Span) -> Self {
        Self {
            span: span.id,
            message,
            kind: block.kind,
            source: block.source,
        }
    }

    fn of_prose(message: &'a [Block], source: Source, span: &Span) -> Option<Self> {
        let is_prose = |block: &&Block| block.kind == BlockKind::Text && block.source == source;
        Some(Self::like(message.iter().find(is_prose)?, message, span))
    }

    /// Whatever comes first, where nothing is prose.
    fn of_any(blocks: &'a [Block], span: &Span) -> Option<Self> {
        let message = messages(blocks).next()?;
        Some(Self::like(&message[0], message, span))
    }

    fn has(&self, block: &Block) -> bool {
        (block.kind, block.source) == (self.kind, self.source) && !block.kind.is_media()
    }

    pub fn blocks(self) -> impl Iterator<Item = &'a Block> {
        self.message.iter().filter(move |block| self.has(block))
    }

    /// The rest of its message.
    pub fn others(self) -> impl Iterator<Item = &'a Block> {
        self.message.iter().filter(move |block| !self.has(block))
    }

    /// As it was written, with `…` where a document or a template's words are left out of it.
    /// `None` if it is not text.
    pub fn text<'p>(self, piece: impl Fn(PieceId) -> Option<&'p str>) -> Option<String> {
        let mut text = None::<String>;
        let mut has_skipped = false;
        for block in self.message {
            if !self.has(block) {
                has_skipped |= matches!(block.kind, BlockKind::Text | BlockKind::Label);
                continue;
            }
            let words = piece(block.text.piece)?;
            match &mut text {
                None => text = Some(words.to_owned()),
                Some(text) if has_skipped => text.extend(["\n…\n", words]),
                Some(text) => text.extend([block.gap.and_then(&piece).unwrap_or("\n"), words]),
            }
            has_skipped = false;
        }
        text
    }
}

/// The text, or its beginning with `…` after it.
pub fn beginning(mut text: String, most_bytes: usize) -> String {
    if text.len() > most_bytes {
        text.truncate(text.floor_char_boundary(most_bytes));
        text.push('…');
    }
    text
}

fn messages(blocks: &[Block]) -> impl DoubleEndedIterator<Item = &[Block]> {
    blocks.chunk_by(|a, b| a.message == b.message)
}

fn asked_in(span: &Span) -> Option<Utterance<'_>> {
    messages(&span.input)
        .rev()
        .find_map(|message| Utterance::of_prose(message, Source::User, span))
}

/// A model's first message is its first choice. A framework's output is often the whole
/// conversation, in which the answer comes last.
fn answered_in(span: &Span) -> Option<Utterance<'_>> {
    let prose = |message| Utterance::of_prose(message, Source::Answer, span);
    if span.kind == SpanKind::Llm {
        return messages(&span.output).find_map(prose);
    }
    let is_users = |message: &&[Block]| message[0].role == "user";
    messages(&span.output)
        .rev()
        .take_while(|message| !is_users(message))
        .find_map(prose)
}

impl Trace {
    /// The root's input, or else the user's last turn in the first prompt.
    pub fn question(&self) -> Option<Utterance<'_>> {
        let mut spans = self
            .root()
            .into_iter()
            .chain(self.prompted())
            .chain(&self.spans);
        spans.find_map(asked_in).or_else(|| {
            let first = self.by_authority().next()?;
            Utterance::of_any(&first.input, first)
        })
    }

    /// Whether [`Self::question`] is taken from a prompt, in which a template may surround it.
    pub fn is_question_in_prompt(&self) -> bool {
        let asks = |span: &Span| asked_in(span).is_some();
        !self
            .root()
            .is_some_and(|root| root.kind != SpanKind::Llm && asks(root))
            && self.prompted().into_iter().any(asks)
    }

    /// The root's output, or else the last model's. A draft that a retry replaced is never the
    /// answer, even if the retry failed.
    pub fn answer(&self) -> Option<Utterance<'_>> {
        let calls: Vec<_> = self
            .application_spans()
            .into_iter()
            .filter(|span| span.kind == SpanKind::Llm)
            .collect();
        let last_retry = calls.iter().rposition(|span| span.retry_count() > Some(0));
        let standing = calls[last_retry.unwrap_or(0)..].iter().rev().copied();
        let spans = || self.root().into_iter().chain(standing.clone());
        spans()
            .find_map(answered_in)
            .or_else(|| spans().find_map(|span| Utterance::of_any(&span.output, span)))
    }

    /// The text that is this trace's own, unlike its history, instructions and documents: the
    /// question, what models and tools gave, and errors. Each comes as its paragraphs.
    pub fn new_text(&self) -> impl Iterator<Item = (SpanId, Vec<PieceId>)> {
        let piece = |block: &Block| block.text.piece;
        let exchange = self.answer().into_iter().chain(self.question());
        let exchange = exchange.map(move |said| (said.span, said.blocks().map(piece).collect()));
        let given = self.spans.iter().flat_map(move |span| {
            let gives = matches!(span.kind, SpanKind::Llm | SpanKind::Tool);
            let output = messages(&span.output)
                .filter(move |_| gives)
                .map(move |message| {
                    let texts = message.iter().filter(|block| !block.kind.is_media());
                    texts.map(piece).collect()
                });
            let error = span.error_message.map(|text| vec![text.piece]);
            output.chain(error).map(|pieces| (span.id, pieces))
        });
        exchange.chain(given)
    }
}
