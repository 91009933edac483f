//! Which segments there are, and which of their rows still count.

use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};
use tellwhy_model::{Time, TraceId};

use super::{Catalog, Indexed, ProjectId, ROWS_A_STATEMENT, joined, trace_index};
use crate::{Error, Result};

/// The number of one settling of one trace. Within a project it only grows.
pub(crate) type Seq = i64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SegmentInfo {
    /// The path of its files, without their endings.
    pub name: String,
    pub first_seq: Seq,
    pub last_seq: Seq,
    pub traces: i64,
    pub spans: i64,
    pub scores: i64,
    pub judgements: i64,
    pub bytes: i64,
    pub earliest: i64,
    pub latest: i64,
    pub first_arrival: i64,
    pub written: i64,
    pub text_arrival: i64,
    pub text_due: i64,
}

impl SegmentInfo {
    /// `seqs` are sorted.
    pub(crate) fn holds_any(&self, seqs: &[Seq]) -> bool {
        seqs.get(seqs.partition_point(|seq| *seq < self.first_seq)).is_some_and(|seq| *seq <= self.last_seq)
    }
}

/// A project's data at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// In order of their numbers, which do not overlap.
    pub segments: Vec<SegmentInfo>,
    /// Sorted.
    pub superseded: Vec<Seq>,
    pub next_seq: Seq,
}

impl Snapshot {
    pub(crate) fn superseded_in(&self, segment: &SegmentInfo) -> &[Seq] {
        let from = self.superseded.partition_point(|seq| *seq < segment.first_seq);
        &self.superseded[from..self.superseded.partition_point(|seq| *seq <= segment.last_seq)]
    }

    pub(crate) fn segment_of(&self, seq: Seq) -> Option<&SegmentInfo> {
        self.segments
            .get(self.segments.partition_point(|segment| segment.last_seq < seq))
            .filter(|segment| segment.first_seq <= seq)
    }

    pub(crate) fn only(&self, keep: impl Fn(&SegmentInfo) -> bool) -> Self {
        let segments: Vec<_> = self.segments.iter().filter(|segment| keep(segment)).cloned().collect();
        let superseded = segments.iter().flat_map(|segment| self.superseded_in(segment)).copied().collect();
        Self { segments, superseded, next_seq: self.next_seq }
    }
}

impl Catalog {
    pub(crate) async fn snapshot(&self, project: ProjectId) -> Result<Snapshot> {
        let mut reading = self.pool.begin().await?;
        let next_seq = sqlx::query_scalar("SELECT next_seq FROM projects WHERE id = $1")
            .bind(project.0)
            .fetch_one(&mut *reading)
            .await?;
        let segments = sqlx::query("SELECT * FROM segments WHERE project = $1 ORDER BY first_seq");
        let segments = segments.bind(project.0).fetch_all(&mut *reading).await?;
        let superseded = sqlx::query_scalar("SELECT seq FROM superseded WHERE project = $1 ORDER BY seq");
        let superseded = superseded.bind(project.0).fetch_all(&mut *reading).await?;
        reading.commit().await?;
        Ok(Snapshot { segments: segments.iter().map(segment_in).collect::<Result<_>>()?, superseded, next_seq })
    }

