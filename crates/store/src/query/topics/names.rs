//! A topic's name and examples. Both are text, and come only from traces that the reader may read.

use std::collections::{BTreeMap, HashSet};

use tellwhy_api::TopicExample;
use tellwhy_model::{TextState, beginning};
use tellwhy_storage::catalog::Snapshot;

use super::known::{KnownTopics, TopicId};
use super::questions::Asked;
use crate::Result;
use crate::query::Reader;

/// Of each topic.
const QUESTIONS_READ: usize = 20;
const EXAMPLES: usize = 5;
const WORDS_IN_A_NAME: usize = 3;
const EXAMPLE_BYTES: usize = 200;

pub(super) struct Described {
    pub name: String,
    pub examples: Vec<TopicExample>,
}

impl Reader {
    pub(super) async fn described(
        &self,
        snapshot: &Snapshot,
        known: &KnownTopics,
        assigned: &[(Asked, TopicId)],
    ) -> Result<BTreeMap<TopicId, Described>> {
        let mut members = BTreeMap::<TopicId, Vec<Asked>>::new();
        assigned
            .iter()
            .for_each(|(asked, topic)| members.entry(*topic).or_default().push(*asked));
        for members in members.values_mut() {
            // Ids are random, so this is a sample that stays much the same as traces come.
            members.sort_unstable_by_key(|asked| asked.trace_id);
            members.truncate(if self.caller.role.reads_text() {
                QUESTIONS_READ
            } else {
                0
            });
        }
        let read: Vec<_> = members.values().flatten().copied().collect();
        let questions = self.questions(snapshot, &read).await?;
        let shown: Vec<_> = read
            .iter()
            .map(|asked| (asked.trace_id, TextState::Kept))
            .collect();
        self.log_read("read_topics", shown).await?;

        let vocabulary = self.vocabulary();
        let mut taken = HashSet::new();
        let each = members.into_iter().filter_map(|(id, members)| {
            let known = known.topics.get(usize::from(id.0))?;
            let own = || {
                members
                    .iter()
                    .filter_map(|asked| Some((asked.trace_id, questions.get(&asked.seq)?.as_str())))
            };
            let mut words =
                vocabulary.spelt(&known.topic.keywords, own().map(|(_, question)| question));
            words.truncate(WORDS_IN_A_NAME);
            // A name that was given may come of any tenant's questions.
            let given = known.name.clone().or(known.proposed_name.clone());
            let name =
                match given.filter(|_| self.caller.role.reads_text() && self.tenant.is_none()) {
                    Some(name) => name,
                    None if words.is_empty() => id.to_string(),
                    None => words.join(" · "),
                };
            let mut different = HashSet::new();
            let examples = own()
                .filter(|(_, question)| different.insert(*question))
                .take(EXAMPLES);
            let examples = examples.map(|(trace_id, question)| TopicExample {
                trace_id,
                question: beginning(question.to_owned(), EXAMPLE_BYTES),
            });
            let name = if taken.insert(name.clone()) {
                name
            } else {
                format!("{name} ({id})")
            };
            Some((
                id,
                Described {
                    name,
                    examples: examples.collect(),
                },
            ))
        });
        Ok(each.collect())
    }
}
