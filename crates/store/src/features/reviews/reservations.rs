//! Giving a reviewer their next item, and taking their review.

use std::time::Duration;

use tellwhy_api::{NewReview, NextItem, Preferred, QueueProgress, ReviewItem};
use tellwhy_model::json::into_text;
use tellwhy_model::{Time, TraceId};
use tellwhy_quality::{Case, Section};
use tellwhy_reviews::{Mark, Marks};

use super::table::{Pair, Subject};
use super::{PREFERENCE, StoredQueue};
use crate::{Error, Reader, Result};

pub(super) const SIDES: [&str; 2] = ["baseline", "candidate"];
const DRAW_EVERY: Duration = Duration::from_secs(60);
/// It has no room for documents.
const SHORT_PROMPT_BYTES: u64 = 300;
/// Storing a review takes a moment, for which the seat is kept whatever the queue's own time.
const WHILE_STORING: Duration = Duration::from_secs(60);

/// A review that fits the form, whose seat is kept for it until [`Reader::finish_review`].
pub struct HeldItem {
    queue: StoredQueue,
    item: String,
    /// `None` for a pair.
    pub trace: Option<TraceId>,
    pub marks: Marks,
    /// What the reviewer had given, if this review takes the place of another.
    pub earlier: Marks,
    pub dataset: Option<String>,
}

impl HeldItem {
    /// The same for each review of the item by one reviewer.
    pub fn key(&self) -> String {
        format!("{} {}", self.queue.row.id, self.item)
    }
}

fn taken() -> Error {
    Error::Conflict(
        "your reservation expired, and the item has gone to someone else; go on to the next".into(),
    )
}

impl Reader {
    pub(super) async fn progress(&self, queue: &StoredQueue) -> Result<QueueProgress> {
        self.queue_table()
            .progress(&queue.row.id, &self.signature(), queue.settings.reviewers)
            .await
    }

    pub(super) async fn open_items(&self, queue: &StoredQueue) -> Result<u64> {
        let progress = self.progress(queue).await?;
        Ok(progress.items - progress.finished)
    }

    /// Asked again, it gives the same item and holds it for longer.
    pub async fn next_item(&self, name: &str) -> Result<NextItem> {
        let queue = self.stored_queue(name).await?;
        // Each review changes a trace, so a draw before each item would keep its reviewer waiting.
        if self.now().since(queue.row.drawn_until) > DRAW_EVERY
            || self.progress(&queue).await?.left_for_you == 0
        {
            self.draw_new(&queue).await?;
        }
        let table = self.queue_table();
        let id = &queue.row.id;
        let seats = queue.settings.reviewers;
        let reviewer = self.signature();
        let mut item = None;
        while item.is_none()
            && let Some(next) = table.next_for(id, &reviewer, seats).await?
        {
            let until = Time(self.now().0 + (queue.settings.reserve_minutes * 60e9) as i64);
            if !table.reserve(id, &next, &reviewer, seats, until).await? {
                continue;
            }
            let shown = match table.subject(id, &next).await? {
                Some(Subject::Trace(trace)) => self.trace_to_review(trace).await?,
                Some(subject @ Subject::Answers { .. }) => {
                    self.pair_to_review(&subject, id).await?
                }
                None => None,
            };
            match shown {
                Some(shown) => {
                    item = Some(ReviewItem {
                        id: next,
                        reserved_until_time: until,
                        ..shown
                    })
                }
                None => table.drop_item(id, &next, &reviewer).await?,
            }
        }
        Ok(NextItem {
            item,
            progress: self.progress(&queue).await?,
        })
    }

    /// What the judge would be shown. `None` if it has lost its text.
    async fn trace_to_review(&self, id: TraceId) -> Result<Option<ReviewItem>> {
        let Some(stored) = self.example_with_text(id).await? else {
            return Ok(None);
        };
        let mut case = Case::of(&stored.trace);
        let mut recut = None;
        // Only a template tells the documents that were pasted into a prompt, and learning one takes time.
        if !case.has(Section::Context)
            && case.bytes(Section::Instructions) + case.bytes(Section::Question)
                > SHORT_PROMPT_BYTES
        {
            let (trace, pieces) =
                self.for_judge(crate::prompts(&stored), &*self.templates_of(&[id]).await?);
            case = Case::of(&trace);
            recut = Some(pieces);
        }
        let section = |section| case.filled(section, recut.as_ref().unwrap_or(&stored.pieces));
        let documents = match section(Section::Context) {
            Some(serde_json::Value::Array(each)) => each,
            one => one.into_iter().collect(),
        };
        Ok(Some(ReviewItem {
            trace_id: Some(id),
            question: section(Section::Question).map(into_text),
            documents: documents.into_iter().map(into_text).collect(),
            answers: section(Section::Answer)
                .map(into_text)
                .into_iter()
                .collect(),
            ..ReviewItem::default()
        }))
    }

