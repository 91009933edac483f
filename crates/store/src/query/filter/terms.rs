//! One condition as a [`Filter`].

use std::collections::HashMap;

use datafusion::arrow::datatypes::DataType;
use datafusion::functions::core::expr_ext::FieldAccessor;
use datafusion::functions::string::expr_fn::{contains, split_part};
use datafusion::functions_nested::expr_fn::array_has;
use datafusion::prelude::{Expr, cast, col, lit, try_cast};
use tellwhy_model::{
    AttributeField, Comparison, Condition, Dimension, ProjectHasher, SpanKind, Time, Zone, closest,
    did_you_mean, shortened,
};
use tellwhy_storage::segment::Table;
use tellwhy_storage::tables::{ColumnDoc, ColumnType, TableLayout};

use super::Family;
use super::family::versioned;
use crate::engine::{Filter, timestamp};
use crate::query::topics::TOPIC;
use crate::query::values::TraceValues;
use crate::{Error, Result};

/// The columns whose values are stored in lower case.
const LOWER_CASE: [&str; 6] = [
    "trace_id",
    "span_id",
    "parent_span_id",
    "prompt_hash",
    "kind",
    "provider",
];

/// Whether a dimension is matched on every span, or only as the trace's own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    AnySpan,
    TraceOnly,
}

/// What a condition's meaning depends on.
pub(crate) struct Terms<'a> {
    pub reach: Reach,
    pub hasher: &'a ProjectHasher,
    pub now: Time,
    pub zone: &'a Zone,
    pub lookups: &'a Lookups,
}

/// The values of the fields that no column has, by the field as it was written.
pub(crate) type Lookups = HashMap<String, TraceValues>;

