//! What a bill can be grouped by.

use tellwhy_model::{Dimension, did_you_mean};

use crate::engine::{QueryContext, quote};
use crate::query::filter::Family;
use crate::{Error, Result};

const MAX_GROUPINGS: usize = 16;
const SOURCE: &str = "source";
/// Beside the dimensions, the columns in which a trace's spans may differ, and those in which they
/// agree.
const SPAN_COLUMNS: &[&str] = &[
    "model",
    "provider",
    "kind",
    "name",
    "tool",
    "agent",
    "agent_run",
    "wasted",
    "estimated",
    "cost_basis",
];
const TRACE_COLUMNS: &[&str] = &[
    "trace_id",
    "outcome",
    "retrieval_depth",
    "reranked",
    "turns",
];
const PERIODS: &[(&str, &str)] = &[
    ("hour", "%Y-%m-%dT%H:00Z"),
    ("day", "%Y-%m-%d"),
    ("week", "%G-W%V"),
    ("month", "%Y-%m"),
];

pub(super) struct Grouping {
    /// As it was asked for.
    pub name: String,
    pub sql: String,
    pub level: Level,
}

/// What has one value of a grouping.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Trace,
    Span,
    /// A call's share of one block source.
    Source,
}

impl Grouping {
    pub(super) async fn all(by: &[String], context: &QueryContext) -> Result<Vec<Self>> {
        let mut groups: Vec<Self> = Vec::new();
        for asked in by
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
        {
            let group = Self::named(asked, context).await?;
            if !groups.iter().any(|earlier| earlier.name == group.name) {
                groups.push(group);
            }
            if groups.len() > MAX_GROUPINGS {
                return Err(Error::Invalid(format!(
                    "a bill can be grouped by up to {MAX_GROUPINGS} things"
                )));
            }
        }
        Ok(groups)
    }

    async fn named(asked: &str, context: &QueryContext) -> Result<Self> {
        if let Some((Family::Flag, flag)) = Family::of(asked) {
            Family::Flag.check(flag, context).await?;
            return Ok(Self {
                name: format!("flag.{flag}"),
                sql: format!("flags[{}]", quote(flag)),
                level: Level::Trace,
            });
        }
        let name = asked.to_lowercase();
        let (sql, level) = match (name.as_str(), Dimension::named(&name)) {
            (SOURCE | "block_source", _) => (String::new(), Level::Source),
            ("user" | "session", _) => (format!("{name}_id"), Level::Trace),
            (_, Some(dimension)) if dimension.is_per_span() => (name.clone(), Level::Span),
            (column, dimension) if dimension.is_some() || TRACE_COLUMNS.contains(&column) => {
                (name.clone(), Level::Trace)
            }
            (column, _) if SPAN_COLUMNS.contains(&column) => (name.clone(), Level::Span),
            (other, _) => match PERIODS.iter().find(|(period, _)| *period == other) {
                Some((_, format)) => (format!("to_char(start_time, '{format}')"), Level::Span),
                None => return Err(unknown(asked)),
            },
        };
        Ok(Self { name, sql, level })
    }

    pub(super) fn is_period(&self) -> bool {
        PERIODS.iter().any(|(period, _)| *period == self.name)
    }
}

fn unknown(name: &str) -> Error {
    let dimensions = Dimension::ALL.iter().map(|dimension| dimension.name());
    let known: Vec<_> = dimensions
        .chain(SPAN_COLUMNS.iter().chain(TRACE_COLUMNS).copied())
        .chain(PERIODS.iter().map(|(period, _)| *period))
        .chain([SOURCE, "flag.NAME"])
        .collect();
    Error::Invalid(format!(
        "a bill cannot be grouped by `{name}`; {}",
        did_you_mean(name, &known)
    ))
}
