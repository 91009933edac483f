//! Which segments there are, and which of their rows still count.

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, AssertSqlSafe};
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
    pub bytes: i64,
    pub earliest: i64,
    pub latest: i64,
    pub first_arrival: i64,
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
        type Row = (String, Seq, Seq, i64, i64, i64, i64, i64, i64, i64);
        let mut reading = self.pool.begin().await?;
        let next_seq = sqlx::query_scalar("SELECT next_seq FROM projects WHERE id = $1")
            .bind(project.0)
            .fetch_one(&mut *reading)
            .await?;
        let segments = "SELECT name, first_seq, last_seq, traces, spans, scores, bytes, earliest, latest, first_arrival \
                        FROM segments WHERE project = $1 ORDER BY first_seq";
        let segments: Vec<Row> = sqlx::query_as(segments).bind(project.0).fetch_all(&mut *reading).await?;
        let superseded = sqlx::query_scalar("SELECT seq FROM superseded WHERE project = $1 ORDER BY seq");
        let superseded = superseded.bind(project.0).fetch_all(&mut *reading).await?;
        reading.commit().await?;
        let segments = segments.into_iter().map(
            |(name, first_seq, last_seq, traces, spans, scores, bytes, earliest, latest, first_arrival)| SegmentInfo {
                name,
                first_seq,
                last_seq,
                traces,
                spans,
                scores,
                bytes,
                earliest,
                latest,
                first_arrival,
            },
        );
        Ok(Snapshot { segments: segments.collect(), superseded, next_seq })
    }

    /// Adds newly settled traces, and hides the settlings that they replace.
    pub(crate) async fn add_segment(
        &self,
        project: ProjectId,
        segment: &SegmentInfo,
        traces: &[(TraceId, Indexed)],
        superseded: &[Seq],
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
                joined(seqs.iter().map(|seq| format!("({},{seq})", project.0)))
            );
            sqlx::query(AssertSqlSafe(sql)).persistent(false).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// `dropped` are the superseded rows that the new segment leaves out. Any superseded since then stay hidden.
    pub(crate) async fn replace_segments(
        &self,
        project: ProjectId,
        old: &[SegmentInfo],
        new: Option<&SegmentInfo>,
        dropped: &[Seq],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for segment in old {
            sqlx::query("DELETE FROM segments WHERE name = $1").bind(&segment.name).execute(&mut *transaction).await?;
            sqlx::query("INSERT INTO retired VALUES ($1, $2)")
                .bind(&segment.name)
                .bind(Time::now().0)
                .execute(&mut *transaction)
                .await?;
        }
        if let Some(segment) = new {
            insert(&mut transaction, project, segment).await?;
        }
        for seqs in dropped.chunks(ROWS_A_STATEMENT) {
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

async fn insert(connection: &mut AnyConnection, project: ProjectId, segment: &SegmentInfo) -> Result<()> {
    let SegmentInfo { name, first_seq, last_seq, traces, spans, scores, bytes, earliest, latest, first_arrival } =
        segment;
    let query = sqlx::query("INSERT INTO segments VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)")
        .bind(project.0)
        .bind(name);
    let numbers = [first_seq, last_seq, traces, spans, scores, bytes, earliest, latest, first_arrival];
    numbers.into_iter().fold(query, |query, number| query.bind(*number)).execute(connection).await?;
    Ok(())
}
