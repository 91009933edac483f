//! How far an answer is backed by its context: the weighted share of its words that the context has
//! too.
//!
//! It compares words, not meaning. A paraphrase scores low, and a false claim in the context's own
//! words high.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::sentences::{after_citation, sentences};
use super::words::{Word, is_unspaced, mix, words};

/// The words that any text has, and those with which an answer points to its sources. Words of one
/// or two letters need no listing.
const GLUE: &str = "the and but for from with into about are was were been being has have had does did its this that
    these those there also which who what when where how than then she they them his her their will would can could
    yes yeah well okay according based context provided document documents passage source sources
    los las del una por para con que les des une est dans pour sur der das und ist ein eine
    den dem von mit uma com dos";
/// No document backs what the speaker says of their own life and taste.
const PERSONAL: &str =
    "i me my mine myself love favorite favourite think guess hate cool awesome interesting";
const NEGATIONS: &str = "not no never cannot without nicht kein keine pas não";
const NUMERALS: [&str; 11] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];

static LISTED: LazyLock<HashMap<u64, Kind>> = LazyLock::new(|| {
    let lists = [
        (GLUE, Kind::Glue),
        (PERSONAL, Kind::Personal),
        (NEGATIONS, Kind::Negation),
    ];
    lists
        .into_iter()
        .flat_map(|(list, kind)| words(list).map(move |word| (word.exact, kind)))
        .collect()
});

/// From a small number's hash in digits to the number in letters, and back.
static OTHER_SPELLING: LazyLock<HashMap<u64, Word>> = LazyLock::new(|| {
    let mut spellings = HashMap::default();
    for (number, numeral) in (2..).zip(NUMERALS) {
        for (digits, letters) in words(&number.to_string()).zip(words(numeral)) {
            spellings.extend([(digits.exact, letters), (letters.exact, digits)]);
        }
    }
    spellings
});

#[derive(Clone, Copy)]
enum Kind {
    Content,
    Number,
    Name,
    Negation,
    Personal,
    Glue,
    /// A character of a script that does not space its words.
    Character,
}

impl Kind {
    fn of(word: Word, starts_sentence: bool) -> Self {
        if word.first.is_ascii_digit() || OTHER_SPELLING.contains_key(&word.exact) {
            Self::Number
        } else if is_unspaced(word.first) {
            Self::Character
        } else if let Some(&kind) = LISTED.get(&word.exact) {
            kind
        } else if word.first.is_uppercase() && !starts_sentence {
            Self::Name
        } else if word.letters <= 2 {
            Self::Glue
        } else {
            Self::Content
        }
    }

    /// What a word weighs if it is backed, and if it is not. One wrong number spoils a sentence
    /// that is otherwise copied, so it costs more than a right one earns.
    fn weights(self) -> (f64, f64) {
        match self {
            Self::Content => (1.0, 1.0),
            Self::Number | Self::Personal => (1.0, 4.0),
            Self::Name | Self::Negation => (1.0, 2.0),
            Self::Glue => (0.1, 0.1),
            Self::Character => (0.5, 0.5),
        }
    }
}

/// The hashes that the answer asks for, each with whether the context has it.
struct Wanted(HashMap<u64, bool>);

impl Wanted {
    fn add(&mut self, sentence: &[Word]) {
        for word in sentence {
            for spelling in std::iter::once(word).chain(OTHER_SPELLING.get(&word.exact)) {
                self.0.insert(spelling.stem, false);
                self.0.insert(spelling.exact, false);
            }
        }
        self.0
            .extend(sentence.windows(2).map(|two| (pair(two[0], two[1]), false)));
    }

    fn look_in(&mut self, passage: &str) {
        let mut previous = None;
        for word in words(passage) {
            // Most words of a passage are not in the answer, and cost this one look-up.
            let is_wanted = self.mark(word.stem);
            if is_wanted {
                self.mark(word.exact);
                if let Some(previous) = previous {
                    self.mark(pair(previous, word));
                }
            }
            previous = is_wanted.then_some(word);
        }
    }

    fn mark(&mut self, hash: u64) -> bool {
        self.0.get_mut(&hash).map(|found| *found = true).is_some()
    }

    fn found(&self, hash: u64) -> bool {
        self.0.get(&hash) == Some(&true)
    }

    fn backs(&self, sentence: &[Word], at: usize, kind: Kind) -> bool {
        let word = sentence[at];
        match kind {
            Kind::Number | Kind::Name => {
                self.found(word.exact)
                    || OTHER_SPELLING
                        .get(&word.exact)
                        .is_some_and(|other| self.found(other.exact))
            }
            // These turn up in any passage by chance, so they count only beside the same neighbour.
            Kind::Glue | Kind::Personal | Kind::Character if sentence.len() > 1 => {
                let with_neighbours = &sentence[at.saturating_sub(1)..sentence.len().min(at + 2)];
                with_neighbours
                    .windows(2)
                    .any(|two| self.found(pair(two[0], two[1])))
            }
            _ => self.found(word.stem),
        }
    }
}

/// How far the answer's claims are backed by the passages, from 0 to 1. `None` if the answer has no
/// words.
pub(crate) fn support(answer: &str, context: &[&str]) -> Option<f64> {
    let claims: Vec<Vec<Word>> = sentences(answer).map(words_outside_citations).collect();
    let mut wanted = Wanted(HashMap::default());
    wanted.0.reserve(answer.len().min(10_000) / 2);
    for claim in &claims {
        wanted.add(claim);
    }
    for passage in context {
        wanted.look_in(passage);
    }

    let mut backed = 0.0;
    let mut unbacked = 0.0;
    for claim in &claims {
        for (at, &word) in claim.iter().enumerate() {
            let kind = Kind::of(word, at == 0);
            let (earns, costs) = kind.weights();
            if wanted.backs(claim, at, kind) {
                backed += earns;
            } else {
                unbacked += costs;
            }
        }
    }
    (backed + unbacked > 0.0).then(|| backed / (backed + unbacked))
}

fn words_outside_citations(sentence: &str) -> Vec<Word> {
    let mut found = Vec::with_capacity(sentence.len() / 4);
    let mut rest = sentence;
    while let Some(at) = rest.find(['[', '【']) {
        let (before, bracketed) = rest.split_at(at);
        found.extend(words(before));
        rest =
            after_citation(bracketed).unwrap_or_else(|| bracketed.trim_start_matches(['[', '【']));
    }
    found.extend(words(rest));
    found
}

fn pair(first: Word, second: Word) -> u64 {
    mix(first.stem, second.stem)
}
