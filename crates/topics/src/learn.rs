//! From a sample of questions to the topics that are new in it. A known topic is never changed, so it stays what it was.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::vector::Vector;
use crate::words::{Terms, is_pair};
use crate::{Term, Vocabulary, communities, graph};

const MOST_TOPICS: usize = 200;
/// A rarer term is in no topic, and a smaller group is none.
const LEAST_QUESTIONS: usize = 3;
/// Nor is a group with under one in this many of the sample.
const ONE_IN: usize = 400;
const TERMS_KEPT: usize = 150;
/// Against one word. Two together tell more of how a thing is put than of what it is.
const PAIR_WEIGHT: f32 = 0.5;
/// Without it, a product's name would count for more than the word that all of a large topic has.
const LEAST_RARITY: f32 = 3.0;
const KEYWORDS: usize = 8;
/// Two groups that are more alike are one topic.
const SAME: f32 = 0.5;
/// A group that is more like a known topic is that one.
const KNOWN: f32 = 0.35;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Topic {
    /// Its centroid: each term with its weight there, and how rare the term was.
    pub(crate) terms: Vec<(Term, f32, f32)>,
    /// The words that tell it best, the best first.
    pub keywords: Vec<Term>,
}

impl Topic {
    fn centroid(&self) -> Vector {
        Vector::new(
            self.terms
                .iter()
                .map(|(term, weight, _)| (*term, *weight))
                .collect(),
        )
    }
}

/// Questions with the same terms.
struct Question {
    terms: Terms,
    count: usize,
    /// The place of one of them in the sample.
    example: usize,
}

struct Group {
    members: Vec<usize>,
    centroid: Vector,
}

/// `embeddings` has one for each question, or none. The largest topic comes first.
pub fn learn(
    known: &[Topic],
    sample: &[String],
    embeddings: &[Vec<f64>],
    vocabulary: &Vocabulary,
) -> Vec<Topic> {
    let questions = distinct(sample, vocabulary);
    // For each term: the different questions that have it, and all that do.
    let mut having = foldhash::HashMap::<Term, (usize, usize)>::default();
    for question in &questions {
        for term in &question.terms.all {
            let (different, all) = having.entry(*term).or_default();
            *different += 1;
            *all += question.count;
        }
    }
    let rarity = |term: Term| {
        let weight = if is_pair(term) { PAIR_WEIGHT } else { 1.0 };
        weight * (LEAST_RARITY + ((questions.len() as f32 + 1.0) / having[&term].0 as f32).ln())
    };
    let is_common = |term: &&Term| having[*term].1 >= LEAST_QUESTIONS;
    let vectors = questions.iter().map(|question| {
        let terms = question.terms.all.iter().filter(is_common);
        Vector::new(terms.map(|term| (*term, rarity(*term))).collect())
    });
    let vectors: Vec<_> = vectors.collect();
    let graph = match embeddings.len() == sample.len() {
        true => {
            let own: Vec<_> = questions
                .iter()
                .map(|question| &embeddings[question.example][..])
                .collect();
            graph::by_embeddings(&own)
        }
        false => graph::by_terms(&vectors),
    };

    let size = |members: &[usize]| {
        members
            .iter()
            .map(|member| questions[*member].count)
            .sum::<usize>()
    };
    let group = |members: Vec<usize>| {
        let weights = members.iter().flat_map(|member| &vectors[*member].0);
        Group {
            centroid: Vector::new(weights.copied().collect()),
            members,
        }
    };
    let mut found = communities::of(graph);
    found.sort_by_key(|members| Reverse(size(members)));
    found.truncate(2 * MOST_TOPICS);
    let mut groups = merged(found.into_iter().map(group).collect(), group);
    groups.sort_by_key(|group| Reverse(size(&group.members)));

    let known: Vec<_> = known.iter().map(Topic::centroid).collect();
    let is_new = |group: &Group| {
        known
            .iter()
            .all(|known| known.cosine(&group.centroid) < KNOWN)
    };
    let is_large =
        |group: &Group| size(&group.members) >= LEAST_QUESTIONS.max(sample.len() / ONE_IN);
    let topics =
        groups
            .into_iter()
            .filter(is_large)
            .filter(is_new)
            .map(|Group { members, centroid }| {
                let words: foldhash::HashSet<_> = members
                    .iter()
                    .flat_map(|member| &questions[*member].terms.words)
                    .collect();
                let keywords = centroid.top(KEYWORDS, |term| words.contains(&term));
                let kept = centroid.top(TERMS_KEPT, |_| true).into_iter();
                Topic {
                    terms: kept
                        .map(|(term, weight)| (term, weight, rarity(term)))
                        .collect(),
                    keywords: keywords.into_iter().map(|(term, _)| term).collect(),
                }
            });
    topics
        .filter(|topic| !topic.keywords.is_empty())
        .take(MOST_TOPICS.saturating_sub(known.len()))
        .collect()
}

/// In an order that does not depend on the sample's.
fn distinct(sample: &[String], vocabulary: &Vocabulary) -> Vec<Question> {
    let mut questions = BTreeMap::<Vec<Term>, Question>::new();
    for (example, question) in sample.iter().enumerate() {
        let terms = vocabulary.terms(question);
        if !terms.all.is_empty() {
            questions
                .entry(terms.all.clone())
                .or_insert(Question {
                    terms,
                    count: 0,
                    example,
                })
                .count += 1;
        }
    }
    questions.into_values().collect()
}

/// Joins the two groups that are most alike, for as long as they are about the same thing.
fn merged(mut groups: Vec<Group>, group: impl Fn(Vec<usize>) -> Group) -> Vec<Group> {
    let likeness_to = |groups: &[Group], one: usize| {
        let earlier = groups[..one].iter().enumerate();
        let each = earlier
            .map(|(other, group)| (group.centroid.cosine(&groups[one].centroid), other, one));
        each.filter(|(likeness, ..)| *likeness > SAME)
            .collect::<Vec<_>>()
    };
    let mut pairs: Vec<_> = (0..groups.len())
        .flat_map(|one| likeness_to(&groups, one))
        .collect();
    while let Some((_, first, second)) = pairs.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0)) {
        let mut members = Vec::new();
        for place in [first, second] {
            members.append(&mut groups[place].members);
            groups[place].centroid = Vector::default();
        }
        pairs.retain(|(_, a, b)| ![first, second].iter().any(|gone| gone == a || gone == b));
        groups.push(group(members));
        pairs.extend(likeness_to(&groups, groups.len() - 1));
    }
    groups.retain(|group| !group.members.is_empty());
    groups
}
