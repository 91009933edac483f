//! Word-level differences, on the canonical form of text.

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

pub fn difference(before: &str, after: &str) -> Vec<Words> {
    let before = canonical(before);
    let after = canonical(after);
    let before = tokens(&before);
    let after = tokens(&after);
    let operations = capture_diff_slices_deadline(
        Algorithm::Myers,
        &before,
        &after,
        Some(Instant::now() + TIME_FOR_ONE_EDIT),
    );
    let mut words = Vec::new();
    let mut removed = String::new();
    let mut added = String::new();
    let mut push =
        |edit, text: String| words.extend((!text.is_empty()).then_some(Words { edit, text }));
    for operation in operations {
        let old = before[operation.old_range()].concat();
        let new = after[operation.new_range()].concat();
        // A lone space between two replaced words would break one phrase into many edits.
        if operation.tag() != DiffTag::Equal
            || (old == " " && !removed.is_empty() && !added.is_empty())
        {
            removed += &old;
            added += &new;
        } else {
            push(Edit::Removed, std::mem::take(&mut removed));
            push(Edit::Added, std::mem::take(&mut added));
            push(Edit::Same, old);
        }
    }
    push(Edit::Removed, removed);
    push(Edit::Added, added);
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
