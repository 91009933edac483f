//! Lists of traces, newest first.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Deserialize;
use tellwhy_api::{TraceList, TraceSummary};
use tellwhy_model::{Condition, PieceId, Time, TraceId};
use tellwhy_storage::catalog::{KeyId, SegmentInfo, Seq, Snapshot};
use tellwhy_storage::scan;
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::TableLayout;
use tellwhy_storage::text_life::TextLife;

use super::Reader;
use super::filter::{Family, is_comparable};
use super::search::Search;
use crate::engine::{Filter, QueryContext, json_rows};
use crate::{Error, Result};

/// How many of the latest traces are looked at first, for a page of the newest.
const FIRST_LOOK: i64 = 20_000;

/// Which traces of a list are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page<'a> {
    /// A column of `traces` or `score.NAME`, after `-` for the greatest first. By default the newest come
    /// first, and in a search those that said the phrase before those that only hold it.
    pub sort: Option<&'a str>,
    pub offset: usize,
    pub limit: usize,
    /// All of each question and answer, in place of its beginning.
    pub is_whole: bool,
    pub with_reasons: bool,
}

#[derive(Deserialize)]
struct Scored {
    seq: Seq,
    name: String,
    value: f64,
    is_signal: bool,
}

#[derive(Deserialize)]
struct Place {
    seq: Seq,
    start_time: Time,
    trace_id: TraceId,
}

#[derive(Deserialize)]
pub(super) struct Row {
    #[serde(flatten)]
    pub summary: TraceSummary,
    #[serde(flatten)]
    life: TextLife,
    pub seq: Seq,
    pub text_key: KeyId,
    pub question_piece: Option<PieceId>,
    pub answer_piece: Option<PieceId>,
    pub question_in_prompt: Option<bool>,
}

impl Reader {
    pub async fn traces(&self, filter: &[Condition], page: Page<'_>) -> Result<TraceList> {
        let Page {
            sort,
            offset,
            limit,
            is_whole,
            with_reasons,
        } = page;
        let snapshot = self.snapshot().await?;
        let context = self.context_on(&snapshot)?;
        let order = Order::new(sort)?;
        let mut rows = match self.search.as_ref().filter(|_| sort.is_none()) {
            Some(search) => {
                let filter = self.checked(&context, filter).await?;
                let found = self
                    .ranked(&snapshot, search, &filter, offset + limit + 1)
                    .await?;
                self.rows_of(&snapshot, found.get(offset..).unwrap_or_default())
                    .await?
            }
            None => {
                let filter = self.chosen(&context, filter).await?;
                self.sorted(&snapshot, &order, &filter, offset, limit + 1)
                    .await?
            }
        };
        let more = rows.len() > limit;
        rows.truncate(limit);
        self.add_scores(&snapshot, &mut rows).await?;
        for row in &mut rows {
            row.summary.text = self.text_state(row.life, row.text_key).await;
        }
        self.add_exchanges(&snapshot, &mut rows, is_whole).await?;
        if with_reasons {
            self.add_reasons(&snapshot, &mut rows).await?;
        }
        let traces: Vec<_> = rows.into_iter().map(|row| row.summary).collect();
        let Some(search) = &self.search else {
            let read = traces.iter().map(|trace| (trace.trace_id, trace.text));
            self.log_read("list_traces", read).await?;
            return Ok(TraceList {
                traces,
                more,
                ..TraceList::default()
            });
        };
        // Even a search that finds nothing tells something of the text.
        let found: Vec<_> = traces
            .iter()
            .map(|trace| trace.trace_id.to_string())
            .collect();
        self.pipeline
            .audit(&self.caller, "search", found.join(" "))
            .await?;
        Ok(TraceList {
            traces,
            more,
            skipped_damaged_text: self.has_damaged_text().await?,
            searched_for: search.redacted.clone(),
        })
    }

