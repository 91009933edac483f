//! An attribute's values. In the tables, text is only a stand-in, so one trace is read for each different one.

use std::collections::{HashMap, HashSet};

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::arrow::datatypes::Int64Type;
use futures::TryStreamExt;
use tellwhy_model::{AttributeField, Role, TextState};
use tellwhy_storage::catalog::Seq;
use tellwhy_storage::segment::Table;

use super::{Among, TraceValues, Value};
use crate::engine::{QueryContext, strings};
use crate::query::{Reader, is_readable_sql};
use crate::{Error, Result};

const STAND_IN: &str = "text:";
/// Stands for a key inside JSON that can no longer be read.
const GONE: &str = "(text gone)";
const MOST_READ: usize = 100_000;
const MOST_DIFFERENT: usize = 1_000_000;
const MOST_SIGHTINGS: usize = 5_000_000;

/// A place of the field, and what the tables have there.
type Stored = (usize, String);

#[derive(Default)]
struct Sightings {
    stored: foldhash::HashMap<Stored, u32>,
    /// For each trace and each of `stored`, how little it counts: the root's comes first, and then the earliest span's.
    ranks: foldhash::HashMap<(Seq, u32), (bool, i64, usize)>,
}

impl Sightings {
    fn add(&mut self, batch: &RecordBatch, places: &HashMap<&str, usize>) -> Result<()> {
        let [seqs, starts] = [0, 1].map(|column| batch.column(column).as_primitive::<Int64Type>());
        for map in batch.columns()[3..].iter().map(AsArray::as_map) {
            let keys = strings(map.keys())?;
            let values = strings(map.values())?;
            for (row, ends) in map.value_offsets().windows(2).enumerate() {
                for entry in ends[0] as usize..ends[1] as usize {
                    let Some(&place) = places.get(keys.value(entry)) else {
                        continue;
                    };
                    let next = self.stored.len() as u32;
                    let number = *self
                        .stored
                        .entry((place, values.value(entry).to_owned()))
                        .or_insert(next);
                    let rank = (batch.column(2).is_valid(row), starts.value(row), place);
                    let best = self.ranks.entry((seqs.value(row), number)).or_insert(rank);
                    *best = rank.min(*best);
                }
            }
        }
        Ok(())
    }
}

fn too_many(name: &str) -> Error {
    Error::Invalid(format!(
        "too many traces have `{name}` to work it out for; narrow the time, or have new traces keep it as a dimension, as with `tellwhy settings dimensions.tenant={name}`"
    ))
}

impl Reader {
    /// `name` is the field as it was written.
    pub(in crate::query) async fn attribute_values(
        &self,
        context: &QueryContext,
        name: &str,
        field: &AttributeField,
        among: &Among,
    ) -> Result<TraceValues> {
        let places = field.keys().zip(0..).collect();
        let spans = context.named(context.rows_in(Table::Spans, &among.filter, among.period)?)?;
        let sql = format!(
            "SELECT seq, CAST(start_time AS BIGINT), parent_span_id, attributes, resource FROM {spans}"
        );
        let mut batches = context.stream(&sql).await?;
        let mut seen = Sightings::default();
        while let Some(batch) = batches.try_next().await? {
            seen.add(&batch, &places)?;
            if seen.stored.len() > MOST_DIFFERENT || seen.ranks.len() > MOST_SIGHTINGS {
                return Err(too_many(name));
            }
        }
        let texts = self.texts_of(context, name, field, among, &seen).await?;

        let key = name
            .split_once('.')
            .filter(|(family, _)| family.eq_ignore_ascii_case("attr"));
        let is_public = self
            .project
            .rules
            .is_metadata(key.map_or(name, |(_, key)| key));
        let mut values = vec![None; seen.stored.len()];
        for ((place, stored), number) in &seen.stored {
            let is_clear = !stored.starts_with(STAND_IN);
            let own = match texts.get(number) {
                _ if is_clear => field.values(*place, stored),
                Some(own) => own.clone(),
                None => {
                    let shown = if field.is_whole(*place) { stored } else { GONE };
                    values[*number as usize] = Some(Value {
                        shown: shown.to_owned(),
                        spellings: Vec::new(),
                    });
                    continue;
                }
            };
            values[*number as usize] = self.shown(own, is_clear || is_public);
        }
        let is_gone = |number: u32| {
            values[number as usize]
                .as_ref()
                .is_some_and(|value| value.shown == GONE)
        };
        let mut ranked: Vec<_> = seen
            .ranks
            .into_iter()
            .filter(|((_, number), _)| values[*number as usize].is_some())
            .collect();
        ranked.sort_unstable_by_key(|((seq, number), rank)| (*seq, is_gone(*number), *rank));
        let nothing = Value {
            shown: String::new(),
            spellings: Vec::new(),
        };
        Ok(TraceValues {
            traces: ranked.into_iter().map(|(sighting, _)| sighting).collect(),
            values: values
                .into_iter()
                .map(|value| value.unwrap_or_else(|| nothing.clone()))
                .collect(),
        })
    }

