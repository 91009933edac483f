//! A message as a list of words, each a hash.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    /// A word that begins with a capital letter.
    Capital,
    Letters,
    Number,
    /// A date or a weekday. All are the same word, so that a new day is no edit.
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

const MONTHS: &str = "jan|feb|mar|apr|ma[iyg]|jun|jul|aug|sep|o[ck]t|nov|de[czs]|ene|abr|ago|dic|fév|avr|juin|juil|août|déc|mär|\
    fev|set|out|gen|giu|lug|ott|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек";
const WEEKDAYS: &str = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|\
    lunes|martes|miércoles|jueves|viernes|sábado|domingo|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|\
    (?:segunda|terça|quarta|quinta|sexta)-feira|星期[一二三四五六日天]|周[一二三四五六日]|[月火水木金土日]曜日";

/// A whole date anywhere. A weekday, a month or a day with no year only after a word such as "today", since
/// instructions name those for other reasons.
static DATES: LazyLock<Regex> = LazyLock::new(|| {
    let month = format!("(?:{MONTHS})[a-zéûçа-я]{{0,6}}\\.?");
    let day = r"[0-9]{1,2}(?:st|nd|rd|th|er|\.)?";
    let year = "20[0-9][0-9]";
    let weekday = format!("(?:{WEEKDAYS}|mon|tue|wed|thu|fri|sat|sun)");
    let day_and_month = format!("(?:{day} (?:de |of )?{month}|{month} {{1,2}}{day})");
    let whole = format!(
        "(?:{weekday},? (?:the |den |le )?)?(?:{year}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{year}|\
         {day_and_month},? (?:de )?{year}|{year} ?[年년] ?[0-9]{{1,2}} ?[月월] ?[0-9]{{1,2}} ?[日일])\
         (?:(?:T|,? | at )[0-9]{{1,2}}:[0-9][0-9](?::[0-9][0-9](?:\\.[0-9]+)?)?(?:Z|[+-][0-9:]{{4,5}}| [ap]m)?)?(?:[ ，,(（]*(?:{WEEKDAYS})[)）]?)?"
    );
    let cue = "today|now|it is|it's|date|day|month|heute|hoy|aujourd'hui|nous sommes|hoje|oggi|今天|今日|现在";
    let partial =
        format!("(?:{WEEKDAYS})(?:,? (?:the )?{day_and_month})?|{day_and_month}|{month} {year}");
    let pattern = format!(
        "(?i)(?<whole>{whole})|(?:{cue})(?: is| ist| es| é| è|是|は|:)? ?(?:(?<cued>{whole})|(?<partial>{partial}))"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

fn dates(text: &str) -> impl Iterator<Item = Range<usize>> {
    DATES.captures_iter(text).filter_map(|found| {
        let date = found
            .name("whole")
            .or(found.name("cued"))
            .or(found.name("partial"))?;
        // The full stop after "May 3" ends its sentence.
        Some(date.start()..date.start() + date.as_str().trim_end_matches('.').len())
    })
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
        let is_inside = || "-.@/'’".contains(character);
        if !joins(character)
            && !(is_inside() && characters.peek().is_some_and(|(_, next)| joins(*next)))
        {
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
pub(crate) fn words(text: &str) -> (Vec<Word>, Vec<Range<usize>>) {
    let mut found = (Vec::new(), Vec::new());
    let mut dates = dates(text).peekable();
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
