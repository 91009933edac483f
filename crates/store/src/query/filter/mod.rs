//! What users write as a filter, checked and given its types. A filter always selects whole traces,
//! and finds a trace by any of its spans.

mod family;
mod terms;

use std::collections::BTreeSet;

use tellwhy_model::{AttributeField, Condition, Slip};

use super::Reader;
use super::sessions::session_score_values;
use super::topics::{TOPIC, check_topic};
use super::values::Among;
use crate::engine::{Filter, Period, QueryContext};
use crate::{Error, Result};

pub(super) use family::{Family, versioned};
pub(crate) use terms::{Lookups, Reach, Terms, is_comparable, score};

const MAX_CONDITIONS: usize = 64;

impl Reader {
    /// The traces that the conditions find, and that the reader's search finds if it has one.
    pub(crate) async fn chosen(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
    ) -> Result<Filter> {
        let filter = self.checked(context, conditions).await?;
        if self.search.is_none() {
            return Ok(filter);
        }
        let searched = self.searched(context, filter.period()).await?;
        Ok(filter.and(searched))
    }

    pub(super) async fn checked(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
    ) -> Result<Filter> {
        self.checked_within(context, conditions, Period::default())
            .await
    }

    /// The filter holds only for the traces that have a span in the period.
    pub(super) async fn checked_within(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
        period: Period,
    ) -> Result<Filter> {
        if conditions.iter().flat_map(Condition::comparisons).count() > MAX_CONDITIONS {
            return Err(Error::Invalid(format!(
                "a filter may have up to {MAX_CONDITIONS} conditions, with each value of a list"
            )));
        }
        for condition in conditions {
            self.check_meaning(context, condition).await?;
        }
        let lookups = self.lookups(context, conditions, period).await?;
        self.terms(Reach::AnySpan, &lookups).all(conditions)
    }

    /// Works out the fields that no column has, and refuses a name that is surely misspelt.
    pub(super) async fn lookups(
        &self,
        context: &QueryContext,
        conditions: &[Condition],
        period: Period,
    ) -> Result<Lookups> {
        let mut lookups = Lookups::new();
        let needs_none = |condition: &&Condition| {
            !condition
                .comparisons()
                .iter()
                .any(|one| may_need_lookup(&one.field))
        };
        let plain: Vec<_> = conditions.iter().filter(needs_none).cloned().collect();
        let filter = self.terms(Reach::AnySpan, &lookups).all(&plain)?;
        let among = match period == Period::default() {
            true => Among::from(filter),
            false => Among { filter, period },
        };
        let comparisons = || conditions.iter().flat_map(Condition::comparisons);
        let fields: BTreeSet<_> = comparisons().map(|one| one.field.as_str()).collect();
        for field in fields {
            let family = Family::of(field);
            let is_known = match family {
                Some((family, name)) => family.has(name, context).await?,
                None => false,
            };
            let has_stand_in =
                comparisons().any(|one| one.field == field && one.value.starts_with("text:"));
            let values = match (AttributeField::parse(field), family) {
                (Some(attribute), _) if !is_known || !attribute.is_plain() || has_stand_in => {
                    Some(Box::pin(self.attribute_values(context, field, &attribute, &among)).await?)
                }
                (_, Some((Family::Score, name))) => session_score_values(context, name).await?,
                _ if field.eq_ignore_ascii_case(TOPIC) => {
                    let topics = Box::pin(self.topic_values(context, &among)).await?;
                    comparisons()
                        .filter(|one| one.field == field)
                        .try_for_each(|one| check_topic(one, &topics))?;
                    Some(topics)
                }
                _ => None,
            };
            let is_found = is_known
                || values
                    .as_ref()
                    .is_some_and(|values| !values.traces.is_empty());
            if let Some((family, name)) = family.filter(|_| !is_found) {
                family.check(name, context).await?;
            }
            lookups.extend(values.map(|values| (field.to_owned(), values)));
        }
        Ok(lookups)
    }

    /// A value may be any text. But one that no trace has, and that makes sense as a list or as
    /// several conditions, was surely meant so.
    async fn check_meaning(&self, context: &QueryContext, condition: &Condition) -> Result<()> {
        let Some(slip) = condition.slip() else {
            return Ok(());
        };
        let lookups = Lookups::new();
        let terms = self.terms(Reach::AnySpan, &lookups);
        let is_had = async |values: &[String]| {
            let each = values.iter().take(MAX_CONDITIONS);
            let each =
                each.filter_map(|value| terms.one(&Condition::equal(&condition.field, value)).ok());
            let found = context.trace_rows(&Filter::Any(each.collect()), Period::default())?;
            Ok::<_, Error>(
                context
                    .count(&context.named(found.limit(0, Some(1))?)?)
                    .await?
                    > 0,
            )
        };
        let makes_sense = match &slip {
            Slip::Conditions(others) => others.iter().any(|other| {
                terms.one(&Condition::equal(&other.field, "")).is_ok() || terms.one(other).is_ok()
            }),
            Slip::List(values) => {
                // A number with a decimal comma has an error of its own.
                terms.one(condition)?;
                is_had(values).await?
            }
            Slip::Wildcard => true,
        };
        if !makes_sense || is_had(std::slice::from_ref(&condition.value)).await? {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "no trace has {} `{}`; {}",
            condition.field,
            condition.value,
            condition.advice(&slip)
        )))
    }

    /// An age such as `1d` is one moment in all of a reader's queries.
    pub(super) fn terms<'a>(&'a self, reach: Reach, lookups: &'a Lookups) -> Terms<'a> {
        Terms {
            reach,
            hasher: &self.project.rules.hasher,
            now: self.retention.now,
            zone: &self.zone,
            lookups,
        }
    }
}

fn may_need_lookup(field: &str) -> bool {
    Family::of(field).is_some()
        || AttributeField::parse(field).is_some()
        || field.eq_ignore_ascii_case(TOPIC)
}