    /// The newest traces are nearly always in the newest segments, so it looks there first, and then ever further back.
    async fn sorted(
        &self,
        snapshot: &Snapshot,
        order: &Order,
        filter: &Filter,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Row>> {
        let mut segments: Vec<_> = snapshot.segments.iter().collect();
        segments.sort_by_key(|segment| Reverse(segment.latest));
        let mut wanted = if order.is_newest_first {
            FIRST_LOOK
        } else {
            i64::MAX
        };
        loop {
            let mut traces = 0;
            let beyond = segments.iter().find(|segment| {
                traces += segment.traces;
                traces - segment.traces >= wanted
            });
            let horizon = beyond.map(|segment| segment.latest);
            let recent = self.context_on(
                &snapshot.only(|segment| horizon.is_none_or(|horizon| segment.latest > horizon)),
            )?;
            let found = order.first(&recent, filter, offset, limit).await?;
            if horizon.is_none_or(|horizon| {
                found
                    .get(limit - 1)
                    .is_some_and(|oldest| oldest.start_time.0 > horizon)
            }) {
                return self.rows_of(snapshot, &found).await;
            }
            wanted = traces * 2;
        }
    }

    /// Sorting reads few columns of many rows, and this all columns of a few.
    async fn rows_of(&self, snapshot: &Snapshot, places: &[Place]) -> Result<Vec<Row>> {
        let public = Table::Traces
            .layout()
            .public
            .iter()
            .map(|column| column.name.as_str());
        let columns: Vec<_> = public
            .chain(TextLife::COLUMNS)
            .chain([
                "seq",
                "text_key",
                "question_piece",
                "answer_piece",
                "question_in_prompt",
            ])
            .collect();
        let (seqs, mut rows): (Vec<_>, _) = (
            places.iter().map(|place| place.seq).collect(),
            HashMap::new(),
        );
        for batch in scan::rows_of(
            &self.pipeline.files,
            snapshot,
            Table::Traces,
            &seqs,
            &columns,
        )
        .await?
        {
            rows.extend(
                json_rows::parsed::<Row>(&batch)?
                    .into_iter()
                    .map(|row| (row.seq, row)),
            );
        }
        Ok(seqs.iter().filter_map(|seq| rows.remove(seq)).collect())
    }

    async fn add_scores(&self, snapshot: &Snapshot, rows: &mut [Row]) -> Result<()> {
        let mut seqs: Vec<_> = rows.iter().map(|row| row.seq).collect();
        seqs.sort_unstable();
        let (Some(first), Some(last)) = (seqs.first().copied(), seqs.last().copied()) else {
            return Ok(());
        };
        let context = self.context_on(&snapshot.only(|segment| segment.holds_any(&seqs)))?;
        context.add_seqs("listed", seqs)?;
        let sql = format!(
            "SELECT seq, name, number AS value, source = 'signal' AS is_signal FROM scores \
             WHERE seq BETWEEN {first} AND {last} AND seq IN (SELECT seq FROM listed) AND leads AND number IS NOT NULL"
        );
        let mut by_seq: HashMap<_, _> = rows
            .iter_mut()
            .map(|row| (row.seq, &mut row.summary.scores))
            .collect();
        for Scored {
            seq,
            name,
            value,
            is_signal,
        } in context.rows(&sql).await?
        {
            let flawless = if self.project.settings.diagnose.is_lower_better(&name) {
                0.0
            } else {
                1.0
            };
            by_seq
                .get_mut(&seq)
                .filter(|_| !is_signal || value != flawless)
                .map(|scores| scores.insert(name, value));
        }
        Ok(())
    }

    /// The traces that said the phrase, and then those that only hold it, each the newest first.
    /// It stops at the first segment that can hold nothing better than what has been found.
    async fn ranked(
        &self,
        snapshot: &Snapshot,
        search: &Search,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Place>> {
        let mut segments: Vec<_> = snapshot.segments.iter().collect();
        segments.sort_by_key(|segment| Reverse(segment.latest));
        let since = filter.period().since;
        segments.retain(|segment| since.is_none_or(|since| segment.latest >= since.0));
        let mut found: Vec<(bool, Place)> = Vec::new();
        for segment in segments {
            let is_outranked = |found: &[(bool, Place)], is_said: bool| {
                found.get(limit - 1).is_some_and(|(was_said, last)| {
                    (*was_said, last.start_time.0) > (is_said, segment.latest)
                })
            };
            if is_outranked(&found, true) {
                break;
            }
            let hits = self.hits(search, snapshot, segment).await?;
            for is_said in [true, false] {
                let alike = hits.iter().filter(|hit| hit.is_said == is_said);
                let seqs: Vec<_> = alike.map(|hit| hit.seq).collect();
                if seqs.is_empty() || is_outranked(&found, is_said) {
                    continue;
                }
                // A long trace has its row in one segment, and its closed parts in others.
                let is_needed = |other: &SegmentInfo| {
                    other.name == segment.name || (segment.parts > 0 && other.parts > 0)
                };
                let context = self.context_on(&snapshot.only(is_needed))?;
                let among = filter
                    .clone()
                    .and(self.traces_of_hits(&context, seqs).await?);
                let places = Order::new(None)?.first(&context, &among, 0, limit).await?;
                found.extend(places.into_iter().map(|place| (is_said, place)));
                found.sort_by_key(|(is_said, place)| {
                    Reverse((*is_said, place.start_time, place.trace_id))
                });
                let mut seen = std::collections::HashSet::new();
                found.retain(|(_, place)| seen.insert(place.seq));
                found.truncate(limit);
            }
        }
        Ok(found.into_iter().map(|(_, place)| place).collect())
    }
}

struct Order {
    join: String,
    by: String,
    is_newest_first: bool,
}

impl Order {
    fn new(sort: Option<&str>) -> Result<Self> {
        let sort = sort.unwrap_or("-start_time");
        let (field, direction) = sort
            .strip_prefix('-')
            .map_or((sort, "ASC"), |field| (field, "DESC"));
        let (join, column) = match Family::of(field) {
            Some((Family::Score, name)) => (
                format!(
                    "LEFT JOIN (SELECT seq, number AS sorted FROM scores WHERE leads AND name = {}) USING (seq)",
                    crate::engine::quote(name)
                ),
                "sorted",
            ),
            _ if Table::Traces
                .layout()
                .public_column(field)
                .is_some_and(is_comparable) =>
            {
                (String::new(), field)
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "traces cannot be sorted by `{field}`; name a column of `traces`, or score.NAME"
                )));
            }
        };
        let then = if field == "start_time" {
            ""
        } else {
            "start_time DESC, "
        };
        Ok(Self {
            join,
            by: format!("{column} {direction} NULLS LAST, {then}trace_id DESC"),
            is_newest_first: sort == "-start_time",
        })
    }

    async fn first(
        &self,
        context: &QueryContext,
        filter: &Filter,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Place>> {
        let Self { join, by, .. } = self;
        let traces = context.traces(filter)?;
        context.rows(&format!("SELECT seq, start_time, trace_id FROM {traces} {join} ORDER BY {by} LIMIT {limit} OFFSET {offset}")).await
    }
}
