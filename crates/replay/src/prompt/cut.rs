//! Cuts messages into units, by their stored blocks and their inferred template.

use std::ops::Range;

use tellwhy_model::{Block, BlockKind, Pieces, Source, Span};
use tellwhy_providers::{Message, Part, Role};
use tellwhy_templates::{FilledBlock, Filling};

use super::{Body, Piece, Prompt, Sentence, Unit};
use crate::DocumentList;

/// More text than this between two documents is not their markup.
const MARKUP_BYTES: usize = 120;

/// Some bytes of a text that are not the template's, with the id of the document that they are.
type Mark = (Range<usize>, Filling, Option<String>);

/// One text, while it is cut from its start to its end.
struct Cutter<'a> {
    text: &'a str,
    at: usize,
    gap: String,
    sentence: Sentence,
    units: &'a mut Vec<Unit>,
}

impl Prompt {
    /// `messages` have their numbers among the recorded ones. `None` if a block is not in its message.
    pub(crate) fn cut(
        messages: &[(usize, Message)],
        span: &Span,
        pieces: &Pieces,
        filled: &[FilledBlock],
    ) -> Option<Self> {
        let tools = span
            .input
            .iter()
            .filter(|block| block.kind == BlockKind::ToolSchema)
            .count();
        let is_asking =
            |message: &Message| message.role == Role::User && message.texts().next().is_some();
        let last_asking = messages
            .iter()
            .rposition(|(_, message)| is_asking(message))
            .unwrap_or(0);
        let history_end = messages[..last_asking]
            .iter()
            .rposition(|(_, message)| message.role == Role::Assistant);

        let mut units = Vec::new();
        for (place, (number, message)) in messages.iter().enumerate() {
            let unit = |body| Unit {
                gap: String::new(),
                body,
            };
            if !message.role.instructs() && (!is_asking(message) || Some(place) <= history_end) {
                units.push(unit(Body::Message(message.clone())));
                continue;
            }
            units.push(unit(Body::Turn(message.role)));
            let is_its_text = |block: &Block| {
                block.message as usize == tools + number
                    && matches!(block.kind, BlockKind::Text | BlockKind::Label)
            };
            let blocks: Vec<_> = span
                .input
                .iter()
                .enumerate()
                .filter(|(_, block)| is_its_text(block))
                .collect();
            // The first block of each text has no gap.
            let mut texts = blocks.chunk_by(|_, (_, next)| next.gap.is_some());
            for part in &message.parts {
                match part {
                    Part::Text(text) => {
                        let marks = marks(text, texts.next()?, pieces, filled)?;
                        Cutter::new(text, &mut units).cut(&marks);
                    }
                    other => units.push(unit(Body::Part(other.clone()))),
                }
            }
        }
        Some(Self { units })
    }
}

fn marks(
    text: &str,
    blocks: &[(usize, &Block)],
    pieces: &Pieces,
    filled: &[FilledBlock],
) -> Option<Vec<Mark>> {
    let mut marks = Vec::new();
    let mut at = 0;
    for (place, block) in blocks {
        let own = pieces.text(&block.text)?;
        let start = at + text[at..].find(own)?;
        at = start + own.len();
        match (
            filled.iter().find(|filled| filled.place == *place),
            block.source,
        ) {
            (Some(filled), _) => marks.extend(filled.fillings.iter().map(|(bytes, filling)| {
                (
                    start + bytes.start..start + bytes.end,
                    filling.clone(),
                    None,
                )
            })),
            (None, Source::Retrieved) if block.kind == BlockKind::Label => {
                marks.push((start..at, Filling::Label, None))
            }
            (None, Source::Retrieved) => {
                mark_heading(&text[..start], block.doc_id.as_deref(), &mut marks);
                marks.push((start..at, Filling::Document, block.doc_id.clone()))
            }
            (None, Source::User) => marks.push((start..at, Filling::Question, None)),
            (None, _) => {}
        }
    }
    Some(marks)
}

/// A document begins with the line that has its id, if that ends the text `before` it.
fn mark_heading(before: &str, id: Option<&str>, marks: &mut Vec<Mark>) {
    let last_document = marks
        .iter()
        .rfind(|(_, filling, _)| *filling == Filling::Document);
    let free = last_document.map_or(0, |(bytes, ..)| bytes.end);
    // A shorter id is in any text by chance.
    let found = id
        .filter(|id| id.len() >= 3)
        .and_then(|id| before[free..].rfind(id));
    let line = found.map(|at| {
        before[..free + at]
            .rfind('\n')
            .map_or(0, |newline| newline + 1)
    });
    if let Some(line) = line.filter(|line| *line >= free && before.len() - line <= MARKUP_BYTES / 2)
    {
        marks.retain(|(bytes, ..)| bytes.start < line);
        marks
            .iter_mut()
            .for_each(|(bytes, ..)| bytes.end = bytes.end.min(line));
        marks.push((line..before.len(), Filling::Label, None));
    }
}

