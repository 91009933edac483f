//! What people ask about. Only the topics are kept: a trace is given its own when a question needs it.

pub(crate) mod known;
mod names;
mod questions;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Deserialize;
use tellwhy_api::{Topic, Topics, Trend};
use tellwhy_model::{Condition, Time, has_share_changed};
use tellwhy_storage::catalog::Seq;

use self::known::TopicId;
pub use self::known::TopicSample;
pub(crate) use self::questions::Assignments;
use super::Reader;
use super::values::{Among, TraceValues, Value};
use crate::engine::{QueryContext, View};
use crate::{Error, Result};

/// Fields, of which the second is never text.
pub(super) const TOPIC: &str = "topic";
pub(super) const TOPIC_ID: &str = "topic_id";

/// Of more traces, the list is about the latest.
const MOST_LISTED: u64 = 100_000;
const WEEK: Duration = Duration::from_secs(7 * 86_400);
/// Of each cohort: the fewest traces whose topics are looked at, and how many tell whether those have shifted.
const LEAST_COMPARED: u64 = 20;
const FIRST_LOOK: usize = 1000;
/// Unless this share of each cohort is on topics that both have, like cannot be compared with like.
const LEAST_SHARED: f64 = 0.15;

#[derive(Deserialize)]
struct Extent {
    first: Time,
    last: Time,
    traces: u64,
}

impl Reader {
    pub async fn topics(&self, filter: &[Condition]) -> Result<Topics> {
        let context = self.context().await?;
        let chosen = context.traces(&self.chosen(&context, filter).await?)?;
        let sql = format!(
            "SELECT min(start_time) AS first, max(start_time) AS last, count(*) AS traces \
             FROM (SELECT start_time FROM {chosen} ORDER BY start_time DESC LIMIT {MOST_LISTED}) HAVING count(*) > 0"
        );
        let Some(Extent {
            first,
            last,
            traces,
        }) = context.rows(&sql).await?.pop()
        else {
            return Ok(Topics::default());
        };
        let since = (traces == MOST_LISTED).then_some(first);
        let filter: Vec<_> = filter
            .iter()
            .cloned()
            .chain(since.map(|since| Condition::equal("since", since)))
            .collect();
        let chosen = context.traces(&self.chosen(&context, &filter).await?)?;
        let known = self.known_topics().await?;
        let assigned = self.assigned(&context, &known, &chosen.to_string()).await?;
        let mut names = self.names(&context, &known, &assigned).await?;
        let mut examples = self.examples(&context, &assigned).await?;

        let recent_since = Time(last.0 - (last.since(first) / 4).min(WEEK).as_nanos() as i64);
        let recent = context
            .seqs(&format!(
                "SELECT seq FROM {chosen} WHERE start_time >= to_timestamp_nanos({})",
                recent_since.0
            ))
            .await?;
        let mut counts = HashMap::<TopicId, [u64; 2]>::new();
        let mut sizes = [0; 2];
        // Older traces may have lost their text, so shares are of those that still have it.
        let readable = context
            .seqs(&self.asked_sql(&context, &chosen.to_string()).await?)
            .await?;
        let side_of = |seq: &Seq| usize::from(recent.binary_search(seq).is_ok());
        readable.iter().for_each(|seq| sizes[side_of(seq)] += 1);
        assigned
            .iter()
            .for_each(|(asked, topic)| counts.entry(*topic).or_default()[side_of(&asked.seq)] += 1);

        let groups = Box::pin(self.groups(TOPIC_ID, &filter)).await?;
        let all = groups.groups.iter().map(|group| group.traces).sum();
        let topics = groups.groups.into_iter().filter_map(|figures| {
            let id: TopicId = figures.value.as_ref()?.parse().ok()?;
            let name = names.remove(&id)?;
            let counts = *counts.get(&id)?;
            let shares = [0, 1].map(|side| counts[side] as f64 / u64::max(sizes[side], 1) as f64);
            let trend = match shares {
                _ if !has_share_changed(counts, sizes) => None,
                [before, now] if before < now / 10.0 => Some(Trend::New),
                [before, now] if before < now => Some(Trend::Growing),
                _ => Some(Trend::Shrinking),
            };
            Some(Topic {
                id: id.to_string(),
                name,
                merged: known.merged_into(id).collect(),
                figures,
                shares,
                trend,
                examples: examples.remove(&id).unwrap_or_default(),
            })
        });
        let mut topics: Vec<_> = topics.collect();
        topics.sort_by_key(|topic| Reverse(topic.figures.traces));
        Ok(Topics {
            other_traces: all - topics.iter().map(|topic| topic.figures.traces).sum::<u64>(),
            traces: all,
            topics,
            since,
            recent_since: Some(recent_since),
            success: groups.success,
            scores: groups.scores,
        })
    }

