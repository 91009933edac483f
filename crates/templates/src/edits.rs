//! Tells an edit of a template from a value in a slot. An edit comes with a release or at some time, and is not one
//! user's or one tenant's. Values come all along.

use foldhash::{HashMap, HashSet};

use crate::learn::{Example, Place, distinct, is_owned};
use crate::tree::{Edge, Test, trigrams};
use crate::words::{Class, Word, bullet_length, find};

/// The chance that a value keeps to one period by luck, below which it is an edit.
const BY_CHANCE: f64 = 1e-4;
const MAX_SUCCESSIVE: usize = 6;
/// How many of the commonest beginnings and endings are tried.
const MAX_PHRASES: usize = 32;
/// A longer line at the end of a list is likelier a document than an instruction.
const LONGEST_LINE: usize = 16;
const OWNERS: [fn(&Example) -> Option<u64>; 2] = [|example| example.user, |example| example.tenant];

/// Text that a whole period has and another lacks, or that gave way to other text.
pub(crate) fn by_period(examples: &[Example], place: Place) -> Option<Test> {
    in_succession(examples, place)
        .or_else(|| of_a_whole_period(examples))
        .or_else(|| of_two_wordings(examples))
        .or_else(|| beside_a_name(examples))
}

fn periods<'a, 'words>(
    examples: &'a [Example<'words>],
) -> impl Iterator<Item = &'a [Example<'words>]> {
    examples.chunk_by(|a, b| a.period == b.period)
}

/// Each user counts once in a period, since their prompts are alike.
fn independent<'a>(examples: impl Iterator<Item = &'a Example<'a>>) -> usize {
    let each = examples
        .zip(0..)
        .map(|(example, number)| (example.period, example.user.ok_or(number)));
    each.collect::<HashSet<(usize, Result<u64, u64>)>>().len()
}

/// Whether what passes the test is more than one user's and one tenant's, where there are several.
fn is_shared(examples: &[Example], test: &Test) -> bool {
    let passing: Vec<_> = examples
        .iter()
        .filter(|example| test.holds(example.words))
        .copied()
        .collect();

    OWNERS.into_iter().all(|owner| {
        let count = |examples: &[Example]| {
            examples
                .iter()
                .filter_map(owner)
                .collect::<HashSet<_>>()
                .len()
        };
        count(examples) <= 1 || count(&passing) > 1
    })
}

/// Whether no example of the period is `such`, though so many others are that it cannot be chance.
fn is_missing_from(
    period: &[Example],
    examples: &[Example],
    such: impl Fn(&Example) -> bool,
) -> bool {
    if period.iter().any(&such) {
        return false;
    }
    // A sample of one user's requests is judged by its requests.
    let count = |chosen: &mut dyn Iterator<Item = &Example>| {
        let chosen: Vec<_> = chosen.copied().collect();
        if independent(examples.iter()) <= periods(examples).count() {
            chosen.len()
        } else {
            independent(chosen.iter())
        }
    };
    let all = count(&mut examples.iter()) as f64;
    let others = all - count(&mut examples.iter().filter(|example| such(example))) as f64;
    let chance: f64 = (0..count(&mut period.iter()))
        .map(|drawn| (others - drawn as f64).max(1.0) / (all - drawn as f64))
        .product();
    let is_all_the_rest =
        examples.iter().filter(|example| such(example)).count() + period.len() == examples.len();
    chance
        < if is_all_the_rest {
            100.0 * BY_CHANCE
        } else {
            BY_CHANCE
        }
}

/// A few wordings, each of which follows the last for good. Questions may do that too, so in the user's turn it must
/// be with a new period.
fn in_succession(examples: &[Example], place: Place) -> Option<Test> {
    let runs: Vec<_> = examples
        .chunk_by(|a, b| a.words == b.words)
        .take(MAX_SUCCESSIVE + 1)
        .collect();
    let is_with_periods = runs
        .windows(2)
        .all(|pair| pair[0].last().map(|last| last.period) != Some(pair[1][0].period));
    // A number that keeps changing is a clock or a counter.
    let is_counter = runs.len() > 2
        && runs
            .iter()
            .all(|run| matches!(run[0].words, [only] if only.class == Class::Number));
    let is_succession = runs.len() <= MAX_SUCCESSIVE
        && !is_counter
        && runs.len() == distinct(examples)
        && (is_with_periods || (place.is_system && runs.iter().all(|run| run.len() >= 3)));
    Some(Test::Is(runs.first()?[0].words.to_vec()))
        .filter(|test| is_succession && is_shared(examples, test))
}

fn of_a_whole_period(examples: &[Example]) -> Option<Test> {
    periods(examples)
        .filter(|period| (3..examples.len()).contains(&period.len()))
        .find_map(|period| {
            let mut shared: HashSet<_> = trigrams(period[0].words).collect();
            for example in period {
                shared = trigrams(example.words)
                    .filter(|trigram| shared.contains(trigram))
                    .collect();
                if shared.is_empty() {
                    return None;
                }
            }
            let mut having = HashMap::<_, usize>::default();
            for example in examples {
                let mut own = HashSet::default();
                // What comes twice in a prompt is the markup of a list, whose length may change.
                for trigram in trigrams(example.words) {
                    if shared.contains(&trigram) && !own.insert(trigram) {
                        shared.remove(&trigram);
                    }
                }
                own.into_iter()
                    .for_each(|trigram| *having.entry(trigram).or_default() += 1);
            }
            let rarest = trigrams(period[0].words)
                .filter(|trigram| shared.contains(trigram))
                .min_by_key(|trigram| having[trigram])?;
            let test = Test::Has(rarest);
            (is_missing_from(period, examples, |example| !test.holds(example.words))
                && is_shared(examples, &test))
            .then_some(test)
        })
}

