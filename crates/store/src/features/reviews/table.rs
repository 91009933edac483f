//! The rows of queues, their items and their reviews.

use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use tellwhy_api::QueueProgress;
use tellwhy_model::{Time, TraceId, sha256};
use tellwhy_reviews::Marks;
use tellwhy_storage::catalog::{Catalog, ProjectId, ROWS_A_STATEMENT, Seq, joined};

use crate::features::id_lists;
use crate::features::sealed::Sealed;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct QueueRow {
    /// It is never shown, since the order of each pair follows from it.
    pub id: String,
    pub name: String,
    pub time: Time,
    pub who: String,
    pub drawn_seq: Seq,
    pub drawn_from: Time,
    pub drawn_until: Time,
}

/// Two experiments on one dataset, the baseline first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Pair {
    pub ids: [String; 2],
    pub names: [String; 2],
}

#[derive(Clone)]
pub(super) enum Subject {
    Trace(TraceId),
    Answers {
        dataset: String,
        item: String,
        pair: Pair,
    },
}

impl Subject {
    fn hash(&self, queue: &str) -> [u8; 32] {
        let named = match self {
            Self::Trace(id) => id.to_string(),
            Self::Answers { item, pair, .. } => format!("{} {} {item}", pair.ids[0], pair.ids[1]),
        };
        sha256(format!("{queue} {named}").as_bytes())
    }

    /// Whether the candidate's answer is shown first.
    pub(super) fn is_swapped(&self, queue: &str) -> bool {
        self.hash(queue)[31] % 2 == 1
    }

    fn of_row(row: &AnyRow) -> Result<Self> {
        let trace: String = row.try_get("trace")?;
        if !trace.is_empty() {
            return Ok(Self::Trace(
                trace
                    .parse()
                    .map_err(|_| Error::damaged("an item of a queue"))?,
            ));
        }
        Ok(Self::Answers {
            dataset: row.try_get("dataset")?,
            item: row.try_get("item")?,
            pair: serde_json::from_str(&row.try_get::<String, _>("pair")?)?,
        })
    }
}

/// A review that is in.
pub(super) struct ReviewRow {
    pub item: String,
    pub subject: Subject,
    pub is_drawn: bool,
    pub reviewer: String,
    pub time: Time,
    pub marks: Marks,
    pub blind_marks: Marks,
}

pub(super) struct QueueTable<'a>(pub &'a Catalog, pub ProjectId);

/// Of a row `i` of `queue_items`: the start of a query on its seats, and whether `$2` has skipped it.
const SEATS: &str = "FROM reviews r WHERE r.queue = i.queue AND r.item = i.id";
const IS_SKIPPED: &str = "EXISTS (SELECT 1 FROM review_skips s WHERE s.queue = i.queue AND s.item = i.id AND s.reviewer = $2)";

