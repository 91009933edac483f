//! Where the tables have an attribute: the different things that are stored for it, and the traces and spans that have each.

use std::collections::HashMap;

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use tellwhy_model::AttributeField;
use tellwhy_storage::catalog::Seq;

use crate::Result;
use crate::engine::strings;

/// The columns of `spans` that a batch must have.
pub(super) const COLUMNS: &str = "seq, CAST(start_time AS BIGINT), parent_span_id, attributes, resource, concat(trace_id, span_id), concat(trace_id, parent_span_id)";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stored {
    /// Which of the field's keys has it.
    pub key: usize,
    /// In the clear, or a stand-in.
    pub text: String,
}

/// The least one gives a trace its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    has_parent: bool,
    start: i64,
    key: usize,
}

#[derive(Default)]
pub(super) struct Sightings {
    /// Each with its number.
    pub stored: foldhash::HashMap<Stored, u32>,
    /// For each trace, and each number that it has.
    pub ranks: foldhash::HashMap<(Seq, u32), Rank>,
}

/// Shows `visit` each row that has one of the field's keys.
fn scan(
    batch: &RecordBatch,
    field: &AttributeField,
    mut visit: impl FnMut(usize, Stored),
) -> Result<()> {
    let wanted: HashMap<_, _> = field.keys().zip(0..).collect();
    for map in batch.columns()[3..5].iter().map(AsArray::as_map) {
        let [keys, values] = [strings(map.keys())?, strings(map.values())?];
        for (row, ends) in map.value_offsets().windows(2).enumerate() {
            for entry in ends[0] as usize..ends[1] as usize {
                if let Some(&key) = wanted.get(keys.value(entry)) {
                    visit(
                        row,
                        Stored {
                            key,
                            text: values.value(entry).to_owned(),
                        },
                    );
                }
            }
        }
    }
    Ok(())
}

impl Sightings {
    pub(super) fn add(&mut self, batch: &RecordBatch, field: &AttributeField) -> Result<()> {
        let [seqs, starts] = [0, 1].map(|column| batch.column(column).as_primitive::<Int64Type>());
        scan(batch, field, |row, stored| {
            let rank = Rank {
                has_parent: batch.column(2).is_valid(row),
                start: starts.value(row),
                key: stored.key,
            };
            let next = self.stored.len() as u32;
            let number = *self.stored.entry(stored).or_insert(next);
            let best = self.ranks.entry((seqs.value(row), number)).or_insert(rank);
            *best = rank.min(*best);
        })
    }
}

/// Spans by their trace's id and their own, each with its parent and the number of its own value.
#[derive(Default)]
pub(super) struct SpanTree(HashMap<String, (String, Option<u32>)>);

impl SpanTree {
    const MOST_ANCESTORS: usize = 100;

    pub(super) fn add(
        &mut self,
        batch: &RecordBatch,
        field: &AttributeField,
        number_of: impl Fn(&Stored) -> Option<u32>,
    ) -> Result<()> {
        let mut own = vec![None; batch.num_rows()];
        scan(batch, field, |row, stored| {
            own[row] = own[row].or_else(|| number_of(&stored))
        })?;
        let [ids, parents] = [strings(batch.column(5))?, strings(batch.column(6))?];
        let spans = own.into_iter().enumerate();
        self.0.extend(spans.map(|(row, own)| {
            (
                ids.value(row).to_owned(),
                (parents.value(row).to_owned(), own),
            )
        }));
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Each span that has a value, or is under one that has.
    pub(super) fn inherited(&self) -> impl Iterator<Item = (&str, u32)> {
        self.0.iter().filter_map(|(id, span)| {
            let upwards = std::iter::successors(Some(span), |(parent, _)| self.0.get(parent));
            Some((
                id.as_str(),
                upwards
                    .take(Self::MOST_ANCESTORS)
                    .find_map(|(_, own)| *own)?,
            ))
        })
    }
}
