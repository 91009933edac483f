//! Reads traces' questions, and gives each its topic.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use tellwhy_model::{PieceId, Time, TraceId, beginning};
use tellwhy_storage::catalog::{KeyId, Seq, Snapshot};
use tellwhy_storage::load;
use tellwhy_topics::Classifier;
use tokio::sync::Mutex;

use super::known::{KnownTopics, TopicId};
use crate::engine::QueryContext;
use crate::query::Reader;
use crate::{Error, ProjectId, Result};

/// Of one question about topics.
pub(super) const MOST_TRACES: usize = 300_000;
const MOST_REMEMBERED: usize = 2_000_000;
const AT_ONCE: usize = 3000;
const QUESTION_BYTES: usize = 1000;

/// The topics that have been worked out, so that a question is read once. They are of the known topics of that time.
#[derive(Default)]
pub(crate) struct Assignments(Mutex<HashMap<ProjectId, (Time, Found)>>);

type Found = HashMap<Seq, Option<TopicId>>;

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Asked {
    pub seq: Seq,
    pub trace_id: TraceId,
    text_key: KeyId,
    question_piece: PieceId,
    question_in_prompt: Option<bool>,
}

impl Reader {
    /// A query for the [`Asked`] of those of the traces whose question can be read.
    pub(super) async fn asked_sql(&self, context: &QueryContext, traces: &str) -> Result<String> {
        let with_text = self.with_text(context, traces).await?;
        Ok(format!(
            "SELECT seq, trace_id, text_key, question_piece, question_in_prompt, draw FROM {with_text} WHERE question_piece IS NOT NULL"
        ))
    }

    /// It reads them whatever the caller's role, and logs no read.
    pub(super) async fn questions(
        &self,
        snapshot: &Snapshot,
        asked: &[Asked],
    ) -> Result<HashMap<Seq, String>> {
        let wanted = asked
            .iter()
            .map(|one| (one.seq, one.text_key, Some(vec![one.question_piece])));
        let previews = load::text(
            &self.pipeline.files,
            &self.pipeline.keys,
            snapshot,
            wanted.collect(),
        )
        .await?;
        let mut questions: HashMap<_, _> = previews
            .into_iter()
            .filter_map(|(seq, mut pieces)| Some((seq, pieces.pop()?)))
            .collect();
        let in_prompts = asked
            .iter()
            .filter(|one| one.question_in_prompt == Some(true) && questions.contains_key(&one.seq));
        let in_prompts = in_prompts.map(|one| one.seq).collect();
        questions.extend(self.questions_in_prompts(snapshot, in_prompts).await?);
        Ok(questions
            .into_iter()
            .map(|(seq, question)| (seq, beginning(question, QUESTION_BYTES)))
            .collect())
    }

    /// Those of the traces that have a topic, in order of their numbers. `traces` is a table or a subquery.
    pub(super) async fn assigned(
        &self,
        context: &QueryContext,
        known: &KnownTopics,
        traces: &str,
    ) -> Result<Vec<(Asked, TopicId)>> {
        if known.topics.is_empty() {
            return Ok(Vec::new());
        }
        let mut asked: Vec<Asked> = context
            .rows(&format!(
                "{} LIMIT {MOST_TRACES} + 1",
                self.asked_sql(context, traces).await?
            ))
            .await?;
        if asked.len() > MOST_TRACES {
            return Err(Error::Invalid(format!(
                "topics are worked out for up to {MOST_TRACES} traces at once; narrow the time"
            )));
        }
        asked.sort_unstable_by_key(|one| one.seq);
        let mut topics = self.remembered(known, &asked, HashMap::new()).await;
        let unread: Vec<_> = asked
            .iter()
            .filter(|one| !topics.contains_key(&one.seq))
            .copied()
            .collect();
        let classifier = Arc::new(Classifier::new(
            known.topics.iter().map(|known| &known.topic),
            self.vocabulary(),
        ));
        for step in unread.chunks(AT_ONCE) {
            let questions = self.questions(context.snapshot(), step).await?;
            let classifier = classifier.clone();
            let topic_of = move |(seq, question): (Seq, String)| {
                (
                    seq,
                    classifier
                        .topic_of(&question)
                        .map(|place| TopicId(place as u16)),
                )
            };
            let found =
                tokio::task::spawn_blocking(move || questions.into_iter().map(topic_of).collect())
                    .await?;
            topics.extend(self.remembered(known, step, found).await);
        }
        let each = asked
            .into_iter()
            .filter_map(|one| Some((one, known.whole((*topics.get(&one.seq)?)?))));
        Ok(each.collect())
    }

    /// Keeps what is `found`, and gives what is kept of the traces that are `asked` for.
    async fn remembered(&self, known: &KnownTopics, asked: &[Asked], found: Found) -> Found {
        let mut all = self.assignments.0.lock().await;
        if all.values().map(|(_, topics)| topics.len()).sum::<usize>() > MOST_REMEMBERED {
            all.clear();
        }
        let (time, topics) = all.entry(self.caller.project).or_default();
        if std::mem::replace(time, known.time) != known.time {
            topics.clear();
        }
        topics.extend(found);
        asked
            .iter()
            .filter_map(|one| Some((one.seq, *topics.get(&one.seq)?)))
            .collect()
    }
}
