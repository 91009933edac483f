//! A long trace is stored in parts, so that one more span does not rewrite it all.
//!
//! New spans join the open part, which also keeps the [few that decide](Trace::deciding_spans) what
//! is said of the trace. Its row in `traces` stands for the whole, with the sums of all parts.
//! A closed part's row is hidden, and its spans take their trace's columns from the open part's row
//! when they are queried.

use std::collections::BTreeSet;
use tellwhy_model::Facts;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Dimension, Dimensions, SpanId, Time, Totals, Trace, TraceScore};

/// Which part of its trace a row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Open,
    Closed,
}

impl Part {
    /// As the column `is_closed` has it.
    pub fn is_closed(self) -> Option<bool> {
        (self != Self::Whole).then_some(self == Self::Closed)
    }

    pub fn of(is_closed: Option<bool>) -> Self {
        match is_closed {
            None => Self::Whole,
            Some(false) => Self::Open,
            Some(true) => Self::Closed,
        }
    }
}

/// What a trace's row has of all its spans. A closed part stores its own, as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rollup {
    pub spans: usize,
    pub totals: Totals,
    pub models: BTreeSet<String>,
    /// What a filter also finds the trace by, as `field=value`: its models, and its spans' other
    /// dimensions.
    pub also: BTreeSet<String>,
    /// When its first span began, and its first and last billed one.
    pub start: Option<Time>,
    pub billed: Option<(i64, i64)>,
    pub scores: Vec<TraceScore>,
    pub facts: Facts,
}

/// What an open part is told of the closed ones.
#[derive(Default)]
pub struct ClosedParts {
    pub rollup: Rollup,
    pub agents: Vec<AgentLink>,
}

/// The nearest agent at or above a span that has children in another part.
pub struct AgentLink {
    pub span: SpanId,
    pub agent: SpanId,
    pub name: String,
}

impl Rollup {
    pub fn of(trace: &Trace, part: Part) -> Self {
        let billed = || {
            trace
                .spans
                .iter()
                .filter(|span| span.charge.is_some())
                .map(|span| span.start.0)
        };
        Self {
            spans: trace.spans.len(),
            totals: trace.totals(),
            models: trace.models().into_iter().map(str::to_owned).collect(),
            also: also(trace, part),
            start: (!trace.spans.is_empty()).then(|| trace.start()),
            billed: billed().min().zip(billed().max()),
            scores: TraceScore::all(&trace.all_scores()),
            facts: Facts::of(trace),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.spans += other.spans;
        self.facts.add(other.facts);
        self.totals = self.totals + other.totals;
        self.models.extend(other.models);
        self.also.extend(other.also);
        self.start = self.start.into_iter().chain(other.start).min();
        self.billed = self
            .billed
            .into_iter()
            .chain(other.billed)
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.scores.extend(other.scores);
        self.scores = TraceScore::merge(std::mem::take(&mut self.scores));
    }
}

fn also(trace: &Trace, part: Part) -> BTreeSet<String> {
    // The trace's dimensions and releases are decided in its open part.
    let (dimensions, releases) = match part {
        Part::Closed => (Dimensions::default(), Default::default()),
        Part::Whole | Part::Open => (trace.dimensions(), trace.releases()),
    };
    // One service has one release in a trace, or else a trace that straddles a rollout would be
    // billed to both.
    let counts = |dimension: &Dimension, value| {
        *dimension != Dimension::Release || releases.values().any(|release| release == value)
    };
    let mut also = BTreeSet::new();
    for span in &trace.spans {
        for (dimension, value) in &span.dimensions {
            if dimensions.get(dimension) != Some(value) && counts(dimension, value) {
                also.insert(format!("{dimension}={value}"));
            }
        }
        if let [Some(template), Some(version)] =
            [Dimension::Template, Dimension::TemplateVersion].map(|name| span.dimensions.get(&name))
        {
            also.insert(format!(
                "{}={template}@{version}",
                Dimension::TemplateVersion
            ));
        }
        let asked = span
            .call
            .as_ref()
            .and_then(|call| call.request_model.as_deref());
        also.extend(
            [span.model(), asked]
                .into_iter()
                .flatten()
                .map(|model| format!("model={model}")),
        );
    }
    also
}
