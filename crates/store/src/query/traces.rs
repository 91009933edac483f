//! Lists of traces, newest first.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, Money, PieceId, TextState, Time, TraceId};
use utoipa::ToSchema;

use super::filter::Reach;

use super::search::Search;
use super::{Reader, Session};
use crate::catalog::{KeyId, Seq, Snapshot};
use crate::retention::TextLife;
use crate::segment::Table;
use crate::{Error, Result, load};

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
    /// Whether its text can be read, or else why not.
    #[serde(default)]
    pub text: TextState,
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
    #[serde(flatten)]
    life: TextLife,
    seq: Seq,
    text_key: KeyId,
    question_piece: Option<PieceId>,
    answer_piece: Option<PieceId>,
}

impl Reader {
    pub async fn traces(&self, filter: &[Condition], search: Option<&str>, limit: usize) -> Result<TraceList> {
        let snapshot = self.snapshot().await?;
        let session = self.session_on(&snapshot)?;
        let filter = self.filter_sql(&session, filter, Reach::AnySpan).await?;
        let search = search.map(Search::new).transpose()?.flatten();
        let mut rows = match &search {
            Some(search) => self.search(&snapshot, search, &filter, limit + 1).await?,
            None => newest(&session, &filter, limit + 1).await?,
        };
        let more = rows.len() > limit;
        rows.truncate(limit);

        let readable = rows.iter().filter(|row| self.text_state(row.life) == TextState::Kept);
        let wanted = readable
            .map(|row| (row.seq, row.text_key, Some(row.question_piece.into_iter().chain(row.answer_piece).collect())));
        let mut previews = load::text(&self.shared, &snapshot, wanted.collect()).await?;
        let traces = rows.into_iter().map(|row| {
            let pieces = previews.remove(&row.seq);
            let text = self.text_state(row.life).given(pieces.is_some());
            let mut pieces = pieces.into_iter().flatten();
            let [question, answer] =
                [row.question_piece, row.answer_piece].map(|piece| piece.and_then(|_| pieces.next()));
            TraceSummary { text, question, answer, ..row.summary }
        });
        let traces: Vec<_> = traces.collect();
        if search.is_none() {
            self.log_read("list_traces", traces.iter().map(|trace| (trace.trace_id, trace.text))).await?;
        } else {
            // Even a search that finds nothing tells something of the text.
            let found: Vec<_> = traces.iter().map(|trace| trace.trace_id.to_string()).collect();
            self.shared.audit(&self.caller, "search", found.join(" ")).await?;
        }
        Ok(TraceList { traces, more })
    }

    /// Stops at the first segment that can hold nothing newer than what has been found.
    async fn search(&self, snapshot: &Snapshot, search: &Search, filter: &str, limit: usize) -> Result<Vec<Row>> {
        if !self.caller.role.reads_text() {
            return Err(Error::Forbidden(
                "a search reads text, which needs a key with the role `text` or `admin`".into(),
            ));
        }
        let filter = format!("{filter} AND {}", self.retention.is_readable_sql());
        let mut segments: Vec<_> = snapshot.segments.iter().collect();
        segments.sort_by_key(|segment| Reverse(segment.latest));
        let mut found: Vec<Row> = Vec::new();
        for segment in segments {
            if found.get(limit - 1).is_some_and(|oldest| oldest.summary.start_time.0 > segment.latest) {
                break;
            }
            let seqs = search.in_segment(&self.shared, segment).await?;
            if !seqs.is_empty() {
                let session = self.session_on(&snapshot.only(|other| other.name == segment.name))?;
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
        "SELECT {}, seq, arrived, text_until, brief_until, text_key, question_piece, answer_piece FROM traces WHERE {filter} ORDER BY start_time DESC, trace_id DESC LIMIT {limit}",
        columns.join(", ")
    );
    session.rows(&sql).await
}