/// A trial of two wordings whose shares moved.
fn of_two_wordings(examples: &[Example]) -> Option<Test> {
    if distinct(examples) != 2 || OWNERS.into_iter().any(|owner| is_owned(examples, owner)) {
        return None;
    }
    let test = Test::Is(examples.first()?.words.to_vec());
    let share = |examples: &[Example]| {
        examples
            .iter()
            .filter(|example| test.holds(example.words))
            .count() as f64
            / examples.len() as f64
    };
    let overall = share(examples);
    let has_moved = |period: &[Example]| {
        (share(period) - overall).powi(2) * independent(period.iter()) as f64
            > 9.0 * overall * (1.0 - overall)
    };
    periods(examples).any(has_moved).then_some(test)
}

/// Prose where a whole period has only a name.
fn beside_a_name(examples: &[Example]) -> Option<Test> {
    let test = Test::HasProse;
    let is_new = periods(examples)
        .any(|period| is_missing_from(period, examples, |example| test.holds(example.words)));
    (is_new && is_shared(examples, &test)).then_some(test)
}

/// A phrase that begins or ends some of the examples, beside a slot.
pub(crate) fn by_phrase(examples: &[Example], place: Place) -> Option<Test> {
    [Edge::Last, Edge::First].into_iter().find_map(|edge| {
        let mut groups = HashMap::<&[Word], Vec<usize>>::default();
        for (number, example) in examples
            .iter()
            .enumerate()
            .filter(|(_, example)| example.words.len() > 3)
        {
            groups
                .entry(edge.take(example.words, 3))
                .or_default()
                .push(number);
        }
        let mut groups: Vec<_> = groups
            .into_values()
            .filter(|group| (3..examples.len()).contains(&group.len()))
            .collect();
        groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0]));
        let groups = groups.into_iter().map(|group| {
            group
                .into_iter()
                .map(|number| examples[number])
                .collect::<Vec<_>>()
        });
        // What is asked again and again ends alike too, and then all of it is alike.
        groups
            .filter(|group| distinct(group) >= 3)
            .take(MAX_PHRASES)
            .find_map(|group| {
                let phrase = whole_sentences(&group, edge)?;
                let test = Test::AtEdge(edge, phrase.to_vec());
                (is_written(phrase, &test, examples, place) && is_shared(examples, &test))
                    .then_some(test)
            })
    })
}

/// What the group shares at that edge, as far as it is sentences or labels.
fn whole_sentences<'a>(group: &[Example<'a>], edge: Edge) -> Option<&'a [Word]> {
    let first = group.first()?.words;
    let length = group
        .iter()
        .map(|example| {
            edge.shared(example.words, first)
                .min(example.words.len() - 1)
        })
        .min()?;
    let shared = edge.take(first, length);
    let phrase = match edge {
        Edge::First => {
            &shared[..=shared
                .iter()
                .rposition(|word| word.ends_sentence() || word.class == Class::Colon)?]
        }
        Edge::Last => {
            let follows_stop = group
                .iter()
                .all(|example| edge.take(example.words, length + 1)[0].ends_sentence());
            // A sentence with a slot in it shares its first word, and its end.
            let last_sentence = |words: &'a [Word]| {
                words.get(
                    words[..words.len() - 1]
                        .iter()
                        .rposition(|word| word.ends_sentence())?
                        + 1,
                )
            };
            let has_slot = !shared[..length.checked_sub(1)?]
                .iter()
                .any(|word| word.ends_sentence())
                && last_sentence(first).is_some()
                && group
                    .iter()
                    .all(|example| last_sentence(example.words) == last_sentence(first));
            let is_whole = follows_stop
                || has_slot
                || matches!(shared.first()?.class, Class::Capital | Class::Newline);
            &shared[if is_whole {
                0
            } else {
                shared.iter().position(|word| word.ends_sentence())? + 1
            }..]
        }
    };
    (phrase.len() >= 2).then_some(phrase)
}

/// Whether the phrase is the application's own, and no common document or question.
fn is_written(phrase: &[Word], test: &Test, examples: &[Example], place: Place) -> bool {
    let at_edge = examples
        .iter()
        .filter(|example| test.holds(example.words))
        .count();
    let anywhere = examples
        .iter()
        .filter(|example| find(example.words, Edge::First.take(phrase, 8)).is_some())
        .count();
    let is_among_lines = examples
        .iter()
        .filter(|example| example.words.iter().any(|word| word.is_newline()))
        .count()
        * 2
        > examples.len();
    let is_item = crate::words::lines(phrase).any(|line| bullet_length(line) > 0)
        || (is_among_lines && phrase.len() > LONGEST_LINE);
    let is_question = phrase.iter().any(|word| word.class == Class::QuestionMark);
    // What follows "Question:" on its line is the user's, however many of them begin alike.
    let follows_label =
        !place.is_system && place.continues[0] && matches!(test, Test::AtEdge(Edge::First, _));
    if at_edge == examples.len() || follows_label || anywhere * 20 > at_edge * 21 || is_question {
        return false;
    }
    let is_nearly_always = at_edge * 10 >= examples.len() * 9;
    // Several templates may share one call site.
    let is_label = phrase.len() >= 4
        && phrase
            .last()
            .is_some_and(|last| last.is_newline() || last.class == Class::Colon);
    let is_another_template =
        is_label && !place.continues[0] && place.depth <= 2 && at_edge * 10 >= examples.len();
    let is_rolled_out = || {
        periods(examples)
            .any(|period| is_missing_from(period, examples, |example| test.holds(example.words)))
    };
    is_nearly_always || (!is_item && (is_another_template || is_rolled_out()))
}
