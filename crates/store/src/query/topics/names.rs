//! A topic's name and examples. Both are text, and come only from traces that the reader may read.

use std::collections::{BTreeMap, HashSet};

use tellwhy_api::TopicExample;
use tellwhy_model::{TextState, beginning};

use super::known::{KnownTopics, TopicId};
use super::questions::Asked;
use crate::Result;
use crate::engine::QueryContext;
use crate::query::Reader;

/// Of each topic.
const QUESTIONS_READ: usize = 20;
const EXAMPLES: usize = 5;
const WORDS_IN_A_NAME: usize = 3;
const EXAMPLE_BYTES: usize = 200;
/// Names are spelt from this many of the latest traces, so that they are the same under any filter.
const LATEST: usize = 3000;

/// Some of each topic's questions.
type Questions = BTreeMap<TopicId, Vec<TopicExample>>;

impl Reader {
    /// Of the topics that are `assigned`, and of those of the latest traces.
    pub(super) async fn names(
        &self,
        context: &QueryContext,
        known: &KnownTopics,
        assigned: &[(Asked, TopicId)],
    ) -> Result<BTreeMap<TopicId, String>> {
        if !self.caller.role.reads_text() {
            return Ok(assigned
                .iter()
                .map(|(_, id)| (*id, id.to_string()))
                .collect());
        }
        let latest =
            format!("(SELECT * FROM traces ORDER BY start_time DESC, trace_id LIMIT {LATEST})");
        let mut sources = self.assigned(context, known, &latest).await?;
        let is_recent: HashSet<_> = sources.iter().map(|(_, topic)| *topic).collect();
        sources.extend(
            assigned
                .iter()
                .filter(|(_, topic)| !is_recent.contains(topic)),
        );

        let vocabulary = self.vocabulary();
        let mut taken = HashSet::new();
        let each = self
            .some_questions(context, &sources)
            .await?
            .into_iter()
            .filter_map(|(id, questions)| {
                let known = known.topics.get(usize::from(id.0))?;
                let mut words = vocabulary.spelt(
                    &known.topic.keywords,
                    questions.iter().map(|one| one.question.as_str()),
                );
                words.truncate(WORDS_IN_A_NAME);
                // A name that was given may come of any tenant's questions.
                let given = known.name.clone().or(known.proposed_name.clone());
                let name = match given.filter(|_| self.tenant.is_none()) {
                    Some(name) => name,
                    None if words.is_empty() => id.to_string(),
                    None => words.join(" · "),
                };
                Some((
                    id,
                    if taken.insert(name.clone()) {
                        name
                    } else {
                        format!("{name} ({id})")
                    },
                ))
            });
        Ok(each.collect())
    }

    pub(super) async fn examples(
        &self,
        context: &QueryContext,
        assigned: &[(Asked, TopicId)],
    ) -> Result<Questions> {
        let mut examples = self.some_questions(context, assigned).await?;
        for own in examples.values_mut() {
            let mut different = HashSet::new();
            own.retain(|example| different.insert(example.question.clone()));
            own.truncate(EXAMPLES);
            for example in own {
                example.question = beginning(std::mem::take(&mut example.question), EXAMPLE_BYTES);
            }
        }
        Ok(examples)
    }

    /// None for a reader who may read no text.
    async fn some_questions(
        &self,
        context: &QueryContext,
        assigned: &[(Asked, TopicId)],
    ) -> Result<Questions> {
        let mut members = BTreeMap::<TopicId, Vec<Asked>>::new();
        for (asked, topic) in assigned.iter().filter(|_| self.caller.role.reads_text()) {
            members.entry(*topic).or_default().push(*asked);
        }
        for members in members.values_mut() {
            // Ids are random, so this is a sample that stays much the same as traces come.
            members.sort_unstable_by_key(|asked| asked.trace_id);
            members.truncate(QUESTIONS_READ);
        }
        let read: Vec<_> = members.values().flatten().copied().collect();
        let mut questions = self.questions(context.snapshot(), &read).await?;
        let shown: Vec<_> = read
            .iter()
            .map(|asked| (asked.trace_id, TextState::Kept))
            .collect();
        self.log_read("read_topics", shown).await?;
        let mut example = |asked: &Asked| {
            Some(TopicExample {
                trace_id: asked.trace_id,
                question: questions.remove(&asked.seq)?,
            })
        };
        Ok(members
            .into_iter()
            .map(|(id, members)| (id, members.iter().filter_map(&mut example).collect()))
            .collect())
    }
}
