//! Changes to the fixed text of a prompt, sentence by sentence.
//!
//! A prompt's `form` is its fixed text and slots, in order. One that is new in the candidate is aligned with the nearest
//! form of the baseline, and each difference that many prompts have is a passage.

mod align;
mod form;
mod rewrite;

use std::collections::BTreeMap;

use tellwhy_model::TraceId;
use tellwhy_replay::Prompt;

use self::align::{Step, align};
use self::form::{Form, Vocabulary};
use super::tally::{Side, Tally};
use super::{Cohorts, prompts};
use crate::Passage;

/// A difference in fewer prompts than this share is not a change of the template.
const LEAST_SHARE: f64 = 0.05;
const LEAST_PROMPTS: usize = 3;

pub(super) struct Template {
    vocabulary: Vocabulary,
    forms: Tally<Vec<String>>,
    /// One prompt of each form of the baseline, the commonest first.
    earlier: Vec<Example>,
}

struct Example {
    trace_id: TraceId,
    prompt: Prompt,
    form: Form,
}

pub(super) struct Found {
    pub name: String,
    pub passage: Passage,
    /// False if the baseline's words need a value that the candidate's prompts lack.
    pub can_be_undone: bool,
}

impl Template {
    /// Also gives each passage, in the order of the prompt.
    pub(super) fn compare(cohorts: Cohorts) -> (Self, Vec<Found>) {
        let vocabulary = Vocabulary::of(cohorts);
        let forms = Tally::of(cohorts, |subject, side| {
            subject
                .recorded
                .prompt
                .as_ref()
                .map(|prompt| vocabulary.form(prompt, side).keys)
        });
        let mut earlier: Vec<Example> = Vec::new();
        for (subject, prompt) in prompts(cohorts[0]) {
            let form = vocabulary.form(prompt, Side::Baseline);
            if !forms.is_mostly_of(&form.keys, Side::Candidate)
                && earlier.iter().all(|known| known.form.keys != form.keys)
            {
                earlier.push(Example {
                    trace_id: subject.recorded.trace_id,
                    prompt: prompt.clone(),
                    form,
                });
            }
        }
        earlier.sort_by_key(|example| {
            std::cmp::Reverse(forms.count(&example.form.keys, Side::Baseline))
        });
        let template = Self {
            vocabulary,
            forms,
            earlier,
        };
        let passages = template.passages(cohorts);
        (template, passages)
    }

    fn passages(&self, cohorts: Cohorts) -> Vec<Found> {
        let mut found = Vec::new();
        let mut counts = BTreeMap::<(String, bool), usize>::new();
        for (subject, prompt) in prompts(cohorts[1]) {
            let Some((form, earlier, steps)) = self.aligned(prompt) else {
                continue;
            };
            for name in align::names(&steps) {
                let own = || {
                    steps
                        .iter()
                        .filter(|step| step.passage.as_deref() == Some(name))
                };
                let is_news = |step: &Step| {
                    let is_only_of = |side, key: Option<&String>| {
                        key.is_some_and(|key| self.vocabulary.is_mostly_of(key, side))
                    };
                    name == align::MOVED
                        || is_only_of(Side::Candidate, step.own.map(|item| &form.keys[item]))
                        || is_only_of(
                            Side::Baseline,
                            step.earlier.map(|item| &earlier.form.keys[item]),
                        )
                };
                if !own().any(is_news) {
                    continue;
                }
                let can_be_undone = self.undo(prompt, &[name]) != *prompt;
                let count = counts.entry((name.to_owned(), can_be_undone)).or_default();
                *count += 1;
                if *count == 1 {
                    let words = align::words(&steps, name, [&earlier.form, &form]);
                    let passage =
                        Passage::new(words, [earlier.trace_id, subject.recorded.trace_id]);
                    found.push(Found {
                        name: name.to_owned(),
                        passage,
                        can_be_undone,
                    });
                }
            }
        }
        let least = LEAST_PROMPTS.max((LEAST_SHARE * cohorts[1].len() as f64) as usize);
        found.retain(|found| counts[&(found.name.clone(), found.can_be_undone)] >= least);
        found
    }

    /// `None` if the baseline had this form as well.
    fn aligned(&self, prompt: &Prompt) -> Option<(Form, &Example, Vec<Step>)> {
        let form = self.vocabulary.form(prompt, Side::Candidate);
        if !self.forms.is_mostly_of(&form.keys, Side::Candidate) {
            return None;
        }
        // Of two that are as near, `max_by` takes the last, which is then the commoner.
        let each = self
            .earlier
            .iter()
            .rev()
            .map(|example| (example, form.likeness(&example.form)));
        let (nearest, _) = each.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let steps = align(&form, &nearest.form);
        Some((form, nearest, steps))
    }

    /// The prompt with the baseline's words for these passages, around its own variables, documents and history.
    pub(super) fn undo(&self, prompt: &Prompt, passages: &[&str]) -> Prompt {
        match Some(prompt)
            .filter(|_| !passages.is_empty())
            .and_then(|prompt| self.aligned(prompt))
        {
            Some((form, earlier, steps)) => {
                rewrite::rewrite(prompt, &form, earlier, &steps, passages)
            }
            None => prompt.clone(),
        }
    }

    /// What the user wrote, without any of the template's words.
    pub(super) fn question(&self, prompt: &Prompt, side: Side) -> Option<String> {
        let own = prompt
            .question()
            .filter(|sentence| !self.vocabulary.is_written_by_template(sentence, side));
        Some(own.collect::<Vec<_>>().join(" ")).filter(|question| !question.is_empty())
    }
}