    /// `None` if an experiment has been deleted, or the item erased.
    async fn pair_to_review(&self, subject: &Subject, queue: &str) -> Result<Option<ReviewItem>> {
        let Subject::Answers {
            item,
            pair: Pair { ids, .. },
            ..
        } = subject
        else {
            return Ok(None);
        };
        let mut shown = ReviewItem::default();
        for id in ids {
            let row = match self.experiment_row(id, item).await {
                Err(Error::NotFound(_)) => None,
                row => row?,
            };
            let Some(row) = row else { return Ok(None) };
            let Some(run) = row.runs.into_iter().find(|run| run.facts.failure.is_none()) else {
                return Ok(None);
            };
            let answer = run
                .text
                .answer
                .filter(|answer| !answer.is_empty() || run.text.tool_calls.is_empty());
            shown
                .answers
                .push(answer.unwrap_or(serde_json::to_string(&run.text.tool_calls)?));
            let text = row.item.text;
            shown.question = Some(text.question());
            shown.documents = text
                .documents()
                .into_iter()
                .map(|document| document.text)
                .collect();
            shown.expected = (!text.expected.is_null()).then(|| into_text(text.expected));
        }
        if subject.is_swapped(queue) {
            shown.answers.reverse();
        }
        Ok(Some(shown))
    }

    async fn item_of(&self, name: &str, item: &str) -> Result<(StoredQueue, Subject)> {
        let queue = self.stored_queue(name).await?;
        let subject = self
            .queue_table()
            .subject(&queue.row.id, &item.replace('\0', ""))
            .await?;
        let subject = subject.filter(|_| !item.contains('\0'));
        let missing = || {
            Error::NotFound(format!(
                "the queue has no item `{item}`; it may have been erased"
            ))
        };
        Ok((queue, subject.ok_or_else(missing)?))
    }

    pub async fn skip_item(&self, name: &str, item: &str) -> Result<()> {
        let (queue, _) = self.item_of(name, item).await?;
        self.queue_table()
            .skip(&queue.row.id, item, &self.signature())
            .await
    }

    /// A reservation that has expired still holds, as long as the item has a free seat.
    pub async fn begin_review(
        &self,
        name: &str,
        item: &str,
        review: &NewReview,
    ) -> Result<HeldItem> {
        let (queue, subject) = self.item_of(name, item).await?;
        let has_more =
            !review.scores.is_empty() || review.note.is_some() || review.correction.is_some();
        let (trace, marks) = match (&subject, review.preferred) {
            (Subject::Trace(id), None) => {
                let marks = tellwhy_reviews::marks(&queue.settings.form, &review.scores);
                (Some(*id), marks.map_err(Error::Invalid)?)
            }
            (Subject::Answers { .. }, Some(preferred)) if !has_more => {
                let first = usize::from(subject.is_swapped(&queue.row.id));
                let side = match preferred {
                    Preferred::First => SIDES[first],
                    Preferred::Second => SIDES[1 - first],
                    Preferred::Neither => "neither",
                };
                (
                    None,
                    Marks::from([(PREFERENCE.into(), Mark::Choice(side.into()))]),
                )
            }
            (Subject::Trace(_), _) => {
                return Err(Error::Invalid(
                    "this item is one answer; give its `scores`".into(),
                ));
            }
            _ => {
                return Err(Error::Invalid(
                    "this item is a pair; give only `preferred`: first, second or neither".into(),
                ));
            }
        };
        let dataset = review
            .dataset
            .clone()
            .filter(|name| !name.trim().is_empty());
        let dataset = dataset
            .map(|name| self.checked_name("a dataset", &name))
            .transpose()?;
        let table = self.queue_table();
        let reviewer = self.signature();
        let until = Time(self.now().0 + WHILE_STORING.as_nanos() as i64);
        if !table
            .reserve(
                &queue.row.id,
                item,
                &reviewer,
                queue.settings.reviewers,
                until,
            )
            .await?
        {
            return Err(taken());
        }
        Ok(HeldItem {
            earlier: table.marks(&queue.row.id, item, &reviewer).await?,
            dataset: dataset.or(queue.settings.dataset.clone()),
            item: item.to_owned(),
            queue,
            trace,
            marks,
        })
    }

    /// Call it last. After a crash before it the item is given out again, and nothing is lost.
    pub async fn finish_review(&self, held: &HeldItem) -> Result<QueueProgress> {
        let HeldItem {
            queue, item, marks, ..
        } = held;
        if !self
            .queue_table()
            .finish(&queue.row.id, item, &self.signature(), marks)
            .await?
        {
            return Err(taken());
        }
        self.progress(queue).await
    }
}
