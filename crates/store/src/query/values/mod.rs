//! Fields that no column has: a key inside JSON, a tag, a topic, a session's score. Each is worked out for the traces that
//! a question is about, so it holds for those that were stored long ago too.

mod attributes;
mod sightings;

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, Int64Array, RecordBatch, StringArray};
use tellwhy_model::{Comparison, Condition};
use tellwhy_storage::catalog::Seq;

pub use self::attributes::TEXT_GONE;
use crate::engine::{Filter, Period, QueryContext, View};
use crate::{Error, Result};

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
    /// Some are text that the reader may not read.
    pub is_hidden: bool,
    /// Whether `=` compares numbers. An attribute may be an id or a version, where `007` is not `7`, nor `1.10` `1.1`.
    pub are_numbers: bool,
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
        if self.is_hidden && !is_equality {
            return Err(Error::Invalid(format!(
                "`{}` is text, which `<` and `>` would spell out; that needs the role `text` or `admin`, or its key in `metadata_keys`",
                condition.field
            )));
        }
        let number = match is_equality {
            true => condition.number().ok().filter(|_| self.are_numbers),
            false => Some(condition.number()?),
        };
        let whole = |text: &str| text.strip_suffix(".0").unwrap_or(text).to_owned();
        let wanted = whole(&condition.value);
        let passes = |spelling: &String| {
            let order = number
                .zip(spelling.parse::<f64>().ok())
                .and_then(|(wanted, own)| own.partial_cmp(&wanted));
            (is_equality && whole(spelling) == wanted)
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

    /// Each trace with its first value.
    fn firsts(&self) -> impl Iterator<Item = (Seq, u32)> {
        self.traces
            .chunk_by(|a, b| a.0 == b.0)
            .map(|of_trace| of_trace[0])
    }

    fn shown(&self, value: u32) -> &str {
        &self.values[value as usize].shown
    }

    /// With the columns `key`, which is a trace's `seq`, and `value`.
    pub(crate) fn view(&self, context: &QueryContext) -> Result<View> {
        let keys = Int64Array::from_iter_values(self.firsts().map(|(seq, _)| seq));
        context.lookup(
            keys,
            self.firsts().map(|(_, value)| self.shown(value)).collect(),
        )
    }
}

impl QueryContext {
    /// Rows with a `key` and a `value`, for a grouping to join.
    pub(super) fn lookup(&self, keys: impl Array + 'static, values: Vec<&str>) -> Result<View> {
        let columns: [(_, ArrayRef); 2] = [
            ("key", Arc::new(keys)),
            ("value", Arc::new(StringArray::from(values))),
        ];
        self.named(
            self.datafusion
                .read_batch(RecordBatch::try_from_iter(columns)?)?,
        )
    }
}
