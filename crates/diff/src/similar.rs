//! Tells a passage that was reworded, or cut differently, from one that is about something else.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tellwhy_model::BlockKind;
use utoipa::ToSchema;

use crate::{Action, Change, Item, TraceDiff};

/// Of each side. Every pair is compared.
const MAX_BLOCKS: usize = 48;
/// Of the shorter text's runs of three words, the share that the other has too.
const RECHUNKED: f64 = 0.4;
const REWORDED_BY_WORDS: f64 = 0.4;
const REWORDED_BY_MEANING: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// Runs of the same words, with other boundaries or another id.
    Rechunked,
    Reworded,
    /// Nothing that went or came is like it.
    Different,
}

/// For a block that came or went, the likest one that went or came.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Similar {
    pub relation: Relation,
    pub name: String,
    pub position: Option<usize>,
    /// From 0 to 1: a cosine of words, or of embeddings.
    pub similarity: f64,
    pub by_embeddings: bool,
}

struct Passage<'a> {
    change: usize,
    item: &'a Item,
    stems: HashSet<String>,
    runs: HashSet<String>,
}

fn prose(change: &Change) -> Option<(&Item, &str)> {
    let item = change
        .after
        .as_ref()
        .or(change.before.as_ref())
        .filter(|_| matches!(change.action, Action::Added | Action::Removed))?;
    Some((
        item,
        item.text.as_deref().filter(|_| {
            matches!(
                item.block_kind,
                Some(BlockKind::Text | BlockKind::ToolResult)
            )
        })?,
    ))
}

impl TraceDiff {
    /// The changes that [`Self::pair_similar`] compares, each with its text.
    pub fn unpaired(&self) -> Vec<(usize, &str)> {
        let side = |action| {
            self.changes
                .iter()
                .enumerate()
                .filter(move |(_, change)| change.action == action)
                .filter_map(|(at, change)| Some((at, prose(change)?.1)))
                .take(MAX_BLOCKS)
        };
        let has_both =
            side(Action::Removed).next().is_some() && side(Action::Added).next().is_some();
        side(Action::Removed)
            .chain(side(Action::Added))
            .filter(|_| has_both)
            .collect()
    }

    /// `embeddings` are in the order of [`Self::unpaired`].
    pub fn pair_similar(&mut self, embeddings: Option<&[Vec<f64>]>) {
        let passages: Vec<_> = self
            .unpaired()
            .into_iter()
            .filter_map(|(change, text)| {
                Some(Passage::new(change, prose(&self.changes[change])?.0, text))
            })
            .collect();
        let embeddings = embeddings.filter(|embeddings| embeddings.len() == passages.len());
        let mut found = Vec::new();
        for (at, passage) in passages.iter().enumerate() {
            let others = passages.iter().enumerate().filter(|(_, other)| {
                self.changes[other.change].action != self.changes[passage.change].action
            });
            let compared = others.map(|(other_at, other)| {
                let by_meaning =
                    embeddings.map(|embeddings| cosine(&embeddings[at], &embeddings[other_at]));
                let (relation, similarity) = passage.relation(other, by_meaning);
                Similar {
                    relation,
                    name: self.changes[other.change].name.clone(),
                    position: other.item.position,
                    similarity,
                    by_embeddings: by_meaning.is_some(),
                }
            });
            let likest = compared.min_by(|a, b| {
                (a.relation as u8)
                    .cmp(&(b.relation as u8))
                    .then(b.similarity.total_cmp(&a.similarity))
            });
            found.push((passage.change, likest));
        }
        found
            .into_iter()
            .for_each(|(change, similar)| self.changes[change].similar = similar);
    }
}

impl<'a> Passage<'a> {
    fn new(change: usize, item: &'a Item, text: &str) -> Self {
        let words: Vec<_> = crate::words::tokens(text)
            .into_iter()
            .filter(|token| token.starts_with(char::is_alphanumeric))
            .map(str::to_lowercase)
            .collect();
        // Short words are in every passage, and the first five letters are the same in most forms
        // of a long one.
        let stems = words
            .iter()
            .filter(|word| {
                word.len() > 3 || !word.chars().all(|letter| letter.is_ascii_alphabetic())
            })
            .map(|word| word.chars().take(5).collect());
        Self {
            change,
            item,
            stems: stems.collect(),
            runs: words.windows(3).map(|run| run.join(" ")).collect(),
        }
    }

    fn relation(&self, other: &Self, by_meaning: Option<f64>) -> (Relation, f64) {
        let by_words = self.stems.intersection(&other.stems).count() as f64
            / ((self.stems.len() * other.stems.len()).max(1) as f64).sqrt();
        let shared_runs = self.runs.intersection(&other.runs).count() as f64
            / self.runs.len().min(other.runs.len()).max(1) as f64;
        let is_reworded = by_meaning.map_or(by_words >= REWORDED_BY_WORDS, |cosine| {
            cosine >= REWORDED_BY_MEANING
        });
        let relation = if shared_runs >= RECHUNKED {
            Relation::Rechunked
        } else if is_reworded {
            Relation::Reworded
        } else {
            Relation::Different
        };
        (
            relation,
            (by_meaning.unwrap_or(by_words) * 1000.0).round() / 1000.0,
        )
    }
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt())
        .filter(|cosine| cosine.is_finite())
        .unwrap_or(0.0)
        .clamp(0.0, 1.0)
}
