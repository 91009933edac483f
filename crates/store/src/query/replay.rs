//! The traces that a proof replays.

use serde::Deserialize;
use tellwhy_model::{Condition, TextState, TraceId};
use tellwhy_storage::load::{self, StoredTrace};
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::Part;

use super::Reader;
use super::prompts::WANTED;
use crate::Result;
use crate::engine::quote;

/// Of a cohort: how many traces are drawn, and from how many.
const MOST_DRAWN: usize = 500;
const MOST_TRACES: u64 = 50_000;
/// With this many, only the best of the draw is used: one trace a session, and then only those with the score.
const ENOUGH: [usize; 2] = [60, 100];
/// Of a cohort's traces together, so that they fit in memory.
const MOST_TOKENS: u64 = 8_000_000;

#[derive(Deserialize)]
struct Drawn {
    trace_id: TraceId,
    size: u64,
    is_scored: bool,
    /// Its number within its session, from 1.
    turn: u64,
}

impl Reader {
    /// Of each cohort, traces that still have their text, at random and never by their score's value.
    pub async fn draw_for_replay(
        &self,
        cohorts: [&[Condition]; 2],
        both: &[Condition],
        score: &str,
    ) -> Result<[Vec<TraceId>; 2]> {
        let context = self.context().await?;
        let mut pools = [Vec::new(), Vec::new()];
        for (pool, filter) in pools
            .iter_mut()
            .zip(self.cohort_filters(&context, cohorts, both).await?)
        {
            let (_, filter) = context.sampled(filter, MOST_TRACES).await?;
            let sql = format!(
                "WITH scored AS (SELECT DISTINCT seq AS scored_seq FROM {} WHERE name = {}), \
                 readable AS (SELECT trace_id, session_id, draw, {WANTED} FROM {} WHERE model_calls > 0 AND {}), \
                 marked AS (SELECT *, scored_seq IS NOT NULL AS is_scored FROM readable LEFT JOIN scored ON seq = scored_seq) \
                 SELECT trace_id, size, is_scored, draw, row_number() OVER \
                 (PARTITION BY coalesce(session_id, trace_id) ORDER BY is_scored DESC, draw, trace_id) AS turn \
                 FROM marked ORDER BY turn, is_scored DESC, draw, trace_id LIMIT {MOST_DRAWN}",
                context.rows_of_traces(Table::Scores, &filter)?,
                quote(score),
                context.traces(&filter)?,
                self.has_prompts_sql(),
            );
            let mut drawn: Vec<Drawn> = context.rows(&sql).await?;
            let bests: [fn(&Drawn) -> bool; 2] = [|one| one.turn == 1, |one| one.is_scored];
            for (is_best, enough) in bests.into_iter().zip(ENOUGH) {
                if drawn.iter().filter(|one| is_best(one)).count() >= enough {
                    drawn.retain(is_best);
                }
            }
            let mut tokens = 0;
            let fitting = drawn.into_iter().take_while(|one| {
                tokens += one.size;
                tokens <= MOST_TOKENS
            });
            pool.extend(fitting.map(|one| one.trace_id));
        }
        Ok(pools)
    }

    /// Those of the traces whose text the caller may read. Call [`Self::log_replay`] before any of it is sent or shown.
    pub async fn traces_to_replay(&self, ids: &[TraceId]) -> Result<Vec<StoredTrace>> {
        let catalog = &self.pipeline.catalog;
        let erased = catalog.erased_among(self.caller.project, ids).await?;
        let indexed = catalog.look_up(self.caller.project, ids).await?;
        let wanted = indexed.iter().filter(|(id, _)| !erased.contains(id));
        let mut seqs: Vec<_> = wanted.map(|(_, indexed)| indexed.seq).collect();
        seqs.sort_unstable();
        let snapshot = self.snapshot().await?;
        let _share = self.read_budget.largest_share().await?;
        let mut rows = load::rows(&self.pipeline.files, &snapshot, &seqs).await?;
        rows.retain(|row| self.may_see(row) && row.part == Part::Whole);
        let mut traces = self.restore(&snapshot, rows).await?;
        traces.retain(|stored| stored.text == TextState::Kept);
        Ok(traces)
    }

    pub async fn log_replay(
        &self,
        action: &str,
        ids: impl IntoIterator<Item = TraceId>,
    ) -> Result<()> {
        let ids: std::collections::BTreeSet<_> = ids.into_iter().collect();
        self.log_read(action, ids.into_iter().map(|id| (id, TextState::Kept)))
            .await
    }
}