    /// A trace with several tags is grouped under all of them together, so that the groups sum to the total.
    fn shown(&self, mut spellings: Vec<String>, is_metadata: bool) -> Option<Value> {
        let joined = Some(spellings.join(", ")).filter(|joined| !joined.is_empty())?;
        let stand_in = self.project.rules.hasher.stand_in(&joined);
        spellings.extend([joined.clone(), stand_in.clone()]);
        let may_see = is_metadata || self.caller.role.reads_text();
        Some(Value {
            shown: if may_see { joined } else { stand_in },
            spellings,
        })
    }

    /// The values behind each stand-in, from the latest trace that has it and still has its text.
    async fn texts_of(
        &self,
        context: &QueryContext,
        name: &str,
        field: &AttributeField,
        among: &Among,
        seen: &Sightings,
    ) -> Result<HashMap<u32, Vec<String>>> {
        let hidden = seen
            .stored
            .iter()
            .filter(|((_, stored), _)| stored.starts_with(STAND_IN));
        let hidden: HashSet<_> = hidden.map(|(_, number)| *number).collect();
        let mut texts = HashMap::new();
        if hidden.is_empty() {
            return Ok(texts);
        }
        let sql = format!(
            "SELECT seq FROM {} WHERE {}",
            among.traces(context)?,
            is_readable_sql(self.retention)
        );
        let readable = context.seqs(&sql).await?;
        let mut examples = HashMap::<u32, Seq>::new();
        for (seq, number) in seen.ranks.keys() {
            if hidden.contains(number) && readable.binary_search(seq).is_ok() {
                let latest = examples.entry(*number).or_insert(*seq);
                *latest = (*latest).max(*seq);
            }
        }
        let examples = Vec::from_iter(examples.into_values().collect::<HashSet<_>>());
        if examples.len() > MOST_READ {
            return Err(too_many(name));
        }
        let hasher = &self.project.rules.hasher;
        let with_text = self.with_role(Role::Text);
        with_text
            .visit_traces(context.snapshot(), examples, |stored| {
                for record in stored
                    .records
                    .spans
                    .iter()
                    .filter(|_| stored.text == TextState::Kept)
                {
                    for (place, key) in field.keys().enumerate() {
                        let given = [&record.attributes, &record.origin.resource]
                            .map(|attributes| attributes.get(key));
                        for text in given.into_iter().flatten().map(|value| value.to_text()) {
                            if let Some(number) = seen.stored.get(&(place, hasher.stand_in(&text)))
                            {
                                texts
                                    .entry(*number)
                                    .or_insert_with(|| field.values(place, &text));
                            }
                        }
                    }
                }
                Ok(())
            })
            .await?;
        if self.caller.role.reads_text() && !texts.is_empty() {
            self.log("read_attribute", name).await?;
        }
        Ok(texts)
    }
}
