//! Cuts text at the documents that it contains and at blank lines. What lies between two cuts is
//! whitespace.

use std::ops::Range;

use tellwhy_model::json;

use super::Documents;

/// A longer beginning of a document's line is prose.
const MAX_LABEL: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CutKind {
    Prose,
    /// With the document's number.
    Document(usize),
    Label(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Cut {
    pub range: Range<usize>,
    pub kind: CutKind,
}

impl Cut {
    pub(crate) fn whole(text: &str) -> Self {
        Self {
            range: trimmed(text, 0..text.len()),
            kind: CutKind::Prose,
        }
    }
}

pub(super) fn cut(text: &str, documents: Option<&Documents>) -> Vec<Cut> {
    let whole = Cut::whole(text);
    if let Some(number) = documents
        .and_then(|documents| documents.exactly(text.trim()))
        .filter(|_| !whole.range.is_empty())
    {
        return vec![Cut {
            kind: CutKind::Document(number),
            ..whole
        }];
    }
    let found = documents
        .map(|documents| documents.find(text))
        .unwrap_or_default();
    if found.is_empty() && is_json(text) {
        return vec![whole];
    }
    let mut cuts = Vec::new();
    let mut at = 0;
    for (range, number) in found {
        let line_start = text[at..range.start]
            .rfind('\n')
            .map(|newline| at + newline + 1);
        let label = line_start.unwrap_or(at)..range.start;
        let label = if label.len() <= MAX_LABEL {
            label
        } else {
            range.start..range.start
        };
        paragraphs(text, at..label.start, documents, &mut cuts);
        cuts.extend(
            Some(trimmed(text, label))
                .filter(|label| !label.is_empty())
                .map(|range| Cut {
                    range,
                    kind: CutKind::Label(number),
                }),
        );
        at = range.end;
        cuts.push(Cut {
            range,
            kind: CutKind::Document(number),
        });
    }
    paragraphs(text, at..text.len(), documents, &mut cuts);
    cuts
}

pub(super) fn is_json(text: &str) -> bool {
    json::looks_structured(text) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

fn paragraphs(
    text: &str,
    within: Range<usize>,
    documents: Option<&Documents>,
    cuts: &mut Vec<Cut>,
) {
    let mut add = |range: Range<usize>| {
        let range = trimmed(text, range);
        if !range.is_empty() {
            // A document too short to be looked for is still known when it stands alone.
            let document = documents.and_then(|documents| documents.exactly(&text[range.clone()]));
            cuts.push(Cut {
                range,
                kind: document.map_or(CutKind::Prose, CutKind::Document),
            });
        }
    };
    let mut start = within.start;
    let mut line_start = within.start;
    for newline in memchr::memchr_iter(b'\n', text[within.clone()].as_bytes())
        .map(|offset| within.start + offset)
    {
        if line_start > within.start && text[line_start..newline].trim_start().is_empty() {
            add(start..line_start);
            start = newline;
        }
        line_start = newline + 1;
    }
    add(start..within.end);
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}
