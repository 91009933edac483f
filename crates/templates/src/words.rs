//! A message as a list of words, each a hash.

use std::hash::BuildHasher;
use std::ops::Range;

use tellwhy_model::Time;

use crate::dates;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// A word that begins with a capital letter.
    Capital,
    Letters,
    Number,
    /// The date or the time of the request. All are the same word, so that a new day is no edit.
    Date,
    /// Any whitespace with a line break in it.
    Newline,
    FullStop,
    QuestionMark,
    Colon,
    Bullet,
    /// A quotation mark or an angle bracket.
    Quote,
    Bracket,
    Other,
    /// What comes before the first word and after the last.
    Edge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    hash: u32,
    pub class: Class,
}

impl Word {
    pub(crate) const EDGE: Self = Self::of_class(Class::Edge);

    const fn of_class(class: Class) -> Self {
        Self { hash: 0, class }
    }

    pub(crate) fn is_newline(self) -> bool {
        self.class == Class::Newline
    }

    pub(crate) fn is_stop(self) -> bool {
        matches!(self.class, Class::FullStop | Class::QuestionMark)
    }

    pub(crate) fn is_alphanumeric(self) -> bool {
        matches!(self.class, Class::Capital | Class::Letters | Class::Number)
    }

    pub(crate) fn ends_sentence(self) -> bool {
        self.is_stop() || self.is_newline()
    }
}

pub(crate) fn hash_of(value: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Chinese, Japanese and Thai have no spaces, so there a character is a word.
fn joins(character: char) -> bool {
    let is_unspaced = matches!(u32::from(character), 0x0E00..=0x0EFF | 0x2E80..=0x9FFF);
    (character.is_alphanumeric() || character == '_') && !is_unspaced
}

/// An id, an address or a contraction is one word.
fn word_length(text: &str) -> usize {
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let is_inside =
            "-.@/'’".contains(character) && characters.peek().is_some_and(|(_, next)| joins(*next));
        if !joins(character) && !is_inside {
            return at;
        }
    }
    text.len()
}

fn class_of(first: char) -> Class {
    match first {
        '.' | '!' | '。' | '！' | '।' => Class::FullStop,
        '?' | '？' | '؟' => Class::QuestionMark,
        ':' | '：' => Class::Colon,
        '-' | '*' | '•' | '–' | '・' => Class::Bullet,
        '"' | '“' | '”' | '«' | '»' | '「' | '」' | '<' | '>' | '`' => Class::Quote,
        '[' | '【' => Class::Bracket,
        _ if first.is_numeric() => Class::Number,
        _ if first.is_uppercase() => Class::Capital,
        _ if first.is_alphabetic() => Class::Letters,
        _ => Class::Other,
    }
}

/// Each word, and where it is in the text.
pub(crate) fn words(text: &str, sent: Time) -> (Vec<Word>, Vec<Range<usize>>) {
    let mut found = (Vec::new(), Vec::new());
    let mut dates = dates::of_the_day(text, sent).peekable();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        while dates.next_if(|date| date.start < at).is_some() {}
        let (word, length) = if let Some(date) = dates.next_if(|date| date.start == at) {
            (Some(Word::of_class(Class::Date)), date.len())
        } else if first.is_whitespace() {
            let length = rest.len() - rest.trim_start().len();
            (
                rest[..length]
                    .contains('\n')
                    .then_some(Word::of_class(Class::Newline)),
                length,
            )
        } else {
            let length = if joins(first) {
                word_length(rest)
            } else {
                first.len_utf8()
            };
            (
                Some(Word {
                    hash: hash_of(&rest[..length]) as u32,
                    class: class_of(first),
                }),
                length,
            )
        };
        found.extend(word.map(|word| (word, at..at + length)));
        at += length;
    }
    found
}

/// How many words begin the line as an item of a list: `-`, `1.`, `[doc-7]` or `Passage 2:`. Zero if it is none.
pub(crate) fn bullet_length(line: &[Word]) -> usize {
    let class = |at: usize| line.get(at).map_or(Class::Edge, |word| word.class);
    match (class(0), class(1), class(2)) {
        (Class::Bullet, next, _) if next != Class::Bullet => 1,
        (Class::Number, Class::FullStop | Class::Other, _) => 2,
        (Class::Bracket, _, Class::Other)
        | (Class::Capital | Class::Letters, Class::Number, Class::Colon) => 3,
        _ => 0,
    }
}

pub(crate) fn lines(words: &[Word]) -> impl DoubleEndedIterator<Item = &[Word]> {
    words.split(|word| word.is_newline())
}

pub(crate) fn find(words: &[Word], phrase: &[Word]) -> Option<usize> {
    words
        .windows(phrase.len().max(1))
        .position(|window| window == phrase)
}
