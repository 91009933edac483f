//! What users write as a filter, checked and given its types. A filter always selects whole traces,
//! and finds a trace by any of its spans.

mod family;
mod terms;

use std::collections::BTreeSet;

use tellwhy_model::Condition;

use super::Reader;
use crate::engine::{Filter, QueryContext};
use crate::{Error, Result};

pub(super) use family::Family;
pub(crate) use terms::{Reach, Terms, is_comparable, score};

const MAX_CONDITIONS: usize = 64;

impl Reader {
    pub(crate) async fn chosen(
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
        let filter = self.terms(Reach::AnySpan).all(conditions)?;
        let fields: BTreeSet<_> = comparisons().map(|one| one.field.as_str()).collect();
        for field in fields {
            if let Some((family, name)) = Family::of(field) {
                family.check(name, context).await?;
            }
        }
        Ok(filter)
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
