//! Money belongs to the time of its call, which in a long trace may be days after the trace began.

use datafusion::prelude::{Expr, col, lit};
use tellwhy_model::{Comparison, Condition};
use tellwhy_storage::segment::Table;

use super::Reader;
use super::values::Among;
use crate::Result;
use crate::engine::{Filter, Period, QueryContext, View};

/// The calls that a filter finds: those made within its times, in the traces that the rest of it
/// finds.
pub(super) struct Calls {
    /// The traces that have such a call.
    pub among: Among,
    /// Whether anything but the time narrows them.
    pub is_narrowed: bool,
    pub traces: View,
    pub spans: View,
    pub judgements: View,
    /// Whether every call of those traces is among them, so that a trace's own sums will do.
    pub are_whole_traces: bool,
}

impl Reader {
    pub(super) async fn calls(
        &self,
        context: &QueryContext,
        filter: &[Condition],
    ) -> Result<Calls> {
        let is_time = |condition: &Condition| {
            ["since", "until", "day", "week", "month"]
                .iter()
                .any(|field| condition.field.eq_ignore_ascii_case(field))
                && condition.comparison == Comparison::Equal
        };
        let (times, others): (Vec<_>, Vec<_>) = filter.iter().cloned().partition(is_time);
        let period = self.checked(context, &times).await?.period();
        let mut among = self.checked_within(context, &others, period).await?;
        if self.search.is_some() {
            among = among.and(self.searched(context, period).await?);
        }
        let in_time = period.holds("start_time");
        let spans = context
            .rows_in(Table::Spans, &among, period)?
            .filter(in_time.clone())?;
        let judgements = context
            .rows_in(Table::Judgements, &among, Period::default())?
            .filter(period.holds("time"))?;

        let mut filter = among;
        let mut are_whole_traces = true;
        if period != Period::default() {
            // Whether the first column is before the period's end, and the second not before its start.
            let meets = |first: &str, last: &str| {
                let begun = period.until.map(|until| col(first).lt(lit(until.0)));
                let not_ended = period.since.map(|since| col(last).gt_eq(lit(since.0)));
                begun
                    .into_iter()
                    .chain(not_ended)
                    .fold(lit(true), Expr::and)
            };
            let is_within = meets("last_billed", "first_billed");
            let straddles =
                Filter::Own(meets("first_billed", "last_billed").and(!is_within.clone()));
            let straddling =
                context.named(context.trace_rows(&straddles, period)?.limit(0, Some(1))?)?;
            are_whole_traces = context.count(&straddling).await? == 0;
            filter = filter.and(match are_whole_traces {
                true => Filter::Own(is_within),
                false => Filter::AnyRow(Table::Spans, col("cost_basis").is_not_null().and(in_time)),
            });
        }
        Ok(Calls {
            traces: context.named(context.trace_rows(&filter, period)?)?,
            spans: context.named(spans)?,
            judgements: context.named(judgements)?,
            among: Among { filter, period },
            is_narrowed: !others.is_empty() || self.search.is_some() || self.tenant.is_some(),
            are_whole_traces,
        })
    }
}
