//! Finds a trace's retrieved documents inside other text.

use std::ops::Range;

use foldhash::HashMap;

use crate::content::Document;

/// A document is looked up by its first bytes. A shorter one would be found everywhere.
const ANCHOR: usize = 8;
/// How much of a document that truncation cut in two must be left for it to be known.
const MIN_REMNANT: usize = 48;
/// Of the documents that begin alike, how many are tried on each side of where the text would sort.
const NEIGHBOURS: usize = 8;

#[derive(Default)]
pub(crate) struct Documents {
    /// Sorted by their trimmed content.
    sorted: Vec<(String, Document)>,
    by_anchor: HashMap<[u8; ANCHOR], Range<usize>>,
}

impl Documents {
    pub(crate) fn of<'a>(documents: impl Iterator<Item = &'a Document>) -> Self {
        let with_content = documents.filter_map(|document| {
            let content = document.content.as_deref()?.trim().to_owned();
            Some((
                content,
                Document {
                    id: document.id.clone(),
                    chunk_index: document.chunk_index,
                    ..Document::default()
                },
            ))
        });
        let mut sorted: Vec<_> = with_content.collect();
        sorted.sort_by(|a, b| (&a.0, a.1.id.is_none()).cmp(&(&b.0, b.1.id.is_none())));
        sorted.dedup_by(|later, earlier| later.0 == earlier.0);
        let mut by_anchor = HashMap::<_, Range<usize>>::default();
        for (number, (content, _)) in sorted.iter().enumerate() {
            if let Some(anchor) = content.as_bytes().first_chunk() {
                by_anchor.entry(*anchor).or_insert(number..number).end = number + 1;
            }
        }
        Self { sorted, by_anchor }
    }

    pub(crate) fn get(&self, number: usize) -> &Document {
        &self.sorted[number].1
    }

    pub(crate) fn exactly(&self, text: &str) -> Option<usize> {
        self.sorted
            .binary_search_by(|(content, _)| content.as_str().cmp(text))
            .ok()
    }

    /// Where each document lies, from left to right and without overlap.
    pub(crate) fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(anchor) = bytes
            .get(at..)
            .and_then(<[u8]>::first_chunk)
            .filter(|_| !self.by_anchor.is_empty())
        {
            match self
                .by_anchor
                .get(anchor)
                .and_then(|alike| self.longest_at(text.get(at..)?, alike.clone()))
            {
                Some((length, number)) => {
                    found.push((at..at + length, number));
                    at += length;
                }
                // A document begins where a word does.
                None => {
                    at += bytes[at..]
                        .iter()
                        .take_while(|byte| byte.is_ascii_alphanumeric())
                        .count()
                        .max(1)
                }
            }
        }
        found
    }

    fn longest_at(&self, text: &str, alike: Range<usize>) -> Option<(usize, usize)> {
        let place = alike.start
            + self.sorted[alike.clone()].partition_point(|(content, _)| content.as_str() <= text);
        let near =
            place.saturating_sub(NEIGHBOURS).max(alike.start)..(place + NEIGHBOURS).min(alike.end);
        let matches =
            near.filter_map(|number| Some((length_in(text, &self.sorted[number].0)?, number)));
        matches.max().map(|((length, _), number)| (length, number))
    }
}

/// How much of `text` is the document, whatever the whitespace, and whether all of it is there.
fn length_in(text: &str, document: &str) -> Option<(usize, bool)> {
    let mut text_left = text.as_bytes();
    let mut document_left = document.as_bytes();
    if let Some(rest) = text_left.strip_prefix(document_left) {
        text_left = rest;
        document_left = &[];
    }
    while let ([a, text_rest @ ..], [b, document_rest @ ..]) = (text_left, document_left) {
        (text_left, document_left) =
            match (a.is_ascii_whitespace() && b.is_ascii_whitespace(), a == b) {
                (true, _) => (
                    text_rest.trim_ascii_start(),
                    document_rest.trim_ascii_start(),
                ),
                (_, true) => (text_rest, document_rest),
                _ => break,
            };
    }
    let matched = text[..text.floor_char_boundary(text.len() - text_left.len())].trim_end();
    let after = &text[matched.len()..];
    if document_left.is_empty() {
        let mid_word = matched.ends_with(|c: char| c.is_ascii_alphanumeric())
            && after.starts_with(|c: char| c.is_ascii_alphanumeric());
        return (!mid_word).then_some((matched.len(), true));
    }
    // A remnant ends its line, and not where one of the document's own lines ends: that may be a
    // shared heading.
    let after = after.trim_start_matches(['.', '…', ' ']);
    let consumed = &document.as_bytes()[..document.len() - document_left.len()];
    let at_own_line_end = document_left.starts_with(b"\n")
        || consumed[consumed.trim_ascii_end().len()..].contains(&b'\n');
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
    (matched.len() >= MIN_REMNANT && ends_line && !at_own_line_end)
        .then_some((matched.len(), false))
}
