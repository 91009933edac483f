//! Items that someone adds: from a filter, an alert or two experiments.

use std::collections::HashMap;

use tellwhy_api::{QueueFill, QueueFilled};
use tellwhy_experiments::ItemRuns;
use tellwhy_model::{Condition, TextState};

use super::MAX_OPEN_ITEMS;
use super::table::{Pair, Subject};
use crate::{Error, Page, Reader, Result};

const USUAL_ITEMS: usize = 100;
const MAX_ITEMS: usize = 5000;

pub(super) fn needs_a_form() -> Error {
    Error::Invalid(
        "to review traces, the queue's form needs a score, such as `--score faithfulness`".into(),
    )
}

impl Reader {
    pub async fn fill_queue(&self, name: &str, fill: QueueFill) -> Result<QueueFilled> {
        let queue = self.stored_queue(name).await?;
        let limit = fill.limit.unwrap_or(USUAL_ITEMS);
        if limit.max(fill.traces.len()) > MAX_ITEMS {
            return Err(Error::Invalid(format!(
                "add up to {MAX_ITEMS} items at a time"
            )));
        }
        let sources = [
            fill.filter.is_some() || fill.search.is_some(),
            !fill.traces.is_empty(),
            fill.alert.is_some(),
            !fill.experiments.is_empty(),
        ];
        if sources.iter().filter(|is_given| **is_given).count() != 1 {
            return Err(Error::Invalid(
                "give one of: a filter, traces, an alert, or two experiments".into(),
            ));
        }
        if self.open_items(&queue).await? >= MAX_OPEN_ITEMS {
            return Err(Error::Invalid(format!(
                "the queue has {MAX_OPEN_ITEMS} items to review already"
            )));
        }
        // The sample goes first: what is picked by hand must not be labelled ahead of it.
        let stalled = self.draw_new(&queue).await?;
        if fill.experiments.is_empty()
            && queue
                .random_sample()
                .is_some_and(|sample| sample.paused || stalled.is_some())
        {
            return Err(Error::Invalid(
                "this queue's sample is not drawing, and traces that are added meanwhile would skew it; use another queue".into(),
            ));
        }
        let (subjects, without_text) = match fill.experiments.is_empty() {
            true if queue.settings.form.is_empty() => return Err(needs_a_form()),
            true => self.traces_to_review(&fill, limit).await?,
            false => {
                self.answers_to_compare(&queue.row.id, &fill.experiments, limit)
                    .await?
            }
        };
        let added = self
            .queue_table()
            .add_items(&queue.row.id, &subjects, false)
            .await?;
        self.log("fill_queue", &format!("{}, {added} items", queue.row.name))
            .await?;
        Ok(QueueFilled {
            added,
            known: subjects.len() as u64 - added,
            without_text,
            progress: self.progress(&queue).await?,
        })
    }

    /// Also gives how many were left out.
    async fn traces_to_review(
        &self,
        fill: &QueueFill,
        limit: usize,
    ) -> Result<(Vec<Subject>, u64)> {
        let mut found = Vec::new();
        for given in &fill.traces {
            let stored = self.trace(given).await?;
            found.push((stored.trace.id, stored.text));
        }
        if fill.traces.is_empty() {
            let written = match &fill.alert {
                Some(id) => self.alert(id).await?.traces,
                None => fill.filter.clone().unwrap_or_default(),
            };
            if fill.alert.is_some() && written.is_empty() {
                return Err(Error::Invalid("that alert is about no traces".into()));
            }
            let filter: Vec<Condition> = written
                .iter()
                .map(|one| one.parse())
                .collect::<Result<_, _>>()?;
            let searching = self.clone().searching(fill.search.as_deref()).await?;
            let list = searching
                .traces(
                    &filter,
                    Page {
                        limit,
                        ..Page::default()
                    },
                )
                .await?;
            found.extend(list.traces.iter().map(|trace| (trace.trace_id, trace.text)));
        }
        let with_text = found.iter().filter(|(_, text)| *text == TextState::Kept);
        let subjects: Vec<_> = with_text.map(|(id, _)| Subject::Trace(*id)).collect();
        let left_out = (found.len() - subjects.len()) as u64;
        Ok((subjects, left_out))
    }

    async fn answers_to_compare(
        &self,
        queue: &str,
        names: &[String],
        limit: usize,
    ) -> Result<(Vec<Subject>, u64)> {
        let [baseline, candidate] = names else {
            return Err(Error::Invalid(
                "name two experiments, the baseline first".into(),
            ));
        };
        let both = [
            self.experiment_head(baseline).await?,
            self.experiment_head(candidate).await?,
        ];
        if both[0].dataset != both[1].dataset || both[0].id == both[1].id {
            return Err(Error::Invalid(
                "name two different experiments that ran on one dataset".into(),
            ));
        }
        let dataset = self.dataset_of(&both[1]).await?.id;
        let has_answer = |item: &ItemRuns| item.runs.iter().any(|run| run.failure.is_none());
        let earlier = self.runs_by_item(&both[0].id).await?;
        let earlier: HashMap<_, _> = earlier.iter().map(|item| (&item.id, item)).collect();
        let pair = Pair {
            ids: both.each_ref().map(|side| side.id.clone()),
            names: both.each_ref().map(|side| side.name.clone()),
        };
        let mut later = self.runs_by_item(&both[1].id).await?;
        // An item that was edited between the two is another question.
        later.retain(|item| {
            earlier
                .get(&item.id)
                .is_some_and(|other| other.version == item.version)
        });
        let paired = later.len();
        later.retain(|item| has_answer(item) && has_answer(earlier[&item.id]));
        let left_out = (paired - later.len()) as u64;
        // With more than the limit, a random part is taken.
        later.sort_by_cached_key(|item| {
            tellwhy_model::sha256(format!("{queue}\0{}", item.id).as_bytes())
        });
        let subjects = later.into_iter().take(limit).map(|item| Subject::Answers {
            dataset: dataset.clone(),
            item: item.id,
            pair: pair.clone(),
        });
        Ok((subjects.collect(), left_out))
    }
}
