//! A trace's records with their text taken out, and the way back.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Block, FlatRecords, PieceId, Pieces, Records, Strings, Trace, json};

use super::metadata::is_metadata;
use super::shelf::{Escape, Parts, Shelf};
use crate::Rules;

/// How much of the question and the answer a list of traces can show.
const PREVIEW_BYTES: usize = 300;
/// What stands for each string of a trace whose text is not there.
pub const NO_TEXT: &str = "[no text]";

/// What is sealed. A piece that is made of others is empty here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TraceText {
    pub pieces: Strings,
    /// For each piece, whether it is part of a prompt, an answer or another input or output.
    pub searchable: Vec<bool>,
    /// Pieces that can be read on their own, for a list of traces.
    pub question: Option<PieceId>,
    pub answer: Option<PieceId>,
}

/// What is kept in the clear. It is stored without field names: a change to it is a change of the data format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Skeleton {
    records: FlatRecords,
    /// For each string of the records, the piece that was taken from there.
    taken: Vec<Option<PieceId>>,
    composites: Vec<(PieceId, Parts)>,
}

impl Skeleton {
    pub(crate) fn part(records: Records, trace: &Trace, mut shelf: Shelf, rules: &Rules) -> (Self, TraceText) {
        let mut skeleton = Self { records: records.flatten(), ..Self::default() };
        skeleton.records.for_each_string(&mut |key, text| {
            let is_text = !text.is_empty() && !is_metadata(key, text, rules);
            skeleton.taken.push(is_text.then(|| shelf.put(&std::mem::take(text))));
        });
        let [question, answer] = [trace.question(), trace.answer()].map(|block| preview(block?, &mut shelf));

        let mut searchable: Vec<bool> = shelf.entries.values().map(|entry| entry.searchable).collect();
        for (piece, entry) in shelf.entries.values().enumerate().rev().filter(|(_, entry)| !entry.parts.is_empty()) {
            if std::mem::take(&mut searchable[piece]) {
                entry.parts.iter().for_each(|(part, _)| searchable[*part as usize] = true);
            }
        }
        let plain = shelf.entries.iter().filter(|(_, entry)| entry.parts.is_empty());
        let mut pieces = Strings::with_capacity(searchable.len(), plain.map(|(text, _)| text.len()).sum());
        for (piece, (text, entry)) in shelf.entries.into_iter().enumerate() {
            if entry.parts.is_empty() {
                pieces.push(&text);
            } else {
                skeleton.composites.push((piece as PieceId, entry.parts));
                pieces.push("");
            }
        }
        (skeleton, TraceText { pieces, searchable, question, answer })
    }

    /// The records exactly as they were, and every piece that a span refers to.
    pub fn restore(mut self, stored_pieces: Option<Vec<String>>) -> (Records, Pieces) {
        let mut pieces = Pieces(stored_pieces.unwrap_or_default());
        for (piece, parts) in &self.composites {
            let mut text = String::new();
            for (part, escape) in parts {
                let part = pieces.get(*part).unwrap_or_default();
                match escape {
                    Escape::None => text.push_str(part),
                    Escape::Json | Escape::AsciiJson => {
                        text.push_str(&json::escape(part, *escape == Escape::AsciiJson))
                    }
                }
            }
            if let Some(slot) = pieces.0.get_mut(*piece as usize) {
                *slot = text;
            }
        }
        let mut taken = self.taken.into_iter();
        self.records.for_each_string(&mut |_, text| {
            if let Some(piece) = taken.next().flatten() {
                pieces.get(piece).unwrap_or(NO_TEXT).clone_into(text);
            }
        });
        (self.records.expand(), pieces)
    }
}

fn preview(block: &Block, shelf: &mut Shelf) -> Option<PieceId> {
    let (text, entry) = shelf.entries.get_index(block.text.piece as usize).filter(|_| !block.kind.is_media())?;
    if entry.parts.is_empty() && text.len() <= PREVIEW_BYTES * 10 {
        return Some(block.text.piece);
    }
    let beginning = format!("{}…", &text[..text.floor_char_boundary(PREVIEW_BYTES)]);
    Some(shelf.whole(&beginning))
}
