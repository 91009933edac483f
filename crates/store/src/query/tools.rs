//! Each tool's calls, and the rounds of the model that it causes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
use tellwhy_api::{ToolRow, Tools};
use tellwhy_model::{
    Condition, CostBasis, Dimension, ResultShape, Span, Step, Time, ToolCall, Trace, TraceId,
};

use super::Reader;
use crate::Result;
use crate::engine::{QueryContext, View, check_rows};

/// A test of a row of `traces`. It saves reading those that have nothing to do with a tool.
const MAY_USE_TOOLS: &str = r#"(facts LIKE '%"tools":{%' OR facts NOT LIKE '%"tool_calls":0,%')"#;

#[derive(Default)]
struct Tally {
    row: ToolRow,
    /// An application that traces each call to a model by itself shows a tool's result in another trace than its call.
    results: u64,
    durations: Vec<f64>,
    first_time: Option<Time>,
    latest_trace: Option<TraceId>,
}

type Tallies = BTreeMap<(String, Option<String>), Tally>;

impl Tally {
    fn add_call(&mut self, call: &ToolCall, trace: &Trace) {
        let row = &mut self.row;
        row.calls += u64::from(!call.is_earlier);
        self.results += u64::from(call.shape.is_some());
        row.traces += u64::from(self.latest_trace.replace(trace.id) != Some(trace.id));
        row.example = Some(trace.id);
        match call.shape {
            Some(ResultShape::Error) => {
                row.errors += 1;
                row.error_example = Some(trace.id);
            }
            Some(ResultShape::Empty) => {
                row.empty_results += 1;
                row.empty_example = Some(trace.id);
            }
            _ => {}
        }
        if let Some(span) = call.span {
            self.durations.push(span.duration_ms());
            row.cost_usd += span
                .charge
                .as_ref()
                .and_then(|charge| charge.cost)
                .unwrap_or_default();
        }
    }

    fn finished(mut self, tool: String, release: Option<String>) -> ToolRow {
        self.durations.sort_by(f64::total_cmp);
        let percentile = |share: f64| {
            let rank = (share * self.durations.len() as f64).ceil() as usize;
            self.durations.get(rank.saturating_sub(1)).copied()
        };
        ToolRow {
            tool,
            release,
            calls: self.row.calls.max(self.results),
            p50_ms: percentile(0.5),
            p95_ms: percentile(0.95),
            ..self.row
        }
    }
}

fn add_trace(tallies: &mut Tallies, trace: &Trace, release: Option<&str>) {
    // An older part of a long trace has no release but its spans'.
    let of_spans = || {
        trace
            .spans
            .iter()
            .find_map(|span| span.dimensions.get(&Dimension::Release).cloned())
    };
    let release = release.map(str::to_owned).or_else(of_spans);
    let key = |tool: &str| (tool.to_owned(), release.clone());
    for step in trace.steps() {
        match step {
            Step::Tool(call)
                if !call.name.is_empty() && (!call.is_earlier || call.shape.is_some()) =>
            {
                let tally = tallies.entry(key(call.name)).or_default();
                tally.first_time = tally.first_time.into_iter().chain([trace.start()]).min();
                tally.add_call(&call, trace);
            }
            Step::Model(
                Span {
                    charge: Some(charge),
                    ..
                },
                tools,
            ) if !tools.is_empty() => {
                let shares = charge.cost.unwrap_or_default().split(&vec![1; tools.len()]);
                for (tool, share) in tools.into_iter().zip(shares) {
                    let row = &mut tallies.entry(key(tool)).or_default().row;
                    row.rounds += 1;
                    row.cost_usd += share;
                    row.unpriced_calls += u64::from(charge.basis == CostBasis::Unpriced);
                }
            }
            _ => {}
        }
    }
}

impl Reader {
    pub async fn tools(&self, filter: &[Condition]) -> Result<Tools> {
        let context = self.context().await?;
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let tallies = context
            .fold_traces(&context.with_tools_sql(&traces), Tallies::new(), add_trace)
            .await?;
        check_rows(tallies.len())?;
        let mut calls = HashMap::<String, u64>::new();
        for ((tool, _), tally) in &tallies {
            *calls.entry(tool.clone()).or_default() += tally.row.calls.max(tally.results);
        }
        let mut tallies = Vec::from_iter(tallies);
        tallies.sort_by_cached_key(|((tool, _), tally)| {
            (Reverse(calls[tool]), tool.clone(), tally.first_time)
        });
        let rows = tallies
            .into_iter()
            .map(|((tool, release), tally)| tally.finished(tool, release));
        Ok(Tools {
            tools: rows.collect(),
        })
    }
}

impl QueryContext {
    /// For [`Self::fold_traces`]. A long trace comes in its parts.
    fn with_tools_sql(&self, traces: &View) -> String {
        let whole = format!(
            "SELECT detail, release FROM {traces} WHERE is_closed IS NULL AND {MAY_USE_TOOLS}"
        );
        if self
            .snapshot()
            .segments
            .iter()
            .all(|segment| segment.parts == 0)
        {
            return whole;
        }
        format!(
            "{whole} UNION ALL SELECT detail, release FROM parts WHERE is_closed IS NOT NULL \
             AND trace_id IN (SELECT trace_id FROM {traces} WHERE is_closed IS NOT NULL)"
        )
    }

    /// A `key`, which is a trace's id and a span's, and a `value` for each call that is a round of some tools.
    pub(super) async fn rounds_of_tools(&self, traces: &View) -> Result<View> {
        let add = |rounds: &mut Vec<(String, String)>, trace: &Trace, _: Option<&str>| {
            for step in trace.steps() {
                if let Step::Model(span, tools) = step
                    && !tools.is_empty()
                    && rounds.len() <= crate::engine::MAX_ROWS
                {
                    rounds.push((format!("{}{}", trace.id, span.id), tools.join(" + ")));
                }
            }
        };
        let rounds = self
            .fold_traces(&self.with_tools_sql(traces), Vec::new(), add)
            .await?;
        check_rows(rounds.len())?;
        let (keys, values): (Vec<_>, Vec<_>) = rounds.into_iter().unzip();
        let [keys, values] =
            [keys, values].map(|texts| Arc::new(StringArray::from(texts)) as ArrayRef);
        let batch = RecordBatch::try_from_iter([("key", keys), ("value", values)])?;
        self.named(self.datafusion.read_batch(batch)?)
    }
}