/// Where the first sentence of the text ends, if it does. `is_first` says that nothing of it has come before.
fn sentence_end(text: &str, is_first: bool) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let end = at + character.len_utf8();
        let is_before_space = characters
            .peek()
            .is_none_or(|(_, next)| next.is_whitespace());
        let is_closing = "\"”')".contains(character) && text[..at].ends_with(['.', '!', '?']);
        let is_numbering =
            is_first && at <= 2 && text[..at].bytes().all(|byte| byte.is_ascii_digit());
        match character {
            '\n' => return Some(text[..at].trim_end().len()),
            '。' | '！' | '？' => return Some(end),
            '.' | '!' | '?' | '।' if is_before_space && !is_numbering => return Some(end),
            _ if is_closing && is_before_space => return Some(end),
            _ => {}
        }
    }
    None
}

impl<'a> Cutter<'a> {
    fn new(text: &'a str, units: &'a mut Vec<Unit>) -> Self {
        Self {
            text,
            at: 0,
            gap: String::new(),
            sentence: Sentence::default(),
            units,
        }
    }

    fn cut(mut self, mut marks: &[Mark]) {
        while let Some((bytes, filling, _)) = marks.first() {
            self.take_fixed(bytes.start, !matches!(filling, Filling::Value(_)));
            let own = &self.text[bytes.clone()];
            let mut taken = 1;
            self.at = bytes.end;
            match filling {
                Filling::Value(name) => self.sentence.0.push(Piece::Slot {
                    name: name.clone(),
                    value: own.to_owned(),
                }),
                Filling::History => self.push(Body::History(own.to_owned())),
                Filling::Question => self.take_question(own),
                Filling::Label | Filling::Document => taken = self.take_documents(marks),
            }
            marks = &marks[taken..];
        }
        self.take_fixed(self.text.len(), true);
        self.push(Body::EndOfText);
    }

    fn push(&mut self, body: Body) {
        let gap = std::mem::take(&mut self.gap);
        self.units.push(Unit { gap, body });
    }

    fn skip_space<'t>(&mut self, text: &'t str) -> &'t str {
        let rest = text.trim_start();
        self.gap += &text[..text.len() - rest.len()];
        rest
    }

    /// The template's own text up to `end`. Unless `is_complete`, its last sentence goes on with a slot.
    fn take_fixed(&mut self, end: usize, is_complete: bool) {
        let mut rest = &self.text[self.at..end];
        loop {
            let is_first = self.sentence.0.is_empty();
            if is_first {
                rest = self.skip_space(rest);
            }
            let length =
                sentence_end(rest, is_first).or(is_complete.then(|| rest.trim_end().len()));
            let (words, after) = rest.split_at(length.unwrap_or(rest.len()));
            self.sentence
                .0
                .extend((!words.is_empty()).then(|| Piece::Fixed(words.to_owned())));
            if length.is_none() || self.sentence.0.is_empty() {
                return;
            }
            let sentence = std::mem::take(&mut self.sentence);
            self.push(Body::Sentence(sentence));
            rest = after;
        }
    }

    fn take_question(&mut self, mut rest: &str) {
        loop {
            rest = self.skip_space(rest);
            if rest.is_empty() {
                return;
            }
            let (sentence, after) =
                rest.split_at(sentence_end(rest, true).unwrap_or(rest.trim_end().len()));
            self.push(Body::Question(sentence.to_owned()));
            rest = after;
        }
    }

    /// Takes the list that the first mark begins, and gives how many marks that has.
    fn take_documents(&mut self, marks: &[Mark]) -> usize {
        let mut list = DocumentList::default();
        let mut end = marks[0].0.start;
        let mut taken = 0;
        for (number, (bytes, filling, id)) in marks.iter().enumerate() {
            if bytes.start - end > MARKUP_BYTES {
                break;
            }
            if *filling == Filling::Document {
                list.push(
                    &self.text[end..bytes.start],
                    id.clone(),
                    &self.text[bytes.clone()],
                );
                end = bytes.end;
                taken = number + 1;
            }
        }
        // A label with no document is left to the fixed text.
        self.at = end;
        if taken > 0 {
            self.push(Body::Documents(list));
        }
        taken.max(1)
    }
}
