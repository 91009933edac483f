//! From a trace's id to the number of its latest settling.

use std::collections::HashMap;

use sqlx::{AnyConnection, AssertSqlSafe};
use tellwhy_model::TraceId;

use super::{Catalog, ProjectId, ROWS_A_STATEMENT, Seq, joined};
use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Indexed {
    pub seq: Seq,
    pub spans: i64,
    pub complete: bool,
}

impl Catalog {
    pub async fn look_up(
        &self,
        project: ProjectId,
        ids: &[TraceId],
    ) -> Result<HashMap<TraceId, Indexed>> {
        let mut found = HashMap::new();
        for ids in ids.chunks(ROWS_A_STATEMENT) {
            let pairs = joined(ids.iter().map(|id| format!("{:?}", halves(*id))));
            let sql = format!(
                "WITH wanted (high, low) AS (VALUES {pairs}) SELECT id_high, id_low, seq, spans, complete \
                 FROM wanted CROSS JOIN trace_index WHERE project = $1 AND id_high = high AND id_low = low"
            );
            let rows: Vec<(i64, i64, Seq, i64, i64)> = sqlx::query_as(AssertSqlSafe(sql))
                .persistent(false)
                .bind(project.0)
                .fetch_all(&self.pool)
                .await?;
            let rows = rows.into_iter().map(|(high, low, seq, spans, complete)| {
                (
                    whole(high, low),
                    Indexed {
                        seq,
                        spans,
                        complete: complete != 0,
                    },
                )
            });
            found.extend(rows);
        }
        Ok(found)
    }

    /// The traces whose latest settling is in the segment. It reads the project's whole index.
    pub async fn indexed_in(
        &self,
        project: ProjectId,
        segment: &super::SegmentInfo,
    ) -> Result<Vec<(TraceId, Seq)>> {
        let select = sqlx::query_as(
            "SELECT id_high, id_low, seq FROM trace_index WHERE project = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq",
        );
        let rows = select
            .bind(project.0)
            .bind(segment.first_seq)
            .bind(segment.last_seq)
            .fetch_all(&self.pool)
            .await?;
        Ok(rows
            .into_iter()
            .map(|(high, low, seq)| (whole(high, low), seq))
            .collect())
    }

    /// The first two ids from `lowest` to `highest`, which share their first hex digit.
    pub async fn ids_between(
        &self,
        project: ProjectId,
        lowest: TraceId,
        highest: TraceId,
    ) -> Result<Vec<TraceId>> {
        let query = sqlx::query_as(
            "SELECT id_high, id_low FROM trace_index WHERE project = $1 AND spans > 0 AND id_high BETWEEN $2 AND $3 AND id_low BETWEEN $4 AND $5 LIMIT 2",
        );
        let (low_high, low_low) = halves(lowest);
        let (high_high, high_low) = halves(highest);
        let (low_low, high_low) = if low_low <= high_low {
            (low_low, high_low)
        } else {
            (i64::MIN, i64::MAX)
        };
        let rows: Vec<(i64, i64)> = query
            .bind(project.0)
            .bind(low_high)
            .bind(high_high)
            .bind(low_low)
            .bind(high_low)
            .fetch_all(&self.pool)
            .await?;
        Ok(rows
            .into_iter()
            .map(|(high, low)| whole(high, low))
            .collect())
    }
}

pub(super) async fn upsert(
    connection: &mut AnyConnection,
    project: ProjectId,
    traces: &[(TraceId, Indexed)],
) -> Result<()> {
    for traces in traces.chunks(ROWS_A_STATEMENT) {
        let rows = joined(traces.iter().map(
            |(
                id,
                Indexed {
                    seq,
                    spans,
                    complete,
                },
            )| {
                let (high, low) = halves(*id);
                format!(
                    "({},{high},{low},{seq},{spans},{})",
                    project.0,
                    i64::from(*complete)
                )
            },
        ));
        let sql = format!(
            "INSERT INTO trace_index VALUES {rows} ON CONFLICT (project, id_high, id_low) \
             DO UPDATE SET seq = excluded.seq, spans = excluded.spans, complete = excluded.complete"
        );
        sqlx::query(AssertSqlSafe(sql))
            .persistent(false)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

/// A trace that has been settled again since stays.
pub(super) async fn remove(
    connection: &mut AnyConnection,
    project: ProjectId,
    traces: &[(TraceId, Seq)],
) -> Result<()> {
    for (id, seq) in traces {
        let (high, low) = halves(*id);
        let delete = sqlx::query(
            "DELETE FROM trace_index WHERE project = $1 AND id_high = $2 AND id_low = $3 AND seq = $4",
        );
        delete
            .bind(project.0)
            .bind(high)
            .bind(low)
            .bind(seq)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

pub(super) fn halves(id: TraceId) -> (i64, i64) {
    let number = u128::from_be_bytes(id.0);
    ((number >> 64) as i64, number as i64)
}

pub(super) fn whole(high: i64, low: i64) -> TraceId {
    TraceId((u128::from(high as u64) << 64 | u128::from(low as u64)).to_be_bytes())
}
