//! The pieces of one trace's text, each once, with their hashes.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tellwhy_model::canonical::canonical;
use tellwhy_model::{Digest, Fingerprint, PieceId, ProjectHasher, Searchable, Text, json, sha256};

use super::Documents;
use super::cut::{Cut, cut};
use crate::content::Document;

/// Shorter text costs less to repeat than to refer to.
const MIN_SHARED: usize = 48;
/// How far JSON inside a string inside JSON is followed.
const MAX_LAYERS: usize = 4;

/// How a piece is written where it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Escape {
    None,
    Json,
    AsciiJson,
}

/// The pieces that a longer one is made of. Each comes before it on the shelf.
pub(super) type Parts = Vec<(PieceId, Escape)>;

#[derive(Default)]
pub(super) struct Entry {
    pub parts: Parts,
    pub searchable: Searchable,
    digest: Option<(Digest, Fingerprint)>,
    tokens: Option<u64>,
}

pub(crate) struct PieceInterner<'a> {
    hasher: &'a ProjectHasher,
    documents: Documents,
    pub(super) entries: IndexMap<String, Entry, foldhash::fast::RandomState>,
}

impl<'a> PieceInterner<'a> {
    pub(crate) fn new(hasher: &'a ProjectHasher, documents: Documents) -> Self {
        Self {
            hasher,
            documents,
            entries: IndexMap::default(),
        }
    }

    pub(crate) fn document(&self, number: usize) -> &Document {
        self.documents.get(number)
    }

    pub(crate) fn cut(&self, text: &str, at_documents: bool) -> Vec<Cut> {
        cut(text, Some(&self.documents).filter(|_| at_documents))
    }

    pub(crate) fn fingerprint(&self, digest: &Digest) -> Fingerprint {
        self.hasher.of_digest(digest)
    }

    pub(crate) fn get(&self, piece: PieceId) -> &str {
        self.entries
            .get_index(piece as usize)
            .map_or("", |(text, _)| text)
    }

    pub(crate) fn put(&mut self, text: &str) -> PieceId {
        self.put_within(text, 0)
    }

    /// Text that is compared by its canonical form.
    pub(crate) fn text(&mut self, text: &str) -> Text {
        let piece = self.put(text);
        let hasher = self.hasher;
        let (_, hash) = *self.entries[piece as usize].digest.get_or_insert_with(|| {
            let digest = sha256(canonical(text).as_bytes());
            (digest, hasher.of_digest(&digest))
        });
        Text { hash, piece }
    }

    pub(crate) fn searchable(&mut self, text: &str) -> Text {
        let text = self.text(text);
        self.entries[text.piece as usize].searchable = Searchable::Context;
        text
    }

    pub(crate) fn exact(&mut self, text: &str) -> Text {
        Text {
            hash: self.fingerprint(&sha256(text.as_bytes())),
            piece: self.put(text),
        }
    }

    pub(crate) fn media(&mut self, data: &str) -> Text {
        Text {
            hash: self.fingerprint(&media_digest(data)),
            piece: self.put(data),
        }
    }

    pub(crate) fn digest_of(&self, text: &str) -> Digest {
        let known = self.entries.get(text.trim()).and_then(|entry| entry.digest);
        known.map_or_else(|| sha256(canonical(text).as_bytes()), |(digest, _)| digest)
    }

    pub(crate) fn tokens(&mut self, piece: PieceId) -> u64 {
        let entry = self.entries.get_index_mut(piece as usize);
        entry.map_or(0, |(text, entry)| {
            *entry
                .tokens
                .get_or_insert_with(|| tellwhy_billing::count_tokens(text))
        })
    }

    /// A piece that is not cut further, unless it is on the shelf already.
    pub(super) fn whole(&mut self, text: &str) -> PieceId {
        self.entries
            .get_index_of(text)
            .map_or_else(|| self.insert(text, Parts::new()), |known| known as PieceId)
    }

    fn insert(&mut self, text: &str, parts: Parts) -> PieceId {
        self.entries
            .insert_full(
                text.to_owned(),
                Entry {
                    parts,
                    ..Entry::default()
                },
            )
            .0 as PieceId
    }

    fn put_within(&mut self, text: &str, layer: usize) -> PieceId {
        if let Some(known) = self.entries.get_index_of(text) {
            return known as PieceId;
        }
        let parts = if text.len() < MIN_SHARED || layer > MAX_LAYERS {
            Parts::new()
        } else if let Some(data) = base64_data(text) {
            vec![
                (self.whole(&text[..text.len() - data.len()]), Escape::None),
                (self.whole(data), Escape::None),
            ]
        } else if json::looks_structured(text)
            && text[..text.floor_char_boundary(MIN_SHARED)].contains('"')
        {
            self.json_parts(text, layer)
        } else {
            self.prose_parts(text, layer)
        };
        self.insert(text, parts)
    }

    fn prose_parts(&mut self, text: &str, layer: usize) -> Parts {
        let cuts = self.cut(text, true);
        let mut parts = Parts::new();
        let mut at = 0;
        if cuts
            .first()
            .is_none_or(|only| only.range.len() == text.len())
        {
            return parts;
        }
        for Cut { range, .. } in cuts {
            self.add_filler(&text[at..range.start], &mut parts);
            at = range.end;
            parts.push((self.put_within(&text[range], layer + 1), Escape::None));
        }
        self.add_filler(&text[at..], &mut parts);
        parts
    }

    /// Takes out each long string that can be escaped again to exactly what it was.
    fn json_parts(&mut self, text: &str, layer: usize) -> Parts {
        let mut parts = Parts::new();
        let mut copied = 0;
        let mut at = 0;
        while let Some(quote) =
            memchr::memchr(b'"', &text.as_bytes()[at..]).map(|offset| at + offset)
        {
            let Some(end) = json::string_end(text.as_bytes(), quote) else {
                break;
            };
            at = end;
            let written = &text[quote + 1..end - 1];
            let part = match written.len() >= MIN_SHARED {
                true if !written.contains('\\') => {
                    Some((self.put_within(written, layer + 1), Escape::None))
                }
                true => unescape(&text[quote..end])
                    .map(|(plain, escape)| (self.put_within(&plain, layer + 1), escape)),
                false => None,
            };
            if let Some(part) = part {
                self.add_filler(&text[copied..=quote], &mut parts);
                parts.push(part);
                copied = end - 1;
            }
        }
        if copied > 0 {
            self.add_filler(&text[copied..], &mut parts);
        }
        parts
    }

    fn add_filler(&mut self, text: &str, parts: &mut Parts) {
        if !text.is_empty() {
            parts.push((self.whole(text), Escape::None));
        }
    }
}

fn unescape(literal: &str) -> Option<(String, Escape)> {
    let plain: String = serde_json::from_str(literal).ok()?;
    let written = literal.get(1..literal.len() - 1)?;
    let ascii = written.is_ascii() && !plain.is_ascii();
    (json::escape(&plain, ascii) == written).then_some((
        plain,
        if ascii {
            Escape::AsciiJson
        } else {
            Escape::Json
        },
    ))
}

fn base64_data(text: &str) -> Option<&str> {
    let comma = text
        .strip_prefix("data:")
        .and_then(|_| text[..text.floor_char_boundary(256)].find(";base64,"))?;
    Some(&text[comma + ";base64,".len()..]).filter(|data| !data.is_empty())
}

/// An image is the same whether it came as a data URL or as bare base64.
pub(crate) fn media_digest(data: &str) -> Digest {
    sha256(base64_data(data).unwrap_or(data).as_bytes())
}
