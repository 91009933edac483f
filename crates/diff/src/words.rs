//! Word-level differences. They show the text as it was written, and whitespace is no change.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use tellwhy_model::canonical::canonical;
use utoipa::ToSchema;

/// After this the rest of a long edit is shown as replaced.
const TIME_FOR_ONE_EDIT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Words {
    pub edit: Edit,
    pub text: String,
}

/// Words, and each other character on its own. Chinese and Japanese have no spaces, so there a character is a word.
pub(crate) fn tokens(text: &str) -> Vec<&str> {
    let joins = |character: char| {
        (character.is_alphanumeric() || character == '_')
            && !('\u{2e80}'..='\u{9fff}').contains(&character)
    };
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = if joins(first) {
            rest.find(|character| !joins(character))
                .unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

/// Each token with the whitespace that follows it.
fn spaced_tokens(text: &str) -> Vec<&str> {
    let mut ends = Vec::<usize>::new();
    let text = text.trim();
    for token in tokens(text) {
        let end = ends.last().unwrap_or(&0) + token.len();
        // An accent that is a character of its own belongs to its word.
        if token.starts_with(|first: char| {
            first.is_whitespace() || ('\u{300}'..='\u{36f}').contains(&first)
        }) {
            ends.pop();
        }
        ends.push(end);
    }
    let starts = [0].into_iter().chain(ends.iter().copied());
    starts
        .zip(&ends)
        .map(|(start, end)| &text[start..*end])
        .collect()
}

pub fn difference(before: &str, after: &str) -> Vec<Words> {
    let before = spaced_tokens(before);
    let after = spaced_tokens(after);
    let [old_keys, new_keys] = [&before, &after].map(|tokens| {
        tokens
            .iter()
            .map(|token| canonical(token))
            .collect::<Vec<_>>()
    });
    let operations = capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_keys,
        &new_keys,
        Some(Instant::now() + TIME_FOR_ONE_EDIT),
    );
    let mut words: Vec<Words> = Vec::new();
    let mut push = |edit, text: &str| match words.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.edit == edit => last.text += text,
        _ => words.push(Words {
            edit,
            text: text.to_owned(),
        }),
    };
    let space_after = |text: &str| text[text.trim_end().len()..].to_owned();
    // Whitespace that the text before has there, and the text after has not.
    let mut lost_space = String::new();
    for run in
        operations.chunk_by(|a, b| (a.tag() == DiffTag::Equal) == (b.tag() == DiffTag::Equal))
    {
        let old: String = run
            .iter()
            .map(|step| before[step.old_range()].concat())
            .collect();
        let new: String = run
            .iter()
            .map(|step| after[step.new_range()].concat())
            .collect();
        if run[0].tag() == DiffTag::Equal {
            push(Edit::Same, &new);
            lost_space = if space_after(&new).is_empty() {
                space_after(&old)
            } else {
                String::new()
            };
        } else if old.is_empty() || new.is_empty() {
            push(
                Edit::Removed,
                &(if old.is_empty() {
                    old
                } else {
                    lost_space.clone() + &old
                }),
            );
            push(Edit::Added, &new);
        } else {
            push(Edit::Removed, old.trim_end());
            push(Edit::Added, new.trim_end());
            push(Edit::Same, &space_after(&new));
        }
    }
    words
}

/// How often each word is in a text.
pub(crate) struct Bag {
    counts: HashMap<String, u64>,
    size: u64,
}

impl Bag {
    pub(crate) fn of(text: &str) -> Self {
        let mut counts = HashMap::new();
        for word in tokens(text)
            .into_iter()
            .filter(|token| token.starts_with(char::is_alphanumeric))
        {
            *counts.entry(word.to_lowercase()).or_default() += 1;
        }
        Self {
            size: counts.values().sum(),
            counts,
        }
    }

    /// From 0 to 1: Dice's coefficient, or for a text that was only cut short or added to, enough to count as an edit.
    pub(crate) fn likeness(&self, other: &Self) -> f64 {
        let (small, large) = if self.counts.len() <= other.counts.len() {
            (self, other)
        } else {
            (other, self)
        };
        let shared: u64 = small
            .counts
            .iter()
            .map(|(word, count)| large.counts.get(word).map_or(0, |other| *count.min(other)))
            .sum();
        let dice = 2.0 * shared as f64 / (self.size + other.size).max(1) as f64;
        if shared >= 3 && shared == self.size.min(other.size) {
            dice.max(MIN_LIKENESS)
        } else {
            dice
        }
    }
}

/// Less alike than this, two blocks are not one that was edited.
pub(crate) const MIN_LIKENESS: f64 = 0.5;
