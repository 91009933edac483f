//! What users write as a filter, checked and given its types. A filter always selects whole traces,
//! and finds a trace by any of its spans.

mod family;
mod terms;

use std::collections::BTreeSet;

use tellwhy_model::{Condition, Slip};

use super::Reader;
use crate::engine::{Filter, Period, QueryContext};
use crate::{Error, Result};

pub(super) use family::Family;
pub(crate) use terms::{Reach, Terms, is_comparable, score};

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
        let comparisons = || conditions.iter().flat_map(Condition::comparisons);
        if comparisons().count() > MAX_CONDITIONS {
            return Err(Error::Invalid(format!(
                "a filter may have up to {MAX_CONDITIONS} conditions, with each value of a list"
            )));
        }
        for condition in conditions {
            self.check_meaning(context, condition).await?;
        }
        let filter = self.terms(Reach::AnySpan).all(conditions)?;
        let fields: BTreeSet<_> = comparisons().map(|one| one.field.as_str()).collect();
        for field in fields {
            if let Some((family, name)) = Family::of(field) {
                family.check(name, context).await?;
            }
        }
        Ok(filter)
    }

    /// A value may be any text. But one that no trace has, and that makes sense as a list or as
    /// several conditions, was surely meant so.
    async fn check_meaning(&self, context: &QueryContext, condition: &Condition) -> Result<()> {
        let Some(slip) = condition.slip() else {
            return Ok(());
        };
        let terms = self.terms(Reach::AnySpan);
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
    pub(super) fn terms(&self, reach: Reach) -> Terms<'_> {
        Terms {
            reach,
            hasher: &self.project.rules.hasher,
            now: self.retention.now,
        }
    }
}
