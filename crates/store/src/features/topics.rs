//! Naming and merging topics.

use serde::{Deserialize, Serialize};
use tellwhy_pipeline::Pipeline;

use crate::query::topics::known::{KnownTopics, TopicId};
use crate::{Error, ProjectId, Reader, Result};

const MAX_NAME_BYTES: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TopicChange {
    /// An empty name brings back the one that it had by itself.
    Rename(String),
    /// Into the topic with this id. Its own id parts it again.
    Merge(String),
}

impl Reader {
    pub async fn change_topic(&self, id: &str, change: TopicChange) -> Result<()> {
        let id: TopicId = id.parse()?;
        let _one_change = self.pipeline.lock_settling().await?;
        let mut known = KnownTopics::load(&self.pipeline, self.caller.project).await?;
        let (action, detail) = match change {
            TopicChange::Rename(name) if name.len() > MAX_NAME_BYTES => {
                return Err(Error::Invalid(format!(
                    "a topic's name has up to {MAX_NAME_BYTES} bytes"
                )));
            }
            TopicChange::Rename(name) if name.trim().parse::<TopicId>().is_ok() => {
                return Err(Error::Invalid(format!(
                    "`{name}` is a topic's id, so a filter could not tell the two apart; choose another name"
                )));
            }
            TopicChange::Rename(name) => {
                known.get_mut(id)?.name = self.as_name(name);
                ("rename_topic", id.to_string())
            }
            TopicChange::Merge(other) => {
                let other: TopicId = other.parse()?;
                known.get_mut(other)?;
                let whole = Some(known.whole(other)).filter(|whole| other != id && *whole != id);
                known.get_mut(id)?.merged_into = whole;
                for part in known
                    .topics
                    .iter_mut()
                    .filter(|part| part.merged_into == Some(id) && whole.is_some())
                {
                    part.merged_into = whole;
                }
                ("merge_topic", format!("{id} → {other}"))
            }
        };
        known.save(&self.pipeline, self.caller.project).await?;
        self.log(action, &detail).await
    }

    /// Forgets every topic with its name, so that they are learnt afresh.
    pub async fn reset_topics(&self) -> Result<()> {
        let _one_change = self.pipeline.lock_settling().await?;
        KnownTopics::default()
            .save(&self.pipeline, self.caller.project)
            .await?;
        self.log("reset_topics", "").await
    }

    /// The ids of those that neither a person nor the model has been asked to name.
    pub async fn unnamed_topics(&self) -> Result<Vec<String>> {
        let known = KnownTopics::load(&self.pipeline, self.caller.project).await?;
        let unnamed = (0..)
            .zip(known.topics)
            .filter(|(_, topic)| topic.name.is_none() && topic.proposed_name.is_none());
        Ok(unnamed
            .map(|(place, _)| TopicId(place).to_string())
            .collect())
    }

    /// Each is an id, with what the model calls that topic.
    pub async fn propose_topic_names(&self, names: Vec<(String, String)>) -> Result<()> {
        let _one_change = self.pipeline.lock_settling().await?;
        let mut known = KnownTopics::load(&self.pipeline, self.caller.project).await?;
        for (id, name) in names {
            known.get_mut(id.parse()?)?.proposed_name =
                self.as_name(tellwhy_model::beginning(name, MAX_NAME_BYTES));
        }
        known.save(&self.pipeline, self.caller.project).await
    }

    fn as_name(&self, text: String) -> Option<String> {
        let mut name = text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.redact(&mut name);
        Some(name).filter(|name| !name.is_empty())
    }
}

/// For an erasure, which holds the settling lock. The names are asked for again, from the text that is left.
pub(super) async fn forget_proposed_names(pipeline: &Pipeline, project: ProjectId) -> Result<()> {
    let mut known = KnownTopics::load(pipeline, project).await?;
    if known
        .topics
        .iter()
        .all(|topic| topic.proposed_name.is_none())
    {
        return Ok(());
    }
    known
        .topics
        .iter_mut()
        .for_each(|topic| topic.proposed_name = None);
    known.save(pipeline, project).await
}