impl QueueTable<'_> {
    pub(super) async fn queues(&self) -> Result<Vec<(QueueRow, Sealed)>> {
        let select = sqlx::query("SELECT * FROM queues WHERE project = $1 ORDER BY name");
        let each = |row: &AnyRow| {
            let queue = QueueRow {
                id: row.try_get("id")?,
                name: row.try_get("name")?,
                time: Time(row.try_get("time")?),
                who: row.try_get("who")?,
                drawn_seq: row.try_get("drawn_seq")?,
                drawn_from: Time(row.try_get("drawn_from")?),
                drawn_until: Time(row.try_get("drawn_until")?),
            };
            Ok((queue, Sealed::of_row(row)?))
        };
        select
            .bind(self.1.0)
            .fetch_all(self.0.pool())
            .await?
            .iter()
            .map(each)
            .collect()
    }

    /// False if the name is taken.
    pub(super) async fn add_queue(&self, queue: &QueueRow, settings: &Sealed) -> Result<bool> {
        let insert = sqlx::query("INSERT INTO queues VALUES ($1, $2, $3, $4, $5, 0, $6, 0, $7, $8) ON CONFLICT DO NOTHING")
            .bind(self.1.0)
            .bind(&queue.id)
            .bind(&queue.name)
            .bind(queue.time.0)
            .bind(&queue.who)
            .bind(queue.drawn_from.0)
            .bind(&settings.text)
            .bind(settings.key.0);
        Ok(insert.execute(self.0.pool()).await?.rows_affected() == 1)
    }

    pub(super) async fn set_settings(&self, queue: &str, settings: &Sealed) -> Result<()> {
        let update = sqlx::query("UPDATE queues SET text = $1, text_key = $2 WHERE id = $3");
        update
            .bind(&settings.text)
            .bind(settings.key.0)
            .bind(queue)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(super) async fn set_drawn(&self, queue: &str, seq: Seq, until: Time) -> Result<()> {
        let update = sqlx::query(
            "UPDATE queues SET drawn_seq = $1, drawn_until = $2 WHERE id = $3 AND drawn_seq <= $1",
        );
        update
            .bind(seq)
            .bind(until.0)
            .bind(queue)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(super) async fn delete_queue(&self, queue: &str) -> Result<()> {
        let mut transaction = self.0.pool().begin().await?;
        for delete in [
            "DELETE FROM queues WHERE id = $1",
            "DELETE FROM queue_items WHERE queue = $1",
        ] {
            sqlx::query(delete)
                .bind(queue)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Gives how many were new.
    pub(super) async fn add_items(
        &self,
        queue: &str,
        subjects: &[Subject],
        is_drawn: bool,
    ) -> Result<u64> {
        let if_known = if is_drawn {
            "UPDATE SET is_drawn = 1"
        } else {
            "NOTHING"
        };
        let mut added = 0;
        for subjects in subjects.chunks(ROWS_A_STATEMENT) {
            let mut texts = vec![queue.to_owned()];
            let mut rows = Vec::new();
            for subject in subjects {
                let hash = subject.hash(queue);
                let place = u32::from_be_bytes([hash[8], hash[9], hash[10], hash[11]]);
                let about = match subject {
                    Subject::Trace(id) => format!("'{id}', '', '', ''"),
                    Subject::Answers {
                        dataset,
                        item,
                        pair,
                    } => {
                        texts.extend([dataset.clone(), item.clone(), serde_json::to_string(pair)?]);
                        format!(
                            "'', ${}, ${}, ${}",
                            texts.len() - 2,
                            texts.len() - 1,
                            texts.len()
                        )
                    }
                };
                let id = hex::encode(&hash[..8]);
                let now = self.0.now().0;
                rows.push(format!(
                    "({}, $1, '{id}', {place}, {now}, {}, {about})",
                    self.1.0,
                    i64::from(is_drawn)
                ));
            }
            let sql = format!(
                "INSERT INTO queue_items VALUES {} ON CONFLICT (queue, id) DO {if_known}",
                joined(rows)
            );
            let insert = sqlx::query(AssertSqlSafe(sql)).persistent(false);
            let insert = texts
                .into_iter()
                .fold(insert, |insert, text| insert.bind(text));
            added += insert.execute(self.0.pool()).await?.rows_affected();
        }
        Ok(added)
    }

    pub(super) async fn subject(&self, queue: &str, item: &str) -> Result<Option<Subject>> {
        let select = sqlx::query("SELECT * FROM queue_items WHERE queue = $1 AND id = $2");
        let row = select
            .bind(queue)
            .bind(item)
            .fetch_optional(self.0.pool())
            .await?;
        row.as_ref().map(Subject::of_row).transpose()
    }

    /// For one that can no longer be shown. If it has a review it stays, and only this reviewer is spared it.
    pub(super) async fn drop_item(&self, queue: &str, item: &str, reviewer: &str) -> Result<()> {
        self.skip(queue, item, reviewer).await?;
        let delete = sqlx::query(
            "DELETE FROM queue_items WHERE queue = $1 AND id = $2 AND NOT EXISTS (SELECT 1 FROM reviews WHERE queue = $1 AND item = $2 AND time != 0)",
        );
        delete.bind(queue).bind(item).execute(self.0.pool()).await?;
        Ok(())
    }

    pub(super) async fn progress(
        &self,
        queue: &str,
        reviewer: &str,
        seats: u32,
    ) -> Result<QueueProgress> {
        let sql = format!(
            "SELECT count(*), count(CASE WHEN done >= {seats} THEN 1 END), CAST(coalesce(sum(done), 0) AS BIGINT), \
                count(CASE WHEN done < {seats} AND NOT is_own THEN 1 END) \
             FROM (SELECT (SELECT count(*) {SEATS} AND time != 0) AS done, \
                EXISTS (SELECT 1 {SEATS} AND time != 0 AND reviewer = $2) OR {IS_SKIPPED} AS is_own \
                FROM queue_items i WHERE queue = $1) items"
        );
        let select = sqlx::query_as(AssertSqlSafe(sql))
            .bind(queue)
            .bind(reviewer);
        let (items, finished, reviews, left): (i64, i64, i64, i64) =
            select.fetch_one(self.0.pool()).await?;
        Ok(QueueProgress {
            items: items as u64,
            finished: finished as u64,
            reviews: reviews as u64,
            left_for_you: left as u64,
        })
    }

    /// The item that the reviewer holds, or else the first that has a free seat and is new to them.
    pub(super) async fn next_for(
        &self,
        queue: &str,
        reviewer: &str,
        seats: u32,
    ) -> Result<Option<String>> {
        let now = self.0.now().0;
        let held = format!(
            "SELECT item FROM reviews WHERE queue = $1 AND reviewer = $2 AND time = 0 AND reserved_until > {now} ORDER BY item LIMIT 1"
        );
        let free = format!(
            "SELECT id FROM queue_items i WHERE queue = $1 AND NOT EXISTS (SELECT 1 {SEATS} AND reviewer = $2 AND time != 0) AND NOT {IS_SKIPPED} \
             AND (SELECT count(*) {SEATS} AND (time != 0 OR reserved_until > {now})) < {seats} ORDER BY place LIMIT 1"
        );
        for sql in [held, free] {
            let select = sqlx::query_scalar(AssertSqlSafe(sql)).persistent(false);
            if let Some(item) = select
                .bind(queue)
                .bind(reviewer)
                .fetch_optional(self.0.pool())
                .await?
            {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    /// Keeps the reviewer's seat, or takes one that is free. Each is one statement, so of two servers only one succeeds.
    pub(super) async fn reserve(
        &self,
        queue: &str,
        item: &str,
        reviewer: &str,
        seats: u32,
        until: Time,
    ) -> Result<bool> {
        let renew = sqlx::query(
            "UPDATE reviews SET reserved_until = $4 WHERE queue = $1 AND item = $2 AND reviewer = $3",
        );
        let renew = renew.bind(queue).bind(item).bind(reviewer).bind(until.0);
        if renew.execute(self.0.pool()).await?.rows_affected() == 1 {
            return Ok(true);
        }
        for seat in 0..seats {
            let take = sqlx::query(
                "INSERT INTO reviews VALUES ($1, $2, $3, $4, $5, 0, '', '') ON CONFLICT (queue, item, seat) \
                 DO UPDATE SET reviewer = $4, reserved_until = $5 WHERE reviews.time = 0 AND reviews.reserved_until <= $6",
            );
            let take = take
                .bind(queue)
                .bind(item)
                .bind(i64::from(seat))
                .bind(reviewer)
                .bind(until.0)
                .bind(self.0.now().0);
            match take.execute(self.0.pool()).await {
                Ok(done) if done.rows_affected() == 1 => return Ok(true),
                Ok(_) => {}
                // Their own other request has just taken a seat, or the item has just been erased.
                Err(sqlx::Error::Database(error)) if error.is_unique_violation() => {
                    return Ok(true);
                }
                Err(sqlx::Error::Database(error)) if error.is_foreign_key_violation() => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(false)
    }

    pub(super) async fn skip(&self, queue: &str, item: &str, reviewer: &str) -> Result<()> {
        for sql in [
            "INSERT INTO review_skips SELECT queue, id, $3 FROM queue_items WHERE queue = $1 AND id = $2 ON CONFLICT DO NOTHING",
            "DELETE FROM reviews WHERE queue = $1 AND item = $2 AND reviewer = $3 AND time = 0",
        ] {
            sqlx::query(sql)
                .bind(queue)
                .bind(item)
                .bind(reviewer)
                .execute(self.0.pool())
                .await?;
        }
        Ok(())
    }

    pub(super) async fn marks(&self, queue: &str, item: &str, reviewer: &str) -> Result<Marks> {
        let select = sqlx::query_scalar(
            "SELECT marks FROM reviews WHERE queue = $1 AND item = $2 AND reviewer = $3 AND time != 0",
        );
        let json: Option<String> = select
            .bind(queue)
            .bind(item)
            .bind(reviewer)
            .fetch_optional(self.0.pool())
            .await?;
        Ok(json
            .map(|json| serde_json::from_str(&json))
            .transpose()?
            .unwrap_or_default())
    }

    /// False if the seat is theirs no longer.
    pub(super) async fn finish(
        &self,
        queue: &str,
        item: &str,
        reviewer: &str,
        marks: &Marks,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE reviews SET marks = $4, blind_marks = CASE WHEN time = 0 THEN $4 ELSE blind_marks END, \
             time = CASE WHEN time = 0 THEN $5 ELSE time END WHERE queue = $1 AND item = $2 AND reviewer = $3",
        );
        let update = update
            .bind(queue)
            .bind(item)
            .bind(reviewer)
            .bind(serde_json::to_string(marks)?);
        Ok(update
            .bind(self.0.now().0)
            .execute(self.0.pool())
            .await?
            .rows_affected()
            == 1)
    }

    /// Those of one item lie together.
    pub(super) async fn reviews(&self, queue: &str) -> Result<Vec<ReviewRow>> {
        let select = sqlx::query(
            "SELECT i.*, reviewer, time, marks, blind_marks FROM reviews r JOIN queue_items i ON r.queue = i.queue AND r.item = i.id \
             WHERE r.queue = $1 AND time != 0 ORDER BY i.id, seat",
        );
        let each = |row: &AnyRow| {
            Ok(ReviewRow {
                item: row.try_get("id")?,
                subject: Subject::of_row(row)?,
                is_drawn: row.try_get::<i64, _>("is_drawn")? == 1,
                reviewer: row.try_get("reviewer")?,
                time: Time(row.try_get("time")?),
                marks: serde_json::from_str(&row.try_get::<String, _>("marks")?)?,
                blind_marks: serde_json::from_str(&row.try_get::<String, _>("blind_marks")?)?,
            })
        };
        select
            .bind(queue)
            .fetch_all(self.0.pool())
            .await?
            .iter()
            .map(each)
            .collect()
    }

    /// The drawn traces that someone has skipped.
    pub(super) async fn skipped(&self, queue: &str) -> Result<Vec<TraceId>> {
        let select = sqlx::query_scalar(
            "SELECT DISTINCT trace FROM review_skips s JOIN queue_items i ON s.queue = i.queue AND s.item = i.id WHERE s.queue = $1 AND is_drawn = 1",
        );
        let ids: Vec<String> = select.bind(queue).fetch_all(self.0.pool()).await?;
        Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
    }
}

/// The items of these traces, and those of datasets' items that have been erased. Their reviews go with them.
pub(crate) async fn erase(catalog: &Catalog, project: ProjectId, traces: &[TraceId]) -> Result<()> {
    let of_traces = id_lists(traces)
        .into_iter()
        .map(|ids| format!("trace IN ({ids})"));
    let of_items = "trace = '' AND NOT EXISTS (SELECT 1 FROM items WHERE items.dataset = queue_items.dataset AND items.id = queue_items.item)";
    for test in of_traces.chain([of_items.to_owned()]) {
        let delete = sqlx::query(AssertSqlSafe(format!(
            "DELETE FROM queue_items WHERE project = $1 AND {test}"
        )));
        delete
            .persistent(false)
            .bind(project.0)
            .execute(catalog.pool())
            .await?;
    }
    Ok(())
}
