//! Filters to SQL over `traces`. A filter always selects whole traces, and finds a trace by any of
//! its spans.

use std::collections::BTreeSet;

use serde::Deserialize;
use tellwhy_model::{
    Comparison, Condition, Dimension, ProjectHasher, SpanKind, Time, closest, did_you_mean,
};
use tellwhy_storage::segment::Table;

use super::Reader;
use crate::engine::{QueryContext, quote};
use crate::tables::{ColumnDoc, ColumnType, TableLayout};
use crate::{Error, Result};

const MAX_CONDITIONS: usize = 64;

/// Whether a dimension is matched on every span, or only as the trace's own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    AnySpan,
    TraceOnly,
}

/// A family of fields whose names come from the data.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Flag,
    Attribute,
    Score,
}

impl Family {
    pub(super) fn of(field: &str) -> Option<(Self, &str)> {
        let (prefix, name) = field.split_once('.').filter(|(_, name)| !name.is_empty())?;
        [Self::Flag, Self::Attribute, Self::Score]
            .into_iter()
            .find(|family| family.prefix().eq_ignore_ascii_case(prefix))
            .map(|family| (family, name))
    }

    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Attribute => "attr",
            Self::Score => "score",
        }
    }

    /// Those in the rows that `among` finds.
    pub(super) async fn names(
        self,
        context: &QueryContext,
        among: &str,
        most: usize,
    ) -> Result<Vec<String>> {
        self.query_names(
            context,
            &format!(
                "SELECT DISTINCT name FROM ({} WHERE {among}) ORDER BY 1 LIMIT {most}",
                self.all_names()
            ),
        )
        .await
    }

    fn all_names(self) -> &'static str {
        match self {
            Self::Flag => "SELECT unnest(map_keys(flags)) AS name FROM traces",
            Self::Attribute => {
                "SELECT unnest(array_concat(map_keys(attributes), map_keys(resource))) AS name FROM spans"
            }
            Self::Score => "SELECT name FROM scores",
        }
    }

    async fn query_names(self, context: &QueryContext, sql: &str) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        Ok(context
            .rows::<Named>(sql)
            .await?
            .into_iter()
            .map(|row| row.name)
            .collect())
    }

    /// A name that no trace has is an error if one like it exists. Otherwise it may just not have
    /// been sent yet.
    pub(super) async fn check(self, name: &str, context: &QueryContext) -> Result<()> {
        if !self
            .query_names(
                context,
                &format!(
                    "SELECT name FROM ({}) WHERE name = {} LIMIT 1",
                    self.all_names(),
                    quote(name)
                ),
            )
            .await?
            .is_empty()
        {
            return Ok(());
        }
        let known = self.names(context, "true", 20_000).await?;
        let Some(like) = closest(name, known.iter().map(String::as_str)) else {
            return Ok(());
        };
        Err(Error::Invalid(format!(
            "no trace has `{0}.{name}`; did you mean `{0}.{like}`?",
            self.prefix()
        )))
    }
}

impl Reader {
    /// An expression over `traces` for the traces that the filter finds by any of their spans.
    pub(crate) async fn chosen(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
    ) -> Result<String> {
        self.filter_sql(context, conditions, Reach::AnySpan).await
    }

    /// An expression that is never null.
    pub(super) async fn filter_sql(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
        reach: Reach,
    ) -> Result<String> {
        if conditions.iter().flat_map(Condition::comparisons).count() > MAX_CONDITIONS {
            return Err(Error::Invalid(format!(
                "a filter may have up to {MAX_CONDITIONS} conditions, with each value of a list"
            )));
        }

        let mut terms = vec!["true".to_owned()];
        for condition in conditions {
            terms.push(term(condition, reach, &self.project.rules.hasher)?);
        }
        let fields: BTreeSet<_> = conditions
            .iter()
            .flat_map(Condition::comparisons)
            .map(|one| one.field.as_str())
            .collect();
        for field in fields {
            if let Some((family, name)) = Family::of(field) {
                family.check(name, context).await?;
            }
        }
        Ok(format!("({})", terms.join(" AND ")))
    }
}

pub(crate) fn check_condition(condition: &Condition, hasher: &ProjectHasher) -> Result<()> {
    term(condition, Reach::AnySpan, hasher).map(drop)
}

