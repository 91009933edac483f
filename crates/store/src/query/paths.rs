//! The ways that an agent's runs take through its tools, in one cohort or in two.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tellwhy_api::{Path, PathCohort, PathEdge, PathUse, Paths};
use tellwhy_model::{Condition, Money, Step, ToolCall, Trace, TraceId, has_share_changed};

use super::Reader;
use crate::Result;
use crate::engine::{Filter, QueryContext};

const MOST_TRACES: u64 = 10_000;
const MOST_PATHS: usize = 50;
const MOST_EDGES: usize = 200;
/// The rest of a longer path is `…`.
const MOST_STEPS: usize = 12;

#[derive(Clone, Default)]
struct Taken {
    traces: u64,
    priced: u64,
    cost: Money,
    example: Option<TraceId>,
}

#[derive(Default)]
struct Counts {
    traces: u64,
    paths: BTreeMap<Vec<String>, Taken>,
    edges: BTreeMap<(String, String), u64>,
}

/// Tools that a model asked for together ran side by side, so they are put in one order.
fn names<'a>(steps: &[Step<'a>]) -> Vec<&'a str> {
    let rounds = steps.chunk_by(|_, next| !matches!(next, Step::Model(..))).flat_map(|round| {
        let each = round.iter().filter_map(|step| match step {
            Step::Tool(call) => Some(call.name),
            Step::Retrieval(_) => Some("(retrieval)"),
            Step::Model(..) => None,
        });
        let mut names: Vec<_> = each.collect();
        if matches!(&round[0], Step::Model(span, _) if ToolCall::all_in(&span.output).len() == names.len()) {
            names.sort_unstable();
        }
        names
    });
    rounds.collect()
}

impl Counts {
    fn add(&mut self, trace: &Trace, _: Option<&str>) {
        if trace.is_mid_run() {
            return;
        }
        let names = names(&trace.steps());
        let end = if trace.failed() {
            "(failed)"
        } else {
            "(answer)"
        };
        let nodes = [&["(start)"], &names[..], &[end]].concat();
        for edge in nodes.windows(2).collect::<BTreeSet<_>>() {
            *self
                .edges
                .entry((edge[0].to_owned(), edge[1].to_owned()))
                .or_default() += 1;
        }
        let runs = names.chunk_by(|a, b| a == b).map(|run| match run.len() {
            1 => run[0].to_owned(),
            2 => format!("{} ×2", run[0]),
            _ => format!("{} ×3+", run[0]),
        });
        let mut path: Vec<_> = runs.collect();
        if path.len() > MOST_STEPS {
            path.splice(MOST_STEPS.., ["…".to_owned()]);
        }
        path.push(end.to_owned());

        let totals = trace.totals();
        let cost = totals.cost.filter(|_| totals.unpriced_calls == 0);
        let taken = self.paths.entry(path).or_default();
        taken.traces += 1;
        taken.priced += u64::from(cost.is_some());
        taken.cost += cost.unwrap_or_default();
        taken.example = taken.example.max(Some(trace.id));
        self.traces += 1;
    }
}

impl Reader {
    /// With no cohorts, the traces of `both` are the only one.
    pub async fn paths(
        &self,
        cohorts: Option<[&[Condition]; 2]>,
        both: &[Condition],
    ) -> Result<Paths> {
        let context = self.context().await?;
        let sides: Vec<(&[Condition], Filter)> = match cohorts {
            Some(own) => own
                .into_iter()
                .zip(self.cohort_filters(&context, own, both).await?)
                .collect(),
            None => vec![(&[], self.chosen(&context, both).await?)],
        };
        let mut cohorts = Vec::new();
        let mut counts = Vec::new();
        for (own, filter) in sides {
            let (traces, counted) = count(&context, filter).await?;
            let filter = own.iter().chain(both).map(Condition::to_string).collect();
            cohorts.push(PathCohort {
                filter,
                traces,
                counted: counted.traces,
            });
            counts.push(counted);
        }
        let has_changed = |traces: &[u64]| match (traces, &counts[..]) {
            ([before, after], [baseline, candidate]) => {
                has_share_changed([*before, *after], [baseline.traces, candidate.traces])
            }
            _ => false,
        };

        let all: BTreeSet<_> = counts
            .iter()
            .flat_map(|counts| counts.paths.keys())
            .collect();
        let paths = all.into_iter().map(|steps| {
            let uses = counts.iter().map(|counts| {
                let taken = counts.paths.get(steps).cloned().unwrap_or_default();
                PathUse {
                    traces: taken.traces,
                    cost_per_trace_usd: taken.cost.divided_by(taken.priced),
                    example: taken.example,
                }
            });
            let uses: Vec<_> = uses.collect();
            let traces: Vec<_> = uses.iter().map(|used| used.traces).collect();
            Path {
                steps: steps.clone(),
                has_changed: has_changed(&traces),
                uses,
            }
        });
        let mut paths: Vec<_> = paths.collect();
        paths.sort_by_key(|path| {
            Reverse((
                path.has_changed,
                path.uses.iter().map(|used| used.traces).sum::<u64>(),
            ))
        });
        let other_paths = paths.drain(paths.len().min(MOST_PATHS)..).count() as u64;

        let all: BTreeSet<_> = counts
            .iter()
            .flat_map(|counts| counts.edges.keys())
            .collect();
        let edges = all.into_iter().map(|edge| {
            let traces: Vec<_> = counts
                .iter()
                .map(|counts| counts.edges.get(edge).copied().unwrap_or(0))
                .collect();
            PathEdge {
                from: edge.0.clone(),
                to: edge.1.clone(),
                has_changed: has_changed(&traces),
                traces,
            }
        });
        let mut edges: Vec<_> = edges.collect();
        edges.sort_by_key(|edge| Reverse(edge.traces.iter().sum::<u64>()));
        edges.truncate(MOST_EDGES);
        Ok(Paths {
            cohorts,
            paths,
            other_paths,
            edges,
        })
    }
}

/// Also gives how many traces there are.
async fn count(context: &QueryContext, filter: Filter) -> Result<(u64, Counts)> {
    let (all, sample) = context.sampled(filter, MOST_TRACES).await?;
    let sample = context.traces(&sample)?;
    let counts =
        context.fold_whole_traces(&sample, "model_calls > 0", Counts::default(), Counts::add);
    Ok((all, counts.await?))
}
