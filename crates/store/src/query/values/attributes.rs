//! An attribute's values. In the tables, text is only a stand-in, so one trace is read for each different one.

use std::collections::{HashMap, HashSet};

use datafusion::arrow::array::StringArray;
use futures::TryStreamExt;
use tellwhy_model::{AttributeField, Role, TextState};
use tellwhy_storage::catalog::Seq;
use tellwhy_storage::segment::Table;

use super::sightings::{COLUMNS, Sightings, SpanTree, Stored};
use super::{Among, TraceValues, Value};
use crate::engine::{Filter, QueryContext, View};
use crate::query::Reader;
use crate::{Error, Result};

const STAND_IN: &str = "text:";
/// Stands for a key inside JSON that can no longer be read.
pub const TEXT_GONE: &str = "(text gone)";
const MOST_READ: usize = 100_000;
const MOST_DIFFERENT: usize = 1_000_000;
const MOST_SIGHTINGS: usize = 5_000_000;

fn too_many(name: &str) -> Error {
    Error::Invalid(format!(
        "too many traces have `{name}` to work it out for; narrow the time, or have new traces keep it as a dimension, as with `tellwhy settings dimensions.tenant={name}`"
    ))
}

impl Reader {
    /// Whether the project keeps this attribute, key or tag in the clear.
    pub fn is_metadata_field(&self, field: &str) -> bool {
        let key = field
            .split_once('.')
            .filter(|(family, _)| family.eq_ignore_ascii_case("attr"));
        self.project
            .rules
            .is_metadata(key.map_or(field, |(_, key)| key))
    }

    /// `name` is the field as it was written.
    pub(in crate::query) async fn attribute_values(
        &self,
        context: &QueryContext,
        name: &str,
        field: &AttributeField,
        among: &Among,
    ) -> Result<TraceValues> {
        Ok(self.sighted(context, name, field, among).await?.0)
    }

    /// The traces' values, and those of the spans in the traces that have several: a span's own, or its nearest ancestor's.
    pub(in crate::query) async fn attribute_views(
        &self,
        context: &QueryContext,
        name: &str,
        field: &AttributeField,
        among: &Among,
    ) -> Result<(TraceValues, Option<View>)> {
        let (values, numbers) = self.sighted(context, name, field, among).await?;
        let is_known = |number: &u32| !["", TEXT_GONE].contains(&values.shown(*number));
        let of_traces = values.traces.chunk_by(|a, b| a.0 == b.0);
        let mixed = of_traces.filter(|own| {
            own.iter().any(|(_, number)| {
                is_known(number) && values.shown(*number) != values.shown(own[0].1)
            })
        });
        let mixed: Vec<Seq> = mixed.map(|own| own[0].0).collect();
        if mixed.is_empty() || field.is_tag() {
            return Ok((values, None));
        }
        let spans = context.named(context.rows_in(
            Table::Spans,
            &Filter::Among(mixed.into()),
            among.period,
        )?)?;
        let mut batches = context
            .stream(&format!("SELECT {COLUMNS} FROM {spans}"))
            .await?;
        let mut tree = SpanTree::default();
        while let Some(batch) = batches.try_next().await? {
            tree.add(&batch, field, |stored| {
                numbers.get(stored).copied().filter(is_known)
            })?;
            if tree.len() > MOST_DIFFERENT {
                return Err(too_many(name));
            }
        }
        let (ids, shown): (Vec<_>, _) = tree
            .inherited()
            .map(|(id, number)| (id, values.shown(number)))
            .unzip();
        let of_spans = context.lookup(StringArray::from(ids), shown)?;
        Ok((values, Some(of_spans)))
    }

    /// Also gives each stored thing's place among the values.
    async fn sighted(
        &self,
        context: &QueryContext,
        name: &str,
        field: &AttributeField,
        among: &Among,
    ) -> Result<(TraceValues, foldhash::HashMap<Stored, u32>)> {
        let spans = context.named(context.rows_in(Table::Spans, &among.filter, among.period)?)?;
        let mut batches = context
            .stream(&format!("SELECT {COLUMNS} FROM {spans}"))
            .await?;
        let mut seen = Sightings::default();
        while let Some(batch) = batches.try_next().await? {
            seen.add(&batch, field)?;
            if seen.stored.len() > MOST_DIFFERENT || seen.ranks.len() > MOST_SIGHTINGS {
                return Err(too_many(name));
            }
        }
        let is_public = self.is_metadata_field(name);
        let is_hidden = !is_public && !self.caller.role.reads_text();
        // Any other attribute may be a prompt, whose parts could then be guessed one by one.
        let is_inside_text = |Stored {
                                  key: place,
                                  text: stored,
                              }: &Stored| {
            stored.starts_with(STAND_IN) && field.is_plain() && !field.is_whole(*place)
        };
        if is_hidden && seen.stored.keys().any(is_inside_text) {
            return Err(Error::Invalid(format!(
                "`{name}` is inside text; that needs the role `text` or `admin`, or its key in `metadata_keys`"
            )));
        }
        let texts = self.texts_of(context, name, field, among, &seen).await?;

        let mut values = vec![None; seen.stored.len()];
        for (
            Stored {
                key: place,
                text: stored,
            },
            number,
        ) in &seen.stored
        {
            let is_clear = !stored.starts_with(STAND_IN);
            let own = match texts.get(number) {
                _ if is_clear => field.values(*place, stored),
                Some(own) => own.clone(),
                None => {
                    let shown = if field.is_whole(*place) {
                        stored
                    } else {
                        TEXT_GONE
                    };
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
                .is_some_and(|value| value.shown == TEXT_GONE)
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
        let values = TraceValues {
            are_numbers: false,
            is_hidden: is_hidden && !texts.is_empty(),
            traces: ranked.into_iter().map(|(sighting, _)| sighting).collect(),
            values: values
                .into_iter()
                .map(|value| value.unwrap_or_else(|| nothing.clone()))
                .collect(),
        };
        Ok((values, seen.stored))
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
            .filter(|(stored, _)| stored.text.starts_with(STAND_IN));
        let hidden: HashSet<_> = hidden.map(|(_, number)| *number).collect();
        let mut texts = HashMap::new();
        if hidden.is_empty() {
            return Ok(texts);
        }
        let with_text = self
            .with_text(context, &among.traces(context)?.to_string())
            .await?;
        let sql = format!("SELECT seq FROM {with_text}");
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
                            if let Some(number) = seen.stored.get(&Stored {
                                key: place,
                                text: hasher.stand_in(&text),
                            }) {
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
