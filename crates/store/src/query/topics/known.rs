//! A project's topics as they are kept, and learning those that are new.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Time, TraceId, sha256};
use tellwhy_pipeline::Pipeline;
use tellwhy_topics::{Topic, Vocabulary};

use super::questions::Asked;
use crate::engine::Columns;
use crate::query::Reader;
use crate::{Error, ProjectId, Result};

const SETTING: &str = "topics";
/// A sample has this many of the latest questions, and as many drawn from those before them.
const HALF_A_SAMPLE: usize = 1500;
const DRAWN_FROM: usize = 100_000;
/// Topics are looked for again after this many settlings, once that is a twentieth of all or a day has passed.
const LEAST_NEWS: i64 = 10;
const DAY: Duration = Duration::from_secs(86_400);

/// A topic's place among the known ones. It is written `t1` for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TopicId(pub u16);

impl fmt::Display for TopicId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "t{}", self.0 + 1)
    }
}

impl FromStr for TopicId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let number = id
            .trim()
            .strip_prefix(['t', 'T'])
            .and_then(|number| number.parse::<u16>().ok());
        number
            .and_then(|number| number.checked_sub(1))
            .map(Self)
            .ok_or_else(|| unknown(id))
    }
}

fn unknown(id: impl fmt::Display) -> Error {
    Error::NotFound(format!(
        "there is no topic `{id}`; `tellwhy topics` lists their ids, such as t1"
    ))
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct KnownTopics {
    pub topics: Vec<KnownTopic>,
    /// When topics were last looked for, and the project's revision then.
    pub time: Time,
    revision: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KnownTopic {
    pub topic: Topic,
    /// What a person has called it.
    pub name: Option<String>,
    /// What the judge's model has. That is made from traces' text, so any erasure takes it.
    pub proposed_name: Option<String>,
    /// It is never one that is merged itself.
    pub merged_into: Option<TopicId>,
}

impl KnownTopics {
    pub(crate) async fn load(pipeline: &Pipeline, project: ProjectId) -> Result<Self> {
        Ok(pipeline.sealed_setting(project, SETTING).await?)
    }

    /// The caller has held the settling lock since it loaded them.
    pub(crate) async fn save(&self, pipeline: &Pipeline, project: ProjectId) -> Result<()> {
        Ok(pipeline.set_sealed_setting(project, SETTING, self).await?)
    }

    pub(crate) fn get_mut(&mut self, id: TopicId) -> Result<&mut KnownTopic> {
        self.topics
            .get_mut(usize::from(id.0))
            .ok_or_else(|| unknown(id))
    }

    /// The topic that it is part of, or else itself.
    pub(crate) fn whole(&self, id: TopicId) -> TopicId {
        self.topics
            .get(usize::from(id.0))
            .and_then(|known| known.merged_into)
            .unwrap_or(id)
    }

    pub(super) fn merged_into(&self, whole: TopicId) -> impl Iterator<Item = String> {
        let parts = (0..)
            .zip(&self.topics)
            .filter(move |(_, part)| part.merged_into == Some(whole));
        parts.map(|(place, _)| TopicId(place).to_string())
    }

    fn is_due(&self, revision: i64, now: Time) -> bool {
        let news = revision - self.revision;
        news >= LEAST_NEWS && (news >= self.revision / 20 || now.since(self.time) >= DAY)
    }
}

/// Questions to learn from.
pub struct TopicSample {
    pub questions: Vec<String>,
    /// The trace of each.
    pub traces: Vec<TraceId>,
    revision: i64,
}

impl Reader {
    pub(super) fn vocabulary(&self) -> Vocabulary {
        Vocabulary::new(self.project.rules.hasher.of_digest(&sha256(b"topics")).0)
    }

    /// Those that are due are learnt first.
    pub(super) async fn known_topics(&self) -> Result<KnownTopics> {
        // Topics are the whole project's, and hold no text.
        let whole = Self {
            tenant: None,
            search: None,
            columns: Columns::Production,
            ..self.clone()
        };
        if let Some(sample) = whole.topic_sample().await? {
            whole.learn_topics(sample, Vec::new()).await?;
        }
        KnownTopics::load(&self.pipeline, self.caller.project).await
    }

    /// `None` unless it is time to look for new topics. The text is read whatever the caller's role.
    pub async fn topic_sample(&self) -> Result<Option<TopicSample>> {
        let snapshot = self.snapshot().await?;
        let known = KnownTopics::load(&self.pipeline, self.caller.project).await?;
        if !known.is_due(snapshot.next_seq, self.now()) {
            return Ok(None);
        }
        let context = self.context_on(&snapshot)?;
        let latest = format!(
            "{} ORDER BY start_time DESC, trace_id",
            self.asked_sql(&context, "traces").await?
        );
        let sql = format!(
            "SELECT * FROM ({latest} LIMIT {HALF_A_SAMPLE}) UNION ALL \
             SELECT * FROM (SELECT * FROM ({latest} LIMIT {DRAWN_FROM} OFFSET {HALF_A_SAMPLE}) ORDER BY draw LIMIT {HALF_A_SAMPLE})"
        );
        let asked: Vec<Asked> = context.rows(&sql).await?;
        let mut texts = self.questions(&snapshot, &asked).await?;
        let (traces, questions) = asked
            .iter()
            .filter_map(|one| Some((one.trace_id, texts.remove(&one.seq)?)))
            .unzip();
        Ok(Some(TopicSample {
            questions,
            traces,
            revision: snapshot.next_seq,
        }))
    }

    /// `embeddings` has one for each of the sample's questions, or none.
    pub async fn learn_topics(&self, sample: TopicSample, embeddings: Vec<Vec<f64>>) -> Result<()> {
        let project = self.caller.project;
        let before = KnownTopics::load(&self.pipeline, project).await?;
        let known: Vec<_> = before
            .topics
            .iter()
            .map(|known| known.topic.clone())
            .collect();
        let vocabulary = self.vocabulary();
        let learn =
            move || tellwhy_topics::learn(&known, &sample.questions, &embeddings, &vocabulary);
        let new = tokio::task::spawn_blocking(learn).await?;

        let _one_change = self.pipeline.lock_settling().await?;
        let mut known = KnownTopics::load(&self.pipeline, project).await?;
        // Another reader has learnt the same meanwhile.
        if known.revision != before.revision {
            return Ok(());
        }
        let unnamed = |topic| KnownTopic {
            topic,
            name: None,
            proposed_name: None,
            merged_into: None,
        };
        known.topics.extend(new.into_iter().map(unnamed));
        known.time = self.now();
        known.revision = sample.revision;
        known.save(&self.pipeline, project).await
    }
}
