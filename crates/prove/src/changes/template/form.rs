//! A prompt's form: its fixed text and its slots, in order.
//!
//! The inferred template may miss a slot, or take fixed text for one. So what counts is how often each cohort has a
//! sentence.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::json;
use tellwhy_model::canonical::canonical;
use tellwhy_replay::{Body, Piece, Prompt, Sentence};

use crate::changes::tally::{SIDES, Side, Tally};
use crate::changes::{Cohorts, prompts};

pub(super) const QUESTION: &str = "\0question";
/// A rarer sentence is one user's, and no part of a form.
const RARE: f64 = 0.03;
const NEARLY_ALL: f64 = 0.8;
/// A sentence of the user's turn is the template's only if it comes with this many different questions.
const LEAST_QUESTIONS: usize = 3;

pub(super) struct Vocabulary {
    keys: Tally<String>,
    /// The sentences of users' turns that come with several different questions.
    beside_questions: BTreeSet<String>,
}

/// Each field has an entry for each item. What is no item, such as an earlier turn, stays where it is in any edit.
#[derive(Default)]
pub(super) struct Form {
    /// What items are compared by. That of a slot or a turn begins with a null.
    pub keys: Vec<String>,
    /// With `{name}` for each slot.
    pub shown: Vec<String>,
    pub units: Vec<Range<usize>>,
}

fn key_of(text: &str) -> String {
    canonical(text).into_owned()
}

fn pattern(sentence: &Sentence) -> String {
    key_of(&sentence.written(|_, _| "{}".into()))
}

/// Every key that the unit may get.
fn possible_keys(body: &Body) -> Vec<String> {
    match body {
        Body::Sentence(sentence) => vec![pattern(sentence), key_of(&sentence.text())],
        Body::Question(sentence) => vec![key_of(sentence), QUESTION.into()],
        Body::Message(message) => vec![json!(message).to_string()],
        Body::Turn(role) => vec![format!("\0turn {role:?}")],
        Body::Documents(_) => vec!["\0documents".into()],
        Body::History(_) => vec!["\0history".into()],
        Body::EndOfText | Body::Part(_) => Vec::new(),
    }
}

impl Vocabulary {
    pub(super) fn of(cohorts: Cohorts) -> Self {
        let keys = Tally::of(cohorts, |subject, _| {
            let units = subject
                .recorded
                .prompt
                .iter()
                .flat_map(|prompt| &prompt.units);
            units
                .flat_map(|unit| possible_keys(&unit.body))
                .collect::<Vec<_>>()
        });
        let mut questions = BTreeMap::<&str, BTreeSet<Vec<&str>>>::new();
        for (_, prompt) in cohorts.into_iter().flat_map(prompts) {
            for sentence in prompt.question() {
                let known = questions.entry(sentence).or_default();
                known.extend((known.len() < LEAST_QUESTIONS).then(|| prompt.question().collect()));
            }
        }
        questions.retain(|_, known| known.len() >= LEAST_QUESTIONS);
        Self {
            keys,
            beside_questions: questions.into_keys().map(key_of).collect(),
        }
    }

    pub(super) fn is_mostly_of(&self, key: &String, side: Side) -> bool {
        self.keys.is_mostly_of(key, side)
    }

    /// Whether this side has it in at least this share of its prompts, and the other next to never.
    fn is_own(&self, key: &String, side: Side, share: f64) -> bool {
        self.keys.share(key, side) >= share && self.keys.share(key, side.other()) < RARE / 2.0
    }

    pub(super) fn is_written_by_template(&self, sentence: &str, side: Side) -> bool {
        let key = key_of(sentence);
        let is_usual = SIDES
            .iter()
            .any(|side| self.keys.share(&key, *side) >= NEARLY_ALL);
        self.beside_questions.contains(&key) && (is_usual || self.is_own(&key, side, 0.25))
    }

    pub(super) fn form(&self, prompt: &Prompt, side: Side) -> Form {
        let mut form = Form::default();
        for (place, unit) in prompt.units.iter().enumerate() {
            let Some((key, shown)) = self.item(&unit.body, side) else {
                continue;
            };
            let goes_on = key.starts_with('\0')
                && form.keys.last() == Some(&key)
                && !matches!(unit.body, Body::Turn(_));
            match form.units.last_mut().filter(|_| goes_on) {
                Some(units) => units.end = place + 1,
                None => {
                    form.keys.push(key);
                    form.shown.push(shown);
                    form.units.push(place..place + 1);
                }
            }
        }
        form
    }

    /// Its key, and how it is shown.
    fn item(&self, body: &Body, side: Side) -> Option<(String, String)> {
        let key = possible_keys(body).into_iter().next()?;
        match body {
            Body::Sentence(sentence) => {
                let text = sentence.text();
                let has_date = sentence
                    .0
                    .iter()
                    .any(|piece| matches!(piece, Piece::Slot { name, .. } if name == "date"));
                // A slot that has one value in this cohort, and never that one in the other, was edited.
                if !has_date && self.is_own(&key_of(&text), side, NEARLY_ALL) {
                    return Some((key_of(&text), text));
                }
                let is_common = |side: &Side| {
                    self.keys.count(&key, *side) >= 3 && self.keys.share(&key, *side) >= RARE
                };
                SIDES
                    .iter()
                    .any(is_common)
                    .then(|| (key, sentence.written(|name, _| format!("{{{name}}}"))))
            }
            Body::Question(sentence) if self.is_written_by_template(sentence, side) => {
                Some((key, sentence.clone()))
            }
            Body::Question(_) => Some((QUESTION.into(), "{question}".into())),
            // Worked examples are turns that most prompts have.
            Body::Message(message) => {
                let is_example = self.keys.share(&key, side) >= 0.5
                    && message.texts().count() == message.parts.len();
                is_example.then(|| (key, message.texts().collect()))
            }
            Body::Turn(role) => Some((key, format!("[{role:?}]").to_lowercase())),
            _ => Some((key.clone(), format!("{{{}}}", &key[1..]))),
        }
    }
}

impl Form {
    /// From 0 to 1.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let [own, others] = [self, other].map(|form| form.keys.iter().collect::<BTreeSet<_>>());
        2.0 * own.intersection(&others).count() as f64 / (own.len() + others.len()).max(1) as f64
    }
}