    /// Adds newly settled traces, and hides the settlings that they replace. With each of those is whether its text
    /// must leave the disk soon.
    pub(crate) async fn add_segment(
        &self,
        project: ProjectId,
        segment: &SegmentInfo,
        traces: &[(TraceId, Indexed)],
        superseded: &[(Seq, bool)],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        // This fences off any other writer: it must have started from the same number.
        let advance = sqlx::query("UPDATE projects SET next_seq = $1 WHERE id = $2 AND next_seq = $3");
        let advanced = advance
            .bind(segment.last_seq + 1)
            .bind(project.0)
            .bind(segment.first_seq)
            .execute(&mut *transaction)
            .await?;
        if advanced.rows_affected() != 1 {
            return Err(Error::Storage("another process settled this project at the same time".into()));
        }
        insert(&mut transaction, project, segment).await?;
        trace_index::upsert(&mut transaction, project, traces).await?;
        for seqs in superseded.chunks(ROWS_A_STATEMENT) {
            let sql = format!(
                "INSERT INTO superseded VALUES {}",
                joined(seqs.iter().map(|(seq, _)| format!("({},{seq})", project.0)))
            );
            sqlx::query(AssertSqlSafe(sql)).persistent(false).execute(&mut *transaction).await?;
            let outlived =
                joined(seqs.iter().filter(|(_, is_outlived)| *is_outlived).map(|(seq, _)| format!("({seq})")));
            if !outlived.is_empty() {
                let sql = format!(
                    "WITH outlived (seq) AS (VALUES {outlived}) UPDATE segments SET text_due = 0 \
         WHERE project = $1 AND EXISTS (SELECT 1 FROM outlived WHERE seq BETWEEN first_seq AND last_seq)"
                );
                sqlx::query(AssertSqlSafe(sql)).persistent(false).bind(project.0).execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// The new segment leaves out the old ones' superseded rows. Any superseded since then stay hidden.
    pub(crate) async fn replace_segments(
        &self,
        project: ProjectId,
        old: &Snapshot,
        mut new: Option<SegmentInfo>,
        forgotten: &[(TraceId, Seq)],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for segment in &old.segments {
            let delete =
                sqlx::query_scalar("DELETE FROM segments WHERE name = $1 RETURNING text_due").bind(&segment.name);
            let text_due: i64 = delete.fetch_one(&mut *transaction).await?;
            // One of those may have text that must go soon.
            if let Some(new) = new.as_mut().filter(|_| text_due != segment.text_due) {
                new.text_due = text_due;
            }
            sqlx::query("INSERT INTO retired VALUES ($1, $2)")
                .bind(&segment.name)
                .bind(Time::now().0)
                .execute(&mut *transaction)
                .await?;
        }
        if let Some(segment) = &new {
            insert(&mut transaction, project, segment).await?;
        }
        trace_index::remove(&mut transaction, project, forgotten).await?;
        for seqs in old.superseded.chunks(ROWS_A_STATEMENT) {
            let sql = format!("DELETE FROM superseded WHERE project = $1 AND seq IN ({})", joined(seqs));
            sqlx::query(AssertSqlSafe(sql)).persistent(false).bind(project.0).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn retired_before(&self, moment: Time) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT name FROM retired WHERE retired_at <= $1")
            .bind(moment.0)
            .fetch_all(&self.pool)
            .await?)
    }

    pub(crate) async fn forget_retired_before(&self, moment: Time) -> Result<()> {
        sqlx::query("DELETE FROM retired WHERE retired_at <= $1").bind(moment.0).execute(&self.pool).await?;
        Ok(())
    }
}

/// Writes both ways between a row of `segments` and its struct, from one list of the numbers.
macro_rules! segment_row {
    ($($number:ident),+) => {
        fn segment_in(row: &AnyRow) -> Result<SegmentInfo> {
            Ok(SegmentInfo { name: row.try_get("name")?, $($number: row.try_get(stringify!($number))?),+ })
        }

        async fn insert(connection: &mut AnyConnection, project: ProjectId, segment: &SegmentInfo) -> Result<()> {
            let sql = format!("INSERT INTO segments (project, name, {}) VALUES ($1, $2, {})", stringify!($($number),+), joined([$(segment.$number),+]));
            sqlx::query(AssertSqlSafe(sql)).persistent(false).bind(project.0).bind(&segment.name).execute(connection).await?;
            Ok(())
        }
    };
}

segment_row!(
    first_seq,
    last_seq,
    traces,
    spans,
    scores,
    judgements,
    bytes,
    earliest,
    latest,
    first_arrival,
    written,
    text_arrival,
    text_due
);
