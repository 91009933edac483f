//! A template, with all its versions, as a tree that reads a message from the outside in.

use std::ops::Range;

use crate::words::{Word, find};

/// Three words in a row. [`Word::EDGE`] stands before the first and after the last.
pub(crate) type Trigram = [Word; 3];

pub(crate) enum Node {
    /// Nothing was ever here.
    Empty,
    Slot(Slot),
    /// Fixed words on each side of the rest.
    Around {
        prefix: Vec<Word>,
        inner: Box<Node>,
        suffix: Vec<Word>,
    },
    /// Fixed words that occur once.
    Anchor {
        before: Box<Node>,
        words: Vec<Word>,
        after: Box<Node>,
    },
    /// The first or the last line is another slot than the others.
    Line {
        edge: Edge,
        line: Box<Node>,
        others: Box<Node>,
    },
    /// Two versions.
    Edit {
        test: Test,
        with: Box<Node>,
        without: Box<Node>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edge {
    First,
    Last,
}

/// What tells one version from another.
pub(crate) enum Test {
    Has(Trigram),
    AtEdge(Edge, Vec<Word>),
    Is(Vec<Word>),
    /// It is more than a name: it is long, or has a sentence's end in it.
    HasProse,
}

/// What the values of a slot were like.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    /// In words: the median, and the greatest.
    pub typical: usize,
    pub longest: usize,
    pub has_lines: bool,
    /// The share that have a question mark.
    pub asking: f32,
    /// Most begin with a capital letter.
    pub begins_sentence: bool,
    /// There are few values, or one for each tenant.
    pub is_shared: bool,
    /// Each user has one value.
    pub is_personal: bool,
}

impl Slot {
    /// A name, a date or an id has fewer words.
    pub(crate) const LONG: usize = 6;

    pub(crate) fn is_long(&self) -> bool {
        self.typical >= Self::LONG || self.has_lines || self.asking > 0.5
    }
}

/// Words that are not fixed. They have no slot where the message is unlike all that were learnt from.
pub(crate) struct Filled {
    pub words: Range<usize>,
    pub slot: Option<Slot>,
}

pub(crate) fn trigrams(words: &[Word]) -> impl Iterator<Item = Trigram> {
    let padded = words.iter().copied().chain([Word::EDGE; 2]);
    padded.scan([Word::EDGE; 3], |window, word| {
        *window = [window[1], window[2], word];
        Some(*window)
    })
}

impl Test {
    pub(crate) fn holds(&self, words: &[Word]) -> bool {
        match self {
            Self::Has(trigram) => trigrams(words).any(|other| other == *trigram),
            Self::AtEdge(Edge::First, phrase) => words.starts_with(phrase),
            Self::AtEdge(Edge::Last, phrase) => words.ends_with(phrase),
            Self::Is(whole) => words == whole,
            Self::HasProse => {
                words.len() >= Slot::LONG || words.iter().any(|word| word.ends_sentence())
            }
        }
    }
}

impl Edge {
    /// The line at this edge, and the other lines. One line alone is that at the edge.
    pub(crate) fn split(self, words: &[Word]) -> (Range<usize>, Range<usize>) {
        let end = words.len();
        match self {
            Self::First => words
                .iter()
                .position(|word| word.is_newline())
                .map_or((0..end, end..end), |at| (0..at, at + 1..end)),
            Self::Last => words
                .iter()
                .rposition(|word| word.is_newline())
                .map_or((0..end, 0..0), |at| (at + 1..end, 0..at)),
        }
    }

    /// How many words the two share at this edge.
    pub(crate) fn shared(self, a: &[Word], b: &[Word]) -> usize {
        match self {
            Self::First => a.iter().zip(b).take_while(|(a, b)| a == b).count(),
            Self::Last => a
                .iter()
                .rev()
                .zip(b.iter().rev())
                .take_while(|(a, b)| a == b)
                .count(),
        }
    }

    pub(crate) fn take(self, words: &[Word], count: usize) -> &[Word] {
        let count = count.min(words.len());
        match self {
            Self::First => &words[..count],
            Self::Last => &words[words.len() - count..],
        }
    }
}

impl Node {
    /// In the order of the message. All other words are fixed.
    pub(crate) fn read(&self, message: &[Word]) -> Vec<Filled> {
        let mut filled = Vec::new();
        self.read_within(message, 0..message.len(), &mut filled);
        filled.sort_by_key(|filled| filled.words.start);
        filled
    }

    fn read_within(&self, message: &[Word], within: Range<usize>, filled: &mut Vec<Filled>) {
        let words = &message[within.clone()];
        let absolute = |range: Range<usize>| within.start + range.start..within.start + range.end;
        if words.is_empty() {
            return;
        }
        match self {
            Self::Empty => filled.push(Filled {
                words: within,
                slot: None,
            }),
            Self::Slot(slot) => {
                // A name must not hide a passage that no example had.
                let fits = slot.is_long() || words.len() <= 2 * slot.longest + Slot::LONG;
                filled.push(Filled {
                    words: within,
                    slot: fits.then_some(*slot),
                });
            }
            Self::Around {
                prefix,
                inner,
                suffix,
            } => {
                let start = Edge::First.shared(words, prefix);
                let end = words.len() - Edge::Last.shared(&words[start..], suffix);
                inner.read_within(message, absolute(start..end), filled);
            }
            Self::Anchor {
                before,
                words: anchor,
                after,
            } => match find(words, anchor) {
                Some(at) => {
                    before.read_within(message, absolute(0..at), filled);
                    after.read_within(message, absolute(at + anchor.len()..words.len()), filled);
                }
                None => filled.push(Filled {
                    words: within,
                    slot: None,
                }),
            },
            Self::Line { edge, line, others } => {
                let (at_edge, rest) = edge.split(words);
                line.read_within(message, absolute(at_edge), filled);
                others.read_within(message, absolute(rest), filled);
            }
            Self::Edit {
                test,
                with,
                without,
            } => {
                let version = if test.holds(words) { with } else { without };
                version.read_within(message, within, filled);
            }
        }
    }

    pub(crate) fn any(&self, is_wanted: &impl Fn(&Self) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Self::Empty | Self::Slot(_) => false,
                Self::Around { inner, .. } => inner.any(is_wanted),
                Self::Anchor {
                    before: a,
                    after: b,
                    ..
                }
                | Self::Line {
                    line: a, others: b, ..
                }
                | Self::Edit {
                    with: a,
                    without: b,
                    ..
                } => a.any(is_wanted) || b.any(is_wanted),
            }
    }

    pub(crate) fn has_long_slot(&self) -> bool {
        self.any(&|node| matches!(node, Self::Slot(slot) if slot.is_long()))
    }
}
