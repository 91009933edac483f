//! A question's terms: its words, their stems, and pairs of neighbours.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use siphasher::sip::SipHasher13;

/// Of a question. What it is about is nearly always in its beginning.
const MOST_WORDS: usize = 120;
const STEM_LETTERS: usize = 4;
const LONGEST_WORD_BYTES: usize = 40;

/// They say how a thing is asked, and not what. Those of other languages weigh little by being common.
const FUNCTION_WORDS: &str = "a about again all also am an and any anything are as at be because been before being but by can \
    could couldn d did didn do does doesn doing don for from get go going got had has hasn have haven hello help hey hi how i if im in into is isn it its just kindly \
    know let like ll m may me mine much my need of ok okay on one or our out please question re s should so some someone something \
    t tell than thank thanks that the their them then there these they this those to up us ve very want was wasn we were what whats when \
    where which who why will with would you your";

pub type Term = u32;

/// The bit that is set in the term of two words.
const PAIR: Term = 1;

pub(crate) fn is_pair(term: Term) -> bool {
    term & PAIR != 0
}

/// Hashes terms under one project's key.
#[derive(Clone)]
pub struct Vocabulary {
    hasher: SipHasher13,
    function_words: foldhash::HashSet<&'static str>,
}

/// A question's terms, each once.
pub(crate) struct Terms {
    pub all: Vec<Term>,
    /// Those that are whole words.
    pub words: Vec<Term>,
}

impl Vocabulary {
    pub fn new(key: u64) -> Self {
        Self {
            hasher: SipHasher13::new_with_keys(key, key),
            function_words: FUNCTION_WORDS.split_whitespace().collect(),
        }
    }

    fn term(&self, parts: impl Hash) -> Term {
        let mut hasher = self.hasher;
        parts.hash(&mut hasher);
        hasher.finish() as Term & !PAIR
    }

    pub(crate) fn terms(&self, question: &str) -> Terms {
        let words = self.words(question);
        let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
        let mut whole: Vec<_> = words.iter().map(|word| self.term(word)).collect();
        let mut all = whole.clone();
        all.extend(stems.iter().map(|stem| self.term(("stem", stem))));
        all.extend(
            stems
                .windows(2)
                .map(|pair| self.term((&pair[0], &pair[1])) | PAIR),
        );
        for terms in [&mut all, &mut whole] {
            terms.sort_unstable();
            terms.dedup();
        }
        Terms { all, words: whole }
    }

    /// A topic's keywords as these questions spell them, so that it is named in words that its reader may see. Of the
    /// forms of one word, only the first is there.
    pub fn spelt<'a>(
        &self,
        keywords: &[Term],
        questions: impl IntoIterator<Item = &'a str>,
    ) -> Vec<String> {
        let words = questions
            .into_iter()
            .flat_map(|question| self.words(question));
        let mut spellings: HashMap<_, _> = words.map(|word| (self.term(&word), word)).collect();
        let mut stems = foldhash::HashSet::default();
        let spelt = keywords.iter().filter_map(|term| spellings.remove(term));
        spelt.filter(|word| stems.insert(stem(word))).collect()
    }

    /// Numbers, ids and what was redacted are left out. Where a script has no spaces, each two letters are a word.
    fn words(&self, question: &str) -> Vec<String> {
        let mut words = Vec::new();
        let is_placeholder = |run: &str| {
            run.starts_with('[') && run.ends_with(']') && !run.contains(char::is_lowercase)
        };
        let runs = question
            .split_whitespace()
            .filter(|run| !is_placeholder(run.trim_end_matches(['.', ',', '?', '!'])));
        for run in runs.flat_map(|run| run.split(is_break)) {
            if words.len() >= MOST_WORDS {
                break;
            }
            let word = run.to_lowercase();
            if word.contains(is_unspaced) {
                let letters: Vec<_> = word.chars().take(MOST_WORDS).collect();
                words.extend(letters.windows(2).map(String::from_iter));
            } else if (2..=LONGEST_WORD_BYTES).contains(&word.len())
                && word.chars().filter(char::is_ascii_digit).count() < 2
                && !self.function_words.contains(word.as_str())
            {
                words.push(word);
            }
        }
        words
    }
}

fn stem(word: &str) -> String {
    word.chars().take(STEM_LETTERS).collect()
}

/// The marks of Indian and South-East Asian scripts are part of their words.
fn is_break(letter: char) -> bool {
    !letter.is_alphanumeric() && !('\u{900}'..='\u{eff}').contains(&letter)
}

/// Thai, Japanese and Chinese.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
