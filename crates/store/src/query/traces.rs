//! Lists of traces, newest first.

use super::is_readable_sql;
use std::cmp::Reverse;
use std::collections::HashMap;
use tellwhy_storage::scan;
use tellwhy_templates::Cut;

use serde::Deserialize;
use tellwhy_api::{TraceList, TraceSummary};
use tellwhy_model::{Condition, PieceId, TextState, Time, TraceId};
use tellwhy_storage::catalog::{KeyId, SegmentInfo, Seq, Snapshot};
use tellwhy_storage::load;
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::TableLayout;
use tellwhy_storage::text_life::TextLife;

use super::Reader;
use super::filter::{Family, is_comparable};
use super::search::Search;
use crate::engine::{Filter, Period, QueryContext, json_rows};
use crate::{Error, Result};

/// How many of the latest traces are looked at first, for a page of the newest.
const FIRST_LOOK: i64 = 20_000;
const QUESTION_BYTES: usize = 3000;

/// Which traces of a list are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Page<'a> {
    /// A column of `traces` or `score.NAME`, after `-` for the greatest first. By default the newest come first.
    pub sort: Option<&'a str>,
    pub offset: usize,
    pub limit: usize,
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
struct Row {
    #[serde(flatten)]
    summary: TraceSummary,
    #[serde(flatten)]
    life: TextLife,
    seq: Seq,
    text_key: KeyId,
    question_piece: Option<PieceId>,
    answer_piece: Option<PieceId>,
    question_in_prompt: Option<bool>,
}