pub(super) fn term(condition: &Condition, reach: Reach, hasher: &ProjectHasher) -> Result<String> {
    if !condition.alternatives.is_empty() {
        let terms = condition
            .alternatives
            .iter()
            .map(|one| term(one, reach, hasher));
        return Ok(format!(
            "({})",
            terms.collect::<Result<Vec<_>>>()?.join(" OR ")
        ));
    }
    // `!=` is "not `=`", so it also finds the traces that lack the field.
    if condition.comparison == Comparison::NotEqual {
        return Ok(format!(
            "NOT ({})",
            term(
                &Condition {
                    comparison: Comparison::Equal,
                    ..condition.clone()
                },
                reach,
                hasher
            )?
        ));
    }
    let any_of =
        |table: &str, test: String| format!("seq IN (SELECT seq FROM {table} WHERE {test})");
    if let Some((family, name)) = Family::of(&condition.field) {
        let entry = |map: &str| format!("{map}[{}]", quote(name));
        return Ok(match family {
            Family::Flag => format!(
                "coalesce({}, false)",
                loosely(&entry("flags"), condition, None)?
            ),
            Family::Attribute => {
                let [span, resource] = ["attributes", "resource"]
                    .map(|map| loosely(&entry(map), condition, Some(hasher)));
                any_of("spans", format!("{} OR {}", span?, resource?))
            }
            Family::Score => any_of(
                "scores",
                format!("leads AND name = {} AND {}", quote(name), score(condition)?),
            ),
        });
    }

    let field = condition.field.to_lowercase();
    let is_equality = condition.comparison == Comparison::Equal;
    let also_as = |value: &str| format!("array_has(also, {})", quote(&format!("{field}={value}")));
    let typed = &condition.value;
    // A long name is stored in a shorter form.
    let condition = &Condition {
        value: tellwhy_model::shortened(typed.clone()),
        ..condition.clone()
    };
    let also = also_as(&condition.value);
    let in_spans = |name: &str| {
        Table::Spans
            .layout()
            .public_column(name)
            .filter(|column| is_comparable(column))
    };
    match (
        field.as_str(),
        Table::Traces
            .layout()
            .public_column(&field)
            .filter(|column| is_comparable(column)),
    ) {
        ("since" | "until", _) if !is_equality => Err(Error::Invalid(format!(
            "write `{field}={}`",
            condition.value
        ))),
        ("since", _) => Ok(format!("start_time >= {}", timestamp(condition)?)),
        ("until", _) => Ok(format!("start_time < {}", timestamp(condition)?)),
        ("model", _) if is_equality => Ok(also),
        ("kind", _) if SpanKind::named(&condition.value).is_none() => {
            let kinds: Vec<_> = SpanKind::ALL.iter().map(|kind| kind.name()).collect();
            Err(Error::Invalid(format!(
                "`{}` is not a kind of span; {}",
                condition.value,
                did_you_mean(&condition.value, &kinds)
            )))
        }
        (name, Some(column)) if name != "name" => {
            let own = format!("({} AND {name} IS NOT NULL)", compare(column, condition)?);
            let matches = |own: String, also: String| {
                if reach == Reach::AnySpan {
                    format!("({own} OR {also})")
                } else {
                    own
                }
            };
            Ok(match Dimension::named(name).filter(|_| is_equality) {
                _ if condition.value.is_empty() && is_equality => format!("{name} IS NULL"),
                Some(Dimension::Tenant | Dimension::UserId | Dimension::SessionId) => {
                    let pseudonym = hasher.pseudonym(typed);
                    matches(
                        format!("({own} OR coalesce({name} = '{pseudonym}', false))"),
                        format!("{also} OR {}", also_as(&pseudonym)),
                    )
                }
                Some(_) => matches(own, also),
                None => own,
            })
        }
        (name, _) => match in_spans(name.strip_prefix("span.").unwrap_or(name)) {
            Some(column) if name == "name" => Ok(any_of(
                "spans",
                compare(
                    column,
                    &Condition {
                        value: typed.clone(),
                        ..condition.clone()
                    },
                )?,
            )),
            Some(column) => Ok(any_of("spans", compare(column, condition)?)),
            None => Err(unknown_field(&condition.field)),
        },
    }
}

