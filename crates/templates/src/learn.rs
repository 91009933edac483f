//! Aligns many messages of one call site. What they all share is fixed, and what is left is an edit or a slot.

use foldhash::{HashMap, HashSet};

use crate::edits;
use crate::tree::{Edge, Node, Slot};
use crate::words::{Class, Word, bullet_length, lines};

const MAX_DEPTH: usize = 48;
/// With so few different values, a slot may be a choice among passages that someone wrote.
const FEW_VALUES: usize = 8;
/// Fewer different messages may share a plain word by chance.
const ENOUGH_FOR_A_WORD: usize = 12;
/// The share of the examples that counts as "most".
const MOST: f64 = 0.8;

/// A part of one message, with whose it is. Examples are in the order of their periods, and then of time.
#[derive(Clone, Copy)]
pub(crate) struct Example<'a> {
    pub words: &'a [Word],
    /// Its cohort, or its release.
    pub period: usize,
    /// Hashes. The user is else the session.
    pub user: Option<u64>,
    pub tenant: Option<u64>,
}

/// Where in a prompt the examples are from.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub is_system: bool,
    pub depth: usize,
    /// Whether fixed words go on in the same line, before them and after them.
    pub continues: [bool; 2],
}

impl Place {
    pub(crate) fn whole(is_system: bool) -> Self {
        Self {
            is_system,
            depth: 0,
            continues: [false; 2],
        }
    }

    /// Between these words, where there are any.
    fn between(self, before: Option<&Word>, after: Option<&Word>) -> Self {
        let continues = |word: Option<&Word>, side: usize| {
            word.map_or(self.continues[side], |word| !word.is_newline())
        };
        Self {
            depth: self.depth + 1,
            continues: [continues(before, 0), continues(after, 1)],
            ..self
        }
    }
}

pub(crate) fn distinct(examples: &[Example]) -> usize {
    examples
        .iter()
        .map(|example| example.words)
        .collect::<HashSet<_>>()
        .len()
}

fn parts<'a>(
    examples: &[Example<'a>],
    part: impl Fn(&'a [Word]) -> &'a [Word],
) -> Vec<Example<'a>> {
    examples
        .iter()
        .map(|example| Example {
            words: part(example.words),
            ..*example
        })
        .collect()
}

pub(crate) fn learn(examples: &[Example], place: Place) -> Node {
    let Some(first) = examples
        .first()
        .filter(|_| examples.iter().any(|example| !example.words.is_empty()))
    else {
        return Node::Empty;
    };
    if place.depth > MAX_DEPTH {
        return Node::Slot(slot(examples));
    }
    let shared = |edge: Edge, skipped: usize| {
        let each = examples
            .iter()
            .map(|example| edge.shared(&example.words[skipped..], &first.words[skipped..]));
        each.min().unwrap_or(0)
    };
    let prefix = Edge::First.take(first.words, shared(Edge::First, 0));
    let suffix = Edge::Last.take(first.words, shared(Edge::Last, prefix.len()));
    if prefix.len() + suffix.len() > 0 {
        let inner = parts(examples, |words| {
            &words[prefix.len()..words.len() - suffix.len()]
        });
        return Node::Around {
            prefix: prefix.to_vec(),
            inner: Box::new(learn(&inner, place.between(prefix.last(), suffix.first()))),
            suffix: suffix.to_vec(),
        };
    }
    // The surer ways come first.
    at_anchor(examples, 3, place)
        .or_else(|| at_anchor(examples, 2, place))
        .or_else(|| as_versions(examples, edits::by_period(examples, place)?, place))
        .or_else(|| {
            [Edge::Last, Edge::First]
                .into_iter()
                .find_map(|edge| at_line(examples, edge, place))
        })
        .or_else(|| as_versions(examples, edits::by_phrase(examples, place)?, place))
        .or_else(|| at_anchor(examples, 1, place))
        .unwrap_or_else(|| Node::Slot(slot(examples)))
}

/// Divides the examples at words that each has exactly once.
fn at_anchor(examples: &[Example], length: usize, place: Place) -> Option<Node> {
    let shortest = examples
        .iter()
        .map(|example| example.words)
        .min_by_key(|words| words.len())?;
    let takes_any_word = length >= 3 || distinct(examples) >= ENOUGH_FOR_A_WORD;
    let may_anchor =
        |words: &&[Word]| takes_any_word || words.iter().any(|word| !word.is_alphanumeric());
    let mut counts: HashMap<&[Word], usize> = shortest
        .windows(length)
        .filter(may_anchor)
        .map(|words| (words, 0))
        .collect();
    for example in examples {
        for window in example.words.windows(length) {
            counts
                .get_mut(window)
                .into_iter()
                .for_each(|count| *count += 1);
        }
        counts.retain(|_, count| std::mem::take(count) == 1);
        if counts.is_empty() {
            return None;
        }
    }
    // The middle one keeps the tree shallow.
    let anchors: Vec<_> = shortest
        .windows(length)
        .filter(|words| counts.contains_key(words))
        .collect();
    let anchor = anchors[anchors.len() / 2];
    let at = |words: &[Word]| crate::words::find(words, anchor).unwrap_or(0);
    let before = parts(examples, |words| &words[..at(words)]);
    let after = parts(examples, |words| &words[at(words) + length..]);
    let before = Box::new(learn(&before, place.between(None, anchor.first())));
    let after = Box::new(learn(&after, place.between(anchor.last(), None)));
    // Documents or questions may all have two sentences, and each is still one value.
    let is_prose = |node: &Node| matches!(node, Node::Slot(slot) if slot.typical >= Slot::LONG - 2);
    let is_weak = length < 3
        && anchor
            .iter()
            .all(|word| word.is_stop() || word.is_alphanumeric() || word.class == Class::Other);
    let is_within_value = is_weak && is_prose(&before) && is_prose(&after);
    (!is_within_value).then(|| Node::Anchor {
        before,
        words: anchor.to_vec(),
        after,
    })
}