impl Reader {
    pub async fn traces(
        &self,
        filter: &[Condition],
        search: Option<&str>,
        Page {
            sort,
            offset,
            limit,
        }: Page<'_>,
    ) -> Result<TraceList> {
        let snapshot = self.snapshot().await?;
        let context = self.context_on(&snapshot)?;
        let filter = self.chosen(&context, filter).await?;
        let search = search.map(Search::new).transpose()?.flatten();
        let order = Order::new(sort)?;
        let mut rows = match &search {
            Some(_) if !order.is_newest_first => {
                return Err(Error::Invalid(
                    "a search gives the newest first, and cannot be sorted".into(),
                ));
            }
            Some(search) => {
                let found = self
                    .search(&snapshot, search, &filter, offset + limit + 1)
                    .await?;
                self.rows_of(&snapshot, found.get(offset..).unwrap_or_default())
                    .await?
            }
            None => {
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
        let readable = rows
            .iter()
            .filter(|row| row.summary.text == TextState::Kept);
        let wanted = readable.map(|row| {
            (
                row.seq,
                row.text_key,
                Some(
                    row.question_piece
                        .into_iter()
                        .chain(row.answer_piece)
                        .collect(),
                ),
            )
        });
        let mut previews = load::text(
            &self.pipeline.files,
            &self.pipeline.keys,
            &snapshot,
            wanted.collect(),
        )
        .await?;
        let in_prompts = rows.iter().filter(|row| {
            row.summary.text == TextState::Kept && row.question_in_prompt == Some(true)
        });
        let mut questions = self
            .questions(&snapshot, in_prompts.map(|row| row.seq).collect())
            .await?;
        let traces = rows.into_iter().map(|row| {
            let pieces = previews.remove(&row.seq);
            let text = row.summary.text.given(pieces.is_some());
            let mut pieces = pieces.into_iter().flatten();
            let [question, answer] = [row.question_piece, row.answer_piece]
                .map(|piece| piece.and_then(|_| pieces.next()));
            TraceSummary {
                text,
                question: questions.remove(&row.seq).or(question),
                answer,
                ..row.summary
            }
        });
        let traces: Vec<_> = traces.collect();
        if search.is_none() {
            self.log_read(
                "list_traces",
                traces.iter().map(|trace| (trace.trace_id, trace.text)),
            )
            .await?;
        } else {
            // Even a search that finds nothing tells something of the text.
            let found: Vec<_> = traces
                .iter()
                .map(|trace| trace.trace_id.to_string())
                .collect();
            self.pipeline
                .audit(&self.caller, "search", found.join(" "))
                .await?;
        }
        let skipped_damaged_text = search.is_some() && self.has_damaged_text().await?;
        Ok(TraceList {
            traces,
            more,
            skipped_damaged_text,
        })
    }

    /// What each user asked, where a template put more around it.
    async fn questions(&self, snapshot: &Snapshot, seqs: Vec<Seq>) -> Result<HashMap<Seq, String>> {
        let near = self.templates_near(snapshot, seqs).await?;
        self.recut_each(snapshot, near, Cut::Sections, |_, (trace, pieces)| {
            let last = trace.question()?;
            let input = &trace
                .spans
                .iter()
                .find(|span| span.input.iter().any(|block| std::ptr::eq(block, last)))?
                .input;
            let paragraphs = input.iter().filter(|block| {
                (block.message, block.source, block.kind) == (last.message, last.source, last.kind)
            });
            let text = paragraphs
                .filter_map(|block| pieces.text(&block.text))
                .collect::<Vec<_>>()
                .join("\n\n");
            Some(if text.len() > QUESTION_BYTES {
                format!("{}…", &text[..text.floor_char_boundary(QUESTION_BYTES)])
            } else {
                text
            })
        })
        .await
    }

    async fn has_damaged_text(&self) -> Result<bool> {
        let is_callers = |owner: &String| {
            self.tenant
                .as_ref()
                .is_none_or(|tenant| tenant.contains(owner))
        };
        let damaged = self.pipeline.keys.damaged().await?;
        Ok(damaged.iter().any(|(_, key)| {
            key.project == self.caller.project && key.purpose.holds_text() && is_callers(&key.owner)
        }))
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
            let found = order.first(&recent, filter, "true", offset, limit).await?;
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

    /// Stops at the first segment that can hold nothing newer than what has been found.
    async fn search(
        &self,
        snapshot: &Snapshot,
        search: &Search,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Place>> {
        if !self.caller.role.reads_text() {
            return Err(Error::Forbidden(
                "a search reads text, which needs a key with the role `text` or `admin`".into(),
            ));
        }
        let is_readable = is_readable_sql(self.retention);
        let mut segments: Vec<_> = snapshot.segments.iter().collect();
        segments.sort_by_key(|segment| Reverse(segment.latest));
        let mut found: Vec<Place> = Vec::new();
        let Period { since, .. } = filter.period();
        segments.retain(|segment| since.is_none_or(|since| segment.latest >= since.0));
        for segment in segments {
            if found
                .get(limit - 1)
                .is_some_and(|oldest| oldest.start_time.0 > segment.latest)
            {
                break;
            }
            let seqs = search.in_segment(&self.pipeline, segment).await?;
            if !seqs.is_empty() {
                // What is found may be a closed part, whose trace has its row in another segment.
                let is_needed = |other: &SegmentInfo| {
                    other.name == segment.name || (segment.parts > 0 && other.parts > 0)
                };
                let context = self.context_on(&snapshot.only(is_needed))?;
                let key = if segment.parts > 0 { "trace_id" } else { "seq" };
                context.add_seqs("found", seqs)?;
                found.extend(
                    Order::new(None)?
                        .first(&context, filter, &format!("{key} IN (SELECT {key} FROM parts WHERE {is_readable} AND seq IN (SELECT seq FROM found))"),
                            0,
                            limit,
                        )
                        .await?,
                );
                found.sort_by_key(|row| Reverse((row.start_time, row.trace_id)));
                found.dedup_by_key(|row| row.seq);
                found.truncate(limit);
            }
        }
        Ok(found)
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
        also: &str,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Place>> {
        let Self { join, by, .. } = self;
        let traces = context.traces(filter)?;
        context.rows(&format!("SELECT seq, start_time, trace_id FROM (SELECT * FROM {traces} WHERE {also}) {join} ORDER BY {by} LIMIT {limit} OFFSET {offset}")).await
    }
}