pub(super) fn is_comparable(column: &ColumnDoc) -> bool {
    !matches!(
        column.kind,
        ColumnType::List | ColumnType::Map | ColumnType::Bytes
    )
}

fn compare(column: &ColumnDoc, condition: &Condition) -> Result<String> {
    let name = column.name.as_str();
    let value = match column.kind {
        _ if condition.value.is_empty() && condition.comparison == Comparison::Equal => {
            return Ok(format!("{name} IS NULL"));
        }
        ColumnType::Boolean => condition.boolean()?.to_string(),
        ColumnType::Integer | ColumnType::Float => format!("{:e}", condition.number()?),
        ColumnType::Money => format!(
            "CAST('{}' AS DECIMAL(38, 12))",
            condition.number()?.clamp(-1e20, 1e20)
        ),
        ColumnType::Time => timestamp(condition)?,
        _ if matches!(
            name,
            "trace_id" | "span_id" | "parent_span_id" | "prompt_hash" | "kind" | "provider"
        ) =>
        {
            quote(&condition.value.to_lowercase())
        }
        _ => quote(&condition.value),
    };
    Ok(format!("{name} {} {value}", condition.comparison))
}

fn timestamp(condition: &Condition) -> Result<String> {
    Ok(format!(
        "arrow_cast({}, 'Timestamp(Nanosecond, Some(\"UTC\"))')",
        condition.time(Time::now())?.0.max(0)
    ))
}

/// A map's value may be a word, a number, or the stand-in of some text.
fn loosely(entry: &str, condition: &Condition, hasher: Option<&ProjectHasher>) -> Result<String> {
    let as_number = |number: f64| {
        format!(
            "TRY_CAST({entry} AS DOUBLE) {} {number:e}",
            condition.comparison
        )
    };
    if condition.comparison != Comparison::Equal {
        return Ok(as_number(condition.number()?));
    }
    let value = &condition.value;
    let mut spellings = vec![quote(value)];
    if let Some(hasher) = hasher {
        let pseudonym = hasher.pseudonym(value);
        spellings.extend(
            [
                hasher.stand_in(value),
                hasher.stand_in(&pseudonym),
                pseudonym,
            ]
            .map(|spelling| quote(&spelling)),
        );
    }
    spellings.extend(
        value
            .to_lowercase()
            .parse::<bool>()
            .map(|boolean| quote(&boolean.to_string())),
    );
    // A long run of digits is an id, which a float would confuse with its neighbours.
    let number = condition
        .number()
        .ok()
        .filter(|number| number.abs() < 1e15)
        .map(|number| format!(" OR {}", as_number(number)));
    Ok(format!(
        "({entry} IN ({}){})",
        spellings.join(", "),
        number.unwrap_or_default()
    ))
}

pub(super) fn score(condition: &Condition) -> Result<String> {
    match condition.number() {
        Err(_) if condition.comparison == Comparison::Equal => {
            Ok(format!("label = {}", quote(&condition.value)))
        }
        number => Ok(format!("number {} {:e}", condition.comparison, number?)),
    }
}

fn unknown_field(field: &str) -> Error {
    let columns = [Table::Traces, Table::Spans]
        .into_iter()
        .flat_map(|table| &table.layout().public);
    let mut known: Vec<&str> = Vec::new();
    for name in columns
        .filter(|column| is_comparable(column))
        .map(|column| column.name.as_str())
        .chain(["since", "until"])
    {
        if !known.contains(&name) {
            known.push(name);
        }
    }
    let in_family = field.split_once('.').and_then(|(prefix, name)| {
        Some(format!(
            "{}.{name}",
            closest(prefix, ["flag", "attr", "score", "span"])
                .or(prefix.starts_with("attr").then_some("attr"))?
        ))
    });
    let advice = match (
        closest(field, known.iter().copied()),
        in_family.filter(|other| other != field),
    ) {
        (None, Some(other)) => format!("did you mean `{other}`?"),
        (None, None) => format!(
            "for an attribute write `attr.{field}`, or use flag.NAME, score.NAME or one of {}",
            known.join(", ")
        ),
        (Some(name), _) => format!("did you mean `{name}`?"),
    };
    Error::Invalid(format!("there is no field `{field}`; {advice}"))
}
