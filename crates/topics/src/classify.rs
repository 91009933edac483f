//! Gives a question the topic that it is most like.

use crate::{Term, Topic, Vocabulary};

/// A question that is less like every topic has none.
const LEAST_LIKENESS: f32 = 0.06;
/// Of a term that no topic has.
const USUAL_RARITY: f32 = 7.0;

pub struct Classifier {
    vocabulary: Vocabulary,
    /// For each term: its rarity, and the topics that have it with its weight there.
    terms: foldhash::HashMap<Term, (f32, Vec<(usize, f32)>)>,
    topics: usize,
}

impl Classifier {
    pub fn new<'a>(topics: impl IntoIterator<Item = &'a Topic>, vocabulary: Vocabulary) -> Self {
        let mut classifier = Self {
            vocabulary,
            terms: Default::default(),
            topics: 0,
        };
        for topic in topics {
            for (term, weight, rarity) in &topic.terms {
                let (_, having) = classifier
                    .terms
                    .entry(*term)
                    .or_insert((*rarity, Vec::new()));
                having.push((classifier.topics, *weight));
            }
            classifier.topics += 1;
        }
        classifier
    }

    /// The topic's place among those that it was made from.
    pub fn topic_of(&self, question: &str) -> Option<usize> {
        let mut likeness = vec![0.0; self.topics];
        let mut squares = 0.0;
        for term in self.vocabulary.terms(question).all {
            let Some((rarity, having)) = self.terms.get(&term) else {
                squares += USUAL_RARITY * USUAL_RARITY;
                continue;
            };
            squares += rarity * rarity;
            having
                .iter()
                .for_each(|(topic, weight)| likeness[*topic] += rarity * weight);
        }
        let (topic, best) = likeness
            .into_iter()
            .enumerate()
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        (best > LEAST_LIKENESS * f32::sqrt(squares)).then_some(topic)
    }
}
