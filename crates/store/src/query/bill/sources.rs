//! A call's shares by source are stored as its blocks have them. Where documents, history or instructions were pasted
//! into another message, a part of one share is moved to another here. The call's sum stays the same.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use tellwhy_model::{Dimension, Money, Source};
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::{TableLayout, share_columns};
use tellwhy_templates::Prompts;

use crate::Result;
use crate::engine::{QueryContext, View};
use crate::query::Reader;
use crate::query::prompts::{WANTED, Wanted};
use crate::query::spending::Calls;

const MOST_READ: usize = 2000;
const MOVES: [(Source, Source); 5] = [
    (Source::User, Source::System),
    (Source::User, Source::Retrieved),
    (Source::User, Source::History),
    (Source::System, Source::Retrieved),
    (Source::System, Source::History),
];

/// By a call's own key, and by that of its kind: for each of [`MOVES`], the tokens that move and those they are of.
type Moved = HashMap<String, [[f64; 2]; MOVES.len()]>;

impl Reader {
    /// The spans with their shares moved, and how many traces that was worked out from. None if no share moves.
    pub(super) async fn by_inferred_sources(
        &self,
        context: &QueryContext,
        chosen: &Calls,
    ) -> Result<Option<(View, u64)>> {
        let snapshot = self.snapshot().await?;
        let sql = format!(
            "SELECT {WANTED} FROM {} WHERE model_calls > 0 AND {} ORDER BY draw LIMIT {MOST_READ}",
            chosen.traces,
            self.has_prompts_sql()
        );
        let sample: Vec<Wanted> = context.rows(&sql).await?;
        let (templates, _) = self
            .templates_near(&snapshot, sample.iter().map(|one| one.seq).collect())
            .await?;
        if templates.is_empty() {
            return Ok(None);
        }
        let visit = move |(moved, count): &mut (Moved, u64), one: &Wanted, prompts: Prompts| {
            *count += 1;
            let dimensions = prompts.trace.dimensions();
            let moves = templates.moves(prompts);
            for (span, charge) in prompts
                .trace
                .spans
                .iter()
                .filter_map(|span| Some((span, span.charge.as_ref()?)))
            {
                let [service, release] = [Dimension::Service, Dimension::Release]
                    .map(|name| span.dimension(name, &dimensions).map_or("", String::as_str));
                for key in [
                    format!("{}:{}", one.seq, span.id),
                    format!("{service}/{release}/{}", span.name),
                ] {
                    for ((from, to), [part, whole]) in
                        MOVES.into_iter().zip(moved.entry(key).or_default())
                    {
                        let tokens = charge
                            .shares
                            .iter()
                            .find(|share| share.source == from)
                            .map_or(0.0, |share| share.input_tokens as f64);
                        *part += tokens
                            * moves
                                .iter()
                                .find(|one| (one.span, one.from, one.to) == (span.id, from, to))
                                .map_or(0.0, |one| one.share);
                        *whole += tokens;
                    }
                }
            }
        };
        let (moved, count) = self
            .visit_prompts(&snapshot, sample, Default::default(), visit)
            .await?;
        if moved.values().flatten().all(|[part, _]| *part == 0.0) {
            return Ok(None);
        }
        let keys: ArrayRef = Arc::new(StringArray::from_iter_values(moved.keys()));
        let shares = (0..MOVES.len()).map(|number| {
            let each = moved
                .values()
                .map(|moves| moves[number][0] / moves[number][1].max(1.0));
            (
                format!("move_{number}"),
                Arc::new(Float64Array::from_iter_values(each)) as ArrayRef,
            )
        });
        context.add_table(
            "moved",
            RecordBatch::try_from_iter([("key".to_owned(), keys)].into_iter().chain(shares))?,
        )?;
        Ok(Some((
            context.named(context.datafusion.sql(&moved_sql(&chosen.spans)).await?)?,
            count,
        )))
    }
}

fn moved_sql(spans: &View) -> String {
    let share =
        |number: usize| format!("coalesce(of_call.move_{number}, of_kind.move_{number}, 0e0)");
    let moved = |name: &str| {
        let (source, is_cost) = Source::ALL.iter().find_map(|source| {
            let (tokens, cost) = share_columns(*source);
            (name == tokens || name == cost).then_some((*source, name == cost))
        })?;
        let mut value = format!("coalesce(own.{name}, 0)");
        let mut is_there = format!("own.{name} IS NOT NULL");
        for (number, (from, to)) in MOVES
            .into_iter()
            .enumerate()
            .filter(|(_, (from, to))| source == *from || source == *to)
        {
            let (tokens, cost) = share_columns(from);
            let (column, kind) = if is_cost {
                (cost, format!("DECIMAL(30, {})", Money::SCALE))
            } else {
                (tokens, "BIGINT".to_owned())
            };
            let sign = if source == to { '+' } else { '-' };
            value += &format!(
                " {sign} coalesce(CAST(CAST(own.{column} AS DOUBLE) * {} AS {kind}), 0)",
                share(number)
            );
            is_there += &format!(" OR ({} > 0 AND own.{column} IS NOT NULL)", share(number));
        }
        Some(format!("CASE WHEN {is_there} THEN {value} END AS {name}"))
    };
    let schema = Table::Spans.schema();
    let columns: Vec<_> = schema
        .fields()
        .iter()
        .map(|field| moved(field.name()).unwrap_or_else(|| format!("own.\"{}\"", field.name())))
        .collect();
    format!(
        "SELECT {} FROM moved of_kind RIGHT JOIN (moved of_call RIGHT JOIN {spans} own ON of_call.key = concat(own.seq, ':', own.span_id)) \
         ON of_kind.key = concat(own.service, '/', own.release, '/', own.name)",
        columns.join(", ")
    )
}