    /// The names of the topics of these traces, by their ids.
    pub async fn topic_names(&self, filter: &[Condition]) -> Result<BTreeMap<String, String>> {
        let context = self.context().await?;
        let (_, sample) = context
            .sampled(self.chosen(&context, filter).await?, FIRST_LOOK as u64)
            .await?;
        let values = self.topic_values(&context, &sample.into()).await?.values;
        Ok(values
            .into_iter()
            .filter_map(|value| Some((value.spellings.into_iter().next()?, value.shown)))
            .collect())
    }

    /// A filter finds a topic by its name, by its id, or by that of a topic that was merged into it.
    pub(super) async fn topic_values(
        &self,
        context: &QueryContext,
        among: &Among,
    ) -> Result<TraceValues> {
        let known = self.known_topics().await?;
        let assigned = self
            .assigned(context, &known, &among.traces(context)?.to_string())
            .await?;
        let names = self.names(context, &known, &assigned).await?;
        let places: HashMap<_, _> = names.keys().copied().zip(0..).collect();
        let values = names.into_iter().map(|(id, shown)| {
            let spellings = [id.to_string()]
                .into_iter()
                .chain(known.merged_into(id))
                .collect();
            Value { shown, spellings }
        });
        Ok(TraceValues {
            are_numbers: false,
            is_hidden: false,
            values: values.collect(),
            traces: assigned
                .iter()
                .filter_map(|(asked, topic)| Some((asked.seq, *places.get(topic)?)))
                .collect(),
        })
    }

    /// Each cohort's traces with their topics, if the application sends no intent and people now ask about other things.
    pub(super) async fn shifted_topics(
        &self,
        context: &QueryContext,
        cohorts: [&View; 2],
    ) -> Result<Option<[Vec<(Seq, TopicId)>; 2]>> {
        #[derive(Deserialize)]
        struct Size {
            traces: u64,
            intents: u64,
            questions: u64,
        }
        let mut sizes = [0; 2];
        for (size, traces) in sizes.iter_mut().zip(cohorts) {
            let sql = format!(
                "SELECT count(*) AS traces, count(intent) AS intents, count(question_piece) AS questions FROM {traces}"
            );
            let counted: Option<Size> = context.rows(&sql).await?.pop();
            match counted
                .filter(|size| size.questions >= LEAST_COMPARED && size.intents * 2 < size.traces)
            {
                Some(counted) => *size = counted.traces,
                None => return Ok(None),
            }
        }
        let known = self.known_topics().await?;
        let mut counts = HashMap::<TopicId, [u64; 2]>::new();
        for (side, traces) in cohorts.into_iter().enumerate() {
            let first = format!("(SELECT * FROM {traces} ORDER BY draw LIMIT {FIRST_LOOK})");
            for (_, topic) in self.assigned(context, &known, &first).await? {
                counts.entry(topic).or_default()[side] += 1;
            }
        }
        let sizes = sizes.map(|size| size.min(FIRST_LOOK as u64));
        let shares =
            |counts: &[u64; 2]| [0, 1].map(|side| counts[side] as f64 / sizes[side] as f64);
        let shared: f64 = counts
            .values()
            .map(|counts| f64::min(shares(counts)[0], shares(counts)[1]))
            .sum();
        if shared < LEAST_SHARED
            || !counts
                .values()
                .any(|counts| has_share_changed(*counts, sizes))
        {
            return Ok(None);
        }
        let mut sides = [Vec::new(), Vec::new()];
        for (side, traces) in sides.iter_mut().zip(cohorts) {
            let assigned = self.assigned(context, &known, &traces.to_string()).await?;
            side.extend(
                assigned
                    .into_iter()
                    .map(|(asked, topic)| (asked.seq, topic)),
            );
        }
        Ok(Some(sides))
    }
}

/// A filter with a name that no topic has would find nothing, without a word.
pub(super) fn check_topic(condition: &Condition, topics: &TraceValues) -> Result<()> {
    let name = condition
        .unquoted_value()
        .unwrap_or_else(|| condition.value.clone());
    if name.is_empty()
        || name.parse::<TopicId>().is_ok()
        || topics.values.iter().any(|topic| topic.shown == name)
    {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "no topic is named `{name}` here; use its id, such as t1, which `tellwhy topics` lists and which every key and monitor knows"
    )))
}
