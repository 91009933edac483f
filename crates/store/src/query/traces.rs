//! Lists of traces, newest first.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, Money, PieceId, Time, TraceId};
use utoipa::ToSchema;

use super::filter::Reach;
use super::load::read_text;
use super::search::Search;
use super::{Reader, Session};
use crate::Result;
use crate::catalog::{KeyId, Seq, Snapshot};
use crate::segment::Table;

/// A row of the `traces` table, with the beginnings of its question and answer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceSummary {
    pub trace_id: TraceId,
    pub name: String,
    pub start_time: Time,
    pub duration_ms: f64,
    pub span_count: u64,
    pub model_calls: u64,
    pub unpriced_calls: u64,
    pub estimated_calls: u64,
    pub error: bool,
    /// Whether its root has come.
    pub complete: bool,
    /// The name of the span that ended last.
    pub last_span: Option<String>,
    pub models: Vec<String>,
    pub input_tokens: Option<u64>,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    pub cost_usd: Option<Money>,
    pub service: Option<String>,
    pub release: Option<String>,
    pub environment: Option<String>,
    pub tenant: Option<String>,
    pub user_id: Option<String>,
    pub session_id: Option<String>,
    pub feature: Option<String>,
    pub intent: Option<String>,
    pub template: Option<String>,
    pub template_version: Option<String>,
    pub retriever_version: Option<String>,
    pub flags: std::collections::BTreeMap<String, String>,
    pub outcome: Option<bool>,
    pub question: Option<String>,
    pub answer: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceList {
    pub traces: Vec<TraceSummary>,
    /// Whether the limit left some out.
    pub more: bool,
}

#[derive(Deserialize)]
struct Row {
    #[serde(flatten)]
    summary: TraceSummary,
    seq: Seq,
    text_key: KeyId,
    question_piece: Option<PieceId>,
    answer_piece: Option<PieceId>,
}

impl Reader {
    pub async fn traces(&self, filter: &[Condition], search: Option<&str>, limit: usize) -> Result<TraceList> {
        let snapshot = self.snapshot().await?;
        let session = self.shared.engine.session(&snapshot)?;
        let filter = self.filter_sql(&session, filter, Reach::AnySpan).await?;
        let mut rows = match search.map(Search::new).transpose()?.flatten() {
            Some(search) => self.search(&snapshot, &search, &filter, limit + 1).await?,
            None => newest(&session, &filter, limit + 1).await?,
        };
        let more = rows.len() > limit;
        rows.truncate(limit);

        let wanted = rows
            .iter()
            .map(|row| (row.seq, row.text_key, Some(row.question_piece.into_iter().chain(row.answer_piece).collect())));
        let mut text = read_text(&self.shared, &snapshot, wanted.collect()).await?;
        let traces = rows.into_iter().map(|row| {
            let mut pieces = text.remove(&row.seq).into_iter().flatten();
            let [question, answer] =
                [row.question_piece, row.answer_piece].map(|piece| piece.and_then(|_| pieces.next()));
            TraceSummary { question, answer, ..row.summary }
        });
        Ok(TraceList { traces: traces.collect(), more })
    }

    /// Stops at the first segment that can hold nothing newer than what has been found.
    async fn search(&self, snapshot: &Snapshot, search: &Search, filter: &str, limit: usize) -> Result<Vec<Row>> {
        let mut segments: Vec<_> = snapshot.segments.iter().collect();
        segments.sort_by_key(|segment| Reverse(segment.latest));
        let mut found: Vec<Row> = Vec::new();
        for segment in segments {
            if found.get(limit - 1).is_some_and(|oldest| oldest.summary.start_time.0 > segment.latest) {
                break;
            }
            let seqs = search.in_segment(&self.shared, segment).await?;
            if !seqs.is_empty() {
                let session = self.shared.engine.session(&snapshot.only(|other| other.name == segment.name))?;
                session.add_seqs("found", seqs)?;
                found.extend(newest(&session, &format!("{filter} AND seq IN (SELECT seq FROM found)"), limit).await?);
                found.sort_by_key(|row| Reverse((row.summary.start_time, row.summary.trace_id)));
                found.truncate(limit);
            }
        }
        Ok(found)
    }
}

async fn newest(session: &Session, filter: &str, limit: usize) -> Result<Vec<Row>> {
    let columns: Vec<_> = Table::Traces.layout().public.iter().map(|column| column.name.as_str()).collect();
    let sql = format!(
        "SELECT {}, seq, text_key, question_piece, answer_piece FROM traces WHERE {filter} ORDER BY start_time DESC, trace_id DESC LIMIT {limit}",
        columns.join(", ")
    );
    session.rows(&sql).await
}
