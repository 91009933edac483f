//! Fields that no column has: a key inside JSON, a tag, a topic, a session's score. Each is worked out for the traces that
//! a question is about, so it holds for those that were stored long ago too.

mod attributes;

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use tellwhy_model::{Comparison, Condition};
use tellwhy_storage::catalog::Seq;

use crate::Result;
use crate::engine::{Filter, Period, QueryContext, View};

/// The traces that a question is about.
#[derive(Clone)]
pub(crate) struct Among {
    pub filter: Filter,
    /// It holds all of them, so no other segment is read.
    pub period: Period,
}

impl From<Filter> for Among {
    fn from(filter: Filter) -> Self {
        Self {
            period: filter.period(),
            filter,
        }
    }
}

impl Among {
    pub(crate) fn traces(&self, context: &QueryContext) -> Result<View> {
        context.named(context.trace_rows(&self.filter, self.period)?)
    }
}

#[derive(Default)]
pub(crate) struct TraceValues {
    pub values: Vec<Value>,
    /// Each with a place in `values`, in order of their numbers. A trace with several is grouped by its first.
    pub traces: Vec<(Seq, u32)>,
}

#[derive(Clone)]
pub(crate) struct Value {
    /// As the reader may see it.
    pub shown: String,
    /// What else a filter finds it by.
    pub spellings: Vec<String>,
}

impl TraceValues {
    pub(crate) fn matching(&self, condition: &Condition) -> Result<Filter> {
        let is_equality = condition.comparison == Comparison::Equal;
        if is_equality && condition.value.is_empty() {
            return Ok(self.having(&vec![true; self.values.len()]).negated());
        }
        // A long run of digits is an id, which a float would confuse with its neighbours.
        let number = match is_equality {
            true => condition.number().ok().filter(|number| number.abs() < 1e15),
            false => Some(condition.number()?),
        };
        let passes = |spelling: &String| {
            let order = number
                .zip(spelling.parse::<f64>().ok())
                .and_then(|(wanted, own)| own.partial_cmp(&wanted));
            (is_equality && *spelling == condition.value)
                || order.is_some_and(|order| condition.comparison.holds(order))
        };
        let each = self
            .values
            .iter()
            .map(|value| passes(&value.shown) || value.spellings.iter().any(passes));
        Ok(self.having(&each.collect::<Vec<_>>()))
    }

    fn having(&self, is_wanted: &[bool]) -> Filter {
        let having = self
            .traces
            .iter()
            .filter(|(_, value)| is_wanted[*value as usize]);
        let mut seqs: Vec<_> = having.map(|(seq, _)| *seq).collect();
        seqs.dedup();
        Filter::Among(seqs.into())
    }

    /// With the columns `key`, which is a trace's `seq`, and `value`.
    pub(crate) fn view(&self, context: &QueryContext) -> Result<View> {
        let firsts = || {
            self.traces
                .chunk_by(|a, b| a.0 == b.0)
                .map(|of_trace| of_trace[0])
        };
        let keys: ArrayRef = Arc::new(Int64Array::from_iter_values(firsts().map(|(seq, _)| seq)));
        let shown = firsts().map(|(_, value)| self.values[value as usize].shown.as_str());
        let values: ArrayRef = Arc::new(StringArray::from(shown.collect::<Vec<_>>()));
        let batch = RecordBatch::try_from_iter([("key", keys), ("value", values)])?;
        context.named(context.datafusion.read_batch(batch)?)
    }
}