impl Terms<'_> {
    pub(crate) fn all(&self, conditions: &[Condition]) -> Result<Filter> {
        Ok(Filter::All(self.each(conditions)?))
    }

    fn each(&self, conditions: &[Condition]) -> Result<Vec<Filter>> {
        conditions
            .iter()
            .map(|condition| self.one(condition))
            .collect()
    }

    pub(crate) fn one(&self, condition: &Condition) -> Result<Filter> {
        if !condition.alternatives.is_empty() {
            return Ok(Filter::Any(self.each(&condition.alternatives)?));
        }
        // `!=` is "not `=`", so it also finds the traces that lack the field.
        if condition.comparison == Comparison::NotEqual {
            let equal = Condition {
                comparison: Comparison::Equal,
                ..condition.clone()
            };
            return Ok(self.one(&equal)?.negated());
        }
        let Some(value) = condition.unquoted_value() else {
            return self.as_written(condition);
        };
        // The quotation marks may also be part of the value.
        let unquoted = self.as_written(&Condition {
            value,
            ..condition.clone()
        })?;
        Ok(self
            .as_written(condition)
            .into_iter()
            .fold(unquoted, Filter::or))
    }

    fn as_written(&self, condition: &Condition) -> Result<Filter> {
        let field = &condition.field;
        if let Some(period) = condition.period(self.now, self.zone) {
            let [since, until] = period?;
            return Ok(Filter::Since(since).and(Filter::Until(until)));
        }
        let is_stored = Family::of(field).is_some()
            || (AttributeField::parse(field).is_none() && !field.eq_ignore_ascii_case(TOPIC));
        let stored = is_stored.then(|| self.of_stored(condition));
        let looked_up = self
            .lookups
            .get(field)
            .map(|values| values.matching(condition));
        let both = stored
            .into_iter()
            .chain(looked_up)
            .collect::<Result<Vec<_>>>()?;
        Ok(both
            .into_iter()
            .reduce(Filter::or)
            .unwrap_or(Filter::Any(Vec::new())))
    }

    fn of_stored(&self, condition: &Condition) -> Result<Filter> {
        Ok(match Family::of(&condition.field) {
            Some((Family::Flag, name)) => {
                Filter::Own(loosely(col("flags").field(name), condition, None)?)
            }
            Some((Family::Attribute, name)) => {
                let [span, resource] = ["attributes", "resource"]
                    .map(|map| loosely(col(map).field(name), condition, Some(self.hasher)));
                Filter::AnyRow(Table::Spans, span?.or(resource?))
            }
            Some((Family::Score, name)) => {
                let is_named = |name: &str| col("name").eq(lit(name));
                let of_version = versioned(name)
                    .map(|(name, version)| is_named(name).and(col("version").eq(lit(version))));
                let is_chosen = of_version
                    .into_iter()
                    .fold(col("leads").and(is_named(name)), Expr::or);
                Filter::AnyRow(Table::Scores, is_chosen.and(score(condition)?))
            }
            None => self.of_column(condition)?,
        })
    }

    fn of_column(&self, typed: &Condition) -> Result<Filter> {
        let field = typed.field.to_lowercase();
        let is_equality = typed.comparison == Comparison::Equal;
        // A long name is stored in a shorter form.
        let condition = &Condition {
            value: shortened(typed.value.clone()),
            ..typed.clone()
        };
        let column_of = |table: Table, name: &str| {
            table
                .layout()
                .public_column(name)
                .filter(|column| is_comparable(column))
        };
        match (field.as_str(), column_of(Table::Traces, &field)) {
            ("since" | "until", _) if !is_equality => Err(Error::Invalid(format!(
                "write `{field}={}`",
                condition.value
            ))),
            ("since", _) => Ok(Filter::Since(condition.time(self.now, self.zone)?)),
            ("until", _) => Ok(Filter::Until(condition.time(self.now, self.zone)?)),
            ("model", _) if is_equality => Ok(Filter::Own(is_also("model", &condition.value))),
            ("tool", _) if is_equality && !condition.value.is_empty() => {
                // A tool that has no span is known from the model's messages, and listed in the trace's facts.
                let tools = split_part(col("facts"), lit(r#""tools":{"#), lit(2_i64));
                let entry = format!("{}:{{", serde_json::Value::from(condition.value.as_str()));
                let has_span = Filter::AnyRow(Table::Spans, col("tool").eq(lit(&condition.value)));
                Ok(has_span.or(Filter::Own(contains(tools, lit(entry)))))
            }
            ("kind", _) if SpanKind::named(&condition.value).is_none() => {
                let kinds: Vec<_> = SpanKind::ALL.iter().map(|kind| kind.name()).collect();
                Err(Error::Invalid(format!(
                    "`{}` is not a kind of span; {}",
                    condition.value,
                    did_you_mean(&condition.value, &kinds)
                )))
            }
            (name, Some(column)) if name != "name" => {
                Ok(Filter::Own(match Dimension::named(name) {
                    Some(dimension) if is_equality && !typed.value.is_empty() => {
                        self.has_dimension(dimension, &typed.value)
                    }
                    _ => self.compare(column, condition)?,
                }))
            }
            (name, _) => {
                let column = column_of(Table::Spans, name.strip_prefix("span.").unwrap_or(name))
                    .ok_or_else(|| unknown_field(&typed.field))?;
                let condition = if column.name == "name" {
                    typed
                } else {
                    condition
                };
                Ok(Filter::AnyRow(
                    Table::Spans,
                    self.compare(column, condition)?,
                ))
            }
        }
    }

    fn has_dimension(&self, dimension: Dimension, value: &str) -> Expr {
        let mut spellings = vec![shortened(value.to_owned())];
        if matches!(
            dimension,
            Dimension::Tenant | Dimension::UserId | Dimension::SessionId
        ) {
            spellings.push(self.hasher.pseudonym(value));
        }
        let own = col(dimension.name()).in_list(spellings.iter().map(lit).collect(), false);
        let of_spans = spellings.iter().filter(|_| self.reach == Reach::AnySpan);
        of_spans
            .map(|spelling| is_also(dimension.name(), spelling))
            .fold(own, Expr::or)
    }

    fn compare(&self, column: &ColumnDoc, condition: &Condition) -> Result<Expr> {
        let name = column.name.as_str();
        let value = match column.kind {
            _ if condition.value.is_empty() && condition.comparison == Comparison::Equal => {
                return Ok(col(name).is_null());
            }
            ColumnType::Boolean => lit(condition.boolean()?),
            ColumnType::Integer | ColumnType::Float => lit(condition.number()?),
            ColumnType::Money => cast(
                lit(condition.number()?.clamp(-1e20, 1e20).to_string()),
                DataType::Decimal128(38, 12),
            ),
            ColumnType::Time => timestamp(condition.time(self.now, self.zone)?),
            _ if name.ends_with("_id")
                && LOWER_CASE.contains(&name)
                && condition.comparison == Comparison::Equal =>
            {
                return Ok(match tellwhy_model::id_prefix(&condition.value) {
                    Some(digits) => col(name).between(lit(&digits), lit(digits.clone() + "g")),
                    None => col(name).eq(lit(condition.value.to_lowercase())),
                });
            }
            _ if LOWER_CASE.contains(&name) => lit(condition.value.to_lowercase()),
            _ => lit(&condition.value),
        };
        Ok(compared(col(name), condition.comparison, value))
    }
}

fn is_also(field: &str, value: &str) -> Expr {
    array_has(col("also"), lit(format!("{field}={value}")))
}

fn compared(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    match comparison {
        Comparison::Equal => left.eq(right),
        Comparison::NotEqual => left.not_eq(right),
        Comparison::Less => left.lt(right),
        Comparison::AtMost => left.lt_eq(right),
        Comparison::Greater => left.gt(right),
        Comparison::AtLeast => left.gt_eq(right),
    }
}

pub(crate) fn is_comparable(column: &ColumnDoc) -> bool {
    !matches!(
        column.kind,
        ColumnType::List | ColumnType::Map | ColumnType::Bytes
    )
}

/// A map's value may be a word, a number, or the stand-in of some text.
fn loosely(entry: Expr, condition: &Condition, hasher: Option<&ProjectHasher>) -> Result<Expr> {
    let as_number = |number: f64| {
        compared(
            try_cast(entry.clone(), DataType::Float64),
            condition.comparison,
            lit(number),
        )
    };
    if condition.comparison != Comparison::Equal {
        return Ok(as_number(condition.number()?));
    }
    let value = &condition.value;
    let mut spellings = vec![value.clone()];
    if let Some(hasher) = hasher {
        let pseudonym = hasher.pseudonym(value);
        spellings.extend([
            hasher.stand_in(value),
            // Some libraries write every value as JSON.
            hasher.stand_in(&serde_json::Value::from(value.as_str()).to_string()),
            hasher.stand_in(&pseudonym),
            pseudonym,
        ]);
    }
    spellings.extend(
        value
            .to_lowercase()
            .parse::<bool>()
            .map(|boolean| boolean.to_string()),
    );
    let as_text = entry
        .clone()
        .in_list(spellings.iter().map(lit).collect(), false);
    // A long run of digits is an id, which a float would confuse with its neighbours.
    let number = condition.number().ok().filter(|number| number.abs() < 1e15);
    Ok(number.map(as_number).into_iter().fold(as_text, Expr::or))
}

/// A test of a row of `scores`.
pub(crate) fn score(condition: &Condition) -> Result<Expr> {
    match condition.number() {
        Err(_) if condition.comparison == Comparison::Equal => {
            Ok(col("label").eq(lit(&condition.value)))
        }
        number => Ok(compared(col("number"), condition.comparison, lit(number?))),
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
        .chain(["since", "until", "day", "week", "month", "tag", TOPIC])
    {
        if !known.contains(&name) {
            known.push(name);
        }
    }
    let in_family = field.split_once('.').and_then(|(prefix, name)| {
        let prefix = closest(prefix, ["flag", "attr", "score", "span"])
            .or(prefix.starts_with("attr").then_some("attr"))?;
        Some(format!("{prefix}.{name}"))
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
