//! Each tool's calls, and the rounds of the model that it causes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use datafusion::arrow::array::StringArray;
use serde::Deserialize;
use tellwhy_api::{ToolRow, Tools};
use tellwhy_model::{
    Condition, CostBasis, ResultShape, Span, SpanKind, Step, Time, ToolCall, Trace, TraceId,
};

use super::Reader;
use crate::Result;
use crate::engine::{QueryContext, View, check_rows};

/// A test of a row of `traces`. It saves reading those that have nothing to do with a tool.
const MAY_USE_TOOLS: &str = r#"(facts LIKE '%"tools":{%' OR facts NOT LIKE '%"tool_calls":0,%')"#;

#[derive(Clone, Copy, Default)]
struct Counts {
    calls: u64,
    results: u64,
    errors: u64,
    empty: u64,
}

/// An application that traces each call by itself shows one call of a tool three times: where a model asks for it, as a
/// span with no model beside it, and where a model reads its result.
#[derive(Default)]
struct Tally {
    row: ToolRow,
    /// Of the calls that have a span beside a model's, of those with a span alone, and of those with none.
    counts: [Counts; 3],
    durations: Vec<f64>,
    first_time: Option<Time>,
    latest_trace: Option<TraceId>,
}

type Tallies = BTreeMap<(String, Option<String>), Tally>;

impl Tally {
    fn add_call(&mut self, call: &ToolCall, trace: &Trace, is_alone: bool) {
        let counts = &mut self.counts[match call.span {
            Some(_) => usize::from(is_alone),
            None => 2,
        }];
        counts.calls += u64::from(!call.is_earlier);
        counts.results += u64::from(call.shape.is_some());
        let row = &mut self.row;
        row.traces += u64::from(self.latest_trace.replace(trace.id) != Some(trace.id));
        row.example = Some(trace.id);
        match call.shape {
            Some(ResultShape::Error) => {
                counts.errors += 1;
                row.error_example = Some(trace.id);
            }
            Some(ResultShape::Empty) => {
                counts.empty += 1;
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

    fn total(&self, count: fn(Counts) -> u64) -> u64 {
        let [beside_a_model, alone, in_messages] = self.counts.map(count);
        beside_a_model + alone.max(in_messages)
    }

    fn calls(&self) -> u64 {
        self.total(|counts| counts.calls.max(counts.results))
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
            calls: self.calls(),
            errors: self.total(|counts| counts.errors),
            empty_results: self.total(|counts| counts.empty),
            p50_ms: percentile(0.5),
            p95_ms: percentile(0.95),
            ..self.row
        }
    }
}

fn add_trace(tallies: &mut Tallies, trace: &Trace, release: Option<&str>) {
    let key = |tool: &str| (tool.to_owned(), release.map(str::to_owned));
    let is_alone = trace.spans.iter().all(|span| span.kind != SpanKind::Llm);
    for step in trace.steps() {
        match step {
            Step::Tool(call)
                if !call.name.is_empty() && (!call.is_earlier || call.shape.is_some()) =>
            {
                let tally = tallies.entry(key(call.name)).or_default();
                tally.first_time = tally.first_time.into_iter().chain([trace.start()]).min();
                tally.add_call(&call, trace, is_alone);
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
            .fold_whole_traces(&traces, MAY_USE_TOOLS, Tallies::new(), add_trace)
            .await?;
        check_rows(tallies.len())?;
        let mut calls = HashMap::<String, u64>::new();
        for ((tool, _), tally) in &tallies {
            *calls.entry(tool.clone()).or_default() += tally.calls();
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
    /// Shows `visit` each of the traces that pass `test`. A long one is put together from its parts.
    pub(super) async fn fold_whole_traces<S: Send + 'static>(
        &self,
        traces: &View,
        test: &str,
        state: S,
        visit: fn(&mut S, &Trace, Option<&str>),
    ) -> Result<S> {
        #[derive(Deserialize)]
        struct Long {
            trace_id: TraceId,
            release: Option<String>,
        }
        let sql =
            format!("SELECT detail, release FROM {traces} WHERE is_closed IS NULL AND {test}");
        let mut state = self.fold_traces(&sql, state, visit).await?;
        let sql = format!(
            "SELECT trace_id, release FROM {traces} WHERE is_closed IS NOT NULL AND {test}"
        );
        for Long { trace_id, release } in self.rows(&sql).await? {
            let sql = format!("SELECT detail, release FROM parts WHERE trace_id = '{trace_id}'");
            let join = |spans: &mut Vec<Span>, part: &Trace, _: Option<&str>| {
                spans.extend_from_slice(&part.spans)
            };
            let mut spans = self.fold_traces(&sql, Vec::new(), join).await?;
            spans.sort_by_key(|span| (span.start, span.id));
            visit(
                &mut state,
                &Trace {
                    id: trace_id,
                    spans,
                    ..Trace::default()
                },
                release.as_deref(),
            );
        }
        Ok(state)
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
            .fold_whole_traces(traces, MAY_USE_TOOLS, Vec::new(), add)
            .await?;
        check_rows(rounds.len())?;
        let (keys, values): (Vec<_>, Vec<_>) = rounds.into_iter().unzip();
        self.lookup(
            StringArray::from(keys),
            values.iter().map(String::as_str).collect(),
        )
    }
}