fn as_versions(examples: &[Example], test: crate::tree::Test, place: Place) -> Option<Node> {
    let (with, without): (Vec<Example>, Vec<Example>) = examples
        .iter()
        .partition(|example| test.holds(example.words));
    let has_words = without.iter().any(|example| !example.words.is_empty());
    let [with, without] =
        [with, without].map(|examples| Box::new(learn(&examples, place.between(None, None))));
    // One new question that is asked again and again looks like fixed text, and is a value of the slot.
    let is_value =
        !place.is_system && has_words && with.has_long_slot() && !without.has_long_slot();
    (!is_value).then_some(Node::Edit {
        test,
        with,
        without,
    })
}

/// Parts a list of documents from the name or the question on the line next to it.
fn at_line(examples: &[Example], edge: Edge, place: Place) -> Option<Node> {
    let asks = |words: &[Word]| words.iter().any(|word| word.class == Class::QuestionMark);
    let stands_apart = |example: &&Example| {
        let (line, others) = edge.split(example.words);
        let (line, others) = (&example.words[line], &example.words[others]);
        let is_value = line.len() < Slot::LONG
            && place.continues[usize::from(edge == Edge::Last)]
            && !line.iter().any(|word| word.is_stop());
        let is_beside_list = lines(others).all(|line| bullet_length(line) > 0);
        !others.is_empty()
            && bullet_length(line) == 0
            && (is_value || is_beside_list || (asks(line) && !asks(others)))
    };
    let is_bullet_cut_off = edge == Edge::First && place.continues[0];
    let count = examples.iter().filter(stands_apart).count();
    // A list may be empty in many prompts.
    let with_lines = examples
        .iter()
        .filter(|example| example.words.iter().any(|word| word.is_newline()))
        .count();
    let is_usual = count as f64 >= MOST * with_lines as f64 && 3 * count >= examples.len();
    if !is_usual || (is_bullet_cut_off && !examples.iter().any(|example| asks(example.words))) {
        return None;
    }
    let line = parts(examples, |words| &words[edge.split(words).0]);
    let others = parts(examples, |words| &words[edge.split(words).1]);
    let open = |side: usize| Place {
        depth: place.depth + 1,
        continues: [0, 1].map(|at| at == side && place.continues[at]),
        ..place
    };
    let side = usize::from(edge == Edge::Last);
    Some(Node::Line {
        edge,
        line: Box::new(learn(&line, open(side))),
        others: Box::new(learn(&others, open(1 - side))),
    })
}

/// Whether some owners come more than once, and each always has the same words.
pub(crate) fn is_owned(examples: &[Example], owner: fn(&Example) -> Option<u64>) -> bool {
    let owned: HashSet<_> = examples
        .iter()
        .map(|example| (owner(example), example.words))
        .collect();
    let owners: HashSet<_> = examples.iter().map(owner).collect();
    owners.len() > 1 && owners.len() < examples.len() && owned.len() == owners.len()
}

fn slot(examples: &[Example]) -> Slot {
    let filled: Vec<_> = examples
        .iter()
        .map(|example| example.words)
        .filter(|words| !words.is_empty())
        .collect();
    let share = |holds: &dyn Fn(&[Word]) -> bool| {
        filled.iter().filter(|words| holds(words)).count() as f32 / filled.len().max(1) as f32
    };
    let mut lengths: Vec<_> = filled.iter().map(|words| words.len()).collect();
    lengths.sort_unstable();
    let values = distinct(examples);
    let tenants = examples
        .iter()
        .filter_map(|example| example.tenant)
        .collect::<HashSet<_>>()
        .len();
    Slot {
        typical: lengths.get(lengths.len() / 2).copied().unwrap_or(0),
        longest: lengths.last().copied().unwrap_or(0),
        has_lines: share(&|words| words.iter().any(|word| word.is_newline())) > 0.5,
        asking: share(&|words| words.iter().any(|word| word.class == Class::QuestionMark)),
        begins_sentence: share(&|words| words[0].class == Class::Capital) > 0.5,
        is_shared: 3 * values <= examples.len() && values <= FEW_VALUES.max(2 * tenants),
        is_personal: is_owned(examples, |example| example.user),
    }
}
